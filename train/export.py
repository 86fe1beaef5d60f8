"""Writes the networks in the form that src/claims/model/weights.rs reads."""

from pathlib import Path

import numpy as np
import torch
from network import Network
from torch import Tensor

BLOCK = 64


def table(network: Network, vocabulary: list[str]) -> Tensor:
    """The input layer, worked out for every feature, so that an audit only looks it up."""
    words = network.embed(torch.arange(len(vocabulary)))
    gates = torch.cat([words @ way.weight_ih_l0.T for way in network.ways], 1)
    # Each token has exactly one setting, which can therefore carry the bias.
    settings = [word.startswith(":") and word != ":" for word in vocabulary]
    gates[settings] += torch.cat([way.bias_ih_l0 + way.bias_hh_l0 for way in network.ways])
    return torch.cat([gates, network.keys(words)], 1)


def rounded(blocks: Tensor) -> tuple[Tensor, Tensor]:
    """Each number as one of sixteen steps, and for each block the size of step that loses least."""
    scales = blocks.abs().amax(1, keepdim=True) / 7.5 * torch.linspace(0.6, 1, 9)[:, None, None]
    steps = (blocks / scales + 7.5).round().clamp(0, 15)
    best, each = ((steps - 7.5) * scales - blocks).square().sum(2).argmin(0), torch.arange(len(blocks))
    return steps[best, each], scales[best, each]


def export(networks: list[Network], vocabulary: list[str], folder: Path) -> None:
    tables, floats = [], []
    with torch.no_grad():
        for network in networks:
            steps, scales = rounded(table(network, vocabulary).view(-1, BLOCK))
            tables.append((steps[:, : BLOCK // 2] + 16 * steps[:, BLOCK // 2 :]).numpy().astype(np.uint8).tobytes())
            floats += [scales, *(way.weight_hh_l0.T for way in network.ways)]
            for layer in (network.gist, network.clause, network.object, network.tags, network.roles):
                floats += [layer.weight.T, layer.bias]
        rest = torch.cat([each.flatten() for each in floats]).numpy().astype("<f4")
    (folder / "weights.bin").write_bytes(b"".join(tables) + rest.tobytes())
    (folder / "words.txt").write_text("".join(word + "\n" for word in vocabulary))
