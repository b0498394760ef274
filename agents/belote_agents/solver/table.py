"""Proofs kept from the starts of tricks, each of which also settles the positions that resemble its own.

A proof carries over to a position with the same leader, the same suit lengths in every hand, and the same owners, in
order, for the cards whose ranks it used. Card for card, the same strategy then wins the same tricks, so it loses
at most the points by which the new cards are worth less than the old.
"""

import numpy as np

from belote_agents.solver.layout import whole_suit
from belote_agents.solver.node import need_of
from belote_env.engine.cards import count, holding, lowest, members, without_lowest
from belote_env.engine.jit import inline, jit

UNKNOWN = -1
CAPACITY = 1 << 18
_CHAIN_BITS = 14

_PROOF = np.dtype(
    [
        ("owners", np.int64),
        ("owners_used", np.int64),  # A mask over `owners`.
        ("live", np.uint32),
        ("key", np.int32),
        ("next", np.int32),
        ("side", np.int8),
        ("points", np.int16),  # The side wins at least these.
    ],
    align=True,
)

# Proofs whose keys hash alike form a chain, most recently useful first. Index 0 ends a chain.
# `nodes` counts the cards played by all the searches that have used the table.
TABLE = np.dtype(
    [
        ("nodes", np.int64),
        ("size", np.int64),
        ("chains", np.int32, 1 << _CHAIN_BITS),
        ("proofs", _PROOF, CAPACITY + 1),
    ],
    align=True,
)

# By holding and number: the places in a suit down to that many live cards.
_TOP_PLACES = np.array(
    [([0] + [(2 << place) - 1 for place in members(live)] + [0] * 8)[:9] for live in range(256)], np.int16
)


@inline
def _key(node: np.void) -> int:
    return int(4 * node["shape"] + node["seat"])


@inline
def _chain(key: int) -> int:
    return (key * 0x9E3779B1 >> (32 - _CHAIN_BITS)) & ((1 << _CHAIN_BITS) - 1)


@inline
def _owners(layout: np.void, live: int) -> int:
    owners = 0
    for suit in range(4):
        owners |= layout["owners"][suit, holding(live, suit)] << (16 * suit)
    return owners


@inline
def _ranks_to_mask(live: int, ranks: int) -> int:
    mask = 0
    for suit in range(4):
        mask |= ((1 << 2 * count(holding(live & ranks, suit))) - 1) << (16 * suit)
    return mask


@inline
def _mask_to_ranks(live: int, mask: int) -> int:
    ranks = 0
    for suit in range(4):
        used = count((mask >> (16 * suit)) & 0x5555)
        ranks |= _TOP_PLACES[holding(live, suit), used] << (8 * suit)
    return ranks


@inline
def _points_lost(layout: np.void, old: int, new: int) -> int:
    """Pair the cards that differ, in order within each hand and suit, and add up the falls in value."""
    gone, arrived = old & ~new, new & ~old
    lost = 0
    while gone:
        slot = lowest(gone)
        stand_in = lowest(arrived & layout["hands"][layout["owner"][slot]] & whole_suit(slot))
        lost += max(layout["points"][slot] - layout["points"][stand_in], 0)
        gone, arrived = without_lowest(gone), arrived ^ (1 << stand_in)
    return lost


@jit
def clear(table: np.void) -> None:
    """Forget every proof, in time that grows with their number and not with the capacity."""
    for index in range(1, table["size"] + 1):
        table["chains"][_chain(table["proofs"][index]["key"])] = 0
    table["size"] = 0


@inline
def recall(layout: np.void, table: np.void, node: np.void) -> tuple[int, int, int]:
    """The side, slack and ranks of a proof that settles the position; the side is `UNKNOWN` if none does."""
    key, live = _key(node), node["live"]
    owners, chain = _owners(layout, live), _chain(key)
    previous, index = 0, table["chains"][chain]
    while index:
        proof = table["proofs"][index]
        side = proof["side"]
        slack = proof["points"] - need_of(node, side)
        if (proof["key"] == key) & ((proof["owners"] ^ owners) & proof["owners_used"] == 0) & (slack >= 0):
            slack -= _points_lost(layout, proof["live"], live)
            if slack >= 0:
                if previous:
                    table["proofs"][previous]["next"] = proof["next"]
                    proof["next"], table["chains"][chain] = table["chains"][chain], index
                return side, slack, _mask_to_ranks(live, proof["owners_used"])
        previous, index = index, proof["next"]
    return UNKNOWN, 0, 0


@inline
def remember(layout: np.void, table: np.void, node: np.void, side: int, slack: int, ranks: int) -> None:
    if table["size"] == CAPACITY:
        clear(table)
    table["size"] += 1
    proof, chain = table["proofs"][table["size"]], _chain(_key(node))
    proof["key"], proof["live"] = _key(node), node["live"]
    proof["owners"], proof["owners_used"] = _owners(layout, node["live"]), _ranks_to_mask(node["live"], ranks)
    proof["side"], proof["points"] = side, need_of(node, side) + slack
    proof["next"], table["chains"][chain] = table["chains"][chain], table["size"]
