"""Writes a network in the form that src/claims/model/weights.rs reads."""

from pathlib import Path

import numpy as np
import torch
from network import Network


def export(network: Network, vocabulary: list[str], folder: Path) -> None:
    with torch.no_grad():
        # The input layer is worked out here for every feature, so that an audit only looks it up.
        words = network.embed(torch.arange(len(vocabulary)))
        table = torch.cat([words @ way.weight_ih_l0.T for way in network.ways], 1)
        # Each token has exactly one setting, which can therefore carry the bias.
        settings = [word.startswith(":") and word != ":" for word in vocabulary]
        table[settings] += torch.cat([way.bias_ih_l0 + way.bias_hh_l0 for way in network.ways])
        table = torch.cat([table, network.keys(words)], 1)
        scales = table.abs().max(1).values / 127
        floats = [scales, *(way.weight_hh_l0.T for way in network.ways)]
        for layer in (network.gist, network.clause, network.object, network.tags, network.roles):
            floats += [layer.weight.T, layer.bias]
        rows = (table / scales[:, None]).round().numpy().astype(np.int8)
        rest = torch.cat([each.flatten() for each in floats]).numpy().astype("<f4")
    (folder / "weights.bin").write_bytes(rows.tobytes() + rest.tobytes())
    (folder / "words.txt").write_text("".join(word + "\n" for word in vocabulary))
