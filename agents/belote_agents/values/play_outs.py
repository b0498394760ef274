"""Valuing actions by playing deals out after each, with any agent at each seat."""

from collections.abc import Sequence
from contextlib import closing

import numpy as np
from numpy.typing import ArrayLike

from belote_agents.protocol.agent import Agent
from belote_agents.table.seating import Seating
from belote_agents.values.finishing import finish_with_agents, seat_codes, seat_players
from belote_agents.values.kernels import value_actions, value_ends
from belote_agents.values.players import compiled_players
from belote_env.backends.cpu import CpuBackend
from belote_env.engine.actions import PASS, WIDE_PASS, action_set, first_action
from belote_env.engine.bits.suit_order import ABSOLUTE
from belote_env.engine.cards import without_lowest
from belote_env.engine.deal import game_of, legal_actions
from belote_env.engine.jit import jit
from belote_env.engine.state import Array, copy_states, side_of, take_states
from belote_env.engine.utility import MARGIN, Utility
from belote_env.game.raw import deal_from

BY_PHASE = (0, 1)
"""The seating in which the first player bids for every seat, and the second plays the cards."""


def by_side(seat: int) -> Array:
    """The seating with the first player on this seat's side, and the second against it."""
    return np.array([[side_of(other) ^ side_of(seat)] for other in range(4)])


def play_out_values(
    deals: Array,
    actions: Array,
    players: Sequence[Agent] | Seating,
    seating: ArrayLike = 0,
    *,
    utility: Utility = MARGIN,
    chances: Array | None = None,
    key: int = 0,
) -> Array:
    """What each action is worth to the side to act, with a row for each deal and a column for each action.

    Args:
        deals: Engine records with every hand. They are not changed.
        actions: Ids that are legal in every deal.
        players: Who goes on, each from its own seat's view. If all are baselines or a `CompiledPolicy`, no move is
            made from Python. With `seat_players(players, rules)`, they keep their instances from one call to the next.
        seating: Indices into `players`, which broadcast to `(deals, 4, 2)` by deal, seat and phase.
        utility: What a finished deal is worth.
        chances: From `match_chances`, to count the chance of winning the match in place of the deal's margin.
        key: Names the players' random numbers.
    """
    count = len(deals)
    seatings = np.empty((count, 4, 2), np.int32)
    if isinstance(players, Seating):
        seatings[:] = seating
        rows, tried = np.arange(count).repeat(len(actions)), np.tile(actions, count)
        values = _values_by_agents(take_states(deals, rows), tried, players, seatings[rows], utility, chances, key)
        return values.reshape(count, len(actions))
    if (compiled := compiled_players(players)) is None:
        with closing(seat_players(players, deal_from(deals).rules)) as seated:
            return play_out_values(deals, actions, seated, seating, utility=utility, chances=chances, key=key)
    codes, networks = compiled
    seatings[:] = codes[np.asarray(seating)]
    sets, values = np.full(count, action_set(actions)), np.empty((count, game_of(deals).num_actions))
    scratch = np.empty(1, deals.dtype)
    value_actions(0, count, deals, sets, seatings, networks, utility, chances, key, ABSOLUTE, scratch, values)
    return values.take(actions, axis=1)


def chosen_values(
    deals: Array, tried: Array, seated: Seating, seating: ArrayLike, utility: Utility, key: int, backend: CpuBackend
) -> Array:
    """The same with a column for every action id, and NaN outside `tried`, a mask of legal actions for each deal."""
    values, seating = np.full(tried.shape, np.nan, np.float32), np.asarray(seating)
    if seated.parts:
        rows, actions = np.nonzero(tried)
        seatings = seating[rows] if seating.ndim == 3 else seating
        starts = take_states(deals, rows)
        values[tried] = _values_by_agents(starts, actions, seated, seatings, utility, None, key, rows)
        return values
    sets, codes = np.empty(len(deals), np.int64), np.empty((len(deals), 4, 2), np.int32)
    _find_sets(deals, tried, sets)
    codes[:], scratch = seat_codes(seated, seating), np.empty_like(deals)
    backend.run(value_actions, len(deals), deals, sets, codes, None, utility, None, key, ABSOLUTE, scratch, values)
    values[~tried[:, PASS], PASS] = np.nan  # A wide set always has the pass.
    return values


@jit
def _find_sets(deals: Array, tried: Array, sets: Array) -> None:
    for row in range(len(deals)):
        sets[row] = rest = legal_actions(deals[row])
        while rest and rest != WIDE_PASS:
            sets[row] -= 0 if tried[row, first_action(rest)] else rest - without_lowest(rest)
            rest = without_lowest(rest)


def _values_by_agents(
    deals: Array,
    actions: Array,
    seated: Seating,
    seatings: Array,
    utility: Utility,
    chances: Array | None,
    key: int,
    luck: Array | None = None,
) -> Array:
    """A value for each deal and its one action."""
    ends, values = copy_states(deals), np.empty((len(deals), 1))
    if len(deals):
        finish_with_agents(ends, np.ascontiguousarray(actions), seated, seatings, key, luck)
    value_ends(ends, deals, utility, chances, values)
    return values[:, 0]
