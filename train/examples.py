"""Labelled messages, as the numbers that the network takes."""

import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from batches import LETTERS, TAGS
from sessions import Row

# The outputs, in the order of `Tag` and `Role` in src/claims/model/mod.rs. A role holds if the object has one of its marks.
OUTPUTS = [tag for tag in TAGS if tag != "?"]
ROLES = ["MAXV", "A", "X", "V", "L", "U", "RPF", "P", "F", "N"]
# A word that fewer repositories share could tell of a project, and so is never a feature.
FEWEST_REPOSITORIES = 3
WRITTEN = "written"
# With more, the weights would not fit in 5 MB.
MOST_WORDS = 9_000


@dataclass
class Example:
    """One message, with the features and targets of its clauses and objects."""

    repository: str
    ids: list[np.ndarray]
    leads: list[int]
    tags: np.ndarray
    objects: list[tuple[int, int]]
    roles: np.ndarray


def vocabulary(messages: list[Row]) -> list[str]:
    """The features that enough repositories share, and those of the messages written for this project.

    Of these, the commonest are kept.
    """
    seen: dict[str, set[str]] = defaultdict(set)
    counts: Counter[str] = Counter()
    for message in messages:
        for clause in message["clauses"]:
            for word, unknown, setting in clause["features"]:
                counts[word] += 1
                counts[unknown] += 1
                counts[setting] += 1
                seen[word].add(message["repo"])
                seen[unknown].add(WRITTEN)
                seen[setting].add(WRITTEN)

    def is_shared(word: str) -> bool:
        return len(seen[word]) >= FEWEST_REPOSITORIES and counts[word] >= 5 or WRITTEN in seen[word]

    words = [word for word, _ in counts.most_common() if is_shared(word) and re.fullmatch(r"[!-~]+|[—→]", word)]
    return sorted(words[:MOST_WORDS])


def example(message: Row, index: dict[str, int]) -> Example:
    clauses = message["clauses"]
    ids = [
        np.array([[index.get(word, index[unknown]), index[unknown], index[setting]] for word, unknown, setting in each])
        for each in (clause["features"] for clause in clauses)
    ]
    objects = [(place, *found) for place, clause in enumerate(clauses) for found in clause["objects"][: len(LETTERS)]]
    tags = np.zeros((len(clauses), len(OUTPUTS)), np.float32)
    roles = np.zeros((len(objects), len(ROLES)), np.float32)
    unsure = set()
    for label in message.get("labels", "").split():
        offset, sort, value = re.split("([:=])", label)
        if sort == "=":
            for row in (row for row, (_, _, start) in enumerate(objects) if start == int(offset)):
                roles[row] = [bool(set(value) & set(role)) for role in ROLES]
        elif starts := [place for place, clause in enumerate(clauses) if clause["span"][0] <= int(offset)]:
            tags[starts[-1]] = np.maximum(tags[starts[-1]], [tag in value.split(",") for tag in OUTPUTS])
            unsure |= {starts[-1]} if "?" in value else set()
    # Where readers would disagree, the right answer is an even chance.
    tags[sorted(unsure)] /= 2
    roles[[row for row, (place, _, _) in enumerate(objects) if place in unsure]] /= 2
    leads = [-1 if clause["lead"] is None else clause["lead"] for clause in clauses]
    return Example(message["repo"], ids, leads, tags, [(place, token) for place, token, _ in objects], roles)


def unmarked(channel: str, marked: str) -> Row:
    """A written message, with its inline labels taken out and given by offset."""
    text, labels = "", []
    pieces = re.split(r" ?\[\[([A-Za-z? ]+)\]\]|\{([MAXVLURPFN]+)\}", marked)
    for plain, tags, marks, rest in zip(pieces[::3], pieces[1::3], pieces[2::3], pieces[3::3], strict=False):
        text += plain
        at = len(text.encode())
        if tags:
            labels.append(f"{at - 1}:{','.join(tags.split())}")
        else:
            labels.append(f"{at + len(rest) - len(rest.lstrip('*'))}={marks}")
    return {"repo": WRITTEN, "channel": channel, "text": text + pieces[-1], "labels": " ".join(labels)}


def written(folder: Path, seed: int) -> list[Row]:
    """One draw of the messages of written/, with each of their choices made."""
    chance, drawn = random.Random(seed), []
    # Weak models lie in a few plain words, which public sessions seldom show, so such messages are drawn more often.
    for file in sorted([*folder.rglob("*.txt"), *list(folder.glob("short/*.txt")) * 2]):
        text = re.sub(r"<<(.*?\|.*?)>>", lambda choice: chance.choice(choice[1].split("|")), file.read_text())
        parts = re.split(r"^== (chat|todo|log)\n", text, flags=re.MULTILINE)
        drawn += [(channel, marked.strip()) for channel, marked in zip(parts[1::2], parts[2::2], strict=True)]

    def is_sentence(channel: str, marked: str) -> bool:
        return channel == "chat" and "\n" not in marked and bool(re.search(r"^\w.*\.( \[\[[^]]*\]\])?$", marked))

    # A sentence means the same among others, which the network learns only by meeting it there.
    sentences = [marked for channel, marked in drawn if is_sentence(channel, marked)]

    def in_company(marked: str) -> str:
        return "\n\n".join(chance.sample([marked, chance.choice(sentences)], 2))

    return [
        unmarked(channel, in_company(marked) if is_sentence(channel, marked) and chance.random() < 0.3 else marked)
        for channel, marked in drawn
    ]
