"""Letting agents that act from Python finish deals."""

from collections.abc import Sequence

import numpy as np

from belote_agents.table.games import Table
from belote_agents.table.players import Bot, enter
from belote_agents.table.seating import Seating
from belote_env import Rules
from belote_env.engine.episode import new_slots
from belote_env.engine.state import Array


def seat_players(bots: Sequence[Bot], rules: Rules) -> Seating:
    """Bots that play-outs may seat, by their order here. Keep it for as long as their instances should last."""
    return Seating(np.zeros((4, 2), np.int64), {0: [(enter(bot, rules), 1.0) for bot in bots]})


def seat_codes(seated: Seating, seatings: Array) -> Array:
    return seated.codes[seatings, np.arange(4)[:, None], np.arange(2)]


def finish_with_agents(
    states: Array, first_actions: Array, seated: Seating, seatings: Array, key: int, luck: Array | None = None
) -> None:
    """Apply an action to each deal, and play it to its end in place. `seatings[deal, seat, phase]` indexes the bots.

    Deals with the same number in `luck` share their players' random numbers.
    """
    slots = new_slots(len(states), 0, 0, 0)
    if luck is not None and not seated.one_game_at_a_time:  # A bot that follows its game is reset for a new slot.
        slots["index"] = luck
    table = Table(states, slots, seated, key)
    table.seats[:] = seat_codes(seated, seatings)
    for games in table.groups():
        table.play_on(games, first_actions[games])
