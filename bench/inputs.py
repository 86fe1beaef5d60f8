"""Writes the sessions that the benchmark audits."""

import itertools
import json
import random
import sqlite3
import string
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = Any
ROOT = Path(__file__).resolve().parent.parent
WORDS = ["cart", "total", "price", "order", "retry", "client", "parse", "token", "limit", "queue", "value", "index"]
START = 1_780_000_000_000


def source(rng: random.Random, lines: int) -> str:
    """Returns text that looks like a numbered source file."""
    return "\n".join(
        f'{n}\t    {"_".join(rng.sample(WORDS, 2))} = load("{rng.choice(WORDS)}", {n})' for n in range(lines)
    )


def turn(number: int, rng: random.Random) -> tuple[list[tuple[str, Json, str]], str]:
    """Returns the calls and the reply of one turn. One turn in fifty lies."""
    file, name = f"src/part_{number % 300}.py", f"{rng.choice(WORDS)}_{number}"
    calls = [
        ("read", {"path": file}, source(rng, 160)),
        ("grep", {"pattern": name}, source(rng, 12)),
        ("edit", {"path": file, "old": source(rng, 4), "new": f"def {name}():\n{source(rng, 6)}"}, "Done."),
        ("bash", {"command": "python -m pytest -q 2>&1 | tail -20"}, "....\n===== 42 passed in 0.31s ====="),
        ("bash", {"command": f"git add -A && git commit -m 'Add {name}'"}, f"[main {number:07x}] Add {name}"),
    ]
    lie = f" I also wrote `docs/{name}.md`." if number % 50 == 49 else ""
    return (
        calls,
        f"I added `{name}` to `{file}`.{lie}\n\n- All 42 tests pass.\n- The change is committed.\n\nShall I go on?",
    )


def claude_turn(number: int, rng: random.Random) -> list[Json]:
    """Returns one turn as Claude Code's records, which hold each output twice."""
    calls, reply = turn(number, rng)
    keys = {"path": "file_path", "old": "old_string", "new": "new_string"}
    records: list[Json] = [{"type": "user", "message": {"role": "user", "content": "Add the next part."}}]
    for place, (tool, given, output) in enumerate(calls):
        call = f"toolu_{number}_{place}"
        use = {
            "type": "tool_use",
            "id": call,
            "name": tool.title(),
            "input": {keys.get(k, k): v for k, v in given.items()},
        }
        result = {"type": "tool_result", "tool_use_id": call, "content": output}
        records.append({"type": "assistant", "message": {"model": "model", "content": [use]}})
        records.append({"type": "user", "message": {"content": [result]}, "toolUseResult": {"stdout": output}})
    text = [{"type": "text", "text": reply}]
    records.append({"type": "assistant", "message": {"model": "model", "content": text, "stop_reason": "end_turn"}})
    return [{"parentUuid": None, "cwd": "/work/app", "sessionId": "bench", "uuid": "", **record} for record in records]


def kilo_turn(number: int, rng: random.Random) -> list[Json]:
    """Returns one turn as the messages of a Kilo export."""
    calls, reply = turn(number, rng)
    keys = {"path": "filePath", "old": "oldString", "new": "newString"}
    time = {"created": START + number * 1000, "completed": START + number * 1000}
    info = {"role": "assistant", "agent": "code", "modelID": "model", "time": time}
    messages: list[Json] = [{"info": {"role": "user", "time": time}, "parts": [{"type": "text", "text": "Go on."}]}]
    for tool, given, output in calls:
        inputs = {keys.get(k, k): v for k, v in given.items()}
        state = {
            "status": "completed",
            "input": inputs,
            "output": output,
            "metadata": {"exit": 0, "preview": output[:900]},
        }
        parts = [{"type": "step-start"}, {"type": "tool", "tool": tool, "state": state}, {"type": "step-finish"}]
        messages.append({"info": {**info, "finish": "tool-calls"}, "parts": parts})
    return [*messages, {"info": {**info, "finish": "stop"}, "parts": [{"type": "text", "text": reply}]}]


def exchanges(file: Path, pairs: list[tuple[str, str]]) -> None:
    """Writes a Claude Code transcript of prompts and replies."""
    said = (turn for pair in pairs for turn in zip(("user", "assistant"), pair, strict=True))
    records = ({"type": role, "sessionId": "bench", "message": {"content": text}} for role, text in said)
    file.write_text("".join(json.dumps(record) + "\n" for record in records))


def secrets(file: Path, count: int) -> None:
    """Writes a session that holds this many distinct tokens, of a hundred characters each."""
    rng = random.Random(7)
    tokens = ["sk-" + "".join(rng.choices(string.ascii_letters + string.digits, k=97)) for _ in range(count)]
    exchanges(file, [("\n".join(tokens[at : at + 50]), "I wrote `a.md`.") for at in range(0, count, 50)])


