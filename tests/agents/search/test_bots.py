import hashlib
import itertools
import random

import numpy as np
import pytest

from belote_agents import make, sample_deals, solve
from belote_agents.registry.built_ins import BUILT_INS
from belote_agents.search import budget, ismcts
from belote_agents.solver import best_line
from belote_agents.values.solved import solved_values
from belote_env import Deal, Rules
from search_positions import positions, with_cards_moved

SMALL_BUDGETS = {"worlds": 3, "iterations": 60}
HONEST = [name for name, bot in BUILT_INS.items() if not bot.cheats]
SEARCHERS = {name: unit for name, bot in BUILT_INS.items() for unit in SMALL_BUDGETS if unit in bot.options}


def small(name):
    if name in ("expert-v3", "expert-v4", "response-v1"):
        return f"{name}:worlds=100"  # With fewer, it never overrules its policy.
    return f"{name}:{SEARCHERS[name]}={SMALL_BUDGETS[SEARCHERS[name]]}" if name in SEARCHERS else name


def choices(seeds, rules="standard"):
    return [deal for seed in seeds for deal in positions(seed, rules) if len(deal.legal_actions()) > 1]


def move(agent, deal):
    if hasattr(agent, "act_with_open_cards"):
        return agent.act_with_open_cards(deal)
    return agent.act(deal.view(deal.to_act))


def played(agents, deal):
    while not deal.is_over:
        deal.apply(move(agents[deal.to_act % 2], deal))
    return deal


def with_hidden_cards_swapped(deal, chooser):
    """Another deal that looks the same to the seat to act. It is made without the sampler, which the bots use."""
    view = deal.view(deal.to_act)
    hidden = sorted(set(range(32)) - {*view.hand, *view.plays, view.turned})
    for _ in range(12 if len(hidden) > 1 else 0):
        first, second = chooser.sample(hidden, 2)
        other = with_cards_moved(deal, {first: second, second: first})
        if other and other.belote_caller == deal.belote_caller:
            deal = other
    return deal


@pytest.fixture(scope="module")
def twins():
    chooser = random.Random(0)
    pairs = [(deal, with_hidden_cards_swapped(deal, chooser)) for deal in choices([0, 1]) + choices([2, 3], "ffb")]
    return [(deal, twin) for deal, twin in pairs if deal.hands != twin.hands]


def moves_changed_by_swaps(spec, twins):
    first, second = make(spec, 5, allow_cheating=True), make(spec, 5, allow_cheating=True)
    return sum(move(first, deal) != move(second, twin) for deal, twin in twins)


@pytest.mark.parametrize("name", HONEST)
def test_swapping_hidden_cards_changes_no_move(name, twins):
    assert {deal.phase for deal, _ in twins} == {"bidding", "playing"}
    assert moves_changed_by_swaps(small(name), twins) == 0


def test_swapping_hidden_cards_exposes_the_oracle(twins):
    assert moves_changed_by_swaps("oracle", twins) > 0


@pytest.mark.parametrize("name", SEARCHERS)
def test_a_move_depends_on_the_seed_and_not_on_earlier_games(name):
    deals, agent = choices(range(4)), make(small(name), 1)
    moves = [move(agent, deal) for deal in deals]
    assert [move(agent, deal) for deal in reversed(deals)] == moves[::-1]
    agent = make(small(name), 2)
    assert [move(agent, deal) for deal in deals] != moves


@pytest.mark.parametrize(
    ("spec", "digest"), [("pimc-v1", "0dcdae40f5a4"), ("ismcts-v1", "dea34a466117"), ("oracle-v1", "ce94043bb156")]
)
def test_a_released_bot_plays_the_same_for_ever(spec, digest):
    agents = [make(spec, 1, allow_cheating=True), make("basic-v1")]
    deals = [played(agents, Deal.from_seed(7, slot, rules=("standard", "ffb")[slot % 2])) for slot in range(6)]
    assert hashlib.sha256(bytes(action for deal in deals for action in deal.actions)).hexdigest()[:12] == digest


@pytest.mark.parametrize("spec", ["pimc:worlds=2", "ismcts:iterations=300"])
def test_search_beats_random_play_of_the_same_contracts(spec):
    agent, weak = make(f"basic+{spec}"), make("basic+random")
    margins = []
    for slot, side in itertools.product(range(20), (0, 1)):
        scores = played([weak, agent] if side else [agent, weak], Deal.from_seed(11, slot)).scores
        margins.append(scores[side] - scores[1 - side])
    assert np.mean(margins) > 20


