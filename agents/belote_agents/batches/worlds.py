"""Drawing deals that fit what the seat to act knows, in every game of a batch."""

from typing import Any

import numpy as np

from belote_agents.batches.beliefs import UNIFORM, believer
from belote_agents.batches.games import Games
from belote_agents.batches.leaning import leaning_worlds
from belote_agents.networks.outputs import as_array
from belote_env import BatchEnv, Snapshot
from belote_env.checks import whole_number
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.jit import jit
from belote_env.engine.moves import moves_made, nth_move
from belote_env.engine.random import draw
from belote_env.engine.state import Array, take_states
from belote_env.game.raw import records_of
from belote_env.game.sampler import MAX_COUNT
from belote_env.memory import require_memory
from belote_env.seeding import checked_seed, derive_seed

_LEAST_STOCK = 1e-3  # Chances that add up to 1 over the seats then say nothing of the stock.


@jit
def _find_keys(views: Array, key: int, keys: Array) -> None:
    """A loop that keeps one seed still gets new worlds in each position, and so does each copy of a position."""
    for row in range(len(views)):
        view = views[row]
        keys[row] = draw(draw(key, row), view.opening[view.to_act])
        for move in range(moves_made(view)):
            keys[row] = draw(keys[row], nth_move(view, move))


class Worlds:
    """It holds the views of some games, and never their hidden cards."""

    def __init__(self, games: Games, count: int, beliefs: Any, seed: int | None) -> None:
        self.count = whole_number("The number of worlds", count, 1, MAX_COUNT)
        self._views, self._seats, self.keys = records_of(games.views), games.views.to_act, np.empty(games.count, "i8")
        _find_keys(self._views, derive_seed(checked_seed(seed), "worlds"), self.keys)
        self._guesses = _checked_guesses(as_array(beliefs), games) if hasattr(beliefs, "shape") else None
        self._believer = believer(beliefs if self._guesses is None else UNIFORM, games.options.rules.game)

    def of(self, games: slice) -> Array:
        """The records of these games' worlds, one game after another."""
        drawing = self._views[games], self._seats[games], self.keys[games], self.count
        worlds = (
            self._believer.worlds(*drawing) if self._guesses is None else leaning_worlds(*drawing, self._guesses[games])
        )
        return worlds.reshape(-1)


def _checked_guesses(chances: Array, games: Games) -> Array:
    """By place: each other seat, and then the stock."""
    if chances.shape not in [(games.count, seats, NUM_CARDS) for seats in (3, 4)]:
        raise ValueError(
            f"Beliefs have the shape {(games.count, 3, NUM_CARDS)}, for the next seat, the partner and the seat "
            f"before, or that of card_probabilities(batch). These have {chances.shape}."
        )
    chances = games.absolute(chances.astype(np.float64))
    if not ((chances >= 0) & (chances <= 1)).all():
        raise ValueError("Beliefs are chances from 0 to 1. Apply a softmax over the seats to logits.")
    hands = games.states["hands"][np.arange(games.count), games.views.to_act, None] >> np.arange(NUM_CARDS) & 1
    if chances.shape[1] == 4 and (chances[:, 0] < hands).any():
        raise ValueError(
            "The first row of these beliefs is not the hand of the seat to act. Order seats and suits as the batch's "
            "observations do, like card_probabilities(batch), or give only the other three seats."
        )
    others = chances[:, -3:]
    return np.concatenate([others, (1 - others.sum(axis=1, keepdims=True)).clip(min=_LEAST_STOCK)], axis=1)


def sample_worlds(batch: BatchEnv | Snapshot, count: int, beliefs: Any = UNIFORM, seed: int | None = 0) -> Snapshot:
    """Draw `count` complete deals for each game, which the seat to act cannot tell from the real one.

    Game i's are at `count * i` and after. They never depend on the hidden cards, and their decks to come are new too.

    Args:
        batch: A `BatchEnv`, or a snapshot of one.
        count: How many for each game.
        beliefs: As for `card_probabilities`, or your own chances: `(N, 3, 32)` for the other seats, in the orders
            of the batch's observations.
        seed: The same views and seed give the same worlds. `None` gives new ones each time.
    """
    games = Games(batch, "sample_worlds")
    worlds = Worlds(games, count, beliefs, seed)
    require_memory({"count": games.count * worlds.count * (games.states.itemsize + games.slots.itemsize)})
    sources = np.arange(games.count).repeat(worlds.count)
    slots = take_states(games.slots, sources)
    slots["seed"], slots["index"], slots["episode"] = ~worlds.keys[sources], np.arange(len(slots)), 0
    return Snapshot(games.options, worlds.of(slice(None)), slots)
