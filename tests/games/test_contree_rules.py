"""Contrée against its conformance deals, and the cases that those leave out."""

import dataclasses
import pickle
import re

import numpy as np
import pytest

import belote_env
from belote_env import (
    BatchEnv,
    Contract,
    Deal,
    IllegalActionError,
    Match,
    NotationError,
    Rules,
    action_name,
    parse_action,
)
from belote_env.game.rules import read_rules, switches_of, worst_margin
from sample_games import TRUMPLESS, allowed, cases, contree_deck, played_at_random, replayed

CASES = cases("contree")
SUITED = contree_deck(*(" ".join(rank + suit for rank in "789TJQKA") for suit in "SHDC"))
# Seats 0 and 1 each hold a Belote, in spades and in hearts. The other two pairs are split.
TWO_PAIRS = contree_deck(
    "KS QS 7H 8H KD 7D 7C 8C", "KH QH 7S 8S QD 8D 9C TC", "9S TS 9H TH 9D TD KC JC", "JS AS JH AH JD AD QC AC"
)


def after(actions, deck=SUITED, rules=TRUMPLESS):
    return replayed(deck, 3, rules, actions.split())


def test_deal_plays_every_deal():
    for case in CASES:
        deal = Deal(case["deck"], case["dealer"], case["rules"])
        for action, legal in zip(case["actions"].split(), case["legal"], strict=True):
            assert [action_name(each, deal.rules) for each in deal.legal_actions()] == legal.split(), case
            deal.apply(action)
        assert (deal.result, list(deal.points), list(deal.scores)) == (case["result"], case["points"], case["scores"])
        assert abs(deal.scores[0] - deal.scores[1]) <= worst_margin(deal.rules)


def test_the_environments_play_every_deal():
    for case in CASES:
        env, batch = belote_env.env(case["rules"]), BatchEnv(1, rules=case["rules"])
        env.reset(options={"deck": case["deck"], "dealer": case["dealer"]})
        step = batch.reset(decks=[case["deck"]], dealers=case["dealer"])
        for action, legal in zip(case["actions"].split(), case["legal"], strict=True):
            expected = [parse_action(name, "contree") for name in legal.split()]
            assert allowed(env.last()[0]["action_mask"]) == allowed(step.action_mask[0]) == expected
            env.step(action)
            step = batch.step([parse_action(action, "contree")])
        margin = (case["scores"][0] - case["scores"][1]) / 162
        assert step.terminated[0] and (env.rewards["player_0"], step.reward[0, 0]) == pytest.approx((margin, margin))


def test_the_ids_are_the_published_ones():
    ids = {"pass": 32, "80S": 33, "80AT": 38, "90H": 40, "160AT": 86, "capotS": 87, "coinche": 93, "surcoinche": 94}
    assert {name: parse_action(name, "contree") for name in ids} == ids
    assert BatchEnv(1, rules="contree").num_actions == 95


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        *((typed, "90H") for typed in ("90h", "90 coeur", "90 à cœur", "90 a coeur", "90♥", "coeur 90", "90 hearts")),
        *((typed, "100NT") for typed in ("100 sans atout", "100 sans-atout", "100 SA", "100 no trump")),
        *(("80 tout atout", "80AT"), ("Capot pique", "capotS"), ("Contré", "coinche"), ("surcontre", "surcoinche")),
    ],
)
def test_calls_are_read_as_people_type_them(typed, name):
    assert action_name(typed, "contree") == name


def test_a_bid_of_the_other_game_is_named_as_such():
    with pytest.raises(NotationError, match="bid of the game contree"):
        Deal.from_seed(0).apply("90H")
    with pytest.raises(NotationError, match=r"bid of the game classic.*90H"):
        after("H")


@pytest.mark.parametrize(
    ("actions", "reason"),
    [
        ("90H 90S", "must be higher than 90"),
        ("coinche", "nobody has bid"),
        ("90H pass coinche", "not an opponent's"),
        ("90H coinche 100H", "nobody may bid after a coinche"),
        ("90H coinche pass surcoinche", "only the bidder's side"),
        ("90H surcoinche", "nobody has coinched"),
        ("90H coinche pass coinche", "already coinched"),
        ("80NT", "need the rule no_trump"),
        ("7S", "bidding is not over"),
    ],
)
def test_an_illegal_call_is_explained(actions, reason):
    with pytest.raises(IllegalActionError, match=reason):
        after(actions, rules="contree")


