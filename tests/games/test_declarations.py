"""Declarations against their conformance deals, and when each becomes public."""

import numpy as np
import pytest

from belote_env import Deal, Encoding, Match, View, action_name, split_observation
from belote_env.game.rules import worst_margin
from sample_games import cases, deck_dealing, ids, played_at_random, replayed

RULES = "ffb-declarations"
# Seat 0 takes in spades with a tierce. Seat 1 has a cinquante, and its partner a tierce.
HANDS = "7H 8H 9H KS TD AD QC AS", "7D 8D 9D 7S 8C 9C TC JC", "TH QH AH JD KD 9S JS 7C", "JH KH QD 8S TS QS KC AC"
DECK = deck_dealing(*HANDS)


def after(cards, deck=DECK):
    deal = replayed(deck, 3, RULES, ["S"])
    for _ in range(cards):
        deal.apply(deal.legal_actions()[0])
    return deal


def test_deal_plays_every_deal():
    for case in cases("declarations"):
        deal = Deal(case["deck"], case["dealer"], case["rules"])
        for action, legal in zip(case["actions"].split(), case["legal"], strict=True):
            assert deal.legal_actions() == ids(legal), case
            deal.apply(action)
        found = deal.result, list(deal.points), list(deal.scores), deal.held
        assert found == (case["result"], case["points"], case["scores"], case["held"]), case
        assert abs(deal.scores[0] - deal.scores[1]) <= worst_margin(deal.rules)
        if "announced" in case:
            assert list(map(list, deal.announced)) == case["announced"]
            assert [" ".join(map(action_name, cards)) for cards in deal.shown] == case["shown"]


def test_a_seat_announces_with_its_first_card_and_the_winners_show_with_the_fifth():
    kinds = ("tierce",), ("cinquante", "tierce"), (), ()
    for cards in range(5):
        view = after(cards).view(2)
        assert view.announced == (*kinds[:cards], *[None] * (4 - cards))
        assert view.shown == ((),) * 4 and view.declared == (0, 0)
    view = after(5).view(2)
    assert view.shown == ((), tuple(ids("7D 8D 9D 8C 9C TC JC")), (), ()) and view.declared == (0, 70)
    assert not set(view.shown[1]) & set(view.possible_cards(3))
    assert "Seat 1 announced cinquante and tierce, and showed 7D 8D 9D" in str(view)


def test_the_observation_holds_what_is_public_from_the_seats_side():
    parts = split_observation(after(5).view(1).observation())
    assert parts["announced"].tolist() == [[1, 1, 0, 1, 0, 0, 0, 0], *[[1] + [0] * 7] * 2, [1, 1] + [0] * 6]
    assert np.flatnonzero(parts["shown"][0]).tolist() == ids("7D 8D 9D 8C 9C TC JC") and not parts["shown"][1:].any()
    assert parts["declared"][:, 10:] @ (10 << np.arange(6)) == pytest.approx([70, 0])


def test_an_encoding_keeps_its_size_under_any_classic_rules():
    assert after(5).view(1).observation(Encoding()).shape == (512,)
    parts = split_observation(Deal.from_seed(0).view(0).observation(Encoding(declarations=True)))
    assert parts["hand"].sum() == 5 and not parts["announced"].any()


def test_a_match_counts_declarations_and_each_deal_starts_with_none():
    match, rng = Match(5, RULES), np.random.default_rng(0)
    while not match.is_over:
        assert match.deal.announced == (None,) * 4 and match.deal.declared == (0, 0)
        played_at_random(match.deal, rng)
    assert any(any(deal.declared) for deal in match.deals)
    assert sum(match.totals) == sum(sum(deal.scores) + deal.held for deal in match.deals)


def told(cards, **said):
    return View.from_history(
        HANDS[0], turned="AS", actions=after(cards).actions, rules=RULES, belote_caller=None, **said
    )


def test_declarations_are_read_as_people_type_them():
    announced = {1: "Cinquante et tierce", 2: "none", 3: ""}
    assert told(6, announced=announced, shown={1: "7d 8d 9d, 8c 9c 10c jc"}) == after(6).view(0)
    assert told(2, announced={1: "50 au valet, tierce"}) == after(2).view(0)
    assert told(2, announced=announced, shown={1: "7d 8d 9d 8c 9c tc jc"}) == after(2).view(0)


ANNOUNCED = {1: "cinquante tierce", 2: "none", 3: "none"}


@pytest.mark.parametrize(
    ("cards", "said", "cause"),
    [
        (2, {}, "what seat 1 announced"),
        (5, {"announced": ANNOUNCED}, "saw the winning declarations"),
        (2, {"announced": {0: "none", 1: "none"}}, "holds tierce"),
        (2, {"announced": {1: "tierse"}}, "Did you mean 'tierce'"),
        (2, {"announced": {1: "cent cent"}}, "No deal fits"),
        (5, {"announced": ANNOUNCED, "shown": {1: "7D 8D 9D"}}, "cannot have shown"),
        (5, {"announced": ANNOUNCED, "shown": {0: "7H 8H 9H"}}, "No deal fits"),
        (5, {"announced": ANNOUNCED, "shown": {}}, "No deal fits"),
    ],
)
def test_a_missing_or_impossible_declaration_is_explained(cards, said, cause):
    with pytest.raises(ValueError, match=cause):
        told(cards, **said)
