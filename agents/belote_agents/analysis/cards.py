"""Who holds each card, as far as one seat can tell."""

import os
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from belote_agents.networks.holders import HolderHead
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.registry.specs import policy_file_of
from belote_env import View
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.state import Array, seat_after
from belote_env.game.sampler import hands_are_whole, holder_shares
from belote_env.game.view import checked_view

UNIFORM = "uniform"
_FIRST_HAND, _STOCK = 5, 11
_MOST_ROUNDS, _CLOSE_ENOUGH = 10_000, 1e-9


def card_probabilities(view: View, beliefs: str | os.PathLike[str] = UNIFORM) -> Array:
    """The chance that each seat now holds each card, as `(4, 32)` by seat and card id.

    A row adds up to the size of that hand. While the classic bidding lasts, an unseen card may be in the stock too.

    Args:
        view: Any seat's view, at any point of a deal.
        beliefs: `"uniform"` gives the exact shares among the deals that the rules allow, or after a
            declaration shares within about 0.005 of those. `"pretrained"`, or a policy from the `iteration`
            learner, also reads the other seats' choices.
    """
    return guesser(beliefs)(checked_view(view, "card_probabilities"))


def guesser(beliefs: str | os.PathLike[str]) -> Callable[[View], Array]:
    """`card_probabilities` for many views, with each file read once."""
    head_for = cache(partial(_holder_head, beliefs))
    return lambda view: _probabilities_by(head_for(view.rules.game), view)


def _holder_head(beliefs: str | os.PathLike[str], game: str) -> HolderHead | None:
    spec = os.fspath(beliefs)
    if spec.strip().lower() == UNIFORM:
        return None
    if (path := policy_file_of(spec, game)) is None:
        raise ValueError(
            f"Beliefs come from uniform, pretrained, a policy file or a run folder, and not from {spec!r}."
        )
    return HolderHead(PolicyFile.load(path))


def _probabilities_by(head: HolderHead | None, view: View) -> Array:
    others, chances = [seat_after(view.seat, step) for step in (1, 2, 3)], np.zeros((4, NUM_CARDS))
    if not hands_are_whole(view):
        unseen = np.isin(np.arange(NUM_CARDS), view.possible_cards(others[0]))
        sizes = np.array([_FIRST_HAND] * 3 + [_STOCK])
        places = np.outer(sizes / sizes.sum(), unseen)
    else:
        places = holder_shares(view)
    if head:
        odds = places.copy()
        odds[:3] = (head.chances(view) + _CLOSE_ENOUGH) * (places[:3] > 0)
        places = _fitted(odds, places.sum(axis=1))
    chances[others], chances[view.seat, list(view.hand)] = places[:3], 1
    return chances


def _fitted(odds: Array, sizes: Array) -> Array:
    """Scale rows and columns in turn, until each card is somewhere and each place has its number of cards."""
    for _ in range(_MOST_ROUNDS):
        np.divide(odds, odds.sum(axis=0), out=odds, where=odds > 0)
        if abs(odds.sum(axis=1) - sizes).max() < _CLOSE_ENOUGH:
            break
        np.divide(odds * sizes[:, None], odds.sum(axis=1, keepdims=True), out=odds, where=odds > 0)
    return odds
