"""Models with memory, and the plainest way to play one."""

import numpy as np
import torch
from torch import nn

from belote_agents import from_function
from belote_env import Encoding, Views

SORTED = Encoding("compact", "sorted")
FIRST = np.full(1, 7, np.int64)


def hashing(observations, masks, memory):
    """Its moves depend on every observation that its row has been given, and on their order."""
    seen = observations.astype(np.int64) @ (np.arange(observations.shape[1]) ** 3 % 9973)
    memory = (memory * 1009 + seen[:, None]) % 1_000_003
    scores = memory * np.arange(3, 3 + masks.shape[1]) ** 2 % 101
    return scores + 60 * (np.arange(masks.shape[1]) == 32), memory  # So that auctions end, and some are passed out.


def hashing_agent(encoding=SORTED, **options):
    return from_function(hashing, encoding, memory=FIRST, **options)


class OneSeat:
    """The same model as a bot with `reset`, which gets an instance for each seat of each game."""

    def __init__(self, encoding=SORTED):
        self.encoding = encoding

    def reset(self):
        self.memory = FIRST[None]

    def act(self, view):
        observations, masks = (views := Views([view])).encode(self.encoding)
        scores, self.memory = hashing(observations, masks, self.memory)
        return int(views.absolute(np.where(masks, scores, -1).argmax(axis=1), self.encoding)[0])


class Gru(nn.Module):
    first = np.linspace(-1, 1, 16)

    def __init__(self):
        super().__init__()
        self.cell, self.head = nn.GRUCell(512, 16), nn.Linear(16, 37)

    def forward(self, observations, memory):
        memory = self.cell(observations, memory)
        return self.head(memory), memory


class Lstm(nn.Module):
    first = torch.zeros(2, 16), torch.ones(2, 16)

    def __init__(self):
        super().__init__()
        self.layers, self.head = nn.LSTM(512, 16, num_layers=2, batch_first=True), nn.Linear(16, 37)

    def forward(self, observations, memory):
        outputs, memory = self.layers(observations[:, None], [part.transpose(0, 1).contiguous() for part in memory])
        return self.head(outputs[:, 0]), tuple(part.transpose(0, 1) for part in memory)
