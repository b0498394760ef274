import subprocess
import sys

import numpy as np
import pytest

from belote_agents.solver import api, best_line, card_values, nodes_searched, solve, solve_batch
from belote_env import Deal


def taken(seed):
    deal = Deal.from_seed(seed)
    deal.apply(deal.legal_actions()[-1])
    return deal


@pytest.mark.parametrize("threads", [None, 1, 3, 64])
def test_a_batch_equals_single_solves(threads):
    deals = [taken(seed) for seed in range(21)]
    assert solve_batch(iter(deals), threads=threads) == [solve(deal) for deal in deals]


def test_empty_batches():
    assert solve_batch([]) == []
    assert card_values(taken(0)._states[:0]).shape == (0, 32)


def test_work_does_not_depend_on_earlier_calls():
    work = []
    for seed in (1, 2, 1, 1):
        before = nodes_searched()
        solve(taken(seed))
        work.append(nodes_searched() - before)
    assert work[0] == work[2] == work[3] > 0


@pytest.mark.parametrize("call", [solve, best_line, lambda deal: solve_batch([taken(0), deal])])
def test_only_card_play_is_solved(call):
    bidding, thrown_in, finished = Deal.from_seed(0), Deal.from_seed(0), taken(0)
    for _ in range(8):
        thrown_in.apply("pass")
    for card in best_line(finished):
        finished.apply(card)
    for deal, reason in [(bidding, "bidding"), (thrown_in, "is over"), (finished, "is over")]:
        with pytest.raises(ValueError, match=reason):
            call(deal)
    with pytest.raises(ValueError, match="needs a Deal"):
        call(taken(0).view(0))


def test_bad_batches_are_refused():
    with pytest.raises(ValueError, match="deal 1"):
        solve_batch([taken(0), Deal.from_seed(0)])
    with pytest.raises(ValueError, match="list of deals"):
        solve_batch(taken(0))
    for threads in (0, -1, 1.5):
        with pytest.raises(ValueError, match="threads"):
            solve_batch([taken(0)], threads=threads)


@pytest.mark.parametrize(
    ("field", "value"),
    [("phase", 0), ("trump", 6), ("to_act", -1), ("num_played", 1), ("num_played", 32), ("hands", 0), ("hands", 255)],
)
def test_broken_records_never_reach_the_search(field, value):
    states = np.concatenate([taken(0)._states, taken(1)._states])
    states[field][1] = value
    with pytest.raises(ValueError, match="state 1"):
        card_values(states)


def test_card_values_needs_full_records():
    with pytest.raises(ValueError, match="all four hands"):
        card_values(taken(0).view(0)._states)
    for states in (taken(0), np.zeros(3), taken(0)._states[None]):
        with pytest.raises(ValueError, match="STATE records"):
            card_values(states)


def test_a_thread_holds_at_most_64_megabytes():
    assert 0 < sum(array.nbytes for array in vars(api._memory).values()) <= 64_000_000


def test_a_new_process_loads_the_warm_cache():
    expected = solve(taken(3))
    script = """
from belote_agents import solve
from belote_agents.solver.values import value_cards
from belote_env import Deal
deal = Deal.from_seed(3)
deal.apply(deal.legal_actions()[-1])
print(solve(deal), len(value_cards.stats.cache_hits), len(value_cards.stats.cache_misses))
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.strip() == f"{expected} 1 0"
