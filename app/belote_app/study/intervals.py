"""A mean margin with an interval that covers both the guests and the decks, when some deals are missing."""

import math
from collections.abc import Sequence

import numpy as np

from belote_agents.arena.results.figures import Interval
from belote_agents.arena.results.statistics import estimate, joint_reach, reach_of, unmet_swing
from belote_env.engine.state import Array

_GUESTS, _DECKS = 1, 0  # The axis to sum over for each.


def over_guests_and_decks(tables: Sequence[Array], bound: float) -> tuple[float, Interval]:
    """The sum of each table's mean, and its 95% interval. Negate a table to subtract it.

    A table has a row for each guest and a column for each deck, with NaN where no deal was played. The jackknife
    leaves out one guest at a time, and then one deck. The interval is never narrower than `_least_reach` allows.
    """
    mean, limit = sum(float(np.nanmean(table)) for table in tables), bound * len(tables)
    of_guests, of_decks = _jackknife(tables, _GUESTS), _jackknife(tables, _DECKS)
    if of_decks is None:
        return mean, (-limit, limit)
    reach = math.hypot(joint_reach([of_decks]), joint_reach([of_guests] if of_guests else []))
    reach = max(reach, math.hypot(*(_least_reach(table, bound) for table in tables)))
    return mean, (max(mean - reach, -limit), min(mean + reach, limit))


def _least_reach(table: Array, bound: float) -> float:
    """The arena's if every deal were independent, or else its allowance for a rare, costly error.

    Guests who fare alike on each deck may also err on the same decks, so for that their deals count as fewer: as the
    number of independent deals whose mean would vary as much, and at least one for each deck.
    """
    deals, (of_decks, freedom) = table[~np.isnan(table)], _jackknife([table], _DECKS) or (0, 0)
    independent = np.clip(deals.var() / of_decks if of_decks else 0, freedom + 1, len(deals))
    return max(reach_of(*estimate(deals, bound, erratic=True)), unmet_swing(deals.mean(), bound, independent))


def _jackknife(tables: Sequence[Array], axis: int) -> tuple[float, int] | None:
    """A variance and its degrees of freedom, or `None` if some table rests on a single guest or deck."""
    counts = np.array([(~np.isnan(table)).sum(axis) for table in tables])
    sums = np.array([np.nansum(table, axis) for table in tables])
    counts, sums = (each[:, counts.any(axis=0)] for each in (counts, sums))
    if (fewest := int(np.count_nonzero(counts, axis=1).min())) < 2:
        return None
    left_out = ((sums.sum(1, keepdims=True) - sums) / (counts.sum(1, keepdims=True) - counts)).sum(axis=0)
    return float(left_out.var() * (len(left_out) - 1)), fewest - 1
