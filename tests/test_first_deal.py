"""The deal that the manual's first page tells is the deal that the engine plays."""

import math
import re
import runpy
from pathlib import Path

from belote_env import parse_action

DOCS = Path(__file__).parents[1] / "docs"
PAGE = (DOCS / "first-deal.md").read_text(encoding="utf-8")
PROSE = " ".join(PAGE.split())
SCRIPT = runpy.run_path(str(DOCS / "draw_first_deal.py"))
position = SCRIPT["position"]
SPADES = 0


def cards(text):
    return tuple(map(parse_action, text.split()))


def after_tricks(count):
    return position(1 + 4 * count)


def test_the_page_and_its_pictures_show_the_same_deal():
    assert f'Deal.from_seed({SCRIPT["SEED"]}), belote_agents.make("{SCRIPT["BOT"]}")' in PAGE
    assert re.findall(r"images/first-deal-(\w+)\.png", PAGE) == list(SCRIPT["tables"]())


def test_the_bidding_is_as_told():
    hand, turned = re.search(r"You hold (.+?), and the turned card is (\S+)\.", PROSE).groups()
    start, taken = position(0), position(1)
    assert (start.dealer, start.to_act) == (3, 0)
    assert (set(start.hands[0]), start.turned) == (set(cards(hand)), parse_action(turned))
    assert (taken.taker, taken.trump, taken.phase) == (0, SPADES, "playing")


def test_every_trick_is_as_told():
    rows = re.findall(r"^\| (\d) \| Seat (\d) \| (.+?) \| Seat (\d) \| (\d+) \| (\d+) \| (\d+) \|$", PAGE, re.MULTILINE)
    assert [row[0] for row in rows] == list("12345678")
    for number, leader, played, winner, points, takers, defenders in rows:
        before, after = after_tricks(int(number) - 1), after_tricks(int(number))
        trick = after.tricks[int(number) - 1]
        assert (trick.leader, trick.cards, trick.winner) == (int(leader), cards(played), int(winner))
        assert after.points == (int(takers), int(defenders))
        assert sum(after.points) - sum(before.points) == int(points)


def test_the_pictured_choices_are_as_told():
    tables = SCRIPT["tables"]()
    follow, ruff = tables["follow"], tables["ruff"]
    assert (follow.current_trick, set(follow.legal_actions())) == (cards("A♦ Q♦ K♣"), set(cards("10♦ 7♦")))
    assert (ruff.current_trick, set(ruff.legal_actions())) == (cards("8♥"), set(cards("10♠ K♠ Q♠")))
    assert all(card // 8 != SPADES for hand in after_tricks(2).hands[1:] for card in hand)


def test_the_score_is_as_told():
    deal = after_tricks(8)
    assert deal.result == "made"
    for name, points, score in zip(("Takers", "Defenders"), deal.points, deal.scores, strict=True):
        assert f"| {name} | {points} | {score - points} | {score} |" in PAGE
    assert f"which here is {deal.scores[0] - deal.scores[1]:+}." in PROSE


def test_the_number_of_hidden_deals_is_as_told():
    view = position(1).view(0)
    assert [len(view.possible_cards(seat)) for seat in (1, 2, 3)] == [24, 24, 24]
    assert f"in {math.comb(24, 8) * math.comb(16, 8):,} ways" in PROSE
