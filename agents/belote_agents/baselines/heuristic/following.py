"""Choosing a card when another seat has led."""

from belote_agents.baselines.heuristic.inference import CERTAIN, Reading, either, holds_any, ruffs
from belote_agents.games.hands import TENS
from belote_env.engine.cards import (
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
from belote_env.engine.state import State, seat_after, side_of, trick_card, trick_size, trump_of


@inline
def needless_ruffs(view: State, seen: Reading) -> int:
    """All the trumps, if the partner is winning a plain lead that no higher card of that suit can take away."""
    led = suit_of(trick_card(view, 0))
    threats = seen.left & suit_cards(led) & cards_above(view.best_card, trump_of(view))
    safe = partner_is_winning(view) and (trick_size(view) == 3 or not threats)
    return seen.trumps if safe and led != trump_of(view) else 0


@inline
def _chance_of_trick(view: State, seen: Reading, best: int, ahead: bool) -> int:
    """The chance that this side wins the trick, with `best` the card to beat once this seat has played."""
    if trick_size(view) == 3:
        return CERTAIN * ahead
    led = suit_of(trick_card(view, 0))
    beaten = holds_any(seen, seen.left & cards_above(best, trump_of(view)))
    if suit_of(best) == led:
        beaten = min(CERTAIN, beaten + ruffs(seen, seen.left, led))
    else:  # Only a seat that is void can overruff.
        beaten = beaten * (CERTAIN - holds_any(seen, seen.left & suit_cards(led))) // CERTAIN
    stands = ahead * (CERTAIN - beaten)
    if trick_size(view) == 2:
        return stands
    top = seen.partner & seen.unseen_tops & suit_cards(led) & cards_above(best, trump_of(view))
    return either(stands, min(CERTAIN, holds_any(seen, top) + ruffs(seen, seen.partner, led)))


@inline
def trick_merit(view: State, seen: Reading, card: int) -> int:
    """What a card does for this trick."""
    overtakes, side = contains(cards_beating(view.best_card, trump_of(view)), card), side_of(view.to_act)
    wins = _chance_of_trick(view, seen, card if overtakes else view.best_card, overtakes | partner_is_winning(view))
    points, last = card_points(card, trump_of(view)), trick_size(view) == 3
    merit = 0
    merit += 341 * wins // CERTAIN
    merit += 159 * view.trick_points * wins // CERTAIN
    merit += 386 * (not last) * wins // CERTAIN  # More points are still to fall.
    merit += 283 * points * wins // CERTAIN  # Feed points to a trick that the side is winning...
    merit -= 129 * points  # ...and starve one that it is losing.
    merit -= 58 * points * (trick_size(view) == 1)  # Second hand plays low.
    merit += 46 * points * (not last) * (view.taker == seat_after(view.to_act, 1))
    merit += 141 * (view.tricks[1 - side] == 0) * view.num_played * wins // CERTAIN  # Play for a capot...
    merit += 1432 * (view.tricks[side] == 0) * (view.num_played >= 20) * wins // CERTAIN  # ...and against one.
    merit += 896 * overtakes * (not last)  # Make the next seat pay to win.
    merit -= 87 * overtakes * partner_is_winning(view)
    merit -= 748 * overtakes * (view.taker == view.to_act)
    return int(merit)


@inline
def spent_trump_merit(view: State, seen: Reading, card: int) -> int:
    """What parting with a trump does to later tricks."""
    rest = seen.hand & seen.trumps & ~(1 << card)
    master, contested = contains(seen.masters, card), (seen.left | seen.right) & seen.trumps != 0
    merit = -1699
    merit -= 234 * card_power(card, trump_of(view))
    merit -= 67 * card_points(card, trump_of(view))
    merit += 202 * (view.taker == view.to_act)
    merit += 715 * (rest == 0)  # A lone trump would be drawn anyway.
    merit -= 46 * master * card_points(card, trump_of(view))
    merit -= 676 * master * contested  # A master trump is a sure trick later...
    merit += 685 * master * contested * (rest & seen.masters != 0)  # ...but one of two can be spared.
    merit -= 335 * master * (view.num_played >= 24)  # It would win the last trick.
    merit += (
        462 * (not master) * contested * (rest & cards_above(card, trump_of(view)) == 0)
    )  # Use a high one before it falls.
    return int(merit)


@inline
def spent_plain_merit(view: State, seen: Reading, card: int) -> int:
    """What parting with a plain card does to later tricks."""
    cards = suit_cards(suit_of(card))
    rest, master = seen.hand & cards & ~(1 << card), contains(seen.masters, card)
    last_master = master * (rest & seen.masters == 0)
    discard, ten_is_out = suit_of(card) != suit_of(trick_card(view, 0)), seen.unseen & cards & TENS != 0
    merit = 0
    merit -= 51 * card_power(card, trump_of(view))
    merit -= 501 * last_master  # A master is a later trick, unless the next card takes its place.
    merit -= 250 * last_master * seen.taking
    merit -= 1333 * last_master * ((seen.left | seen.right) & seen.trumps == 0)
    merit += 1212 * last_master * (seen.unseen & cards == 0)  # Nobody is left to lead the suit.
    merit -= 765 * last_master * ten_is_out  # An ace waits for the ten.
    merit += 752 * master * (view.num_played >= 24)  # The last trick mostly goes to a trump.
    merit -= 193 * (count(rest) == 1) * (rest & seen.exposed_tens != 0)  # Keep a ten guarded...
    merit -= 907 * (rest != 0) * contains(seen.exposed_tens, card)  # ...and keep a guarded ten.
    # Discards.
    merit -= 277 * discard * master
    merit -= 1110 * discard * last_master
    merit += 49 * discard * card_points(card, trump_of(view))
    merit += 181 * discard * count(rest)
    merit += 477 * discard * (count(rest) == 1) * ten_is_out
    merit += 885 * discard * (rest == 0)
    merit += 501 * discard * (rest == 0) * (seen.hand & seen.trumps != 0)  # A void prepares a ruff.
    return int(merit)
