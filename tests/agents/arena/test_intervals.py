"""Every interval covers, however few decks are played or differ."""

import numpy as np
import pytest
from scipy import stats

from belote_agents import compare, head_to_head, make, run_suite, split_margin, tournament
from belote_agents.arena.results import statistics

WORST = 272
_SMALL = dict.fromkeys(range(-8, 9), 0.01)
CHANCES = {
    "a rare forfeit": {-WORST: 0.02},
    "a rare gain": {80: 0.04},
    "nearly all forfeits": {-WORST: 0.98},
    "small changes and a rare swing": _SMALL | {160: 0.01},
}


def seeds_and_decks(margins):
    return statistics.over_seeds_and_decks([np.array([margins, margins])], len(margins), WORST)[1]


def rating(margins):
    return statistics.ratings(np.array([2 * margins, -2 * margins]), len(margins), 1, 0, WORST)[1][0]


def weighted(margins):
    return statistics.weighted_interval(margins, 1.0 + np.arange(len(margins)) % 3, WORST)[1]


def plain(margins):
    return statistics.estimate(margins, WORST)[1]


@pytest.mark.parametrize("interval", [plain, weighted, seeds_and_decks, rating])
@pytest.mark.parametrize("chances", CHANCES.values(), ids=CHANCES)
def test_an_interval_covers_sparse_skewed_and_heavy_tailed_margins(interval, chances):
    truth, odds = sum(margin * chance for margin, chance in chances.items()), [*chances.values()]
    for decks in (2, 30, 100) if interval is rating else (2, 30, 100, 500):
        contests = np.random.default_rng(decks).choice([*chances, 0.0], (60, decks), p=[*odds, 1 - sum(odds)])
        low, high = np.array([interval(margins) for margins in contests]).T
        assert (low < high).all() and np.mean((low <= truth) & (truth <= high)) >= 0.9


ERRATIC = {
    "plain": lambda margins: statistics.estimate(margins, WORST, erratic=True)[1],
    "seeds": lambda margins: statistics.over_seeds_and_decks([margins[None]], len(margins), WORST, erratic=True)[1],
    "rating": lambda m: statistics.ratings(np.array([2 * m, -2 * m]), len(m), 1, 0, WORST, erratic=True)[1][0],
}


@pytest.mark.parametrize("interval", ERRATIC.values(), ids=ERRATIC)
def test_an_interval_covers_a_rare_costly_error_though_every_deck_differs(interval):
    random = np.random.default_rng(0)
    contests = np.where(random.random((100, 120)) < 0.02, -WORST, random.normal(20, 10, (100, 120)))
    low, high = np.array([interval(margins) for margins in contests]).T
    truth = 0.98 * 20 - 0.02 * WORST
    assert np.mean((low <= truth) & (truth <= high)) >= 0.93 and (high - low).mean() < 35


@pytest.mark.parametrize("seeds", [(2,), (3,), (2, 2), (2, 8)])
@pytest.mark.parametrize("spread", [4, 12])
def test_an_interval_covers_with_few_seeds(seeds, spread):
    random, covered = np.random.default_rng(0), []
    for _ in range(600):
        groups = [random.normal(0, spread, (count, 1)) + random.normal(0, 30, 200) for count in seeds]
        covered.append(np.prod(statistics.over_seeds_and_decks(groups, 200, WORST)[1]) < 0)
    assert np.mean(covered) >= 0.93


@pytest.mark.parametrize("chances", [(0.0, 0.02), (0.0, 0.97), (0.02, 0.02)])
def test_a_win_rate_covers_when_nearly_every_pair_ends_alike(chances):
    lost, won = chances
    for pairs in 2, 30, 150:
        contests = np.random.default_rng(0).choice([-2, 2, 0], (500, pairs), p=[lost, won, 1 - lost - won])
        low, high = np.array([statistics.win_rate_interval(pairs, row.sum(), row @ row) for row in contests]).T
        truth = 0.5 + (won - lost) / 2
        assert (low < high).all() and np.mean((low <= truth) & (truth <= high)) >= 0.92


def test_an_ordinary_contest_keeps_students_interval():
    result = head_to_head("heuristic+basic", "basic", deals=2500, keep_margins=True)
    assert result.ci95 == pytest.approx(stats.ttest_1samp(result.margins, 0).confidence_interval())


def test_a_rare_difference_is_still_found_in_many_decks():
    margins = np.zeros(50_500)
    margins[::2001] = 80
    bins = np.bincount(np.arange(len(margins)) % 1000, margins)
    low, high = statistics.mean_interval(bins, len(margins), margins @ margins, WORST)
    assert 0 < low < margins.mean() < high < 2 * margins.mean()


def twin(seed):
    return make("basic")


class Broken:
    def act(self, view):
        raise RuntimeError("out of ideas")


def test_bots_that_never_differed_get_an_interval_with_width_in_every_contest():
    intervals = [
        head_to_head(twin, "basic", deals=50).ci95,
        tournament([twin], deals=50).ratings[0].ci95,
        compare(twin, "basic", against="heuristic", deals=50).ci95,
        split_margin(twin, "basic", deals=50).card_play.ci95,
    ]
    assert all(-40 < low < -10 and 10 < high < 40 for low, high in intervals)


def test_an_interval_stops_at_the_worst_margin_and_keeps_its_width():
    for low, high in head_to_head(Broken, "basic", deals=120).ci95, run_suite(Broken, deals=120).ratings[0].ci95:
        assert low == -WORST < high


def test_only_a_bot_against_itself_is_certain():
    assert head_to_head("basic", "basic-v1", deals=1).ci95 == compare("basic", "basic", deals=5).ci95 == (0, 0)
