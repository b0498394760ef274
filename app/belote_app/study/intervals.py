"""A mean margin with an interval that covers both the guests and the decks, when some deals are missing."""

import math
from collections.abc import Sequence

import numpy as np

from belote_agents.arena.results.figures import Interval
from belote_agents.arena.results.statistics import estimate, reach_of
from belote_env.engine.state import Array

_GUESTS, _DECKS = 1, 0  # The axis to sum over for each.


def over_guests_and_decks(tables: Sequence[Array], bound: float) -> tuple[float, Interval]:
    """The sum of each table's mean, and its 95% interval. Negate a table to subtract it.

    A table has a row for each guest and a column for each deck, with NaN where no deal was finished. The jackknife
    leaves out one guest at a time, and then one deck, and Welch and Satterthwaite's rule joins the two variances.
    The interval is never narrower than the arena's would be if every deal were independent of every other.
    """
    from scipy.special import stdtrit

    estimates = [estimate(table[~np.isnan(table)], bound) for table in tables]
    mean, limit = sum(value for value, _ in estimates), bound * len(tables)
    of_guests, of_decks = _jackknife(tables, _GUESTS), _jackknife(tables, _DECKS)
    if of_decks is None:
        return mean, (-limit, limit)
    parts = [of_decks, *filter(None, [of_guests])]
    reach = math.hypot(*(reach_of(*each) for each in estimates))
    if variance := sum(part for part, _ in parts):
        freedom = variance**2 / sum(part**2 / count for part, count in parts)
        reach = max(reach, float(stdtrit(freedom, 0.975)) * math.sqrt(variance))
    return mean, (max(mean - reach, -limit), min(mean + reach, limit))


def _jackknife(tables: Sequence[Array], axis: int) -> tuple[float, int] | None:
    """A variance and its degrees of freedom, or `None` if some table rests on a single guest or deck."""
    counts = np.array([(~np.isnan(table)).sum(axis) for table in tables])
    sums = np.array([np.nansum(table, axis) for table in tables])
    counts, sums = (each[:, counts.any(axis=0)] for each in (counts, sums))
    if (fewest := int(np.count_nonzero(counts, axis=1).min())) < 2:
        return None
    left_out = ((sums.sum(1, keepdims=True) - sums) / (counts.sum(1, keepdims=True) - counts)).sum(axis=0)
    return float(left_out.var() * (len(left_out) - 1)), fewest - 1
