"""The search that answers one question: after this card, can side 0 win so many points?

The answer comes as a proof, a strategy for one of the sides, summed up by:

- `side`: who gets the points that it needs;
- `slack`: how many more it is sure of;
- `ranks`: the top cards of each suit whose order the strategy relies on. The cards below could change places;
- `trick_winners`: a bit for each side that wins the current trick in some line of the strategy.

The last three let one proof refute several cards and, through the table, settle many positions.
"""

import numpy as np

from belote_agents.solver.layout import beating, down_to, trumps_of, whole_suit
from belote_agents.solver.node import best_card_ranks, following, hand_of, legal_replies, legality_ranks, need_of, play
from belote_agents.solver.ordering import next_card, rate_cards
from belote_agents.solver.table import UNKNOWN, recall, remember
from belote_env.engine.cards import contains, count, lowest, without_lowest
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import Array

_UNLIMITED = 1 << 10


@inline
def _legal_slots(layout: np.void, node: np.void) -> int:
    hand = hand_of(layout, node, node["seat"])
    if node["played"] == 0:
        return hand
    return legal_replies(layout, hand, node["led_suit"], node["best"], node["best_seat"] == node["seat"] ^ 2)


@inline
def _open(layout: np.void, node: np.void) -> None:
    legal = _legal_slots(layout, node)
    node["untried"], node["slack"], node["ranks"], node["trick_winners"] = legal, _UNLIMITED, 0, 0
    if node["played"] and legal != following(hand_of(layout, node, node["seat"]), node["led_suit"]):
        node["ranks"] = best_card_ranks(layout, node)  # Under other ranks there might be more cards to refute.
    if without_lowest(legal):
        rate_cards(layout, node)


@inline
def _last_trick(layout: np.void, node: np.void) -> tuple[int, int, int]:
    live = node["live"]
    side, ranks = node["seat"] & 1, 0
    if live:
        lead = lowest(hand_of(layout, node, node["seat"]))
        best = lowest(live & beating(layout, lead) | 1 << lead)
        side = layout["owner"][best] & 1
        ranks = down_to(best) if without_lowest(live & whole_suit(best)) else 0
    return side, node["stake"] - need_of(node, side), ranks


@inline
def _settle(layout: np.void, table: np.void, node: np.void) -> tuple[int, int, int]:
    """Try to decide the start of a trick without playing it."""
    trumps = node["live"] & trumps_of(layout)
    for side in range(2):
        slack = layout["sure_points"][trumps, side] - need_of(node, side)
        if slack >= 0:
            return side, slack, layout["sure_ranks"][trumps, side]
    if count(node["live"]) <= 4:
        return _last_trick(layout, node)
    return recall(layout, table, node)


@inline
def _refute(layout: np.void, node: np.void, slack: int, ranks: int, trick_winners: int) -> None:
    """Record that the card being tried fails, and drop the cards of its suit that the same proof refutes.

    Two cards of a hand can swap roles if the proof uses the rank of neither, or if no card that matters lies between
    them. The swap helps their owner by at most their difference in points, and only when it puts the dearer card
    on a trick that the owner's side wins, or the cheaper one on a trick that it loses.
    """
    slot, side = node["trying"], node["seat"] & 1
    node["slack"] = min(node["slack"], slack)
    node["ranks"] |= ranks
    node["trick_winners"] |= trick_winners
    separators = node["live"] & ~layout["hands"][node["seat"]] | (1 << node["best"] if node["played"] else 0)
    others = node["untried"] & whole_suit(slot)
    while others:
        other = lowest(others)
        others = without_lowest(others)
        stronger, weaker = min(slot, other), max(slot, other)
        ranked = contains(ranks, stronger)
        if ranked and separators & down_to(weaker) & ~down_to(stronger):
            continue
        dearer_by = layout["points"][other] - layout["points"][slot]
        gain = abs(dearer_by) if contains(trick_winners, side if dearer_by > 0 else 1 - side) else 0
        if gain <= slack:
            node["untried"] ^= 1 << other
            node["slack"] = min(node["slack"], slack - gain)
            node["ranks"] |= down_to(weaker) if ranked else 0


@inline
def _node_and_child(stack: Array, depth: int) -> tuple[np.void, np.void]:
    return stack[np.uint64(depth)], stack[np.uint64(depth + 1)]  # Unsigned, so that no index is tested for a sign.


@jit
def prove(layout: np.void, table: np.void, stack: Array, first: int, need: int) -> tuple[int, int]:
    """Decide whether side 0 wins `need` points after playing `first` in `stack[0]`.

    Return the side that has its way, and its slack.
    """
    stack[0]["need"], stack[0]["untried"] = need, 1 << first
    depth = 0
    while True:
        node, child = _node_and_child(stack, depth)
        node["trying"] = slot = next_card(node)
        node["untried"] ^= 1 << slot
        play(layout, node, slot, child)
        table["nodes"] += 1
        side, slack, ranks = _settle(layout, table, child) if child["played"] == 0 else (UNKNOWN, 0, 0)
        if side == UNKNOWN:
            _open(layout, child)
            depth += 1
            continue

        trick_winners = 0
        while True:  # Hand the proof up, as far as a position that still has a card worth trying.
            node, child = _node_and_child(stack, depth)
            if depth == 0:
                return side, slack
            if child["played"] == 0:
                trick_winners = 1 << (child["best_seat"] & 1)
                ranks |= down_to(child["best"]) if child["best_by_rank"] else 0
            if side == node["seat"] & 1:
                ranks |= legality_ranks(layout, node, node["trying"])
            else:
                _refute(layout, node, slack, ranks, trick_winners)
                if node["untried"]:
                    break
                slack, ranks, trick_winners = node["slack"], node["ranks"], node["trick_winners"]
            if node["played"] == 0:
                remember(layout, table, node, side, slack, ranks)
            depth -= 1
