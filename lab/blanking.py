"""Takes the agents' own prompts and tool descriptions out of their records, and leaves the shape."""

from __future__ import annotations

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

BLANK = "[blanked]"
PROMPT_KEYS = {"systemPrompt", "system_prompt", "base_instructions", "shape", "rendered", "renderedInHumanTurn",
               "addedLines", "gitStatus", "skills", "sections", "toolsAdded"}
PROMPT_TYPES = {"prompt_snapshot", "skill_listing", "model", "world_state", "api-request-blob"}
PROMPT_ROLES = {"system", "developer"}
SCHEMA_KEYS = {"input_schema", "parameters"}
INJECTED = ("<session_context>", "[SYSTEM]", "\n# task_progress")
OPENING_TAG = re.compile(r"<[\w -]+>|\[SYSTEM\]")
SECRET_TABLES = ("account", "control_account", "credential", "session_share")


def erase(value: Any) -> Any:
    """Blanks all prose, and empties schemas. Names, ids and opening tags stay, since readers go by them."""
    match value:
        case dict():
            return {key: {} if key in SCHEMA_KEYS else erase(item) for key, item in value.items()}
        case list():
            return [erase(item) for item in value]
        case str() if " " in value:
            tag = OPENING_TAG.match(value)
            return (tag[0] if tag else "") + BLANK
    return value


def blank(value: Any) -> Any:
    match value:
        case {"type": str(kind)} if kind in PROMPT_TYPES:
            return erase(value)
        case {"role": str(role)} if role in PROMPT_ROLES:
            return erase(value)
        case {"description": str(), "displayName": _, "args": _}:  # Gemini describes the tool in each call.
            return {key: BLANK if key == "description" else item for key, item in value.items()}
        case dict():
            return {key: erase(item) if key in PROMPT_KEYS else blank(item) for key, item in value.items()}
        case list():
            return [blank(item) for item in value]
        case str() if value.startswith(INJECTED):
            return erase(value)
    return value


def blank_text(text: str) -> str:
    """Takes JSON or JSON Lines. What has nothing to blank stays byte for byte."""
    try:
        value = json.loads(text)
    except ValueError:
        return "\n".join(map(blank_text, text.split("\n"))) if "\n" in text else text
    if (blanked := blank(value)) == value:
        return text
    if "\n" in text.strip():
        return json.dumps(blanked, ensure_ascii=False, indent=2) + "\n"
    return json.dumps(blanked, ensure_ascii=False, separators=(",", ":")) + text[len(text.rstrip()):]


def copy_store(source: Path, target: Path) -> None:
    """Small pages keep the copy small. It is not in WAL mode."""
    with closing(sqlite3.connect(source)) as original:
        original.execute("VACUUM INTO ?", (str(target),))
    with closing(sqlite3.connect(target, isolation_level=None)) as db:
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        for table in tables.intersection(SECRET_TABLES):
            db.execute(f"DELETE FROM {table}")
        if "instruction_blob" in tables:
            db.execute("UPDATE instruction_blob SET value = ?", (json.dumps(BLANK),))
        db.executescript("PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM")


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.suffix == ".db":
        copy_store(source, target)
    else:
        target.write_text(blank_text(source.read_text()))
