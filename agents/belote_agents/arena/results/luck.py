"""Mixing the plain margin with the luck-free one, so that removing luck never does harm."""

import numpy as np

from belote_agents.arena.results.figures import FEWEST_JUDGED_DECKS, Interval, LuckFree
from belote_agents.arena.results.statistics import mean_interval, reach_of
from belote_env.engine.state import Array


def without_luck(margins: Array, luck: Array) -> Array:
    """Take from each sample the share of its luck that leaves the least variance in the others.

    Luck has an expectation of zero, and a sample has no say in its own share, so the mean stays unbiased.
    """
    count = len(margins)
    gaps, luck_gaps = margins - margins.mean(), luck - luck.mean()
    products, squares = (each.sum() - each * count / (count - 1) for each in (gaps * luck_gaps, luck_gaps**2))
    return np.asarray(margins - (products / squares.clip(min=1e-9)).clip(0, 1) * luck)


def _squares(sums: Array, sizes: Array) -> float:
    """The sum of the samples' squares, estimated from the sums of groups of them. It is exact for groups of one."""
    count, mean = sizes.sum(), sums.sum() / sizes.sum()
    return float(((sums - mean * sizes) ** 2 / sizes).sum() * (count - 1) / max(len(sums) - 1, 1) + count * mean**2)


def luck_free_estimate(
    name: str,
    reference: str,
    margins: Array,
    luck: Array,
    sizes: Array,
    plain: Interval,
    *,
    bound: float,
    departing: int,
    erratic: bool,
    sequential: bool = False,
) -> LuckFree:
    """From the sums of the margins and of the luck in groups of decks, and the `plain` margin's interval.

    Noise makes every luck-free value differ. A deck says how large the players' differences can be only if its plain
    margin is not the commonest one, and it is among the `departing`, where the tested player left the reference.
    """
    decks, margin = int(sizes.sum()), float(margins.sum() / sizes.sum())
    if decks < FEWEST_JUDGED_DECKS:
        return LuckFree(name=name, value=margin, ci95=plain, reference=reference, fewer_decks=None)
    sums = without_luck(margins / sizes, luck / sizes) * sizes
    value, usual = float(sums.sum() / decks), np.unique(margins.round(9), return_counts=True)[1].max()
    telling = min(departing, int(len(margins) - usual))
    interval = mean_interval(
        sums, decks, _squares(sums, sizes), bound, telling=telling, erratic=erratic, sequential=sequential
    )
    # The allowance for swings that no deck has met need not exceed all that the plain interval allows.
    reach = min(reach_of(value, interval), plain_reach := reach_of(margin, plain))
    return LuckFree(
        name=name,
        value=round(value, 9),
        ci95=(round(max(value - reach, -bound), 9), round(min(value + reach, bound), 9)),
        reference=reference,
        fewer_decks=round((plain_reach / reach) ** 2, 6) if reach else None,
    )
