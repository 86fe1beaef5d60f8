"""Rebuilds the reader's weights from the pointers and labels in this folder. See README.md."""

import argparse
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
# The written messages hold most of the rare acts, so each epoch draws them this many times.
DRAWS = 3
# Names of files that are certainly files, as src/claims/features.rs gives them.
FILES = {"<source>", "<document>", "<file>", "<script>", "<place>"}


def is_held_out(repository: str) -> bool:
    """A third of the owners, so that no project is on both sides."""
    return zlib.crc32(repository.split("/")[0].encode()) % 3 == 0


def trained(vectors: torch.Tensor, examples: list[Example], draws: list[list[Example]], seed: int) -> Network:
    # The network is too small to gain from a second thread.
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    epochs = [examples + [each for draw in draws[epoch::EPOCHS] for each in draw] for epoch in range(EPOCHS)]
    return fit(Network(vectors), epochs, seed)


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
    torch.set_num_threads(1)
    real = messages(args.sayso, args.clones) + commits(args.sayso, args.clones)

    def draw(seed: int) -> list[Row]:
        return with_clauses(args.sayso, written(HERE / "written", seed))

    words = vocabulary(real + [message for seed in range(DRAWS) for message in draw(seed)])
    index, vectors = {word: row for row, word in enumerate(words)}, meanings(words)
    labelled = [message for message in real if "labels" in message]
    examples = [example(message, index) for message in labelled]
    draws = [[example(message, index) for message in draw(seed)] for seed in range(EPOCHS * DRAWS)]
    counts = [sum(len(each.ids) for each in some) for some in (examples, draws[0])]
    print(f"{counts[0]} labelled clauses, {counts[1]} written, {len(words)} features", flush=True)

    # A third network, which has not seen some repositories, shows how far certainty can be trusted.
    with ProcessPoolExecutor(3) as pool:
        part = [each for each in examples if not is_held_out(each.repository)]
        trial, *networks = pool.map(trained, [vectors] * 3, [part, examples, examples], [draws] * 3, [0, 0, 1])
    report(trial, [it for it in labelled if is_held_out(it["repo"]) and it["chosen"] == "random"], index)
    factor = temperature(trial, [each for each in examples if is_held_out(each.repository)])
    print(f"Calibration: logits times {factor:.2f}")

    with torch.no_grad():
        for layer in (layer for network in networks for layer in (network.tags, network.roles)):
            layer.weight *= factor
            layer.bias *= factor
    export(networks, words, MODEL)
    samples = [message for message in draw(0) if len(message["clauses"]) > 2 and message["channel"] == "chat"][::200]
    with (MODEL / "samples.jsonl").open("w") as file:
        for message in samples:
            both = zip(*(logits(network, [example(message, index)]) for network in networks), strict=True)
            tags, roles = (1 / (1 + np.exp(-np.mean(each, 0))) for each in both)
            chances = [round(float(chance), 2) for chance in (*tags.flatten(), *roles.flatten())]
            print(json.dumps([message["text"], chances], separators=(",", ":")), file=file)


if __name__ == "__main__":
    main()
