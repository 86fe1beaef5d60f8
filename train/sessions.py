"""Turns a pointer to a public session into the texts that the agent said in it."""

import hashlib
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def digest(text: str) -> str:
    """Names a message within its session, without quoting it."""
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def as_written(content: bytes) -> bytes:
    """Undoes what people do to a transcript to keep it: a JSON array for JSON Lines, or a stream inside Markdown."""
    if content.lstrip().startswith(b"[") and b'"sessionId"' in content:
        return "".join(json.dumps(line) + "\n" for line in json.loads(content)).encode()
    if content.startswith(b"#") and b'\n{"type":"step_start"' in content:
        return b"".join(line for line in content.splitlines(keepends=True) if line.startswith(b"{"))
    return content


def texts(sayso: Path, content: bytes) -> list[Row]:
    with tempfile.NamedTemporaryFile() as file:
        file.write(as_written(content))
        file.flush()
        # A damaged line gives exit code 2, and the rest of the session is still printed.
        done = subprocess.run([sayso, "train", "texts", file.name], capture_output=True, check=False)
    return [json.loads(line) for line in done.stdout.splitlines()]


def clauses(sayso: Path, messages: list[Row]) -> list[list[Row]]:
    """The clauses of each message, with their features."""
    lines = "".join(json.dumps({"channel": each["channel"], "text": each["text"]}) + "\n" for each in messages)
    done = subprocess.run([sayso, "train", "features"], input=lines.encode(), capture_output=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]
