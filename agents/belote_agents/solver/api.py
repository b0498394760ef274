"""The solver as Python sees it: checks, each thread's memory, and results as plain objects."""

import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from belote_agents.solver.layout import LAYOUT, TRUMPLESS_LAYOUT
from belote_agents.solver.node import NODE
from belote_agents.solver.position import first_unsolvable
from belote_agents.solver.table import TABLE
from belote_agents.solver.values import ILLEGAL, value_cards
from belote_env import Deal
from belote_env.backends.cpu import usable_cores
from belote_env.checks import whole_number
from belote_env.engine.cards import ALL_TRUMP, NO_TRUMP, NUM_CARDS
from belote_env.engine.deal import GAMES
from belote_env.engine.state import Array, take_states
from belote_env.game.raw import records_of

_RECORDS = {game.record for game in GAMES}
_DEALS_PER_JOB = 8  # Few enough to balance the threads and to answer Ctrl-C promptly.


class _Memory(threading.local):
    """All that a search writes to, allocated once for each thread."""

    def __init__(self) -> None:
        self.layouts = np.zeros(1, LAYOUT)
        self.trumpless_layouts = np.zeros(2, TRUMPLESS_LAYOUT)
        self.trumpless_layouts["all_trump"][ALL_TRUMP - NO_TRUMP] = True
        self.tables = np.zeros(1, TABLE)
        self.stack = np.zeros(NUM_CARDS + 1, NODE)


_memory = _Memory()


def card_values(states: Array) -> NDArray[np.int32]:
    """Solve an array of N engine records on the calling thread.

    Each must be in card play and hold all four hands. The result has shape (N, 32): the values that `solve` gives,
    by card id, and `ILLEGAL` for the cards that cannot be played.
    """
    if not isinstance(states, np.ndarray) or states.dtype not in _RECORDS or states.ndim != 1:
        raise ValueError("card_values takes a one-dimensional array of STATE records. For a Deal, use solve.")
    states = np.require(states, requirements=["C", "W"])  # Any other kind of array would be compiled for afresh.
    if (index := first_unsolvable(states)) >= 0:
        raise ValueError(f"Cannot solve state {index}: it must be in card play, with all four hands filled in.")
    values = np.full((len(states), NUM_CARDS), ILLEGAL, np.int32)
    if (strains := states["trump"]).max(initial=0) < NO_TRUMP:
        value_cards(states, _memory.layouts, _memory.tables, _memory.stack, values)
        return values
    for strain in np.unique(strains).tolist():
        rows = strains == strain
        layouts = _memory.layouts if strain < NO_TRUMP else _memory.trumpless_layouts[strain - NO_TRUMP :]
        value_cards(take_states(states, rows), layouts, _memory.tables, _memory.stack, part := values[rows])
        values[rows] = part
    return values


def nodes_searched() -> int:
    """How many cards this thread's searches have played so far: a measure of work that no machine changes."""
    return int(_memory.tables["nodes"][0])


def _check(deal: Deal, name: str) -> None:
    if not isinstance(deal, Deal):
        raise ValueError(f"Cannot solve {name}: the solver needs a Deal, with every hand, not a {type(deal).__name__}.")
    if deal.is_over:
        raise ValueError(f"Cannot solve {name}: it is over. Solve a position with cards left to play.")
    if deal.trump is None:
        raise ValueError(f"Cannot solve {name}: the bidding is not over. Apply the bids first.")


def _legal_values(deal: Deal) -> dict[int, int]:
    return {card: value for card, value in enumerate(card_values(records_of(deal))[0].tolist()) if value != ILLEGAL}


def solve(deal: Deal) -> dict[int, int]:
    """The exact value of every legal card, when everyone sees all hands and plays perfectly.

    A value is the final card points of the side to act minus the other side's, with the tricks already won, the last
    trick and capot, and without Belote. The deal must be in card play, and is left unchanged.
    """
    _check(deal, "the deal")
    return _legal_values(deal)


def card_costs(deal: Deal) -> dict[int, int]:
    """The card-point margin that each legal card gives up against the best. Bids have none."""
    if deal.phase != "playing":
        return {}
    legal = deal.legal_actions()
    values = solve(deal) if len(legal) > 1 else {legal[0]: 0}
    return {card: max(values.values()) - value for card, value in values.items()}


def best_line(deal: Deal) -> list[int]:
    """The cards that perfect play brings from here to the end of the deal. Among equals, the lowest id is played."""
    _check(deal, "the deal")
    rest = deal.copy()
    while not rest.is_over:
        rest.apply(int(card_values(records_of(rest)).argmax()))
    return list(rest.plays[len(deal.plays) :])


def solve_batch(deals: Iterable[Deal], *, threads: int | None = None) -> list[dict[int, int]]:
    """`solve` for each deal, in order, on `threads` threads. The default is one for each available core."""
    threads = usable_cores() if threads is None else whole_number("threads", threads, 1, 1024)
    if not isinstance(deals, Iterable):
        raise ValueError(f"solve_batch takes a list of deals, not a {type(deals).__name__}. For one deal, use solve.")
    batch = list(deals)
    for index, deal in enumerate(batch):
        _check(deal, f"deal {index}")
    size = max(1, min(_DEALS_PER_JOB, len(batch) // threads))
    jobs = [batch[start : start + size] for start in range(0, len(batch), size)]
    with ThreadPoolExecutor(threads, thread_name_prefix="belote-solver") as pool:
        return [values for done in pool.map(lambda job: list(map(_legal_values, job)), jobs) for values in done]
