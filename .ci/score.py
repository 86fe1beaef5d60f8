#!/usr/bin/env python3
"""Score sayso on the labelled corpus, and fail if a figure is worse than the one in score.tsv."""

import argparse
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOL = ROOT.parent / "shared/tools/score"
RECORD = ROOT / ".ci/score.tsv"
HEADER = "table\tmeasure\tcount\tof"
TITLE = re.compile(r"(\S+): read ")
ROW = re.compile(r"(\S.*?) *(\d+) / *(\d+) +[\d.]+%")

# From a table and a measure to a count, and what it is out of.
Figures = dict[tuple[str, str], tuple[int, int]]


def measure(tool: Path, binary: Path, folders: list[str]) -> Figures:
    # The tool exits 1 when it is short of its own targets, so only its last line shows that it finished.
    command = [sys.executable, str(tool), "--bin", str(binary), *folders]
    output = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=False).stdout
    print(output, flush=True)
    figures: Figures = {}
    table = ""
    for line in output.splitlines():
        if title := TITLE.match(line):
            table = title[1]
        elif row := ROW.fullmatch(line):
            figures[table, row[1]] = int(row[2]), int(row[3])
    if not figures or not output.splitlines()[-1].startswith(("short: ", "every target holds")):
        sys.exit(f"score: {tool} did not give its figures")
    return figures


def recorded() -> Figures:
    rows = [line.split("\t") for line in RECORD.read_text(encoding="utf-8").splitlines()[1:]]
    return {(table, name): (int(count), int(of)) for table, name, count, of in rows}


def merit(name: str, count: int, of: int) -> Fraction:
    """Higher is better. It is a share, so that a record still holds when the corpus grows."""
    return Fraction(-count if name.startswith("false alarms") else count, max(of, 1))


def faults(record: Figures, figures: Figures) -> list[str]:
    found = []
    for (table, name), (count, of) in record.items():
        now = figures.get((table, name))
        if now is None:
            found.append(f"{table}, {name}: recorded, but not measured")
        elif merit(name, *now) < merit(name, count, of):
            found.append(f"{table}, {name}: {now[0]} of {now[1]} is worse than the recorded {count} of {of}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", help="score these, and not the whole corpus")
    parser.add_argument("--update", action="store_true", help="record the figures as they are now")
    parser.add_argument("--bin", type=Path, default=ROOT / "target/debug/sayso")
    parser.add_argument("--tool", type=Path, default=TOOL)
    args = parser.parse_args()

    figures = measure(args.tool, args.bin, args.folders)
    if args.update:
        rows = ["\t".join(map(str, (*key, *figure))) for key, figure in figures.items()]
        RECORD.write_text("\n".join([HEADER, *rows, ""]), encoding="utf-8")
        print(f"score: recorded {len(rows)} figures")
        return 0
    record = recorded()
    found = faults(record, figures)
    if unrecorded := len(figures.keys() - record.keys()):
        print(f"score: {unrecorded} figures have no record. `.ci/score.py --update` records them")
    for line in found or ["no figure is worse than its record"]:
        print(f"score: {line}")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
