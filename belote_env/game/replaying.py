"""Replaying recorded deals in compiled code."""

from collections.abc import Sequence

import numpy as np

from belote_env.engine.deal import apply_action, apply_if_legal, start_deal
from belote_env.engine.jit import jit
from belote_env.engine.moves import moves_made, nth_move
from belote_env.engine.state import Array, copy_state, seat_after
from belote_env.game.rules import Rules, blank_states


@jit
def apply_while_legal(states: Array, actions: Array) -> int:
    """Apply action ids to `states[0]`, up to any that the rules refuse. Returns how many were applied."""
    for number in range(len(actions)):
        if not apply_if_legal(states[0], actions[number]):
            return number
    return len(actions)


@jit
def _deal_and_play(states: Array, dealers: Array, actions: Array, starts: Array) -> None:
    for row in range(len(states)):
        start_deal(states[row], dealers[row])
        apply_while_legal(states[row:], actions[starts[row] : starts[row + 1]])


def played_deals(rules: Rules, decks: Sequence[list[int]], dealers: list[int], actions: list[list[int]]) -> Array:
    """Engine records of deals with these whole decks. Each stops at any action that the rules refuse."""
    states = blank_states(len(decks), rules)
    states["deck"] = _joined(decks).reshape(len(decks), -1)
    _deal_and_play(states, np.array(dealers, np.int64), _joined(actions), np.cumsum([0, *map(len, actions)]))
    return states


def _joined(lists: Sequence[list[int]]) -> Array:
    """Going through bytes is several times quicker than NumPy's reading of lists."""
    return np.frombuffer(b"".join(map(bytes, lists)), np.uint8).astype(np.int64)


@jit
def _count_actions(deals: Array, counts: Array) -> None:
    for row in range(len(deals)):
        counts[row] = moves_made(deals[row])


@jit
def _replay(deals: Array, positions: Array, actions: Array) -> None:
    row = 0
    for number in range(len(deals)):
        deal = deals[number]
        for move in range(moves_made(deal)):
            if move:
                copy_state(positions[row], positions[row - 1])
                apply_action(positions[row], actions[row - 1])
            else:
                copy_state(positions[row], deal)
                start_deal(positions[row], seat_after(deal.dealer, 0))
            actions[row] = nth_move(deal, move)
            row += 1


def decisions_in(deals: Array) -> tuple[Array, Array, Array]:
    """The position before every action of these engine records, that action, and how many each deal has."""
    counts = np.empty(len(deals), np.int64)
    _count_actions(deals, counts)
    positions, actions = np.empty(counts.sum(), deals.dtype), np.empty(counts.sum(), np.int64)
    _replay(deals, positions, actions)
    return positions, actions, counts
