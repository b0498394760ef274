import numpy as np
import pytest

from belote_env import Deal
from belote_env.engine.deal import score_deal
from belote_env.engine.match_chances import chances_from_scores, winning_chance
from belote_env.engine.state import MADE, PLAYING, copy_states
from belote_env.engine.utility import MARGIN, Utility, worth
from belote_env.game.raw import records_of

SCORES = np.array([(points, 162 - points) for points in range(82, 150)] + [(0, 162)] * 15 + [(252, 0)] * 7)


def ended(scores, *, tricks=(8, 0), points=(0, 0), **options):
    """A decision of seat 0, and an end of that deal in which seat 0 took."""
    decision = records_of(Deal(list(range(32)), **options))
    end = copy_states(decision)[0]
    end["taker"], end["trump"], end["tricks"], end["points"], end["scores"] = 0, 0, tricks, points, scores
    end["result"], end["hands"] = MADE, 0  # No Belote.
    return end, decision[0]


def test_the_margin_is_that_of_the_side_that_decided():
    end, decision = ended((91, 71))
    assert worth(end, decision, MARGIN, None) == 20
    decision["to_act"] = 3
    assert worth(end, decision, MARGIN, None) == -20


def value_in_match(totals, scores, **options):
    return worth(*ended(scores, totals=totals, **options), MARGIN, chances_from_scores(SCORES, 1000))


def test_in_a_match_a_point_is_worth_little_unless_it_wins_the_match():
    assert value_in_match((0, 0), (91, 71)) == 20
    assert value_in_match((200, 200), (162, 0)) == pytest.approx(162, rel=0.1)
    assert value_in_match((990, 100), (162, 0)) - value_in_match((990, 100), (20, 142)) == pytest.approx(28.4)
    assert value_in_match((990, 100), (162, 0)) == pytest.approx(-value_in_match((100, 990), (0, 162)), abs=0.01)
    assert value_in_match((900, 900), (101, 61)) - value_in_match((900, 900), (99, 63)) > 10


def test_held_points_go_to_the_winners_of_the_deal():
    assert value_in_match((850, 900), (91, 71), carried=81) > value_in_match((850, 900), (91, 71)) + 100


def test_the_chances_of_winning_are_those_of_simulated_matches():
    chances, random = chances_from_scores(SCORES, 1000), np.random.default_rng(0)
    for needs in (700, 500), (300, 420), (95, 205), (45, 45):
        left = needs - random.permuted(random.choice(SCORES, (20_000, 30)), axis=2).cumsum(axis=1)
        ours, theirs = left[np.arange(len(left)), (left.min(axis=2) <= 0).argmax(axis=1)].T
        assert winning_chance(chances, *needs) == pytest.approx(np.mean(np.sign(theirs - ours) + 1) / 2, abs=0.015)


def test_a_match_is_played_for_the_margin_where_no_table_reaches():
    assert worth(*ended((91, 71), totals=(990, 900)), MARGIN, chances_from_scores(np.zeros((5, 2)), 1000)) == 20
    long = ended((91, 71), totals=(5, 900), rules={"target": 30_000})
    assert worth(*long, MARGIN, chances_from_scores(SCORES, 30_000)) == 20


def test_a_blur_favours_no_capot_beyond_its_bonus():
    ends = [ended((0, 0), tricks=(8 - lost, lost), points=(162, 0), rules="colver") for lost in (0, 1)]
    for end, _ in ends:
        end["level"], end["bidder"] = 6, 0  # 140 points.
        score_deal(end)
    capot, near = (worth(*each, Utility(bid_blur=2.0), None) for each in ends)
    assert capot - near == pytest.approx(90) and near < worth(*ends[1], MARGIN, None) - 100


def test_a_blur_softens_a_narrow_win_until_the_last_cards():
    end, decision = ended((82, 80), tricks=(4, 4), points=(82, 80))
    assert worth(end, decision, Utility(blur=1.0), None) == 2  # The decision is a bid.
    decision["phase"] = PLAYING
    made = [2 * points - 162 for points in (82, 86, 90, 95, 99, 103, 108)]
    assert worth(end, decision, Utility(blur=1.0), None) == pytest.approx((sum(made) - 6 * 162) / 13)
    decision["num_played"] = 26
    assert worth(end, decision, Utility(blur=1.0), None) == 2


@pytest.mark.parametrize(("rules", "bid", "card"), [("standard", 240, 240), ("contree", 20, 120)])
def test_units_are_the_games_own(rules, bid, card):
    end, decision = ended((240, 0), rules=rules)
    assert worth(end, decision, Utility(in_units=True), None) == bid
    decision["phase"] = PLAYING
    assert worth(end, decision, Utility(in_units=True), None) == card