@pytest.mark.parametrize("rules", ["standard", "ffb", Rules(tie="defenders", belote_counts=False)])
def test_solved_values_are_the_scores_that_perfect_play_reaches(rules):
    results = set()
    for deal in [deal for deal in choices(range(40), rules) if len(deal.plays) in (5, 14)]:
        margins, _ = solved_values(deal._states)
        for card in deal.legal_actions():
            end = deal.copy()
            end.apply(card)
            for answer in best_line(end):
                end.apply(answer)
            assert margins[0, card] == end.scores[deal.to_act % 2] - end.scores[1 - deal.to_act % 2]
            results.add("capot" if 252 in end.points else end.result)
    assert {"made", "failed", "capot"} <= results


def test_pimc_goes_for_the_score_where_card_points_would_mislead():
    agent, disagreements = make("pimc:worlds=1000"), 0
    for deal in [deal for deal in choices(range(150)) if len(deal.plays) in (20, 21)]:
        samples = sample_deals(deal.view(deal.to_act), 150, seed=0)
        scores, points = (table.mean(axis=0) for table in solved_values(np.concatenate([s._states for s in samples])))
        if scores.max() > scores[points.argmax()] + 10:
            assert move(agent, deal) != points.argmax()
            disagreements += 1
    assert disagreements


@pytest.mark.parametrize("name", SEARCHERS)
def test_bots_take_with_the_top_trumps_and_pass_with_nothing(name):
    strong = Deal("JS 9S AS 7H 8H 9H 7D 8D 9D 7C 8C 9C AH AD QH KH QD KD QC KC TS 7S 8S QS KS TH JH TD JD TC JC AC")
    agent = make(small(name))
    assert move(agent, strong) == 33
    strong.apply(32)
    assert move(agent, strong) == 32


def test_the_oracle_plays_a_best_card_and_never_loses_what_its_bid_promised():
    oracle = make("oracle", allow_cheating=True)
    for deal in choices([4]):
        if deal.trump is not None:
            assert solve(deal)[move(oracle, deal)] == max(solve(deal).values())
    for slot in range(5):
        perfect = played([oracle, oracle], Deal.from_seed(2, slot)).scores
        actual = played([oracle, make("basic")], Deal.from_seed(2, slot)).scores
        assert actual[0] - actual[1] >= perfect[0] - perfect[1]


def test_the_oracle_needs_consent_and_open_cards():
    for spec in ("oracle", "basic+oracle"):
        with pytest.raises(ValueError, match="cheats"):
            make(spec)
    oracle, deals = make("oracle", allow_cheating=True), list(positions(0))
    with pytest.raises(ValueError, match="act_with_open_cards"):
        oracle.act(deals[0].view(deals[0].to_act))
    with pytest.raises(ValueError, match="not over"):
        oracle.act_with_open_cards(deals[-1])


@pytest.mark.parametrize("name", SEARCHERS)
@pytest.mark.parametrize("option", ["{}=0", "{}=-3", "{}=nan", "{}=1.5", "{}=", "ms=0", "ms=-1", "ms=nan", "ms=inf"])
def test_a_bad_budget_is_refused_by_name(name, option):
    option = option.format(SEARCHERS[name])
    with pytest.raises(ValueError, match=f"{option.partition('=')[0]} must be"):
        make(f"{name}:{option}")


@pytest.mark.parametrize("name", SEARCHERS)
def test_a_seat_that_is_not_to_act_is_refused(name):
    deals = list(positions(0))
    for view in (deals[0].view((deals[0].to_act + 1) % 4), deals[-1].view(0)):
        with pytest.raises(ValueError, match="no action to choose"):
            make(name).act(view)


@pytest.mark.parametrize("name", SEARCHERS)
def test_the_shortest_time_budget_still_finishes_a_deal(name):
    assert played([make(f"{name}:ms=1e-9")] * 2, Deal.from_seed(1)).result in ("made", "failed")


@pytest.mark.parametrize(("work", "ms", "done"), [(None, None, 7), (300, None, 300), (None, 50, 50), (20, 50, 20)])
def test_a_budget_ends_at_its_first_limit(monkeypatch, work, ms, done):
    numbers = []
    monkeypatch.setattr(budget, "perf_counter", lambda: len(numbers) / 1000)  # Each unit takes a millisecond.
    for batch in budget.Budget("worlds", work, ms, default=7).batches(1, 16):
        numbers += batch
    assert numbers == list(range(done))


def test_a_full_tree_goes_on_searching(monkeypatch):
    monkeypatch.setattr(ismcts, "_MAX_NODES", 12)
    assert played([make("ismcts:iterations=200")] * 2, Deal.from_seed(1)).result in ("made", "failed")
