"""Exact values, narrowed down by yes-or-no searches.

Points are solved without the capot bonus. It can only matter where a side takes every point, and there a second
search, which counts cards in place of points, asks whether that side also takes every trick.
"""

import numpy as np

from belote_agents.solver.layout import slot_of
from belote_agents.solver.position import load
from belote_agents.solver.search import prove
from belote_agents.solver.table import clear
from belote_env.engine.cards import NUM_CARDS, lowest, without_lowest
from belote_env.engine.jit import inline, jit
from belote_env.engine.play import legal_cards
from belote_env.engine.scores import CAPOT_POINTS, DEAL_POINTS
from belote_env.engine.state import Array, State, side_of

ILLEGAL = -1000
"""What `card_values` gives a card that cannot be played. It is below every real value."""


@inline
def _points_won(layout: np.void, table: np.void, stack: Array, slot: int, guess: int) -> int:
    """Walk away from a guess in growing steps until the value is passed, then bisect."""
    low, high = 0, stack[0]["stake"]
    step, raised, lowered = 0, False, False
    while low < high:
        need = min(max(guess, low + 1), high)
        side, slack = prove(layout, table, stack, slot, need)
        if side == 0:
            low, raised = need + slack, True
        else:
            high, lowered = need - 1 - slack, True
        guess = (low + high + 1) // 2 if raised and lowered else low + 1 + step if raised else high - step
        step = 2 * step + 1
    return low


@inline
def _value_by_points(state: State, layout: np.void, table: np.void, stack: Array, values: Array) -> None:
    load(state, layout, stack[0], False)
    clear(table)
    cards, won = legal_cards(state), stack[0]["stake"] // 2
    while cards:
        card = lowest(cards)
        won = _points_won(layout, table, stack, slot_of(card, state.trump), won)
        values[card] = 2 * (state.points[side_of(state.to_act)] + won) - DEAL_POINTS
        cards = without_lowest(cards)


@inline
def _add_capots(state: State, layout: np.void, table: np.void, stack: Array, values: Array) -> None:
    loaded = False
    for card in range(NUM_CARDS):
        loser = 1 if values[card] > 0 else 0
        if abs(values[card]) != DEAL_POINTS or state.tricks[side_of(state.to_act + loser)]:
            continue
        if not loaded:
            load(state, layout, stack[0], True)
            clear(table)
            loaded = True
        side, _ = prove(layout, table, stack, slot_of(card, state.trump), stack[0]["stake"] if loser else 1)
        if side != loser:
            values[card] = CAPOT_POINTS if loser else -CAPOT_POINTS


@jit
def value_cards(states: Array, layouts: Array, tables: Array, stack: Array, values: Array) -> None:
    """Write the values of the legal cards of each state into its row of `values`, which comes filled with `ILLEGAL`."""
    for index in range(len(states)):
        _value_by_points(states[index], layouts[0], tables[0], stack, values[index])
        _add_capots(states[index], layouts[0], tables[0], stack, values[index])
