"""Shows messages to a labeller, and reads the answers. See labelling.md."""

import re
import string

from sessions import Row

TAGS = ["C", "P", "R", "Ri", "Rr", "B", "Gc", "Gp", "Gr", "Gm", "Go", "D", "S", "L", "W", "N", "T", "F", "I", "O"]
TAGS += ["e", "s", "?"]
MARKS = "MAXVLURPFN"
LETTERS = string.ascii_lowercase


def shown(message: Row, clause: Row) -> str:
    """The clause on one line, after its bullet or heading marks, with a letter before each object."""
    text: bytes = message["text"].encode()
    start, end = clause["span"]
    shape, _, place = clause["features"][0]
    if shape == "^code" and place == ":opens":
        return "code block: " + " ⏎ ".join(text[start:end].decode().splitlines()[:5])[:160]
    parts = []
    for letter, (_, at) in zip(LETTERS, clause["objects"], strict=False):
        parts += [text[start:at], b"{%b}" % letter.encode()]
        start = at
    before = text[: clause["span"][0]].rsplit(b"\n", 1)[-1].decode()
    lead = "in the block: " if shape == "^code" else before[:12] if place == ":opens" else "… "
    return lead + " ".join(b"".join([*parts, text[start:end]]).decode().split())[:900]


def batch(messages: list[Row]) -> str:
    lines, number = [], 0
    for message in messages:
        lines.append(f"== {message['channel']}" if message["channel"] in ("todo", "log") else "==")
        for clause in message["clauses"]:
            number += 1
            lines.append(f"{number} {shown(message, clause)}")
    return "\n".join(lines) + "\n"


def labels(messages: list[Row], answers: str) -> list[str]:
    """Each message's labels as labels.tsv keeps them: `OFFSET:TAG,TAG` for a clause, `OFFSET=MARKS` for an object."""
    rows = [line.split() for line in answers.splitlines()]
    given = {int(row[0]): row[1:] for row in rows if row and row[0].isdigit()}
    result, number = [], 0
    for message in messages:
        own = []
        for clause in message["clauses"]:
            number += 1
            words = given.get(number, [])
            if tags := [word for word in words if word in TAGS]:
                own.append(f"{clause['span'][0]}:{','.join(tags)}")
            for letter, (_, at) in zip(LETTERS, clause["objects"], strict=False):
                if marks := "".join(word[1:] for word in words if re.fullmatch(f"{letter}[{MARKS}]+", word)):
                    own.append(f"{at}={marks}")
        result.append(" ".join(own))
    return result
