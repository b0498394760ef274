"""One position on the search stack, and the rules of card play over slots."""

import numpy as np

from belote_agents.solver.layout import beating, down_to, is_trump, must_rise, rising_of, trumps_of, whole_suit
from belote_env.engine.cards import NUM_CARDS, contains, lowest
from belote_env.engine.jit import inline

NODE = np.dtype(
    [
        ("live", np.int64),  # The cards still in the hands.
        ("shape", np.int64),
        ("seat", np.int64),  # Who is to play.
        ("stake", np.int64),  # The points that nobody has won yet, this trick's included.
        ("need", np.int64),  # How many of them side 0 is asked to win.
        # The trick in progress. When `played` is 0, the others describe the trick just finished.
        ("played", np.int64),
        ("led_suit", np.int64),  # All eight slots.
        ("best", np.int64),
        ("best_seat", np.int64),
        ("best_by_rank", np.int64),  # Whether the trick holds another card of the best card's suit.
        ("trick_points", np.int64),
        # The search of this position.
        ("untried", np.int64),
        ("trying", np.int64),
        ("priority", np.int32, NUM_CARDS),
        # The other side's proof against the cards tried so far; `search` explains the fields.
        ("slack", np.int64),
        ("ranks", np.int64),
        ("trick_winners", np.int64),
    ],
    align=True,
)


@inline
def hand_of(layout: np.void, node: np.void, seat: int) -> int:
    return int(layout["hands"][seat & 3] & node["live"])


@inline
def need_of(node: np.void, side: int) -> int:
    """The points that a side must still win. Exactly one of the two sides can get them."""
    return int(node["stake"] + 1 - node["need"] if side else node["need"])


@inline
def following(hand: int, led_suit: int) -> int:
    """The cards that the duty to follow suit allows."""
    return hand & led_suit if hand & led_suit else hand


@inline
def legal_replies(layout: np.void, hand: int, led_suit: int, best: int, partner_winning: bool) -> int:
    """The cards that a hand may add to a trick."""
    trumps = hand & trumps_of(layout)
    higher = hand & rising_of(layout) & beating(layout, best)
    if hand & led_suit:
        return higher if higher & led_suit else hand & led_suit
    if not trumps_of(layout):
        return hand
    if partner_winning:
        return hand & ~trumps | higher if layout["overtrump_partner"] and higher else hand
    if higher:
        return higher
    return trumps if layout["must_undertrump"] and trumps else hand


@inline
def best_card_ranks(layout: np.void, node: np.void) -> int:
    """The ranks that settle who is winning the trick, and which trumps would beat them."""
    return down_to(node["best"]) if node["best_by_rank"] or must_rise(layout, node["best"]) else 0


@inline
def legality_ranks(layout: np.void, node: np.void, slot: int) -> int:
    """The ranks that make a card legal. Following a plain suit, ruffing first and one's top trump always are."""
    hand = hand_of(layout, node, node["seat"])
    if rising_of(layout) < 0 and node["played"] and contains(node["led_suit"], slot):  # As if trumps had been led.
        return 0 if slot == lowest(hand & node["led_suit"]) else best_card_ranks(layout, node)
    if node["played"] == 0 or not hand & trumps_of(layout) or contains(node["led_suit"] & ~trumps_of(layout), slot):
        return 0
    if is_trump(layout, slot) and (not is_trump(layout, node["best"]) or slot == lowest(hand)):
        return 0
    return best_card_ranks(layout, node)


@inline
def add_to_trick(layout: np.void, node: np.void, slot: int, seat: int, after: np.void) -> None:
    """Write the trick with one more card into `after`, which may be `node` itself."""
    best = node["best"]
    if node["played"] == 0:
        after["led_suit"], after["trick_points"] = whole_suit(slot), layout["points"][slot]
        after["best"], after["best_seat"], after["best_by_rank"] = slot, seat, 0
    else:
        wins = contains(beating(layout, best), slot)
        after["led_suit"], after["trick_points"] = node["led_suit"], node["trick_points"] + layout["points"][slot]
        after["best"] = slot if wins else best
        after["best_seat"] = seat if wins else node["best_seat"]
        after["best_by_rank"] = 1 if contains(whole_suit(best), slot) else 0 if wins else node["best_by_rank"]
    after["played"] = (node["played"] + 1) & 3


@inline
def play(layout: np.void, node: np.void, slot: int, after: np.void) -> None:
    """Write the position that follows a card into `after`."""
    add_to_trick(layout, node, slot, node["seat"], after)
    after["live"] = node["live"] ^ (1 << slot)
    after["shape"] = node["shape"] - layout["shape_step"][slot]
    if after["played"]:
        after["seat"], after["stake"], after["need"] = (node["seat"] + 1) & 3, node["stake"], node["need"]
    else:
        after["seat"] = after["best_seat"]
        after["stake"] = node["stake"] - after["trick_points"]
        after["need"] = node["need"] - (0 if after["best_seat"] & 1 else after["trick_points"])
