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


def packed(network: Network, vocabulary: list[str]) -> bytes:
    steps, scales = rounded(table(network, vocabulary).view(-1, BLOCK))
    floats = [scales, *(way.weight_hh_l0.T for way in network.ways)]
    for layer in (network.gist, network.clause, network.object, network.tags, network.roles):
        floats += [layer.weight.T, layer.bias]
    halves = torch.cat([each.flatten() for each in floats]).bfloat16().view(torch.int16).numpy().astype("<i2")
    pairs = (steps[:, : BLOCK // 2] + 16 * steps[:, BLOCK // 2 :]).numpy().astype(np.uint8)
    return bytes(pairs.tobytes() + halves.tobytes())


def export(networks: list[Network], vocabulary: list[str], folder: Path) -> None:
    with torch.no_grad():
        (folder / "weights.bin").write_bytes(b"".join(packed(network, vocabulary) for network in networks))
    (folder / "words.txt").write_text("".join(word + "\n" for word in vocabulary))
