"""The shape of an agent's recordings: what stays the same from one run to the next, until its format changes."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

# Ids, hashes and paths are used as keys here and there, and differ in every run.
VARYING = re.compile(r".*(/|\d{4}|[0-9a-f]{8}).*")
DEEPEST = 6


def keys(value: Any, path: str, depth: int = 0) -> Iterator[str]:
    """The path of every key. An object that has a `type` is named for it."""
    if isinstance(value, list):
        for item in value:
            yield from keys(item, path, depth)
    elif isinstance(value, dict) and depth < DEEPEST:
        own = f"{path}[{value['type']}]" if isinstance(value.get("type"), str) else path
        for key, item in value.items():
            name = f"{own}.{'*' if VARYING.fullmatch(key) else key}"
            yield name
            yield from keys(item, name, depth + 1)


def of_store(file: Path) -> Iterator[str]:
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?immutable=1", uri=True)) as db:
        for (table,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
            columns = [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]
            yield from (f"table {table}.{column}" for column in columns)
            if "data" in columns and table.endswith(("message", "part")):
                for (data,) in db.execute(f'SELECT data FROM "{table}"'):
                    yield from keys(json.loads(data), f"table {table}.data")


def of_file(file: Path, name: str) -> Iterator[str]:
    if file.suffix == ".db":
        yield from of_store(file)
    elif file.suffix in (".json", ".jsonl"):
        text = file.read_text()
        for document in text.splitlines() if file.suffix == ".jsonl" else [text]:
            if document.startswith("{"):
                yield from keys(json.loads(document), name)


def of(folder: Path) -> set[str]:
    """Every tool on offer and every key, in the recordings under `folder`."""
    shape: set[str] = set()
    for meta in folder.glob("*/meta.json"):
        shape.update(f"tool {name}" for name in json.loads(meta.read_text())["tools"])
        for pattern, name in (("records/**/*", "record"), ("run.jsonl", "stream"), ("export.json", "export")):
            for file in meta.parent.glob(pattern):
                shape.update(of_file(file, name))
    return shape


def outermost(paths: set[str]) -> list[str]:
    """Leaves out what lies inside another of `paths`."""
    inside = tuple(path + mark for path in paths for mark in ".[")
    return sorted(path for path in paths if not path.startswith(inside))
