"""Choosing a card when another seat has led."""

from belote_agents.baselines.heuristic.inference import CERTAIN, TENS, Reading, either, holds_any, ruffs
from belote_env.engine.cards import (
    card_points,
    card_power,
    cards_above,
    cards_beating,
    contains,
    count,
    lowest,
    suit_cards,
    suit_of,
)
from belote_env.engine.jit import inline
from belote_env.engine.play import partner_is_winning
from belote_env.engine.state import State, side_of, trick_card, trick_size


@inline
def needless_ruffs(view: State, seen: Reading) -> int:
    """All the trumps, if the partner is winning a plain lead that no higher card of that suit can take away."""
    led = suit_of(trick_card(view, 0))
    threats = seen.left & suit_cards(led) & cards_above(view.best_card, view.trump)
    safe = partner_is_winning(view) and (trick_size(view) == 3 or not threats)
    return seen.trumps if safe and led != view.trump else 0


@inline
def _chance_of_trick(view: State, seen: Reading, best: int, ahead: bool) -> int:
    """The chance that this side wins the trick, with `best` the card to beat once this seat has played."""
    if trick_size(view) == 3:
        return CERTAIN * ahead
    led = suit_of(trick_card(view, 0))
    beaten = holds_any(seen, seen.left & cards_above(best, view.trump))
    if suit_of(best) == led:
        beaten = min(CERTAIN, beaten + ruffs(seen, seen.left, led))
    else:  # Only a seat that is void can overruff.
        beaten = beaten * (CERTAIN - holds_any(seen, seen.left & suit_cards(led))) // CERTAIN
    stands = ahead * (CERTAIN - beaten)
    if trick_size(view) == 2:
        return stands
    top = seen.partner & seen.unseen_tops & suit_cards(led) & cards_above(best, view.trump)
    return either(stands, min(CERTAIN, holds_any(seen, top) + ruffs(seen, seen.partner, led)))


@inline
def trick_merit(view: State, seen: Reading, card: int) -> int:
    """What a card does for this trick."""
    overtakes, side = contains(cards_beating(view.best_card, view.trump), card), side_of(view.to_act)
    wins = _chance_of_trick(view, seen, card if overtakes else view.best_card, overtakes | partner_is_winning(view))
    points = card_points(card, view.trump)
    merit = 0
    merit += 430 * wins // CERTAIN
    merit += 39 * view.trick_points * wins // CERTAIN
    merit += 77 * points * wins // CERTAIN  # Feed points to a trick that the side is winning...
    merit -= 39 * points  # ...and starve one that it is losing.
    merit += 35 * (view.tricks[1 - side] == 0) * view.num_played * wins // CERTAIN  # Play for a capot.
    merit -= 115 * overtakes * partner_is_winning(view)
    merit += 269 * overtakes * (trick_size(view) < 3)  # Make the next seat pay to win.
    merit -= 59 * overtakes * (view.taker == view.to_act)
    return merit


@inline
def spent_trump_merit(view: State, seen: Reading, card: int) -> int:
    """What parting with a trump does to later tricks."""
    rest = seen.hand & seen.trumps & ~(1 << card)
    master, contested = contains(seen.masters, card), (seen.left | seen.right) & seen.trumps != 0
    bares_second = (count(rest) == 1) * (count(seen.unseen & cards_above(lowest(rest), view.trump)) == 1)
    merit = 0
    merit -= 527 * 1
    merit -= 68 * card_power(card, view.trump)
    merit -= 231 * master * contested  # A master trump is a sure trick later.
    merit += 213 * master * contested * (rest & seen.masters != 0)
    merit -= 17 * master * card_points(card, view.trump)
    merit -= 12 * card_points(card, view.trump)  # Ruff with the points that could be drawn.
    merit -= 38 * bares_second  # Keep the second-best trump guarded.
    merit -= 162 * (view.taker == view.to_act)
    return merit


@inline
def spent_plain_merit(view: State, seen: Reading, card: int) -> int:
    """What parting with a plain card does to later tricks."""
    cards = suit_cards(suit_of(card))
    rest, master = seen.hand & cards & ~(1 << card), contains(seen.masters, card)
    last_master = master * (rest & seen.masters == 0)
    discard = suit_of(card) != suit_of(trick_card(view, 0))
    merit = 0
    merit -= 194 * last_master  # A master is a later trick, unless the next card takes its place.
    merit -= 258 * last_master * discard
    merit -= 159 * last_master * seen.taking
    merit -= 392 * last_master * ((seen.left | seen.right) & seen.trumps == 0)
    merit += 261 * last_master * (seen.unseen & cards == 0)  # Nobody is left to lead the suit.
    merit -= 162 * last_master * (seen.unseen & cards & TENS != 0)  # An ace waits for the ten.
    merit += 241 * master * (view.num_played >= 24)  # The last trick mostly goes to a trump.
    merit -= 172 * (count(rest) == 1) * (rest & seen.exposed_tens != 0)  # Keep a ten guarded.
    merit -= 24 * contains(seen.exposed_tens, card)  # Save it from the ace when the chance comes.
    merit += 186 * discard * (rest == 0)
    merit += 125 * discard * (rest == 0) * (seen.hand & seen.trumps != 0)  # A void prepares a ruff.
    merit += 20 * discard * count(rest)
    merit += 3 * discard * card_points(card, view.trump)
    merit -= 4 * card_power(card, view.trump)
    return merit
