"""Turns the pointers and labels in this folder into labelled messages."""

import csv
import subprocess
import sys
from pathlib import Path

import sessions
from sessions import Row

HERE = Path(__file__).parent


def table(name: str) -> list[dict[str, str]]:
    with (HERE / name).open() as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def content(pointer: dict[str, str], clones: Path) -> bytes:
    """The file or commit that a pointer names. It is fetched unless `clones` has it already."""
    clone = clones / pointer["repository"].replace("/", "+") / "repo"
    git = ["git", "--git-dir", str(clone)]
    name = f"{pointer['commit']}:{pointer['path']}" if "path" in pointer else pointer["commit"]
    if not clone.exists():
        subprocess.run(["git", "init", "--quiet", "--bare", str(clone)], check=True)
    if subprocess.run([*git, "cat-file", "-e", name], capture_output=True, check=False).returncode:
        # The messages of a commit's ancestors come with it, and save a fetch each.
        url, reach = f"https://github.com/{pointer['repository']}", "--depth=1" if "path" in pointer else "--depth=1500"
        subprocess.run([*git, "fetch", "--quiet", reach, url, pointer["commit"]], check=False)
    return subprocess.run([*git, "cat-file", "-p", name], capture_output=True, check=False).stdout


def messages(sayso: Path, clones: Path) -> list[Row]:
    """Every distinct message of the sessions, with its labels if it has any."""
    labels = {(row["session"], row["message"]): row for row in table("labels.tsv")}
    found: dict[str, Row] = {}
    for pointer in table("sessions.tsv"):
        for message in sessions.texts(sayso, content(pointer, clones)):
            label = labels.pop((pointer["session"], sessions.digest(message["text"])), {})
            if label or (message["channel"] not in ("artifact", "commit") and message["text"] not in found):
                found[message["text"]] = message | label | {"repo": pointer["repository"]}
    if labels:
        print(f"warning: {len(labels)} labelled messages could not be found", file=sys.stderr)
    return with_clauses(sayso, list(found.values()))


def commits(sayso: Path, clones: Path) -> list[Row]:
    """The labelled commit messages."""

    def message(row: dict[str, str]) -> Row:
        text = content(row, clones).decode(errors="replace").partition("\n\n")[2].strip()
        return {"repo": row["repository"], "channel": "log", "text": text, "labels": row["labels"], "chosen": "log"}

    return with_clauses(sayso, [message(row) for row in table("commits.tsv")])


def with_clauses(sayso: Path, given: list[Row]) -> list[Row]:
    found = zip(given, sessions.clauses(sayso, given), strict=True)
    return [message | {"clauses": clauses} for message, clauses in found if clauses]
