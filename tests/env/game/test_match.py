import pickle

import pytest

from belote_env import Deal, IllegalActionError, Match, Rules, seeded_deck
from sample_games import CONFORMANCE, replayed

THROWN_IN = {"deck": CONFORMANCE[0]["deck"], "actions": "pass " * 8}
ORDINARY = [case for case in CONFORMANCE if case["rules"] == "standard" and case["result"] != "thrown_in"]


def finished(case, dealer, rules):
    return replayed(case["deck"], dealer, rules, case["actions"].split())


def find(dealer, points=None, result=None, side=0):
    """A deal without Belote that `side` takes when `dealer` deals."""
    for case in ORDINARY:
        if result in (None, case["result"]) and points in (None, case["points"]) and sum(case["scores"]) == 162:
            deal = finished(case, dealer, "standard")
            if deal.taker % 2 == side:
                return case
    raise LookupError((dealer, points, result, side))


def tie(dealer, side=0):
    return find(dealer, points=[81, 81], side=side)


def play(cases, **switches):
    """A match that seat 0 deals first, and its totals and held points after each deal."""
    match, sheet = Match(1, Rules(**switches), dealer=0, decks=[case["deck"] for case in cases]), []
    for case in cases:
        for action in case["actions"].split():
            match.apply(action)
        sheet.append((match.totals, match.held))
    return match, sheet


@pytest.mark.parametrize(("result", "winners"), [("made", 0), ("failed", 1)])
def test_held_points_add_up_outlast_a_throw_in_and_go_to_the_next_winners(result, winners):
    match, sheet = play([tie(0), tie(1, side=1), THROWN_IN, find(3, result=result)], tie="litige")
    assert sheet[:3] == [((0, 81), 81), ((81, 81), 162), ((81, 81), 162)]
    decided = match.deals[3]
    assert sum(decided.scores) == 162 and decided.carried == 162
    assert sheet[3] == (tuple(81 + decided.scores[side] + 162 * (side == winners) for side in (0, 1)), 0)


def test_views_carry_the_totals_and_held_points():
    match, _ = play([tie(0)], tie="litige")
    view = match.view(2)
    assert (view.totals, view.held, view.rules.tie) == ((0, 81), 81, "litige")
    assert "Match: 0 to 81, 81 held." in str(match)


def test_held_points_lapse_when_the_match_ends():
    match, sheet = play([tie(0)], tie="litige", target=81)
    assert (match.winner, sheet) == (1, [((0, 81), 0)])


def test_equal_totals_at_the_target_play_on_and_then_the_higher_wins():
    match, sheet = play([tie(0), THROWN_IN, find(2, result="failed")], target=50)
    assert [totals for totals, _ in sheet] == [(81, 81), (81, 81), (81, 243)]
    assert match.winner == 1
    assert str(match) == "Side 1 won the match 243 to 81."
    with pytest.raises(IllegalActionError, match="match is over"):
        match.apply("pass")


def test_the_deal_passes_on_after_a_throw_in_with_a_fresh_deck():
    match = Match(seed=5, slot=2, episode=3)
    for _ in range(5 * 8):
        match.apply("pass")
    assert [deal.dealer for deal in match.deals] == [0, 1, 2, 3, 0, 1]
    assert [list(deal.deck) for deal in match.deals] == [seeded_deck(5, 2, 3, number) for number in range(6)]
    assert match.totals == (0, 0)


def test_acting_through_the_current_deal_moves_the_match_on():
    match = Match(seed=1)
    for _ in range(8):
        match.deal.apply("pass")
    assert len(match.deals) == 2 and not match.deal.is_over


@pytest.mark.parametrize("clone", [Match.copy, lambda match: pickle.loads(pickle.dumps(match))])
def test_a_copy_is_independent_and_has_the_same_decks_to_come(clone):
    match = Match()
    match.apply("pass")
    twin = clone(match)
    for game in (twin, match):
        assert game.deal.actions == (32,)
        for _ in range(7):
            game.apply("pass")
    assert twin.deals == match.deals and len(match.deals) == 2


def test_a_deal_can_start_from_a_match_score():
    deal = Deal(CONFORMANCE[0]["deck"], totals=(310, 95), carried=81)
    assert (deal.view(1).totals, deal.view(1).carried) == ((310, 95), 81)