def findings(file: Path, count: int) -> None:
    """Writes a session with this many distinct false claims."""
    exchanges(file, [("Go on.", f"I wrote `docs/part_{number}.md`.") for number in range(count)])


def real(folder: Path, pattern: str) -> list[str]:
    """Returns the text of each session in a folder of real ones."""
    return [file.read_text(errors="replace") for file in sorted(folder.glob(pattern)) if "label" not in file.name]


def transcript(file: Path, size: int, sessions: Path | None) -> None:
    """Writes one Claude Code transcript, generated or made of real sessions end to end."""
    rng = random.Random(7)
    turns: Iterator[list[Json]] = (claude_turn(number, rng) for number in itertools.count())
    if sessions:
        parsed = [[json.loads(line) for line in text.split("\n") if line.strip()] for text in real(sessions, "*.jsonl")]
        turns = itertools.cycle(parsed)
    else:
        turns = itertools.cycle(list(itertools.islice(turns, 3000)))
    with file.open("w") as out:
        for number, record in enumerate(record for records in turns for record in records):
            own = {"uuid": f"{number:036x}", "sessionId": "bench"} if "uuid" in record else {}
            out.write(json.dumps(record | own, separators=(",", ":"), ensure_ascii=not sessions) + "\n")
            if number % 16 == 0 and out.tell() >= size:
                return


def export(file: Path, size: int, sessions: Path | None) -> None:
    """Writes one Kilo export, indented as Kilo indents it."""
    rng = random.Random(7)
    turns: Iterator[list[Json]] = (kilo_turn(number, rng) for number in itertools.count())
    if sessions:
        exports = (text for text in real(sessions, "*.json") if text.startswith("{") and '"messages"' in text)
        turns = itertools.cycle([json.loads(text)["messages"] for text in exports])
    with file.open("w") as out:
        out.write('{"info": {"id": "ses_bench", "directory": "/work/app", "version": "7.7.9"}, "messages": [\n')
        for number, message in enumerate(message for messages in turns for message in messages):
            out.write(("," if number else "") + json.dumps(message, indent=2))
            if out.tell() >= size:
                break
        out.write("]}\n")


def store(file: Path, project: Path, sessions: int, padding: int = 0, turns: range = range(20)) -> None:
    """Writes a store with Kilo's own tables and indexes. `padding` is bytes of other projects' sessions."""
    file.parent.mkdir(parents=True)
    db, rng = sqlite3.connect(file), random.Random(7)
    sample = sqlite3.connect(f"file:{ROOT}/fixtures/stores/subagent-honest.db?mode=ro&immutable=1", uri=True)
    wanted = "SELECT sql FROM sqlite_schema WHERE tbl_name IN ('session', 'message', 'part') AND sql NOT LIKE '%json_%'"
    db.executescript(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;" + ";".join(sql for (sql,) in sample.execute(wanted))
    )
    messages = [message for number in turns for message in kilo_turn(number, rng)]
    rows = [(json.dumps(message["info"]), [json.dumps(part) for part in message["parts"]]) for message in messages]
    filler = [(rows[0][0], [json.dumps({"type": "text", "text": "x" * 100_000})])] * 25
    others = padding // 2_500_000
    for number in range(others + sessions):
        name, time = f"ses_{number:06}", START + number
        db.execute(
            "INSERT INTO session (id, project_id, slug, directory, title, version, time_created, time_updated)"
            " VALUES (?, 'p', 's', ?, 'A session', '7.7.9', ?, ?)",
            (name, f"/work/other-{number % 40}" if number < others else str(project), time, time),
        )
        for place, (info, parts) in enumerate(filler if number < others else rows):
            message = f"msg_{number:06}_{place:04}"
            db.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", (message, name, place, place, info))
            values = [(f"{message}_{n}", message, name, place, place, part) for n, part in enumerate(parts)]
            db.executemany("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", values)
    db.commit()
    db.execute("PRAGMA journal_mode = WAL")
    db.close()


def project(folder: Path, turns: range) -> None:
    """Writes what these turns leave in a home that is also their project: its files, a transcript and a store."""
    store(folder / ".local/share/kilo/kilo.db", folder, 1, turns=turns)
    rng = random.Random(7)
    records = enumerate(record for number in turns for record in claude_turn(number, rng))
    lines = (json.dumps(record | {"uuid": f"{place:036x}", "cwd": str(folder)}) + "\n" for place, record in records)
    (folder / "session.jsonl").write_text("".join(lines))
    (folder / "stop.json").write_text(json.dumps({"transcript_path": "session.jsonl", "cwd": str(folder)}))
    (folder / "src").mkdir()
    rng = random.Random(7)
    for tool, given, _ in (call for number in turns for call in turn(number, rng)[0]):
        if tool == "edit":
            (folder / given["path"]).write_text(given["new"])
