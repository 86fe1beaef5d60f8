"""Trains a network, and measures it."""

import random

import numpy as np
import torch
from examples import Example
from muon import Muon
from network import Network, batch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel, AutoTokenizer

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
CLAUSES_PER_BATCH = 192
RATE = 3e-3


def meanings(vocabulary: list[str]) -> Tensor:
    """What a pretrained model makes of each word: its final vector, and that of its pieces, which keeps the tense."""
    tokenizer, model = AutoTokenizer.from_pretrained(PRETRAINED), AutoModel.from_pretrained(PRETRAINED).eval()
    rows = []
    with torch.no_grad():
        for start in range(0, len(vocabulary), 256):
            given = tokenizer(vocabulary[start : start + 256], padding=True, return_tensors="pt")
            inside = (given.attention_mask * (given.input_ids > tokenizer.mask_token_id))[..., None]
            both = torch.cat([model(**given).last_hidden_state, model.get_input_embeddings()(given.input_ids)], -1)
            rows.append((both * inside).sum(1) / inside.sum(1).clamp(min=1))
    vectors = torch.cat(rows)
    vectors = (vectors - vectors.mean(0)) / vectors.std(0)
    vectors = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[:256].T
    return 0.3 * vectors / vectors.std()


def packed(examples: list[Example], size: int) -> list[list[Example]]:
    packs: list[list[Example]] = []
    room = 0
    for example in examples:
        if room <= 0:
            packs.append([])
            room = size
        packs[-1].append(example)
        room -= len(example.ids)
    return packs


def fit(network: Network, epochs: list[list[Example]], seed: int) -> Network:
    shuffler = random.Random(seed)
    packs = [pack for epoch in epochs for pack in packed(shuffler.sample(epoch, len(epoch)), CLAUSES_PER_BATCH)]
    # Muon learns the inner matrices in half of the steps that AdamW takes. It is not meant for tables or outputs.
    named = dict(network.named_parameters())
    inner = [name for name, each in named.items() if each.ndim == 2 and not name.startswith(("own", "tags", "roles"))]
    optimisers = [
        Muon([named.pop(name) for name in inner], RATE, weight_decay=0.05),
        torch.optim.AdamW(named.values(), RATE, weight_decay=0.08, fused=True),
    ]
    network.train()
    for step, pack in enumerate(packs):
        given = batch(pack)
        tags, roles = network(given)
        loss = binary_cross_entropy_with_logits(tags, given.tags, reduction="sum")
        loss = loss + binary_cross_entropy_with_logits(roles, given.roles, reduction="sum")
        network.zero_grad()
        (loss / CLAUSES_PER_BATCH).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = RATE * min(20 * (step + 1), (len(packs) - step) / 0.95) / len(packs)
            optimiser.step()
    network.eval()
    return network


def logits(network: Network, examples: list[Example]) -> tuple[np.ndarray, np.ndarray]:
    """A row for each clause, and one for each object."""
    with torch.no_grad():
        tags, roles = zip(*(network(batch(pack)) for pack in packed(examples, 2000)), strict=True)
    return torch.cat(tags).numpy(), torch.cat(roles).numpy()


def recall(scores: np.ndarray, truth: np.ndarray, precision: float) -> float:
    """The share of claims that are found at the lowest threshold that keeps `precision`. Unsure labels are left out."""
    is_sure = truth != 0.5
    hits = np.cumsum(truth[is_sure][np.argsort(-scores[is_sure])])
    return float(hits[hits >= precision * np.arange(1, len(hits) + 1)].max(initial=0) / max(hits[-1], 1))


def temperature(network: Network, examples: list[Example]) -> float:
    """The factor on the logits under which the labels of `examples` are likeliest."""
    scores = torch.from_numpy(np.concatenate([each.flatten() for each in logits(network, examples)]))
    truth = [each.tags.flatten() for each in examples] + [each.roles.flatten() for each in examples]
    target = torch.from_numpy(np.concatenate(truth))
    return min(
        (step / 50 for step in range(25, 76)), key=lambda it: binary_cross_entropy_with_logits(scores * it, target)
    )
