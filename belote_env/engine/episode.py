"""Episodes: a run of seeded deals with rewards and an ending."""

from typing import Any, TypeAlias

import numpy as np

from belote_env.engine.deal import apply_action, start_deal
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import shuffle
from belote_env.engine.scores import DEAL_POINTS, margin, match_winner, settle
from belote_env.engine.state import NOBODY, OVER, THROWN_IN, Array, State, seat_after

Slot: TypeAlias = Any
"""One `SLOT` record."""

RUNNING, TERMINATED, TRUNCATED = range(3)
MARGIN_REWARD, WIN_REWARD, TRICK_REWARD = range(3)

SLOT = np.dtype(
    [
        ("seed", "i8"),
        ("index", "i8"),
        ("episode", "i8"),
        ("deal", "i4"),
        ("throw_ins", "i4"),  # In a row.
        ("max_throw_ins", "i4"),
        ("status", "i2"),
        ("is_match", "i1"),
        ("reward", "i1"),
    ],
    align=True,
)
NO_LIMIT = 2**31 - 1


def new_slots(count: int, seed: int, first: int, episode: int | Array, **options: int) -> Array:
    """The slots of consecutive games. `options` are further fields."""
    slots = np.zeros(count, SLOT)
    for name, value in {"seed": seed, "index": np.arange(first, first + count), "episode": episode, **options}.items():
        slots[name] = value
    return slots


@inline
def first_dealer(slot: int, episode: int) -> int:
    """Seat 0 opens slot 0's first episode, and the deal moves round from there."""
    return seat_after(3, slot + episode)


@jit
def _deal_cards(state: State, slot: Slot, dealer: int) -> None:
    shuffle(state.deck, slot.seed, slot.index, slot.episode, slot.deal)
    start_deal(state, dealer)


@jit
def begin_episode(state: State, slot: Slot) -> None:
    """Start episode number `slot.episode`."""
    slot.deal = slot.throw_ins = 0
    slot.status = RUNNING
    state.totals[0] = state.totals[1] = state.carried = 0
    _deal_cards(state, slot, first_dealer(slot.index, slot.episode))


@inline
def next_episode(state: State, slot: Slot) -> None:
    slot.episode += 1
    begin_episode(state, slot)


@jit
def close_deal(state: State, slot: Slot) -> int:
    """End the episode or deal again. Returns 1 if side 0 has won the episode, -1 if it has lost, else 0."""
    if not slot.is_match:
        slot.status = TERMINATED
        return min(1, max(-1, margin(state, 0)))
    settle(state)
    slot.throw_ins = slot.throw_ins + 1 if state.result == THROWN_IN else 0
    winner = match_winner(state)
    if winner != NOBODY:
        slot.status = TERMINATED
        return 1 - 2 * winner
    if slot.throw_ins >= slot.max_throw_ins:
        slot.status = TRUNCATED
    else:
        slot.deal += 1
        _deal_cards(state, slot, seat_after(state.dealer, 1))
    return 0


@inline
def advance(state: State, slot: Slot, action: int) -> float:
    """Apply a legal action, set `slot.status` and return side 0's reward. Side 1's is its opposite."""
    by_trick = slot.reward == TRICK_REWARD
    already_paid: int = state.points[0] - state.points[1] if by_trick else 0
    apply_action(state, action)
    if state.phase != OVER:
        gained: int = state.points[0] - state.points[1] - already_paid if by_trick else 0
        return gained / DEAL_POINTS if gained else 0.0  # Dividing is slow.
    owed = margin(state, 0) - already_paid
    won = close_deal(state, slot)
    return float(won) if slot.reward == WIN_REWARD else owed / DEAL_POINTS
