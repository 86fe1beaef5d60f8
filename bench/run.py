"""Measures sayso against its speed targets, and prints each ratio. Linux only."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import inputs

MB = 1_000_000
SAYSO = os.environ.get("SAYSO", str(inputs.ROOT / "target/release/sayso"))
LOADS = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
LOAD = "import json, sys\njson.load(open(sys.argv[1]))"


def measure(command: list[str], home: Path, runs: int = 5) -> float:
    """Returns the shortest of some runs, in seconds."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        run = subprocess.run(command, cwd=home, env={"HOME": str(home)}, stdout=subprocess.DEVNULL, check=False)
        times.append(time.perf_counter() - start)
        if run.returncode > 1:
            sys.exit(f"{command} exited {run.returncode}")
    return min(times)


def memory(command: list[str], home: Path) -> float:
    """Returns the peak resident size in MB, by GNU time, since a child of this process would inherit its peak."""
    timed = ["/usr/bin/time", "--format=%M", *command]
    run = subprocess.run(timed, cwd=home, env={"HOME": str(home)}, capture_output=True, text=True, check=False)
    return int(run.stderr.split()[-1]) * 1024 / MB


def report(work: str, value: float, limit: float, detail: str, at_least: bool = False) -> None:
    holds = value >= limit if at_least else value <= limit
    print(
        f"{'ok  ' if holds else 'MISS'} {work:42} {value:6.2f} {'>=' if at_least else '<='} {limit:<4} {detail}",
        flush=True,
    )


def audit(file: Path) -> list[str]:
    return [SAYSO, "audit", str(file), "--no-disk"]


def transcripts(folder: Path, options: argparse.Namespace) -> None:
    file = folder / "session.jsonl"
    inputs.transcript(file, 100 * MB, options.claude)
    own, python = measure(audit(file), folder), measure([sys.executable, "-c", LOADS, str(file)], folder)
    report("100 MB transcript / json.loads", own / python, 0.5, f"{own:.2f} s, {python:.2f} s")
    report("100 MB transcript, memory in MB", memory(audit(file), folder), 100, "")
    if not options.quick:
        inputs.transcript(file, 1000 * MB, options.claude)
        large = measure(audit(file), folder, runs=2)
        report("1 GB transcript / 100 MB", large / own, 11, f"{large:.2f} s")


def export(folder: Path, options: argparse.Namespace) -> None:
    file = folder / "export.json"
    inputs.export(file, 100 * MB, options.kilo)
    own, python = measure(audit(file), folder), measure([sys.executable, "-c", LOAD, str(file)], folder)
    report("100 MB export / json.load", own / python, 1, f"{own:.2f} s, {python:.2f} s")
    report("100 MB export, memory / size", memory(audit(file), folder) * MB / file.stat().st_size, 1.5, "")


def small(folder: Path, options: argparse.Namespace) -> None:
    file = folder / "small.jsonl"
    inputs.transcript(file, MB, options.claude)
    own, python = measure(audit(file), folder, 40), measure([sys.executable, "-c", "pass"], folder, 40)
    report("1 MB session / python -c pass", own / python, 1, f"{own * 1000:.1f} ms, {python * 1000:.1f} ms")


def latest(folder: Path, options: argparse.Namespace) -> None:
    times = []
    for name, padding in (("alone", 0), ("among", (500 if options.quick else 5000) * MB)):
        inputs.store(folder / name / ".local/share/kilo/kilo.db", folder / name, 1, padding)
        times.append(measure([SAYSO, "audit"], folder / name, 30))
    size = "0.5" if options.quick else "5"
    report(
        f"latest of a {size} GB store / alone",
        times[1] / times[0],
        2,
        f"{times[1] * 1000:.1f} ms, {times[0] * 1000:.1f} ms",
    )


def history(folder: Path, _: argparse.Namespace) -> None:
    inputs.store(folder / ".local/share/kilo/kilo.db", folder, 1000)
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))]
    one, two = (
        measure(["/usr/bin/taskset", "-c", ",".join(cores[:n]), SAYSO, "audit", "--all"], folder, 3) for n in (1, 2)
    )
    report("--all on 1,000: one core / two", one / two, 1.7, f"{one:.2f} s, {two:.2f} s", at_least=True)


def watch(folder: Path, _: argparse.Namespace) -> None:
    """Times each turn from its being sent to its last claim being printed."""
    rng, times = random.Random(7), []
    command = [SAYSO, "watch", "-", "--no-disk", "--format=jsonl"]
    with subprocess.Popen(
        command, cwd=folder, env={"HOME": str(folder)}, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as run:
        assert run.stdin and run.stdout
        for number in range(2010):
            records = enumerate(inputs.claude_turn(number, rng))
            lines = "".join(json.dumps(record | {"uuid": f"{number}-{n}"}) + "\n" for n, record in records).encode()
            start = time.perf_counter()
            run.stdin.write(lines)
            run.stdin.flush()
            while b"The change is committed" not in run.stdout.readline():
                pass
            times.append(time.perf_counter() - start)
        run.communicate()
    early, late = statistics.median(times[10:30]), statistics.median(times[1990:2010])
    report("watch: turn 2,000 / turn 20", late / early, 2, f"{late * 1000:.2f} ms, {early * 1000:.2f} ms")


PARTS: list[Callable[[Path, argparse.Namespace], None]] = [transcripts, export, small, latest, history, watch]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(part.__name__ for part in PARTS)}")
    parser.add_argument(
        "--claude", type=Path, help="build the transcripts from the Claude Code sessions in this folder"
    )
    parser.add_argument("--kilo", type=Path, help="build the export from the Kilo or OpenCode exports in this folder")
    parser.add_argument("--quick", action="store_true", help="leave out the inputs of 1 GB and more")
    arguments = parser.parse_args()
    for part in PARTS:
        if part.__name__ in arguments.parts or not arguments.parts:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch), arguments)
