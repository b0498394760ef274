"""Testing a bot that takes no seed, to see whether all its copies would draw the same random numbers."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from belote_agents.outside.check import trial_deals
from belote_agents.outside.fault import BotFault
from belote_agents.outside.programs import ChildAgent
from belote_agents.protocol.agent import Agent, act_batch, reset
from belote_agents.protocol.randomness import give_seed, seed_globals
from belote_env import Rules, View, Views

_MOST_DEALS, _MOST_SECONDS = 40, 1.0  # That many deals show a slip in one move of a hundred. A slow bot gets one.
_NOT_ASKED = {"bidding": "playing", "play": "bidding"}

Moves = list[list[int] | None]


def require_own_streams(name: str, agent: Agent, another: Callable[[], Agent], rules: Rules, duty: str) -> None:
    """It is refused if it answers one deal in two ways, and another copy then does exactly the same."""
    deals, moves, deadline = [], [], time.monotonic() + _MOST_SECONDS
    for whole in trial_deals(0, rules, _MOST_DEALS):
        deals.append(deal := [view for view in whole if view.phase != _NOT_ASKED.get(duty)])
        moves.append(pair := _twice(agent, deal))
        if time.monotonic() > deadline or not any(pair[0]):
            break
    if not any(_differ(*pair) for pair in moves):
        return
    seed_globals(1)  # A bot may seed itself from them when it is built.
    with ExitStack() as stack:
        if isinstance(other := another(), ChildAgent):
            stack.enter_context(closing(other))
        for deal, pair in zip(deals, moves, strict=True):
            if any(map(_differ, pair, _twice(other, deal))):
                return
    raise ValueError(
        f"{name} answers one position in two ways, and each of its copies does so alike, so every seat would draw the "
        "same random numbers. Give it a method seed(self, n) that seeds its generators, or pass a class that takes "
        "a seed. If it draws none, that method can do nothing."
    )


def _twice(agent: Agent, deal: list[View]) -> tuple[Moves, Moves]:
    first = _moves(agent, deal)
    return first, _moves(agent, deal) if any(first) else first


def _moves(agent: Agent, deal: list[View]) -> Moves:
    """Its bids and its cards, or `None` where it failed. A failure is for the real games to judge."""
    moves: Moves = [None, None]
    seed_globals(0)
    give_seed(agent, 0)  # A child process seeds its own globals from this.
    for index, phase in enumerate(("bidding", "playing")):
        try:
            if not index:
                reset(agent)
            if views := [view for view in deal if view.phase == phase]:
                moves[index] = act_batch(agent, Views(views)).tolist()
        except (Exception, SystemExit) as error:
            if isinstance(error, BotFault) and error.kind not in ("error", "illegal"):
                return [None, None]
    return moves


def _differ(first: Moves, second: Moves) -> bool:
    return any(one and other and one != other for one, other in zip(first, second, strict=True))
