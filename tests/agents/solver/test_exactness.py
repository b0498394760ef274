"""The solver against references that share none of its pruning."""

import itertools
import json
from pathlib import Path

import numba
import numpy as np
import pytest

from belote_agents.solver import ILLEGAL, best_line, card_values, solve
from belote_agents.solver.layout import LAYOUT
from belote_agents.solver.node import NODE
from belote_agents.solver.position import load
from belote_agents.solver.search import prove
from belote_agents.solver.table import CAPACITY, TABLE
from belote_env import Deal, Rules, parse_action
from belote_env.engine.play import legal_cards, play_card
from belote_env.engine.scores import side_points
from sample_games import TRUMPLESS, cases, played_at_random

PLAY_RULES = [
    Rules(overtrump_partner=over, must_undertrump=under) for over, under in itertools.product([True, False], repeat=2)
]
every_play_rule = pytest.mark.parametrize("rules", PLAY_RULES, ids=["both", "overtrump", "undertrump", "neither"])


@numba.njit  # Recursive, so never cached.
def minimax(stack, depth, card):
    """Side 0's final lead after a card, by playing out every line in the engine."""
    stack[depth + 1] = stack[depth]
    state = stack[depth + 1]
    play_card(state, card)
    if state.num_played == 32:
        return side_points(state, 0) - side_points(state, 1)
    sign, legal, best = 1 - 2 * (state.to_act & 1), legal_cards(state), -999
    for reply in range(32):
        if legal >> reply & 1:
            best = max(best, sign * minimax(stack, depth + 1, reply))
    return sign * best


def exhaustive_values(deal):
    stack = np.zeros(33, deal._state.dtype)
    stack[0] = deal._state
    return {card: (1 - 2 * (deal.to_act % 2)) * minimax(stack, 0, card) for card in deal.legal_actions()}


def replay(deck, dealer, rules, actions):
    deal = Deal(deck, dealer, rules)
    for action in actions.split():
        deal.apply(action)
    return deal


def random_position(seed, rules, cards_left):
    rng = np.random.default_rng([seed, cards_left])
    deal = Deal(rng.permutation(32), seed % 4, rules)
    for _ in range(rng.integers(8)):
        deal.apply("pass")
    deal.apply(rng.choice(deal.legal_actions()[1:]))
    for _ in range(32 - cards_left):
        deal.apply(rng.choice(deal.legal_actions()))
    return deal


def test_conformance_positions():
    lines = (Path(__file__).parents[2] / "data" / "positions.jsonl").read_text().splitlines()
    assert len(lines) == 300
    for position in map(json.loads, lines):
        deal = replay(position["deck"], position["dealer"], position["rules"], position["actions"])
        assert solve(deal) == {parse_action(card): value for card, value in position["values"].items()}, deal


@every_play_rule
def test_endgames_match_exhaustive_search(rules):
    for cards_left in range(1, 20):
        for seed in range(80 if 12 <= cards_left <= 16 else 3):
            deal = random_position(seed, rules, cards_left)
            assert solve(deal) == exhaustive_values(deal), repr(deal)


def test_capots_match_exhaustive_search():
    seen = set()
    for seed in range(300):
        deal = random_position(seed, PLAY_RULES[seed % 4], 32)
        if max(map(abs, solve(deal).values())) == 252:
            for card in best_line(deal)[: 16 + seed % 7]:
                deal.apply(card)
            values = solve(deal)
            assert values == exhaustive_values(deal), repr(deal)
            seen |= set(values.values())
    assert {-252, 252} <= seen


