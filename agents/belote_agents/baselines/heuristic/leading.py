"""Choosing the first card of a trick."""

from belote_agents.baselines.heuristic.inference import CERTAIN, Reading, either, holds_any, ruffs, tens_under
from belote_env.engine.cards import card_points, card_power, cards_above, contains, count, suit_cards, suit_of
from belote_env.engine.jit import inline
from belote_env.engine.state import State


@inline
def tens_under_live_aces(seen: Reading) -> int:
    """The plain tens whose ace an opponent may hold."""
    return tens_under((seen.left | seen.right) & ~seen.trumps)


@inline
def trump_lead_merit(view: State, seen: Reading, card: int) -> int:
    length, out = count(seen.hand & seen.trumps), count(seen.unseen & seen.trumps)
    holders = (seen.left & seen.trumps != 0) + (seen.right & seen.trumps != 0)
    draws, has_master = holders > 0, seen.masters & seen.trumps != 0
    master, points = contains(seen.masters, card), card_points(card, view.trump)
    partner_wins = holds_any(seen, seen.partner & seen.unseen_tops & cards_above(card, view.trump))
    merit = 0
    merit -= 411 * (not draws)  # Once the opponents have none, trumps are for ruffing and the last trick.
    merit -= 20 * draws
    merit += 115 * draws * seen.taking  # The takers draw trumps...
    merit += 78 * draws * seen.taking * master  # ...from the top...
    merit += 56 * draws * seen.taking * (view.taker != view.to_act)  # ...and the taker's partner helps.
    merit += 171 * draws * count(seen.masters & ~seen.trumps)  # Plain masters need the ruffs gone.
    merit += 83 * draws * length
    merit += 295 * draws * (length > out)
    merit -= 284 * (holders == 1)  # Two of our trumps for one of theirs is a poor trade...
    merit += 441 * draws * (seen.partner & seen.trumps == 0)  # ...and one for two a good one.
    merit -= 305 * (out == 1) * (not has_master)  # The last trump out is a master: leave it.
    merit -= 439 * has_master * (not master)
    merit -= 24 * (length == 1)
    merit -= 137 * (length == 1) * (view.num_played == 24)  # Keep the last trump for the last trick.
    merit += 293 * partner_wins // CERTAIN
    merit += 12 * points * partner_wins // CERTAIN
    merit -= 45 * points * (not master)
    merit -= 5 * points * master
    return merit


@inline
def plain_lead_merit(view: State, seen: Reading, card: int) -> int:
    suit = suit_of(card)
    cards = suit_cards(suit)
    length, out = count(seen.hand & cards), count(seen.unseen & cards)
    master, points = contains(seen.masters, card), card_points(card, view.trump)
    ruffed = either(ruffs(seen, seen.left, suit), ruffs(seen, seen.right, suit))
    partner_ruffs = ruffs(seen, seen.partner, suit)
    partner_wins = either(partner_ruffs, holds_any(seen, seen.partner & seen.unseen_tops & cards))
    wins = (CERTAIN - ruffed) * max(CERTAIN * master, partner_wins) // CERTAIN
    merit = 0
    merit += 267 * wins // CERTAIN
    merit += 38 * points * wins // CERTAIN  # Cash masters while they stand...
    merit -= 16 * points  # ...and otherwise lead cheaply.
    merit += 104 * master
    merit += 123 * master * ((seen.left | seen.right) & seen.trumps == 0)
    merit -= 51 * master * out
    merit += 616 * ruffed // CERTAIN  # Make the opponents spend trumps on small cards.
    merit -= 162 * seen.taking * ruffed // CERTAIN
    merit += 56 * partner_ruffs // CERTAIN  # Give the partner a ruff.
    merit += 109 * length
    merit += 122 * (out == 0)
    merit -= 21 * (length == 1) * (seen.hand & seen.trumps != 0) * (not master)
    merit -= 321 * (seen.masters & cards != 0) * (not master)  # Do not underlead a master.
    merit += 27 * (seen.exposed_tens & cards != 0)  # Drive out the ace above a ten.
    merit -= 48 * (seen.exposed_tens & cards != 0) * (length == 2)
    merit -= 28 * card_power(card, view.trump)
    merit -= 2 * (count(seen.unseen & cards_above(card, view.trump)) == 1)
    return merit