@pytest.mark.parametrize("action", [-(2**63), -1, 0, 31, 37, 93, 94, 95, 96, 2**63 - 1])
def test_a_batch_refuses_any_id_outside_the_opening_mask(action):
    batch = BatchEnv(2, seed=1, rules="contree")
    batch.reset()
    with pytest.raises(IllegalActionError, match="index 1 "):
        batch.step(np.array([32, action]))
    assert batch.deal(0).actions == ()


def test_the_longest_auction_fits():
    bids = " pass pass ".join(f"{value}S" for value in (*range(80, 161, 10), "capot"))
    deal = after(f"pass pass pass {bids} pass pass coinche pass pass surcoinche")
    assert len(deal.bids) == 37 and deal.contract == Contract(2, 0, 250, 2) and deal.to_act == 0


def test_the_contract_stands_before_the_auction_ends():
    deal = after("80S 90H coinche")
    assert (deal.contract, deal.trump, deal.taker, deal.turned) == (Contract(1, 1, 90, 1), None, None, None)


def test_all_trump_has_a_belote_in_each_suit_and_no_trump_has_none():
    tricks = "KS 7S 9S JS AH 7H QH 9H"
    deal = after(f"80AT pass pass pass {tricks}", TWO_PAIRS)
    assert deal.belote_callers == (0, 1, None, None) and deal.belote_caller == 1
    assert parse_action("KH") not in deal.view(0).possible_cards(2)
    assert after("80NT pass pass pass KS", TWO_PAIRS).belote_callers == (None,) * 4
    assert after(f"80AT pass pass pass {tricks}", TWO_PAIRS, TRUMPLESS | {"belote_called": False}).belote_caller is None


def test_a_belote_is_called_only_in_trumps():
    assert after("80S pass pass pass KS", TWO_PAIRS).belote_callers == (0, None, None, None)
    assert after("80H pass pass pass KS", TWO_PAIRS).belote_caller is None


def test_a_match_adds_up_to_2000_and_the_deal_moves_round():
    match, rng = Match(3, "contree"), np.random.default_rng(0)
    while not match.is_over:
        played_at_random(match.deal, rng)
    assert match.totals == tuple(np.sum([deal.scores for deal in match.deals], axis=0))
    assert max(match.deal.totals) < 2000 <= match.totals[match.winner]
    assert [deal.dealer for deal in match.deals] == [(3 + number) % 4 for number in range(len(match.deals))]


def test_a_tied_match_plays_on():
    # Seat 0 holds every spade and seat 1 every heart, so each makes a capot in turn: 252 + 20 + 80 under `colver`.
    match = Match(0, {"game": "contree", "scoring": "colver", "target": 400}, dealer=3, decks=[SUITED] * 2)
    match.deal._state["totals"] = 48, 400
    for action in ["80S", "pass", "pass", "pass"]:
        match.apply(action)
    while len(match.deals) == 1:
        match.apply(match.legal_actions()[0])
    assert match.totals == (400, 400) and not match.is_over


def test_each_game_has_its_own_defaults():
    assert Rules(game="contree") == Rules.of("Contrée") == Rules.of({"game": "contree"}) == read_rules("game=contree")
    assert dataclasses.replace(Rules.of("contree"), scoring="colver") == Rules.of("colver")
    assert Rules.of(TRUMPLESS).to_json() == TRUMPLESS and read_rules("contree, no-trump=yes") == Rules.of(TRUMPLESS)
    for rules in map(Rules.of, ("standard", "ffb-declarations", "colver")):
        assert Rules(**dataclasses.asdict(rules)) == rules == Deal.from_seed(0, rules=rules).rules
        assert pickle.loads(pickle.dumps(deal := Deal.from_seed(0, rules=rules))) == deal


@pytest.mark.parametrize(
    "switches",
    [
        *({"game": "contree", name: value} for name, value in (("tie", "takers"), ("declarations", False))),
        *({"scoring": "ffb"}, {"no_trump": False}),
    ],
)
def test_a_switch_of_the_other_game_is_refused_by_name(switches):
    with pytest.raises(ValueError, match=re.escape(f"The rule {list(switches)[-1]} belongs to the game")):
        Rules.of(switches)


def test_rules_that_were_pickled_with_seven_switches_still_deal():
    old = Rules.__new__(Rules)
    vars(old).update(switches_of(Rules(target=777)))
    assert Deal.from_seed(0, rules=old).rules.target == 777
