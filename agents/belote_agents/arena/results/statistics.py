"""Intervals and ratings. A deck, with its two plays, is always one sample."""

import math
from collections.abc import Sequence

import numpy as np

from belote_env.engine.state import Array

BOOTSTRAP_SAMPLES = 2000
_Z95 = 1.959963984540054


def _t95(samples: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(samples - 1, 0.975))


def variance(count: int, total: float, squares: float) -> float:
    return max(count * squares - total * total, 0) / (count * (count - 1))


def mean_interval(count: int, total: float, squares: float, bound: float) -> tuple[float, float]:
    """Student's 95% interval. One sample says nothing about the spread, so it gives the whole range, ±`bound`."""
    if count < 2:
        return -bound, bound
    reach = _t95(count) * math.sqrt(variance(count, total, squares) / count)
    return total / count - reach, total / count + reach


def _around(centre: float, reach: float) -> tuple[float, float]:
    return float(centre - reach), float(centre + reach)


def estimate(values: Array, bound: float) -> tuple[float, tuple[float, float]]:
    """The mean of independent samples, and its interval."""
    return float(values.mean()), mean_interval(len(values), float(values.sum()), float(values @ values), bound)


def weighted_interval(values: Array, weights: Array, bound: float) -> tuple[float, tuple[float, float]]:
    """The same for importance samples, which count as fewer the more their weights differ."""
    shares = weights / weights.sum()
    mean, count = float(shares @ values), 1 / float(shares @ shares)
    if count < 1.5:
        return mean, (-bound, bound)
    low, high = _around(mean, _t95(count) * math.sqrt(shares**2 @ (values - mean) ** 2 * count / (count - 1)))
    return mean, (max(low, -bound), min(high, bound))


def seeds_interval(values: Sequence[float], reaches: Sequence[float]) -> tuple[float, float]:
    """For the mean over seeds, from each one's estimate and half its interval, when the decks themselves are gone.

    On common decks, their luck moves every seed alike, so it is added to the spread between the seeds.
    """
    mean, (_, high) = estimate(np.array(values), math.inf)
    return _around(mean, math.sqrt((high - mean) ** 2 + np.mean(np.square(reaches))))


def over_seeds_and_decks(groups: Sequence[Array], decks: int, bound: float) -> tuple[float, tuple[float, float]]:
    """The sum of each group's mean margin, and its interval over both seeds and decks. Negate a group to subtract it.

    A group has a row for each seed, with its margins summed by bin of the same decks. The luck of the decks is
    measured on the paired total, and each group adds the spread of its seeds, by Welch and Satterthwaite's rule.
    """
    used = min(decks, groups[0].shape[1])
    total = np.sum([group[:, :used].mean(axis=0) for group in groups], axis=0)
    mean, sizes = float(total.sum() / decks), decks // used + (np.arange(used) < decks % used)
    if used < 2:
        return mean, (-bound, bound)
    parts = [(((total - mean * sizes) ** 2).sum() / decks**2 * used / (used - 1), used - 1)]
    parts += [((g.sum(axis=1) / decks).var(ddof=1) / len(g), len(g) - 1) for g in groups if len(g) > 1]
    if not (spread := sum(part for part, _ in parts)):
        return mean, (mean, mean)
    freedom = spread**2 / sum(part**2 / count for part, count in parts)
    return mean, _around(mean, _t95(freedom + 1) * math.sqrt(spread))


def win_rate_interval(pairs: int, total: int, squares: int) -> tuple[float, float]:
    """A 95% interval from the sums of each pair's wins minus losses, which lie between -2 and 2.

    One won pair and one lost pair are added, so that a clean sweep does not give an interval of no width.
    """
    count = pairs + 2
    centre = total / count
    reach = _Z95 * math.sqrt(((squares + 8) / count - centre**2) / count)
    return max(0.5 + (centre - reach) / 4, 0.0), min(0.5 + (centre + reach) / 4, 1.0)


def ratings(bins: Array, decks: int, anchor: int, seed: int, bound: float) -> tuple[Array, Array]:
    """Least-squares ratings and their 95% bootstrap intervals.

    `bins[i, j]` holds bot i's summed margins against bot j, by bin of decks. When everyone meets everyone, the
    ratings whose differences best fit the margins are the rows' means. Every pairing is resampled on the same decks.
    """
    used = min(decks, bins.shape[2])
    strengths = bins[:, :, :used].mean(axis=1) / 2
    strengths -= strengths[anchor].copy()
    estimates = strengths.sum(axis=1) / decks
    if used < 2:
        return estimates, np.outer(np.arange(len(bins)) != anchor, [-2 * bound, 2 * bound])
    sizes = decks // used + (np.arange(used) < decks % used)
    # NumPy promises that the legacy generator's stream never changes.
    weights = np.random.RandomState(seed % 2**32).multinomial(used, np.full(used, 1 / used), BOOTSTRAP_SAMPLES)
    resampled = (weights @ strengths.T) / (weights @ sizes)[:, None]
    # Plain percentiles are too narrow for few decks, by the factor that Student's interval corrects.
    widening = _t95(used) / _Z95 * math.sqrt(used / (used - 1))
    spread = np.percentile(resampled, [2.5, 97.5], axis=0).T - estimates[:, None]
    return estimates, (estimates[:, None] + widening * spread).round(9)
