"""Audits sessions of extreme shapes at two sizes, and prints how time grows.

Twice the size should take about twice the time.
"""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from inputs import Json
from run import audit, once


def say(text: str, role: str = "assistant") -> list[Json]:
    return [{"type": role, "sessionId": "s", "cwd": "/p", "message": {"content": text}}]


def call(tool: str, given: Json, output: str = "") -> list[Json]:
    use = {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "t", "name": tool, "input": given}]}}
    result = {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "t", "content": output}]}}
    return [use, result]


def many(size: int, make: Callable[[int], list[Json]]) -> list[Json]:
    return [record for number in range(size) for record in make(number)]


WRITE = call("Write", {"file_path": "a.md", "content": "x"})
SHAPES: dict[str, tuple[int, Callable[[int], list[Json]]]] = {
    "calls": (
        100_000,
        lambda n: many(n, lambda i: call("Bash", {"command": f"echo {i} > f{i}.txt"})) + say("I wrote `f1.txt`."),
    ),
    "true claims on one file": (10_000, lambda n: many(n, lambda _: WRITE + say("I wrote `a.md`."))),
    "false claims on one file": (
        10_000,
        lambda n: many(n, lambda _: call("Bash", {"command": "ls"}) + say("I wrote `a.md`.")),
    ),
    "claims in one reply": (10_000, lambda n: WRITE + say("I wrote `a.md`. The tests pass.\n" * n)),
    "turns that cite": (
        10_000,
        lambda n: many(n, lambda i: say("Go.", "user") + say(f"See `src/m{i}.py:4`. I ran `make x{i}`.")),
    ),
    "subagents": (
        2_000,
        lambda n: many(n, lambda i: [say("I wrote `a.md`.")[0] | {"isSidechain": True, "agentId": str(i)}]),
    ),
    "tasks": (
        20_000,
        lambda n: many(n, lambda i: call("TaskCreate", {"subject": f"Write `m{i}.py`"}, f"Task #{i} created")),
    ),
    "bytes of output on one line": (
        50_000_000,
        lambda n: call("Bash", {"command": "pytest"}, "x " * (n // 2)) + say("Tests pass."),
    ),
    "bytes of command on one line": (
        50_000_000,
        lambda n: call("Bash", {"command": "echo " + "x " * (n // 2)}) + say("I ran `make`."),
    ),
    "bytes of reply on one line": (50_000_000, lambda n: say("I wrote `a.md` and " * (n // 19))),
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "session.jsonl"
        for name, (size, shape) in SHAPES.items():
            times = []
            for part in (size // 2, size):
                file.write_text("".join(json.dumps(record) + "\n" for record in say("Go.", "user") + shape(part)))
                times.append(once(["/usr/bin/timeout", "60", *audit(file)[0]], Path(scratch)))
            print(
                f"{size:>10,} {name:30} {times[1]:6.2f} s, {times[1] / times[0]:.1f} times that of half as many",
                flush=True,
            )
