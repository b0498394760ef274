"""Intervals and ratings. A deck, with its two plays, is always one sample."""

import math

import numpy as np

from belote_env.engine.state import Array

BOOTSTRAP_SAMPLES = 2000
_Z95 = 1.959963984540054


def _t95(samples: int) -> float:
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
