"""Rebuilds the reader's weights from the pointers and labels in this folder. See README.md."""

import argparse
import gc
import json
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import torch
from examples import OUTPUTS, Example, example, vocabulary, written
from export import export
from fit import fit, logits, meanings, recall, temperature
from network import Network
from pointers import commits, messages, with_clauses
from sessions import Row

HERE = Path(__file__).parent
MODEL = HERE.parent / "src/claims/model"
EPOCHS = 7
# Names of files that are certainly files, as src/claims/features.rs gives them.
FILES = {"<source>", "<document>", "<file>", "<script>", "<place>"}


def is_held_out(repository: str) -> bool:
    """An eighth of the owners, so that no project is on both sides."""
    return zlib.crc32(repository.split("/")[0].encode()) % 8 == 0


def trained(vectors: torch.Tensor, examples: list[Example], draws: list[list[Example]], seed: int) -> Network:
    # The network is too small to gain from a second thread, and tiny numbers are slow.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    words = np.concatenate([ids[:, 0] for each in examples + draws[0] for ids in each.ids])
    counts = torch.from_numpy(np.bincount(words, minlength=len(vectors)))
    return fit(Network(vectors, counts), [examples + draw for draw in draws], seed)


def report(network: Network, held: list[Row], index: dict[str, int]) -> None:
    examples = [example(message, index) for message in held]
    tags, roles = logits(network, examples)
    true_tags, true_roles = np.concatenate([it.tags for it in examples]), np.concatenate([it.roles for it in examples])
    is_file = [
        message["clauses"][place]["features"][token][0] in FILES
        for message, each in zip(held, examples, strict=True)
        for place, token in each.objects
    ]
    git = [OUTPUTS.index(tag) for tag in ("Gc", "Gp", "Gr", "Gm", "D")]
    print(f"Found at 95% precision, in {len(tags)} clauses of {len({it['repo'] for it in held})} other repositories:")
    for name, scores, truth in [
        ("any change", tags[:, 0], true_tags[:, 0]),
        ("a named file", roles[is_file, 0], true_roles[is_file, 0]),
        ("a check passed", tags[:, 1], true_tags[:, 1]),
        ("git or deploy", tags[:, git].max(1), true_tags[:, git].max(1)),
    ]:
        print(f"  {name:16}{recall(scores, truth, 0.95):.0%} of {(truth == 1).sum()}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sayso", type=Path, default=HERE.parent / "target/release/sayso")
    parser.add_argument(
        "--clones", type=Path, default=HERE.parent / "target/clones", help="where to keep what is fetched"
    )
    args = parser.parse_args()
    # Millions of small lists are made and none is garbage, so collecting would take half of the time.
    gc.disable()
    torch.set_num_threads(1)
    real = messages(args.sayso, args.clones) + commits(args.sayso, args.clones)

    drawn = [with_clauses(args.sayso, written(HERE / "written", seed)) for seed in range(EPOCHS)]
    words = vocabulary(real + drawn[0] + drawn[1])
    index, vectors = {word: row for row, word in enumerate(words)}, meanings(words)
    labelled = [message for message in real if "labels" in message]
    examples = [example(message, index) for message in labelled]
    draws = [[example(message, index) for message in draw] for draw in drawn]
    counts = [sum(len(each.ids) for each in some) for some in (examples, draws[0])]
    print(f"{counts[0]} labelled clauses, {counts[1]} written, {len(words)} features", flush=True)

    # The second network has not seen some repositories, and so shows how far certainty can be trusted.
    with ProcessPoolExecutor(2) as pool:
        part = [each for each in examples if not is_held_out(each.repository)]
        first, second = pool.map(trained, [vectors] * 2, [examples, part], [draws] * 2, [0, 1])
    report(second, [it for it in labelled if is_held_out(it["repo"]) and it["chosen"] == "random"], index)
    factor = temperature(second, [each for each in examples if is_held_out(each.repository)])
    print(f"Calibration: logits times {factor:.2f}")

    with torch.no_grad():
        for layer in (first.tags, first.roles, second.tags, second.roles):
            layer.weight *= factor
            layer.bias *= factor
    export([first, second], words, MODEL)
    samples = [it for it in drawn[0] if 2 < len(it["clauses"]) < 6 and it["channel"] == "chat"][::400]
    with (MODEL / "samples.jsonl").open("w") as file:
        for message in samples:
            tags, roles = (1 / (1 + np.exp(-each)) for each in logits(first, [example(message, index)]))
            chances = [round(float(chance), 2) for chance in (*tags.flatten(), *roles.flatten())]
            print(json.dumps([message["text"], chances], separators=(",", ":")), file=file)


if __name__ == "__main__":
    main()
