import json
import random

import pytest

from belote_app.pages.felt import scene
from belote_app.pages.score_sheet import deal_score, rules_name
from belote_env import Deal, Match, Rules
from belote_env.game.deal import positions
from belote_env.game.notation import parse_card
from belote_env.game.rules import read_rules

RULES = {
    "standard": {"beloteTaken", "capot"},
    "standard,belote_counts=no,tie=defenders": {"belote"},
    "ffb": {"held", "released"},
    "ffb-declarations": {"declarations", "declarationsTaken"},
    "contree,no_trump=yes": {"rounding", "coinche", "surcoinche", "beloteTaken"},
    "contree,scoring=bids": {"contract", "coinche"},
    "colver": {"coincheOfContract", "surcoincheOfContract"},
}


def random_match(seed, rules):
    """Low bids and many passes, so that contracts are made too."""
    match, generator = Match(seed, rules), random.Random(seed)
    while not match.is_over:
        legal = match.legal_actions()
        if match.deal.trump is None:
            legal = [legal[0]] * 12 + legal[1:7] + legal[-1:]
        match.apply(generator.choice(legal))
    return match


@pytest.mark.parametrize("text", RULES)
def test_the_lines_add_up_to_what_the_engine_scored(text):
    seen = set()
    for seed in range(3):
        match = random_match(seed, read_rules(f"{text},target=8000"))
        following = [(deal.totals, deal.carried) for deal in match.deals[1:]] + [(match.totals, match.held)]
        for deal, (totals, held) in zip(match.deals, following, strict=True):
            score = deal_score(deal.view(1))
            assert score == deal_score(deal)
            own = [line["points"] for line in score["lines"] if line["name"] != "released"]
            assert tuple(sum(points[side] for points in own) for side in range(2)) == deal.scores
            assert (score["after"], score["held"]) == (totals, held)
            assert score["winner"] == (match.winner if deal is match.deal else None)
            seen |= {line["name"] for line in score["lines"]}
            if deal.plays:
                check_verdict(deal, score)
    assert seen >= RULES[text]


def check_verdict(deal, score):
    takers, defenders = (sum(line["points"][(deal.taker + step) % 2] for line in score["count"]) for step in range(2))
    if deal.contract.value is None:
        tie = {"takers": "made", "defenders": "failed", "litige": "litige"}[deal.rules.tie]
        assert deal.result == (tie if takers == defenders else "made" if takers > defenders else "failed")
    elif deal.contract.value <= 160:
        assert (deal.result == "made") == (takers >= deal.contract.value)


@pytest.mark.parametrize("text", RULES)
def test_the_rules_are_named_as_they_are_typed(text):
    assert read_rules(rules_name(read_rules(f"{text},target=77"))) == read_rules(text)
    assert rules_name(Rules.of("colver")) == "colver"


def test_an_unfinished_deal_has_no_score():
    with pytest.raises(ValueError, match="no score until"):
        deal_score(Deal.from_seed(1))


@pytest.mark.parametrize("rules", ["ffb-declarations", "contree"])
def test_a_views_scene_counts_the_hidden_hands_and_is_otherwise_the_deals(rules):
    for deal in random_match(0, rules).deals[:4]:
        for position in positions(deal):
            whole, seen = scene(position), json.loads(json.dumps(scene(position.view(2))))
            whole["hands"] = [hand if seat == 2 else len(hand) for seat, hand in enumerate(whole["hands"])]
            for own in seen["declarations"]:
                own["tops"] = own["tops"] if own["seat"] != 2 or own["cards"] else []
            assert seen == json.loads(json.dumps(whole))


def test_a_view_shows_its_own_belote_from_the_first_card_and_nobody_elses():
    found = 0
    for deal in random_match(0, "standard,target=3000").deals:
        for position in filter(lambda position: position.plays, positions(deal)):
            honours = {8 * deal.trump + 5, 8 * deal.trump + 6}
            holder = deal_score(deal)["belotes"][deal.trump]
            for seat in range(4):
                is_shown = seat == holder and bool(honours & set(position.plays))
                assert set(scene(position.view(seat))["belotes"]) - {None} == ({seat} if is_shown else set())
                found += is_shown
    assert found


@pytest.mark.parametrize(
    ("hand", "tops"),
    [
        ("7S 8S 9S TS JS QS KS AS", "AS 9S"),
        ("7H 8H 9H QD KD AD 7C AC", "AD 9H"),
        ("JS JH JD JC 7C 8C 9C TC", "JS TC"),
        ("AS AH AD AC 9S 9H 9D 9C", "9S AS"),
        ("7D 8D 9D TD QD KD AD 7S", "TD AD"),
    ],
)
def test_a_declarations_height_is_known_to_its_holder_alone_until_it_is_shown(hand, tops):
    own = [parse_card(name) for name in hand.split()]
    others = [card for card in range(32) if card not in own]
    deck = [*own[:3], *others[:9], *own[3:5], *others[9:15], *own[5:], *others[15:]]  # Seat 0 takes the turned card.
    deal = Deal(deck, 3, "ffb-declarations")
    deal.apply(deal.legal_actions()[1])
    deal.apply(own[0])
    heights = [scene(position)["declarations"][0]["tops"] for position in (deal.view(0), deal.view(1), deal)]
    assert heights == [[parse_card(name) for name in tops.split()], [], []]
