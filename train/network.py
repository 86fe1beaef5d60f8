"""The reader's network. src/claims/model/network.rs computes the same, and a test holds the two together.

An LSTM reads each clause in both directions, and a plain layer notes its key words, for which so small a state has no
room. The clause is then weighed with its neighbours, and each object with the words around it.
"""

from dataclasses import dataclass

import numpy as np
import torch
from examples import OUTPUTS, ROLES, Example
from torch import Tensor, nn

EMBEDDING, STATE, KEYS, GIST, HIDDEN = 96, 48, 64, 48, 128
# The lead-in, its own lead-in, the clauses before and after, the message's opening, and the means of siblings, children
# and the message.
NEIGHBOURS = 8


@dataclass
class Batch:
    """Clauses in groups of like length, so that little padding is read."""

    groups: list[tuple[Tensor, Tensor]]
    order: Tensor
    neighbours: Tensor
    families: Tensor
    objects: Tensor
    tags: Tensor
    roles: Tensor


def batch(examples: list[Example]) -> Batch:
    ids = [each for example in examples for each in example.ids]
    count, first = len(ids), 0
    neighbours, families, objects = [], [], []
    for number, example in enumerate(examples):
        leads, size = example.leads, len(example.ids)
        for place, lead in enumerate(leads):
            near = [lead, leads[lead] if lead >= 0 else -1, place - 1, place + 1, min(place - 1, 0)]
            neighbours.append([first + each if 0 <= each < size else count for each in near])
            families.append([first + lead if lead >= 0 else count + number, number])
        objects += [(first + place, token) for place, token in example.objects]
        first += size
    lengths = np.array([len(each) for each in ids])
    order, groups, starts, start = np.argsort(lengths, kind="stable"), [], np.zeros(count, np.int64), 0
    for least, most in [(0, 8), (8, 14), (14, 22), (22, 36), (36, 1000)]:
        if members := [each for each in order if least < lengths[each] <= most]:
            padded = np.zeros((len(members), lengths[members[-1]], 3), np.int64)
            for row, member in enumerate(members):
                padded[row, : lengths[member]], starts[member] = ids[member], start
                start += padded.shape[1]
            groups.append((torch.from_numpy(padded), torch.from_numpy(lengths[members])))
    places = torch.tensor([[place, starts[place] + token] for place, token in objects], dtype=torch.long).view(-1, 2)
    tags = torch.from_numpy(np.concatenate([example.tags for example in examples]))
    roles = torch.from_numpy(np.concatenate([example.roles for example in examples]))
    back = torch.from_numpy(np.argsort(order))
    return Batch(groups, back, torch.tensor(neighbours), torch.tensor(families), places, tags, roles)


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, meanings: Tensor, counts: Tensor) -> None:
        """`meanings` has a pretrained vector for each feature, through which a word that no label shows is known.

        `counts` says how often the examples have each.
        """
        super().__init__()
        self.meanings = meanings
        # Hiding a word now and then teaches the network to read around one that it does not know. A rare word is hidden
        # more often, or it would come to stand for the few labels that it was seen with.
        self.hides = 0.06 + 6 / (30 + counts)
        self.project = nn.Linear(meanings.shape[1], EMBEDDING, bias=False)
        self.own = nn.Embedding(len(meanings), EMBEDDING)
        nn.init.zeros_(self.own.weight)
        self.ways = nn.ModuleList(nn.LSTM(EMBEDDING, STATE, batch_first=True) for _ in range(2))
        self.keys = nn.Linear(EMBEDDING, KEYS)
        self.gist = nn.Linear(2 * STATE + KEYS, GIST)
        self.clause = nn.Linear(2 * STATE + KEYS + NEIGHBOURS * GIST, HIDDEN)
        self.object = nn.Linear(2 * STATE + HIDDEN, HIDDEN)
        self.tags, self.roles = nn.Linear(HIDDEN, len(OUTPUTS)), nn.Linear(HIDDEN, len(ROLES))
        nn.init.constant_(self.tags.bias, -3.5)
        nn.init.constant_(self.roles.bias, -3.0)
        self.drop = nn.Dropout(0.08)

    def embed(self, ids: Tensor) -> Tensor:
        known, places = ids.unique(return_inverse=True)
        return nn.functional.embedding(places, self.project(self.meanings[known]) + self.own(known))

    def vectors(self, groups: list[Tensor]) -> list[Tensor]:
        """For each token its word's vector and its setting's. One look-up for all groups is a quarter faster."""
        ids = torch.cat([each.flatten(0, 1) for each in groups])
        hidden = torch.rand(len(ids)) < self.hides[ids[:, 0]] * self.training
        both = self.embed(torch.stack([torch.where(hidden, ids[:, 1], ids[:, 0]), ids[:, 2]], -1))
        parts = both.split([each.shape[0] * each.shape[1] for each in groups])
        return [part.unflatten(0, each.shape[:2]) for part, each in zip(parts, groups, strict=True)]

    def states(self, both: Tensor, lengths: Tensor) -> Tensor:
        count, longest = both.shape[:2]
        # One mask for all the words of a clause is cheaper to draw than one for each.
        words = both.sum(2) * self.drop(torch.ones(count, 1, EMBEDDING))
        steps = torch.arange(longest)[None]
        inside = steps < lengths[:, None]
        mirror = torch.where(inside, lengths[:, None] - 1 - steps, steps) + torch.arange(count)[:, None] * longest

        def mirrored(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror.flatten()).view_as(values)

        backward = mirrored(self.ways[1](mirrored(words))[0].contiguous())
        states = torch.cat([self.ways[0](words)[0], backward, self.keys(both[:, :, 0])], -1)
        return states.masked_fill(~inside[..., None], -1)

    def forward(self, given: Batch) -> tuple[Tensor, Tensor]:
        ids, lengths = zip(*given.groups, strict=True)
        states = [self.states(*group) for group in zip(self.vectors(list(ids)), lengths, strict=True)]
        peaks = self.drop(torch.cat([each.max(1).values for each in states])[given.order].clamp(min=-1))
        gists = self.gist(peaks).relu()
        near = torch.cat([gists, torch.zeros_like(gists[:1])])[given.neighbours].flatten(1)

        def means(groups: Tensor) -> Tensor:
            sums = torch.zeros(2 * len(gists), gists.shape[1]).index_add(0, groups, gists)
            return sums / torch.bincount(groups, minlength=len(sums)).clamp(min=1)[:, None]

        lead, message = given.families.unbind(1)
        family = means(lead)
        around = torch.cat([near, family[lead], family[: len(gists)], means(message)[message]], 1)
        clauses = self.clause(torch.cat([peaks, self.drop(around)], 1)).relu()
        own = self.drop(torch.cat([each.flatten(0, 1) for each in states])[given.objects[:, 1], : 2 * STATE])
        objects = self.object(torch.cat([own, clauses[given.objects[:, 0]]], 1)).relu()
        return self.tags(clauses), self.roles(objects)
