"""The chance of winning a match from any score, worked out from how some deals were scored.

A table is indexed by the points that each side still needs: entry `i` stands for `1 + STEP * i`. It has two planes,
the chance and then the points that a whole unit of chance is worth there.
"""

import math

import numpy as np

from belote_env.engine.jit import inline, jit
from belote_env.engine.state import Array

STEP = 10
_REACH = 3000  # Further from the end than this, a match is played for the margin.
_LEAST_SWING = 0.02  # Where a deal moves the chance by less, the match is all but decided, and is not magnified more.


@inline
def _entry(chances: Array, ours: int, theirs: int) -> float:
    """Below zero, a side has reached the target."""
    if min(ours, theirs) < 0:
        return 0.5 if ours == theirs else 1.0 * (ours < theirs)
    return float(chances[0, ours, theirs])


@inline
def covers(chances: Array, our_need: int, their_need: int) -> bool:
    return bool(max(our_need, their_need, 1) <= STEP * (chances.shape[1] - 1))


@inline
def winning_chance(chances: Array, our_need: int, their_need: int) -> float:
    """Before a deal, for needs that the table `covers`."""
    if min(our_need, their_need) <= 0:
        return 0.5 if our_need == their_need else 1.0 * (our_need < their_need)
    row, column = (our_need - 1) // STEP, (their_need - 1) // STEP
    down, across = (our_need - 1) / STEP - row, (their_need - 1) / STEP - column
    upper = (1 - across) * chances[0, row, column] + across * chances[0, row, column + 1]
    lower = (1 - across) * chances[0, row + 1, column] + across * chances[0, row + 1, column + 1]
    return float((1 - down) * upper + down * lower)


@inline
def points_for_a_win(chances: Array, our_need: int, their_need: int) -> float:
    """What makes a deal's swings in chance as large here as its swings in points, so that one scale suits any score."""
    return float(chances[1, max(our_need - 1, 0) // STEP, max(their_need - 1, 0) // STEP])


@jit
def _fill(steps: Array, shares: Array, margin_swing: float, chances: Array) -> None:
    for ours in range(chances.shape[1]):
        for theirs in range(chances.shape[2]):
            mean = square = 0.0
            for outcome in range(len(shares)):
                after = _entry(chances, ours - steps[outcome, 0], theirs - steps[outcome, 1])
                mean, square = mean + shares[outcome] * after, square + shares[outcome] * after * after
            chances[0, ours, theirs] = mean
            chances[1, ours, theirs] = margin_swing / max(math.sqrt(max(square - mean * mean, 0.0)), _LEAST_SWING)


def chances_from_scores(scores: Array, target: int) -> Array:
    """The table for two equal sides, if each deal is scored like one of the rows of `scores`, either way round.

    It covers nothing if no deal was scored.
    """
    # Rounding with each offset in turn keeps the mean score.
    rounded = (scores.astype(np.int64) + np.arange(len(scores))[:, None] % STEP) // STEP
    rounded = np.concatenate([rounded, rounded[:, ::-1]])
    steps, counts = np.unique(rounded[rounded.any(axis=1)], axis=0, return_counts=True)
    size = min(target, _REACH) // STEP + 2 if len(steps) else 0
    chances = np.zeros((2, size, size), np.float32)
    if size:
        shares = counts / counts.sum()
        _fill(steps, shares, STEP * math.sqrt(shares @ np.square(steps[:, 0] - steps[:, 1])), chances)
    return chances