@pytest.mark.parametrize(
    ("deck", "actions", "extremes"),
    [
        pytest.param(
            "AS 9S 8H QH 7H JD 7S QS 8S AC KC JS 7C KS TH 9D TC 8C AD JC KH KD TS JH AH TD 9C 8D QD 9H 7D QC",
            "H KS JH QS JS AH 8C 9H KH KC 7C TH TC JD QD AD KD",
            {162, 252},
            id="one card gives it away",
        ),
        pytest.param(
            "JD TS TH 8S 8D AS KH 7D KS TC QH 7C QD AC AD JC 9D 7S KC JS QC 7H 9S KD 8C 9H JH QS AH TD 9C 8H",
            "C QD 8D 9D TD 7C AC JC KH KD 7D QH JD 8C KS KC QC JS TS AS QS 8S",
            {-162},
            id="still to be won",
        ),
        pytest.param(
            "JS AD 8H QH TC 7H QC KS AC 7D KH 7S QD 9D 9C 8S AS TH 8C AH 9H 7C KD TD JC 8D TS 9S JH KC QS JD",
            "H JS 8S TS QS JH KH 8H QH 9S 7S 7C 7H TD TH 7D",
            {162},
            id="already lost",
        ),
    ],
)
def test_a_trick_worth_nothing_stops_a_capot(deck, actions, extremes):
    deal = replay(deck, 3, "standard", actions)
    assert solve(deal) == exhaustive_values(deal)
    assert set(solve(deal).values()) == extremes


@every_play_rule
def test_a_card_is_worth_the_best_answer_to_it(rules):
    """Too deep for exhaustive search, but each solve starts afresh and takes its own short cuts."""
    for seed in range(60):
        deal = random_position(seed, rules, 32 - seed % 10)
        for card, value in solve(deal).items():
            after = deal.copy()
            after.apply(card)
            sign = 1 if after.to_act % 2 == deal.to_act % 2 else -1
            assert value == sign * max(solve(after).values()), repr(after)


@every_play_rule
def test_best_line_reaches_the_value(rules):
    for cards_left in (32, 27, 18, 9, 1):
        deal = random_position(5, rules, cards_left)
        side, value, before = deal.to_act % 2, max(solve(deal).values()), deal.copy()
        line = best_line(deal)
        assert deal == before
        for card in line:
            deal.apply(card)
        assert deal.is_over
        assert deal.points[side] - deal.points[1 - side] == value


def test_card_values_give_solve_in_any_order():
    deals = [random_position(seed, PLAY_RULES[seed % 4], 32 - seed) for seed in range(32)]
    states = np.concatenate([deal._states for deal in deals])
    expected = [[values.get(card, ILLEGAL) for card in range(32)] for values in map(solve, deals)]
    assert card_values(states).tolist() == expected
    assert card_values(states[::-1]).tolist() == expected[::-1]


def test_a_table_that_fills_up_changes_no_answer():
    deal = random_position(1, Rules(), 32)
    layout, stack = np.zeros(1, LAYOUT)[0], np.zeros(33, NODE)
    load(deal._state, layout, stack[0], False)
    lead = int(layout["hands"][0]).bit_length() - 1
    roomy, crowded = np.zeros(2, TABLE)
    crowded["size"] = CAPACITY - 20
    sides = [[prove(layout, table, stack, lead, need)[0] for need in range(1, 163)] for table in (roomy, crowded)]
    assert sides[0] == sides[1]
    assert set(sides[0]) == {0, 1}
    assert crowded["size"] < CAPACITY - 20


def test_no_trump_and_all_trump_endings_have_the_conformance_values():
    for case in cases("contree-positions"):
        deal = replay(case["deck"], case["dealer"], case["rules"], case["actions"])
        assert solve(deal) == {parse_action(card): value for card, value in case["values"].items()}, case


@pytest.mark.parametrize("strain", ["NT", "AT", "H"])
def test_each_strain_agrees_with_exhaustive_search(strain):
    rng = np.random.default_rng(0)
    for slot in range(240):
        deal = replay(rng.permutation(32), slot % 4, TRUMPLESS, f"80{strain} pass pass pass")
        played_at_random(deal, rng, 12 + slot % 4 if slot < 8 else 15 + slot % 8)
        assert solve(deal) == exhaustive_values(deal), deal


def test_one_batch_may_mix_strains():
    rng = np.random.default_rng(1)
    bids = [f"80{strain} pass pass pass" for strain in ("AT", "S", "NT", "AT")]
    deals = [played_at_random(replay(rng.permutation(32), 3, TRUMPLESS, bid), rng, 9) for bid in bids]
    values = card_values(np.concatenate([deal._states for deal in deals]))
    assert [{card: row[card] for card in np.flatnonzero(row != ILLEGAL)} for row in values] == list(map(solve, deals))
