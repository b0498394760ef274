"""Batches whose games are at every point of a deal."""

import numpy as np

from belote_agents import choose_actions, make
from belote_env import BatchEnv, Snapshot

EVERY_GAME = ["standard", "ffb-declarations", "contree,no_trump=true"]


def spread(count, rules="standard", seed=1, **options):
    """A batch and its step. Game i has made about i / count of a deal's moves."""
    source, player, seen = BatchEnv(count, seed, rules, **options), make("heuristic"), []
    source.reset()
    for move in range(36):
        seen.append(source.snapshot()[np.arange(count) * 36 // count == move])
        source.step(choose_actions(player, source))
    return source, source.restore(Snapshot.concatenate(seen))


def deals_in(games):
    if isinstance(games, Snapshot):
        games = BatchEnv.like(games)
    return [games.deal(game) for game in range(games.num_games)]


def absolute_ids(batch):
    """`(N, actions)`: what each of the batch's action ids stands for."""
    views = batch.views()
    return np.stack([views.absolute([each] * len(views), batch.encoding) for each in range(batch.num_actions)], axis=1)
