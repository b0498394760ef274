"""Spending samples on the actions that might yet be best. Search and reviews differ only in how they judge that."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from belote_env.engine.state import Array


class Standing(NamedTuple):
    """Where a race stands, by column of its values."""

    best: int
    staying: Array  # Whether each is worth more samples.
    is_settled: bool


TryActions: TypeAlias = Callable[[range, Array], tuple[Array, Array]]
"""From the numbers of a batch of samples, and actions: values with a row for each deal, and the deals' weights."""
Judge: TypeAlias = Callable[[Array, Array, Array], Standing]
"""From the places of the actions still running, among all of them, and their values and weights so far."""


def race(actions: Array, batches: Iterable[range], try_actions: TryActions, judge: Judge) -> int:
    """Try the actions on the same deals, a batch at a time, and drop those that the judge gives up."""
    running, values, weights = np.arange(len(actions)), np.empty((0, len(actions))), np.empty(0)
    for numbers in batches:
        more_values, more_weights = try_actions(numbers, actions[running])
        values, weights = np.concatenate([values, more_values]), np.concatenate([weights, more_weights])
        best, staying, is_settled = judge(running, values, weights)
        choice = int(actions[running[best]])
        if is_settled:
            break
        running, values = running[staying], values[:, staying]
    return choice


def weighted_means(values: Array, weights: Array) -> tuple[Array, Array, float]:
    """Each column's mean, the variance of that mean, and the share of it that a typical deal has."""
    shares = weights / weights.sum()
    means = shares @ values
    return means, shares**2 @ (values - means) ** 2, float(shares @ shares)
