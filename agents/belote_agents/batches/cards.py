"""Who holds each card, as far as a seat can tell."""

import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from belote_agents.batches.beliefs import UNIFORM, Believer, believer
from belote_agents.batches.games import Games
from belote_agents.protocol.agent import Agent
from belote_env import BatchEnv, Snapshot, View, Views
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.state import Array
from belote_env.game.raw import game_in, records_of
from belote_env.game.view import checked_view


def card_probabilities(
    view: View | Sequence[View] | BatchEnv | Snapshot, beliefs: str | os.PathLike[str] | Agent = UNIFORM
) -> Any:
    """The chance that each seat now holds each card, as `(4, 32)` by seat and card id, or `(N, 4, 32)` for N views.

    A row adds up to the size of that hand. While the classic bidding lasts, an unseen card may be in the stock too.

    Args:
        view: Any seat's view, at any point of a deal, or the views of many seats to act. For a batch or a snapshot,
            seats and cards are ordered as in its observations: the seat to act comes first.
        beliefs: `"uniform"` gives the exact shares among the deals that the rules allow, or after a declaration
            shares within about 0.005 of those. `"pretrained"`, or the spec of any `suits` policy, gives that
            network's guess. With any other agent, deals are weighed by its chance of the other seats' moves.
    """
    if isinstance(view, BatchEnv | Snapshot):
        games = Games(view, "card_probabilities")
        seats = (games.views.to_act[:, None, None] + np.arange(4)[:, None]) % 4
        return games.result(np.take_along_axis(card_probabilities(games.views, beliefs), seats, axis=1))
    if isinstance(view, Views | list | tuple):
        views = view if isinstance(view, Views) else Views(view)
        return _by_seat(believer(beliefs, game_in(views).name), records_of(views), views.to_act)
    return guesser(beliefs)(checked_view(view, "card_probabilities"))


def guesser(beliefs: str | os.PathLike[str] | Agent) -> Callable[[View], Array]:
    """`card_probabilities` for one view after another, with each file read once."""
    believer_in = cache(partial(believer, beliefs))
    return lambda view: _by_seat(believer_in(game_in(view).name), records_of(view), np.full(1, view.seat))[0]


def _by_seat(source: Believer, views: Array, seats: Array) -> Array:
    chances = (views["hands"][..., None] >> np.arange(NUM_CARDS) & 1).astype(np.float64)  # A view has only its own.
    chances[np.arange(len(views))[:, None], (seats[:, None] + np.arange(1, 4)) % 4] = source.chances(views, seats)
    return np.asarray(chances)
