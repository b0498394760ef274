"""The club player's habits, each in a position made for it. Hearts are turned, and seat 0 speaks and leads first."""

import random

import pytest

from agent_positions import views
from belote_agents import head_to_head, make
from belote_env import Deal, IllegalActionError, action_name, parse_action
from belote_env.engine.cards import ACE, TEN


def dealt(hands, turned, taker, seed):
    """A deal in which each seat's hand starts with the given cards. The rest fall at random."""
    turned = parse_action(turned)
    held = [[parse_action(name) for name in hands.get(seat, "").split()] for seat in range(4)]
    rest = sorted(set(range(32)) - {turned}.union(*held))
    random.Random(seed).shuffle(rest)
    for seat, hand in enumerate(held):
        hand += [rest.pop() for _ in range(8 - len(hand) - (seat == taker))]
    first, second, third = ([card for hand in held for card in hand[a:b]] for a, b in ((0, 3), (3, 5), (5, 8)))
    return Deal([*first, *second, turned, *third], dealer=3)


def choice(deal, actions):
    for action in actions:
        deal.apply(action)
    assert len(deal.legal_actions()) > 1
    return action_name(make("heuristic").act(deal.view(deal.to_act)))


def bid(hand, turned, passes):
    return choice(dealt({passes % 4: hand}, turned, taker=0, seed=0), ["pass"] * passes)


def card(hands, plays="", *, taker):
    """The choice after `taker` has taken the seven of hearts, in the first deal that allows these plays."""
    for seed in range(500):
        try:
            return choice(dealt(hands, "7H", taker, seed), ["pass"] * taker + ["H", *plays.split()])
        except IllegalActionError:
            continue
    raise AssertionError("No deal allows these plays.")


def test_it_counts_the_turned_card():
    assert bid("9H AS 8D 7C 8C", "JH", passes=0) == "H"
    assert bid("9H AS 8D 7C 8C", "7H", passes=0) == "pass"


def test_it_names_its_best_suit_in_the_second_round():
    assert bid("JC 9C AC 7S 8D", "7H", passes=0) == "pass"
    assert bid("JC 9C AC 7S 8D", "7H", passes=4) == "C"


def test_the_dealer_takes_lighter_before_the_opponents_may_name_a_suit():
    assert bid("9H 8H 7S 8D QC", "7H", passes=0) == "pass"
    assert bid("9H 8H 7S 8D QC", "7H", passes=3) == "H"


def test_the_taker_draws_trumps_from_the_top():
    assert card({0: "JH AH 8H AS 7S 8D 9C"}, taker=0) == "JH"


def test_the_takers_partner_leads_trumps():
    assert card({0: "8H QH 7S 9S 8D QD 9C 8C"}, taker=2) == "8H"


def test_a_defender_does_not_lead_trumps():
    assert card({0: "8H QH 7S 9S 8D QD 9C 8C"}, taker=1)[1] != "H"


def test_it_stops_drawing_when_the_opponents_have_shown_out():
    hands = {0: "JH 9H AH AS 7D 8D 7C", 1: "8C", 2: "8H", 3: "9C"}
    assert card(hands, "JH 8C 8H 9C", taker=0)[1] != "H"


def test_it_cashes_a_ten_that_has_become_master():
    hands = {0: "AS TS 7D 8D 9D 7C 8C QH", 1: "7S", 2: "8S", 3: "9S"}
    assert card(hands, "AS 7S 8S 9S", taker=1) == "TS"


def test_it_does_not_lead_a_master_into_a_known_void():
    hands = {0: "AS TS 7D 8D 9D 7C 8C JH", 1: "8H QH", 2: "8S 9H", 3: "9S KH"}
    assert card(hands, "AS 8H 8S 9S QH 9H KH JH", taker=1) != "TS"


def test_it_feeds_points_to_a_winning_partner():
    assert card({0: "7S", 1: "AS", 2: "8S", 3: "TS 9S 7D 8D 9D 7C 8C 9C"}, "7S AS 8S", taker=0) == "TS"


def test_it_gives_nothing_to_winning_opponents():
    assert card({0: "AS", 1: "7S", 2: "8S", 3: "TS 9S QS 8D 9D 7C 8C 9C"}, "AS 7S 8S", taker=0) == "9S"


def test_it_does_not_feed_a_trick_that_a_known_void_will_ruff():
    hands = {0: "AS KS JH", 1: "7S 9S 8H", 2: "8S TS JS 7D 8D 7C 8C 9C", 3: "QH KH"}
    assert card(hands, "AS 7S 8S QH KH JH 8H 7D KS 9S", taker=3) == "JS"


def test_it_does_not_lead_a_ten_under_a_live_ace():
    assert card({0: "TS KS QS JS TD TC 8H QH"}, taker=1)[0] != "T"


def test_it_does_not_ruff_its_partners_trick():
    assert card({0: "7S", 1: "AS", 2: "8S", 3: "TH 8H 7D 8D 9D 7C 8C 9C"}, "7S AS 8S", taker=0)[1] != "H"


def test_it_ruffs_its_partners_trick_to_keep_out_the_ace():
    assert card({0: "TS", 1: "KS", 2: "TH 8H 7D 8D 9D 7C 8C 9C"}, "TS KS", taker=1)[1] == "H"


def test_it_keeps_a_ten_guarded():
    assert card({0: "AS", 1: "TD 7D TC 7C 8C 9C JC QC"}, "AS", taker=0) in ("7C", "8C", "9C")


def test_it_keeps_its_last_trump_for_the_last_trick():
    agent, found = make("heuristic"), 0
    for view in views(768):
        if len(view.plays) == 24 and [held // 8 == view.trump for held in view.hand].count(True) == 1:
            trumps_gone = [played // 8 for played in view.plays].count(view.trump) == 7
            plain = next(held for held in view.hand if held // 8 != view.trump)
            if trumps_gone and plain % 8 != TEN:
                found += 1
                assert agent.act(view) == plain, str(view)
    assert found > 20


def test_in_random_positions_it_leads_a_ten_under_a_live_ace_only_when_forced():
    tempted = 0
    for view, action in zip(views(768), make("heuristic").act_batch(views(768)), strict=True):
        if view.trump is not None and not view.current_trick:
            theirs = {*view.possible_cards((view.seat + 1) % 4), *view.possible_cards((view.seat + 3) % 4)}
            tens = {8 * suit + TEN for suit in range(4) if suit != view.trump and 8 * suit + ACE in theirs}
            tempted += bool(tens & set(view.hand))
            assert action not in tens or tens >= set(view.hand), str(view)
    assert tempted > 100


@pytest.mark.parametrize("rules", ["standard", "ffb"])
def test_it_beats_basic_by_three_points(rules):
    assert head_to_head("heuristic", "basic", deals=2000, seed=1, rules=rules).ci95[0] > 3
