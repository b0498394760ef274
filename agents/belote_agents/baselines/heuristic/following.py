"""Choosing a card when another seat has led."""

from belote_agents.baselines.heuristic.inference import (
    CERTAIN,
    LEFT,
    beats,
    either,
    guarded_second,
    is_master,
    may_hold,
    opponents_may_hold,
    own_hand,
    partner_rescues,
    top_card,
    unseen,
)
from belote_env.engine.cards import (
    ACE,
    TEN,
    card_points,
    card_power,
    cards_above,
    cards_beating,
    contains,
    count,
    suit_cards,
    suit_of,
)
from belote_env.engine.jit import inline
from belote_env.engine.play import partner_is_winning
from belote_env.engine.state import State, side_of, trick_card, trick_size


@inline
def needless_ruffs(view: State) -> int:
    """All the trumps, if the partner is winning a plain lead that no higher card of that suit can take away."""
    led = suit_of(trick_card(view, 0))
    threats = may_hold(view, LEFT) & suit_cards(led) & cards_above(view.best_card, view.trump)
    safe = partner_is_winning(view) and (trick_size(view) == 3 or not threats)
    return suit_cards(view.trump) if safe and led != view.trump else 0


@inline
def _chance_of_trick(view: State, card: int) -> int:
    """The chance that this side wins the trick after `card`."""
    led, overtakes = suit_of(trick_card(view, 0)), contains(cards_beating(view.best_card, view.trump), card)
    best = card if overtakes else view.best_card
    ahead = overtakes or partner_is_winning(view)
    if trick_size(view) == 3:
        return CERTAIN * ahead
    stands = CERTAIN - beats(view, LEFT, led, best) if ahead else 0
    return stands if trick_size(view) == 2 else either(stands, partner_rescues(view, led, best))


@inline
def _trick_merit(view: State, card: int) -> int:
    """What a card does for this trick."""
    wins, points = _chance_of_trick(view, card), card_points(card, view.trump)
    overtakes = contains(cards_beating(view.best_card, view.trump), card)
    merit = 0
    merit += 17 * view.trick_points * wins // CERTAIN
    merit += 9 * points * wins // CERTAIN  # Feed points to a trick that the side is winning...
    merit -= 28 * points * (CERTAIN - wins) // CERTAIN  # ...and starve one that it is losing.
    merit += 119 * wins // CERTAIN
    merit += 13 * (3 - trick_size(view)) * wins // CERTAIN  # More points are still to fall.
    merit += 1 * (view.tricks[side_of(view.to_act)] == 0) * view.num_played * wins // CERTAIN  # Avoid a capot.
    merit += 14 * (view.tricks[1 - side_of(view.to_act)] == 0) * view.num_played * wins // CERTAIN
    merit -= 33 * (overtakes and partner_is_winning(view))
    merit += 99 * (overtakes and trick_size(view) == 1)
    merit += 85 * (overtakes and trick_size(view) == 2)
    merit -= 45 * (overtakes and view.taker == view.to_act)
    merit += 2 * (trick_size(view) == 1 and not overtakes) * points
    return merit


@inline
def _spent_trump_merit(view: State, card: int) -> int:
    """What parting with a trump does to later tricks."""
    hand, trumps = own_hand(view), suit_cards(view.trump)
    rest = hand & trumps & ~(1 << card)
    master, points = is_master(view, card), card_points(card, view.trump)
    keeps_master = top_card(rest | unseen(view), view.trump, view.trump) & rest != 0
    threatened = opponents_may_hold(view) & trumps != 0
    merit = 0
    merit -= 128 * 1
    merit -= 114 * (master and threatened)
    merit += 37 * (master and threatened and keeps_master)
    merit -= 5 * points * master
    merit += 3 * points * (not master)
    merit -= 1 * points * (not master and side_of(view.taker) == side_of(view.to_act))
    merit -= 17 * card_power(card, view.trump)
    merit -= 131 * (guarded_second(view, hand, view.trump) and not guarded_second(view, rest, view.trump))
    merit -= 61 * (view.taker == view.to_act)
    return merit


@inline
def _spent_plain_merit(view: State, card: int) -> int:
    """What parting with a plain card does to later tricks."""
    hand, suit, trumps = own_hand(view), suit_of(card), suit_cards(view.trump)
    rest = hand & suit_cards(suit) & ~(1 << card)
    master, points = is_master(view, card), card_points(card, view.trump)
    discard = suit != suit_of(trick_card(view, 0))
    keeps_master = top_card(rest | unseen(view), suit, view.trump) & rest != 0
    taking = side_of(view.taker) == side_of(view.to_act)
    merit = 0
    merit -= 78 * master  # A master is a later trick...
    merit += 58 * (master and keeps_master)  # ...unless the next card takes its place.
    merit -= 94 * (master and not keeps_master and discard)
    merit -= 48 * (master and not keeps_master and taking)
    merit -= 108 * (master and not keeps_master and opponents_may_hold(view) & trumps == 0)
    merit += 90 * (master and not keeps_master and unseen(view) & suit_cards(suit) == 0)
    merit -= 75 * (master and not keeps_master and contains(unseen(view), 8 * suit + TEN))  # An ace waits for the ten.
    merit += 60 * (master and view.num_played >= 24)
    merit += 3 * points * master
    merit += 3 * points * discard
    merit -= 8 * (
        guarded_second(view, hand, suit) and count(rest) == 1 and rest & cards_above(card, view.trump) != 0
    )  # Keep a ten guarded.
    merit -= 92 * (count(rest) == 1 and contains(rest, 8 * suit + TEN) and contains(unseen(view), 8 * suit + ACE))
    merit += 14 * (points == 10 and not master and count(rest) > 0)
    merit += 85 * (discard and rest == 0 and hand & trumps != 0)  # A void prepares a ruff.
    merit += 75 * (discard and rest == 0)
    merit += 6 * (discard and not master and keeps_master)
    merit += 7 * discard * count(rest)
    merit += 1 * discard * count(unseen(view) & suit_cards(suit))
    merit += 5 * card_power(card, view.trump)
    return merit


@inline
def follow_merit(view: State, card: int) -> int:
    is_trump = suit_of(card) == view.trump
    return _trick_merit(view, card) + (_spent_trump_merit(view, card) if is_trump else _spent_plain_merit(view, card))
