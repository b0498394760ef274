"""Intervals and ratings. A deck, with its two plays, is always one sample.

`bound` is the most that a sample can be from zero. `alike` says that a bot is compared with itself: only then do
samples that are all zero give an interval of no width. `erratic` says that a player may make a rare, costly error,
as a person or a user's bot may. However alike the samples are, the interval then allows for one that none has met.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from belote_agents.arena.results.figures import Interval
from belote_env.engine.state import Array

BOOTSTRAP_SAMPLES = 2000
_MANY_DIFFERING = 200  # Samples that differ from the commonest value. An interval from this many is never widened.
_HARMLESS_SKEW = 0.15  # The skewness of a count of about 40, at which Student's interval covers.
_Z95 = 1.959963984540054
_PRIOR_SAMPLES = 30  # A confidence sequence is at its tightest after about eight times as many, and widens slowly.


def _t95(samples: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(samples - 1, 0.975))


def sequence_factor(samples: int) -> float:
    """The standard errors that a 95% confidence sequence reaches: it holds the truth at every count at once.

    Student's likelihood ratio, mixed over a normal prior on the effect size, is a martingale, so by Ville's inequality
    it passes 20 in at most one run in 20. That is exact for normal samples, and holds for others as they grow many.
    """
    share = samples / (samples + _PRIOR_SAMPLES)
    explained = -math.expm1(math.log(0.05**2 * (1 - share)) / samples) / share
    return math.sqrt((samples - 1) * explained / (1 - explained)) if explained < 1 else math.inf


def variance(count: int, total: float, squares: float) -> float:
    return max(count * squares - total * total, 0) / (count * (count - 1))


def _widened(
    reach: float, values: Array, weights: Array, largest_swing: float, most_differing: float = math.inf
) -> float:
    """Widen half an interval for a mean that rests on a few samples, since their spread is then a poor guide.

    A skewed sample gets Wilson's correction, as a rare count does. A swing that no sample met may still come three
    times in as many more (the rule of three), and each would move the mean by up to `largest_swing`. That allowance
    shrinks as more samples differ.
    """
    shares = weights / weights.sum()
    _, kinds = np.unique(values.round(9), return_inverse=True)
    unusual = shares[kinds != np.bincount(kinds, shares).argmax()]
    differing = min(unusual.sum() ** 2 / (unusual @ unusual) if unusual.any() else 0, most_differing)
    if round(differing, 6) >= _MANY_DIFFERING:
        return reach
    unmet = 3 * largest_swing * (1 - 2 * differing / _MANY_DIFFERING)
    return float(max(_widened_for_skew(reach, values, shares, _Z95), unmet))


def _widened_for_skew(reach: float, values: Array, shares: Array, standard_errors: float) -> float:
    pulls = shares * (values - shares @ values)
    spread = math.sqrt(pulls @ pulls)
    skewness = abs(((pulls / spread) ** 3).sum()) if spread else 0
    shift = standard_errors**2 / 2 * spread * skewness * (1 - (_HARMLESS_SKEW / max(skewness, _HARMLESS_SKEW)) ** 2)
    return float(shift + math.hypot(shift, reach))


def bin_sizes(decks: int, bins: int) -> Array:
    """How many decks fell in each of the bins that got any, when deck `i` falls in bin `i % bins`."""
    used = min(decks, bins)
    return decks // used + (np.arange(used) < decks % used)


def unmet_swing(mean: float, bound: float, samples: float) -> float:
    """How far the worst possible swing moves a mean, at the highest rate that one set of samples in 20 would miss."""
    return float((bound + abs(mean)) * (1 - 0.05 ** (1 / samples)))


def _widened_for_errors(reach: float, bins: Array, decks: int, bound: float, standard_errors: float = _Z95) -> float:
    """The same two allowances as `_widened`, which here stay however many decks differ."""
    sizes = bin_sizes(decks, len(bins))
    reach = _widened_for_skew(reach, bins[: len(sizes)] / sizes, sizes / decks, standard_errors)
    return max(reach, unmet_swing(bins.sum() / decks, bound, decks))


def _widened_for_bins(
    reach: float, bins: Array, decks: int, bound: float, erratic: bool, telling: int | None = None
) -> float:
    if erratic:
        return _widened_for_errors(reach, bins, decks, bound)
    sizes = bin_sizes(decks, len(bins))
    if telling is not None:
        return _widened(reach, bins[: len(sizes)] / sizes, sizes, bound / decks * (1 - telling / decks), telling)
    return _widened(reach, bins[: len(sizes)] / sizes, sizes, bound / decks)


def _around(centre: float, reach: float, bound: float = math.inf) -> Interval:
    return float(max(centre - reach, -bound)), float(min(centre + reach, bound))


def mean_interval(
    bins: Array,
    decks: int,
    squares: float,
    bound: float,
    *,
    alike: bool = False,
    erratic: bool = False,
    sequential: bool = False,
    telling: int | None = None,
) -> Interval:
    """Student's 95% interval, widened where few decks differ. One deck gives the whole range.

    `bins` holds the decks' margins, summed by bin, and `squares` is the sum of their squares. A `sequential` interval
    is valid however the number of decks was chosen. Where noise makes every deck differ, say how many are `telling`:
    the allowance for unmet swings then shrinks with their share too.
    """
    if alike and not squares:
        return 0.0, 0.0
    if decks < 2 or (factor := sequence_factor(decks) if sequential else _t95(decks)) == math.inf:
        return -bound, bound
    total = float(bins.sum())
    reach = factor * math.sqrt(variance(decks, total, squares) / decks)
    if sequential:  # A contest would stop just when a rare swing is overdue.
        return _around(total / decks, _widened_for_errors(reach, bins, decks, bound, factor), bound)
    return _around(total / decks, _widened_for_bins(reach, bins, decks, bound, erratic, telling), bound)


def estimate(values: Array, bound: float, *, alike: bool = False, erratic: bool = False) -> tuple[float, Interval]:
    """The mean of independent samples, and its interval."""
    interval = mean_interval(values, len(values), float(values @ values), bound, alike=alike, erratic=erratic)
    return float(values.mean()), interval


def weighted_interval(values: Array, weights: Array, bound: float, *, alike: bool = False) -> tuple[float, Interval]:
    """The same for importance samples, which count as fewer the more their weights differ."""
    if alike and not values.any():
        return 0.0, (0.0, 0.0)
    shares = weights / weights.sum()
    mean, count = float(shares @ values), 1 / float(shares @ shares)
    if count < 1.5:
        return mean, (-bound, bound)
    reach = _t95(count) * math.sqrt(shares**2 @ (values - mean) ** 2 * count / (count - 1))
    return mean, _around(mean, _widened(reach, values, weights, bound / count), bound)


def seeds_interval(values: Sequence[float], reaches: Sequence[float]) -> Interval:
    """For the mean over seeds, from each one's estimate and the `reach_of` its interval, when the decks are gone.

    On common decks, their luck moves every seed alike, so it is added to the spread between the seeds.
    """
    between = _t95(len(values)) ** 2 * np.var(values, ddof=1) / len(values)
    return _around(float(np.mean(values)), math.sqrt(between + np.mean(np.square(reaches))))


def reach_of(value: float, interval: Interval) -> float:
    """The figure that follows "±". An interval that stops at the largest possible margin is lopsided."""
    return max(value - interval[0], interval[1] - value)


def joint_reach(parts: Iterable[tuple[float, int]]) -> float:
    """Half a 95% interval for a sum of independent parts, each given as its variance and degrees of freedom.

    Welch and Satterthwaite's rule joins only parts with equal degrees. Between two seeds and many decks, it would trust
    the seeds whenever they happened to agree. So unequal parts keep their own Student factors, by Banerjee's rule.
    """
    by_freedom, squared = defaultdict[int, list[float]](list), 0.0
    for part, freedom in parts:
        by_freedom[freedom].append(part)
    for freedom, equals in by_freedom.items():
        if total := sum(equals):
            squared += _t95(1 + freedom * total**2 / sum(part**2 for part in equals)) ** 2 * total
    return math.sqrt(squared)


def over_seeds_and_decks(
    groups: Sequence[Array], decks: int, bound: float, *, alike: bool = False, erratic: bool = False
) -> tuple[float, Interval]:
    """The sum of each group's mean margin, and its interval over both seeds and decks. Negate a group to subtract it.

    A group has a row for each seed, with its margins summed by bin of the same decks. The luck of the decks is
    measured on the paired total, and each group adds the spread of its seeds.
    """
    sizes = bin_sizes(decks, groups[0].shape[1])
    used = len(sizes)
    total = np.sum([group[:, :used].mean(axis=0) for group in groups], axis=0)
    mean = float(total.sum() / decks)
    if alike and not total.any():
        return 0.0, (0.0, 0.0)
    if used < 2:
        return mean, (-bound, bound)
    of_decks = ((total - mean * sizes) ** 2).sum() / decks**2 * used / (used - 1)
    deck_reach = _widened_for_bins(_t95(used) * math.sqrt(of_decks), total, decks, bound, erratic)
    seed_reach = joint_reach(((g.sum(axis=1) / decks).var(ddof=1) / len(g), len(g) - 1) for g in groups if len(g) > 1)
    return mean, _around(mean, math.hypot(deck_reach, seed_reach), bound)


def win_rate_interval(pairs: int, total: int, squares: int, *, sequential: bool = False) -> Interval:
    """A 95% interval from the sums of each pair's wins minus losses, which lie between -2 and 2.

    One won pair and one lost pair are added, so that a clean sweep does not give an interval of no width.
    """
    count = pairs + 2
    centre = total / count
    reach = (sequence_factor(count) if sequential else _Z95) * math.sqrt(((squares + 8) / count - centre**2) / count)
    return max(0.5 + (centre - reach) / 4, 0.0), min(0.5 + (centre + reach) / 4, 1.0)


def ratings(
    bins: Array, decks: int, anchor: int, seed: int, bound: float, *, erratic: bool = False
) -> tuple[Array, Array]:
    """Least-squares ratings and their 95% bootstrap intervals, widened where few decks differ.

    `bins[i]` holds bot i's margins against all the others, summed over both plays and by bin of decks. When everyone
    meets everyone, the ratings whose differences best fit the margins are the bots' mean margins. Every pairing is
    resampled on the same decks.
    """
    sizes = bin_sizes(decks, bins.shape[1])
    used, is_rated = len(sizes), np.arange(len(bins)) != anchor
    strengths = bins[:, :used] / len(bins) / 2
    strengths -= strengths[anchor].copy()
    estimates = strengths.sum(axis=1) / decks
    if used < 2:
        return estimates, np.outer(is_rated, [-2 * bound, 2 * bound])
    # NumPy promises that the legacy generator's stream never changes.
    weights = np.random.RandomState(seed % 2**32).multinomial(used, np.full(used, 1 / used), BOOTSTRAP_SAMPLES)
    resampled = (weights @ strengths.T) / (weights @ sizes)[:, None]
    # Plain percentiles are too narrow for few decks, by the factor that Student's interval corrects.
    widening = _t95(used) / _Z95 * math.sqrt(used / (used - 1))
    spread = widening * (np.percentile(resampled, [2.5, 97.5], axis=0).T - estimates[:, None])
    for bot in np.flatnonzero(is_rated):
        down, up = (_widened_for_bins(abs(end), strengths[bot], decks, bound, erratic) for end in spread[bot])
        spread[bot] = -down, up
    return estimates, (estimates[:, None] + spread).clip(-2 * bound, 2 * bound).round(9)
