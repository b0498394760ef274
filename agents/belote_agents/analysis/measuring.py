"""What one action gives up against the best of its rivals, measured so that noise is not taken for a loss.

The best of several noisy means is too high. So some deals pick the rival, and others then measure it.
"""

import math
from dataclasses import dataclass

import numpy as np

from belote_agents.analysis.trials import Trial
from belote_agents.arena.results.figures import Interval
from belote_agents.arena.results.statistics import weighted_interval
from belote_agents.search.race import Standing, race, weighted_means
from belote_env.engine.scores import DEAL_POINTS
from belote_env.engine.state import Array
from belote_env.seeding import derive_seed

_HEATS = (1 / 8, 1 / 8, 1 / 4)  # The samples of each round of picking, as shares of `worlds`.
# The same for measuring, each with the least that the shortfall must then be for it to go on, in reaches.
_MEASURES = ((1 / 2, 0.5), (1 / 2, 1.2), (2, math.inf))
_OBVIOUS = 3.5  # A lead of this many standard errors ends the picking.


@dataclass(frozen=True)
class Shortfall:
    """How far an action falls short of `rival`, in points of margin, and the weighted deals that measured it."""

    rival: int
    points: float
    ci95: Interval
    deals: Array
    weights: Array

    @property
    def reach(self) -> float:
        """Half the interval."""
        return self.points - self.ci95[0]

    @property
    def is_clear(self) -> bool:
        """Whether it is above zero by 4.3 standard errors. In three looks, noise does that about once in 40,000."""
        return self.points > 2.2 * self.reach


def shortfall(trial: Trial, action: int, rivals: list[int], worlds: int, least: float, key: int) -> Shortfall | None:
    """`None` if no rival looks likely to gain `least` points."""
    samples = _Samples(trial, action, worlds, key)
    if (rival := _best_rival(samples, rivals, least)) is None:
        return None
    batches = []
    for share, promising in _MEASURES:
        batches.append(samples.gains(samples.unused(share), np.array([rival])))
        deals, gains, weights = (np.concatenate(column) for column in zip(*batches, strict=True))
        found = Shortfall(rival, *weighted_interval(gains[:, 0], weights, samples.swing), deals, weights)
        if found.is_clear or found.points < max(least, promising * found.reach):
            break
    return found


class _Samples:
    """Deals that have not been used yet, for comparing rivals with one action."""

    def __init__(self, trial: Trial, action: int, worlds: int, key: int) -> None:
        self._trial, self._action, self._worlds, self._key, self._drawn = trial, action, worlds, key, 0
        self.spent = 0.0
        """The samples used so far, as a share of `worlds`."""
        self.swing = 2.0 * DEAL_POINTS
        """What a choice might turn in a deal that was not drawn: a win as large as any seen, into such a loss."""

    def unused(self, share: float) -> range:
        numbers = range(self._drawn, self._drawn + int(share * self._worlds))
        self._drawn, self.spent = numbers.stop, self.spent + share
        return numbers

    def gains(self, numbers: range, rivals: Array) -> tuple[Array, Array, Array]:
        """The deals, what each rival gains in each, and their weights."""
        deals, weights = self._trial.draw(numbers)
        key = derive_seed(self._key, "play-outs", numbers.start)
        margins = self._trial.margins(deals, np.append(rivals, self._action), key)
        self.swing = max(self.swing, 2 * float(abs(margins).max()))
        return deals, margins[:, :-1] - margins[:, -1:], weights


def _best_rival(samples: _Samples, rivals: list[int], least: float) -> int | None:
    is_promising = False

    def judge(_running: Array, gains: Array, weights: Array) -> Standing:
        nonlocal is_promising
        means, variances, one_deal = weighted_means(gains, weights)
        errors, best = np.maximum(np.sqrt(variances), samples.swing * one_deal), int(means.argmax())
        worth_measuring = np.maximum(least, 2 * errors * math.sqrt(samples.spent))  # Less would be lost in the noise.
        is_promising = means[best] >= worth_measuring[best]
        staying = means + errors >= np.maximum(worth_measuring, means[best])
        is_obvious = staying.sum() == 1 and means[best] > _OBVIOUS * errors[best]
        return Standing(best, staying, is_settled=is_obvious or not staying.any())

    heats = map(samples.unused, _HEATS)
    rival = race(np.array(rivals), heats, lambda numbers, running: samples.gains(numbers, running)[1:], judge)
    return rival if is_promising else None
