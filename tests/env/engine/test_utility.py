import pytest

from belote_env import Deal
from belote_env.engine.state import PLAYING, copy_states
from belote_env.engine.utility import MARGIN, Utility, worth
from belote_env.game.raw import records_of


def ended(scores, *, tricks=(8, 0), points=(0, 0), **options):
    """A decision of seat 0, and an end of that deal in which seat 0 took."""
    decision = records_of(Deal(list(range(32)), **options))
    end = copy_states(decision)[0]
    end["taker"], end["trump"], end["tricks"], end["points"], end["scores"] = 0, 0, tricks, points, scores
    end["hands"] = 0  # No Belote.
    return end, decision[0]


def test_the_margin_is_that_of_the_side_that_decided():
    end, decision = ended((91, 71))
    assert worth(end, decision, MARGIN) == 20
    decision["to_act"] = 3
    assert worth(end, decision, MARGIN) == -20


def test_in_a_match_a_point_is_worth_nothing_once_the_match_is_won_anyway():
    def value(totals, scores):
        return worth(*ended(scores, totals=totals), Utility(for_match=True))

    assert value((0, 0), (91, 71)) == pytest.approx(20, abs=1)
    assert value((990, 100), (20, 142)) == value((990, 100), (162, 0)) == -value((100, 990), (0, 162)) > 0
    assert value((900, 900), (101, 61)) - value((900, 900), (99, 63)) > 100


def test_a_blur_softens_a_narrow_win_until_the_last_cards():
    end, decision = ended((82, 80), tricks=(4, 4), points=(82, 80))
    made = [2 * points - 162 for points in (82, 90, 99, 108)]
    assert worth(end, decision, Utility(blur=1.0)) == pytest.approx((sum(made) - 3 * 162) / 7)
    decision["num_played"] = 26
    assert worth(end, decision, Utility(blur=1.0)) == 2


@pytest.mark.parametrize(("rules", "bid", "card"), [("standard", 240, 240), ("contree", 20, 120)])
def test_units_are_the_games_own(rules, bid, card):
    end, decision = ended((240, 0), rules=rules)
    assert worth(end, decision, Utility(in_units=True)) == bid
    decision["phase"] = PLAYING
    assert worth(end, decision, Utility(in_units=True)) == card
