"""What one action gives up against the best of its rivals, measured so that noise is not taken for a loss.

The best of several noisy means is too high. So some deals pick the rival, and others then measure it. Both go on
while a large loss is neither shown nor ruled out.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from belote_agents.analysis.trials import Trial
from belote_agents.arena.results.figures import Interval
from belote_agents.arena.results.statistics import weighted_interval
from belote_agents.search.race import Standing, race, weighted_means
from belote_env.engine.scores import DEAL_POINTS
from belote_env.engine.state import Array
from belote_env.seeding import derive_seed

# The samples of each round of picking, as shares of `worlds`. Only doubt about a large loss goes past the usual share.
_HEATS, _USUAL_SHARE = (1 / 8, 1 / 8, 1 / 4, 1 / 2, 1, 2), 1 / 2
# The same for measuring, each with the least that a small shortfall must then be for it to go on, in reaches.
_MEASURES = ((1 / 2, 0.5), (1 / 2, 1.2), (1, 1.5), (1, math.inf), (2, math.inf), (3, math.inf))
_OBVIOUS = 3.5  # A lead of this many standard errors ends the picking.


class Losses(NamedTuple):
    """In points. One under `least` is not looked for, and one of `large` is found or ruled out if it can be."""

    least: float
    large: float


@dataclass(frozen=True)
class Shortfall:
    """How far an action falls short of `rival`, in points of margin.

    Attributes:
        is_measured: Whether `deals` are other than those that picked the rival. Otherwise it gains too little for that.
        ceiling: The most that any of the rivals may gain, at the top of its 95% interval.
        outcomes: A row for each of the weighted `deals`, with the rival's `OUTCOME` and then the action's.
    """

    rival: int
    points: float
    ci95: Interval
    is_measured: bool
    ceiling: float
    deals: Array
    outcomes: Array
    weights: Array

    @property
    def reach(self) -> float:
        """Half the interval."""
        return self.points - self.ci95[0]

    @property
    def is_clear(self) -> bool:
        """Whether it is above zero by 4.3 standard errors. In six looks, noise does that about once in 25,000."""
        return self.is_measured and self.points > 2.2 * self.reach


def shortfall(trial: Trial, action: int, rivals: list[int], worlds: int, losses: Losses, key: int) -> Shortfall:
    samples, ceilings = _Samples(trial, action, worlds, key), dict[int, float]()
    rival, is_promising = _best_rival(samples, np.array(rivals), losses, ceilings)
    if not is_promising:
        return replace(samples.shortfall(rival), is_measured=False, ceiling=max(ceilings.values()))
    samples.batches.clear()
    for share, promising in _MEASURES:
        samples.gains(samples.unused(share), np.array([rival]))
        found = samples.shortfall(rival)
        if found.is_clear or (
            found.ceiling < losses.large and found.points < max(losses.least, promising * found.reach)
        ):
            break
    return replace(found, ceiling=max((ceilings | {rival: found.ceiling}).values()))


class _Samples:
    """Deals that have not been used yet, for comparing rivals with one action."""

    def __init__(self, trial: Trial, action: int, worlds: int, key: int) -> None:
        self._trial, self._action, self._worlds, self._key, self._drawn = trial, action, worlds, key, 0
        self.batches: list[tuple[list[int], Array, Array, Array]] = []
        """Each one's rivals, deals, outcomes and weights."""
        self.spent = 0.0
        """The samples used so far, as a share of `worlds`."""
        self.swing = 2.0 * DEAL_POINTS
        """What a choice might turn in a deal that was not drawn: a win as large as any seen, into such a loss."""

    def unused(self, share: float) -> range:
        numbers = range(self._drawn, self._drawn + int(share * self._worlds))
        self._drawn, self.spent = numbers.stop, self.spent + share
        return numbers

    def gains(self, numbers: range, rivals: Array) -> tuple[Array, Array]:
        """What each rival gains in each deal of a new batch, and the deals' weights."""
        deals, weights = self._trial.draw(numbers)
        key = derive_seed(self._key, "play-outs", numbers.start)
        outcomes = self._trial.outcomes(deals, np.append(rivals, self._action), key)
        self.batches.append((rivals.tolist(), deals, outcomes, weights))
        margins = outcomes["margin"]
        self.swing = max(self.swing, 2 * float(abs(margins).max()))
        return margins[:, :-1] - margins[:, -1:], weights

    def shortfall(self, rival: int) -> Shortfall:
        """Against a rival that ran in all the batches."""
        parts = [(deals, ends[:, [rivals.index(rival), -1]], weights) for rivals, deals, ends, weights in self.batches]
        deals, outcomes, weights = (np.concatenate(column) for column in zip(*parts, strict=True))
        points, ci95 = weighted_interval(outcomes["margin"] @ (1, -1), weights, self.swing)
        return Shortfall(rival, points, ci95, True, ci95[1], deals, outcomes, weights)


def _best_rival(samples: _Samples, rivals: Array, losses: Losses, ceilings: dict[int, float]) -> tuple[int, bool]:
    """The rival, and whether it is worth measuring. `ceilings` is filled with the most that each may gain."""
    is_promising = False

    def judge(running: Array, gains: Array, weights: Array) -> Standing:
        nonlocal is_promising
        means, variances, one_deal = weighted_means(gains, weights)
        errors, best = np.maximum(np.sqrt(variances), samples.swing * one_deal), int(means.argmax())
        ceilings.update(zip(rivals[running].tolist(), (means + 2 * errors).tolist(), strict=True))
        may_be_large = means + 2 * errors >= losses.large
        is_obvious = means[best] > max(losses.least, _OBVIOUS * errors[best])
        worth_measuring = np.maximum(losses.least, 2 * errors * math.sqrt(samples.spent))  # Less is lost in the noise.
        is_promising = may_be_large[best] or means[best] >= worth_measuring[best]
        staying = (means + errors >= np.maximum(worth_measuring, means[best])) | (may_be_large & ~is_obvious)
        if samples.spent < _USUAL_SHARE:
            return Standing(best, staying, is_settled=not staying.any() or (is_obvious and staying.sum() == 1))
        return Standing(best, staying, is_settled=is_obvious or not np.delete(may_be_large, best).any())

    return race(rivals, map(samples.unused, _HEATS), samples.gains, judge), is_promising
