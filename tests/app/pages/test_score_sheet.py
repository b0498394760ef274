import json
import random

import pytest

from belote_app.pages.felt import scene
from belote_app.pages.score_sheet import deal_score, rules_name
from belote_env import Deal, Match, Rules
from belote_env.game.deal import positions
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
