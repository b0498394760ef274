"""The order in which cards are tried. It changes the speed of the search and never its result.

The weights were fitted to the number of nodes searched on random deals.
"""

import numpy as np

from belote_agents.solver.layout import beating, is_trump, trumps_of, whole_suit
from belote_agents.solver.node import following, hand_of, legal_replies
from belote_env.engine.cards import contains, count, lowest, without_lowest
from belote_env.engine.jit import inline


@inline
def _likely_to_win(layout: np.void, node: np.void, led_suit: int, best: int, winning: bool) -> bool:
    """Whether the mover's side takes the trick if the later seats play high, short of ruffing a partner."""
    for later in range(1, 4 - node["played"]):
        hand = hand_of(layout, node, node["seat"] + later)
        better = following(hand, led_suit) & beating(layout, best)
        is_partner = later == 2
        if better and (is_partner != winning or hand & led_suit):
            best, winning = lowest(better), is_partner
    return winning


@inline
def _prepares_a_ruff(layout: np.void, hand: int, slot: int) -> bool:
    return hand & whole_suit(slot) == 1 << slot and hand & trumps_of(layout) != 0 and not is_trump(layout, slot)


@inline
def _lead_priority(layout: np.void, node: np.void, slot: int) -> int:
    """Favour leads that win and that leave the opponents few replies."""
    suit, points, seat = whole_suit(slot), layout["points"][slot], node["seat"]
    left, right = hand_of(layout, node, seat + 1), hand_of(layout, node, seat + 3)
    replies = legal_replies(layout, left, suit, slot, False) | legal_replies(layout, right, suit, slot, False)
    priority = -55 * count(replies)
    if _likely_to_win(layout, node, suit, slot, True):
        priority += 300 + 3 * points - 80 * is_trump(layout, slot)
    else:
        priority += -8 * points + 50 * _prepares_a_ruff(layout, hand_of(layout, node, seat), slot)
    if is_trump(layout, slot):
        priority += (
            77
            if left & trumps_of(layout) and right & trumps_of(layout)
            else 0
            if (left | right) & trumps_of(layout)
            else -290
        )
    return int(priority)


@inline
def _reply_priority(layout: np.void, node: np.void, slot: int) -> int:
    """Put points on a trick that the side wins and none on one that it loses; keep trumps and masters."""
    hand = hand_of(layout, node, node["seat"])
    points, power = layout["points"][slot], 7 - (slot & 7)
    takes = contains(beating(layout, node["best"]), slot)
    is_master = not node["live"] & ~hand & whole_suit(slot) & beating(layout, slot)
    is_discard = not contains(node["led_suit"] | trumps_of(layout), slot)
    winning = takes or node["best_seat"] == node["seat"] ^ 2
    if not _likely_to_win(layout, node, node["led_suit"], slot if takes else node["best"], winning):
        priority = -12 * points - 11 * power - 90 * is_trump(layout, slot) - 54 * takes
    elif is_trump(layout, slot):
        priority = 400 - 148 * is_master + (2 * points + 3 * power if takes else 7 * points - 93)
    else:
        priority = 400 + 13 * points + 3 * power + 21 * takes - 180 * (is_master and is_discard)
    if is_discard:
        priority += 105 * _prepares_a_ruff(layout, hand, slot) - 12 * count(hand & whole_suit(slot))
    return int(priority)


@inline
def rate_cards(layout: np.void, node: np.void) -> None:
    cards = node["untried"]
    while cards:
        slot = lowest(cards)
        priority = _reply_priority(layout, node, slot) if node["played"] else _lead_priority(layout, node, slot)
        node["priority"][slot] = priority << 5 | slot
        cards = without_lowest(cards)


@inline
def next_card(node: np.void) -> int:
    """The untried card with the highest priority. A lone card need not have been rated."""
    cards = node["untried"]
    if not without_lowest(cards):
        return lowest(cards)
    best = node["priority"][lowest(cards)]
    while without_lowest(cards):
        cards = without_lowest(cards)
        best = max(best, node["priority"][lowest(cards)])
    return int(best & 31)
