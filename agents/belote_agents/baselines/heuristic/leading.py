"""Choosing the first card of a trick."""

from belote_agents.baselines.heuristic.inference import (
    CERTAIN,
    LEFT,
    PARTNER,
    RIGHT,
    both,
    either,
    guarded_second,
    is_master,
    lacks,
    may_hold,
    opponents_may_hold,
    own_hand,
    partner_rescues,
    ruffs,
    top_card,
    unseen,
)
from belote_env.engine.cards import ACE, TEN, card_points, card_power, contains, count, lowest, suit_cards, suit_of
from belote_env.engine.jit import inline
from belote_env.engine.state import State, seat_after, side_of

_ACES = 0x01010101 << ACE


@inline
def tens_under_live_aces(view: State) -> int:
    """The plain tens whose ace an opponent may hold."""
    return (opponents_may_hold(view) & _ACES & ~suit_cards(view.trump)) >> (ACE - TEN)


@inline
def trump_lead_merit(view: State, card: int) -> int:
    hand, trumps = own_hand(view), suit_cards(view.trump)
    length, out = count(hand & trumps), count(unseen(view) & trumps)
    taking = side_of(view.taker) == side_of(view.to_act)
    draws = opponents_may_hold(view) & trumps != 0
    master, points = is_master(view, card), card_points(card, view.trump)
    partner_wins = partner_rescues(view, view.trump, card)
    top = lowest(top_card(hand, view.trump, view.trump))
    merit = 0
    merit -= 19 * 1
    merit += 115 * (draws and taking and master)  # The takers draw trumps from the top.
    merit -= 25 * (draws and master)
    merit += 75 * (draws and taking)
    merit += 54 * (draws and taking and view.taker != view.to_act)  # The taker's partner plays trumps to them.
    merit -= 131 * (not draws)  # Once the opponents have none, trumps are for ruffing and the last trick.
    merit -= 34 * (not draws and out > 0)
    merit += 12 * draws * length
    merit += 0 * draws * out
    merit -= 24 * (length == 1)
    merit += 41 * (draws and length > out)
    merit += 57 * draws * count(hand & _ACES & ~trumps)  # Aces need the ruffs gone.
    merit += 3 * (draws and master and out == 1)
    merit -= 63 * (out == 1 and not is_master(view, top))  # The last trump out is a master: leave it.
    merit -= 69 * (not master and is_master(view, top))
    merit -= 9 * (card != top and guarded_second(view, hand, view.trump))
    merit += 98 * partner_wins // CERTAIN
    merit -= 138 * (may_hold(view, LEFT) & trumps == 0 or may_hold(view, RIGHT) & trumps == 0) * draws
    merit += 118 * (may_hold(view, PARTNER) & trumps == 0) * draws
    merit -= 18 * (not master) * points * (CERTAIN - partner_wins) // CERTAIN
    merit -= 8 * (not master) * points * partner_wins // CERTAIN
    merit += 0 * master * points
    merit -= 52 * (view.num_played == 24 and length == 1)  # Keep the last trump for the last trick.
    return merit


@inline
def plain_lead_merit(view: State, card: int) -> int:
    hand, suit, trumps = own_hand(view), suit_of(card), suit_cards(view.trump)
    length, out = count(hand & suit_cards(suit)), count(unseen(view) & suit_cards(suit))
    taking = side_of(view.taker) == side_of(view.to_act)
    master, points = is_master(view, card), card_points(card, view.trump)
    ruffed = either(ruffs(view, LEFT, suit), ruffs(view, RIGHT, suit))
    partner_ruffs = ruffs(view, PARTNER, suit)
    wins = both(CERTAIN - ruffed, CERTAIN if master else partner_rescues(view, suit, card))
    top = lowest(top_card(hand, suit, view.trump))
    merit = 0
    merit += 75 * wins // CERTAIN
    merit += 7 * points * wins // CERTAIN
    merit -= 12 * points * (CERTAIN - wins) // CERTAIN
    merit += 16 * master
    merit -= 18 * (master and taking)
    merit += 33 * (master and opponents_may_hold(view) & trumps == 0)
    merit -= 1 * (master and length > 1 and is_master(view, lowest(top_card(hand & ~(1 << top), suit, view.trump))))
    merit -= 16 * master * out
    merit += 178 * ruffed // CERTAIN
    merit -= 22 * taking * ruffed // CERTAIN
    merit -= 16 * count(hand & trumps) * ruffed // CERTAIN  # Force out the opponents' trumps.
    merit += 139 * partner_ruffs // CERTAIN
    merit += 17 * (view.taker == seat_after(view.to_act, PARTNER)) * partner_ruffs // CERTAIN
    merit += 209 * lacks(view, RIGHT, suit_cards(suit)) * partner_ruffs // CERTAIN // CERTAIN
    merit += 81 * ruffs(view, RIGHT, suit) // CERTAIN
    merit += 34 * length
    merit += 57 * (out == 0)
    merit -= 36 * (length == 1 and hand & trumps != 0 and not master)  # A singleton prepares a ruff.
    merit -= 140 * (not master and is_master(view, top))  # Do not underlead a master.
    merit += 35 * guarded_second(view, hand, suit)  # Wait for the ace to be led to a guarded ten.
    merit -= 2 * (length == 2 and guarded_second(view, hand, suit))
    merit -= 9 * (not master and contains(unseen(view), 8 * suit + TEN))
    merit += 12 * (not master and contains(unseen(view), 8 * suit + ACE))
    merit += 12 * (not master and view.played[seat_after(view.to_act, PARTNER)] & suit_cards(suit) != 0)
    merit -= 4 * card_power(card, view.trump)
    return merit
