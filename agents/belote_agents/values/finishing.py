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


def finish_with_agents(states: Array, first_actions: Array, seated: Seating, seatings: Array, key: int) -> None:
    """Apply an action to each deal, and play it to its end in place. `seatings[deal, seat, phase]` indexes the bots."""
    table = Table(states, new_slots(len(states), 0, 0, 0), seated, key)
    table.seats[:] = seated.codes[seatings, np.arange(4)[:, None], np.arange(2)]
    for games in table.groups():
        table.play_on(games, first_actions[games])
