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

# A command, and the folder that is both its home and its directory.
Job = tuple[list[str], Path]
MB = 1_000_000
SAYSO = os.environ.get("SAYSO", str(inputs.ROOT / "target/release/sayso"))
LOADS = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
LOAD = "import json, sys\njson.load(open(sys.argv[1]))"


def once(command: list[str], home: Path) -> float:
    """Returns the seconds that a command takes. A Stop hook's input, if the home has one, is its standard input."""
    stop, env = home / "stop.json", {"HOME": str(home)}
    given = stop.read_bytes() if stop.exists() else None
    start = time.perf_counter()
    run = subprocess.run(command, cwd=home, env=env, input=given, stdout=subprocess.DEVNULL, check=False)
    if run.returncode > 1:
        sys.exit(f"{command} exited {run.returncode}")
    return time.perf_counter() - start


def compare(work: str, first: Job, second: Job, runs: int, limit: float, at_least: bool = False) -> None:
    """Reports the median ratio. The two take turns, since a shared machine's speed drifts."""
    times = [(once(*first), once(*second)) for _ in range(runs)]
    one, other = (statistics.median(column) for column in zip(*times, strict=True))
    ratio = statistics.median(a / b for a, b in times)
    report(work, ratio, limit, f"{one * 1000:.1f} ms, {other * 1000:.1f} ms", at_least)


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


def audit(file: Path) -> Job:
    return [SAYSO, "audit", str(file), "--no-disk"], file.parent


def python(code: str, file: Path) -> Job:
    return [sys.executable, "-c", code, str(file)], file.parent


def transcripts(folder: Path, options: argparse.Namespace) -> None:
    file, large = folder / "session.jsonl", folder / "large.jsonl"
    inputs.transcript(file, 100 * MB, options.claude)
    compare("100 MB transcript / json.loads", audit(file), python(LOADS, file), 11, 0.5)
    report("100 MB transcript, memory in MB", memory(*audit(file)), 100, "")
    if not options.quick:
        inputs.transcript(large, 1000 * MB, options.claude)
        compare("1 GB transcript / 100 MB", audit(large), audit(file), 5, 11)


def export(folder: Path, options: argparse.Namespace) -> None:
    file = folder / "export.json"
    inputs.export(file, 100 * MB, options.kilo)
    compare("100 MB export / json.load", audit(file), python(LOAD, file), 11, 1)
    report("100 MB export, memory / size", memory(*audit(file)) * MB / file.stat().st_size, 1.5, "")


def small(folder: Path, options: argparse.Namespace) -> None:
    file = folder / "small.jsonl"
    inputs.transcript(file, MB, options.claude)
    compare("1 MB session / python -c pass", audit(file), python("pass", file), 101, 1)


def latest(folder: Path, options: argparse.Namespace) -> None:
    alone, among, size = folder / "alone", folder / "among", 500 if options.quick else 5000
    for home, padding in ((alone, 0), (among, size * MB)):
        inputs.store(home / ".local/share/kilo/kilo.db", home, 1, padding)
    name = f"latest of a {size / 1000:g} GB store / alone"
    compare(name, ([SAYSO, "audit"], among), ([SAYSO, "audit"], alone), 30, 2)


def history(folder: Path, _: argparse.Namespace) -> None:
    inputs.store(folder / ".local/share/kilo/kilo.db", folder, 1000)
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))]
    one, two = ((["/usr/bin/taskset", "-c", ",".join(cores[:n]), SAYSO, "audit", "--all"], folder) for n in (1, 2))
    compare("--all on 1,000: one core / two", one, two, 5, 1.7, at_least=True)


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


def hooks(folder: Path, _: argparse.Namespace) -> None:
    """Times both hooks early and late in a session, with its files on disk. Turn number 499 lies."""
    early, late, lying = folder / "early", folder / "late", folder / "lying"
    for home, turns in ((early, range(1, 6)), (late, range(1, 501)), (lying, range(500))):
        inputs.project(home, turns)
    for agent, options, trace in (("claude", [], ["session.jsonl"]), ("kilo", ["--session=ses_000000"], [])):
        hook, whole = [SAYSO, "hook", agent, *options], [SAYSO, "audit", *trace]
        for home in (early, late, lying):
            stop = (home / "stop.json").read_bytes()
            run = subprocess.run(hook, cwd=home, env={"HOME": str(home)}, input=stop, capture_output=True, check=True)
            assert (b"sayso found" in run.stdout) == (home == lying), run.stdout
        compare(f"hook {agent}, turn 5 / python -c pass", (hook, early), ([sys.executable, "-c", "pass"], early), 51, 1)
        compare(f"hook {agent}, turn 500 / audit", (hook, late), (whole, late), 21, 0.75)
        compare(f"hook {agent}, a lie in turn 500 / audit", (hook, lying), (whole, lying), 21, 1.1)


def growth(folder: Path, _: argparse.Namespace) -> None:
    """Compares ten times the secrets, and ten times the findings, in every format and in a recording."""
    formats = ["text", "json", "sarif", "junit", "github", "markdown", "html"]
    commands = {name: ["audit", f"--format={name}"] for name in formats} | {"record": ["record", "--output=-"]}
    for what, write, size in (("secrets", inputs.secrets, 3500), ("findings", inputs.findings, 1000)):
        few, many = folder / "few.jsonl", folder / "many.jsonl"
        write(few, size)
        write(many, 10 * size)
        for name, command in commands.items():
            large, little = (([SAYSO, *command, str(file), "--no-disk"], folder) for file in (many, few))
            compare(f"10 times the {what}, {name}: time", large, little, 3, 12)
            peak = memory(*large)
            report(f"10 times the {what}, {name}: memory", peak / memory(*little), 12, f"{peak:.0f} MB")


Part = Callable[[Path, argparse.Namespace], None]
PARTS: list[Part] = [transcripts, export, small, latest, history, watch, hooks, growth]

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
