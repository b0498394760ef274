"""Choosing the first card of a trick."""

from belote_agents.baselines.heuristic.inference import CERTAIN, Reading, either, holds_any, ruffs
from belote_agents.games.hands import TENS, tens_under
from belote_env.engine.cards import card_points, card_power, cards_above, contains, count, suit_cards, suit_of
from belote_env.engine.jit import inline
from belote_env.engine.state import State, seat_after, trump_of


@inline
def tens_under_live_aces(seen: Reading) -> int:
    """The plain tens whose ace an opponent may hold."""
    return tens_under((seen.left | seen.right) & ~seen.trumps)


@inline
def trump_lead_merit(view: State, seen: Reading, card: int) -> int:
    length, out = count(seen.hand & seen.trumps), count(seen.unseen & seen.trumps)
    holders = (seen.left & seen.trumps != 0) + (seen.right & seen.trumps != 0)
    draws, has_master = holders > 0, seen.masters & seen.trumps != 0
    master, points = contains(seen.masters, card), card_points(card, trump_of(view))
    partner_wins = holds_any(seen, seen.partner & seen.unseen_tops & cards_above(card, trump_of(view)))
    merit = 0
    # Whether to lead trumps.
    merit -= 2091 * (not draws)  # Once the opponents have none, trumps are for ruffing and the last trick.
    merit -= 215 * (not draws) * (out > 0)
    merit -= 124 * draws
    merit += 433 * draws * seen.taking  # The takers draw trumps...
    merit += 186 * draws * seen.taking * (view.taker != view.to_act)  # ...and the taker's partner helps.
    merit += 670 * draws * count(seen.masters & ~seen.trumps)  # Plain masters need the ruffs gone.
    merit += 202 * draws * count(seen.exposed_tens)
    merit += 398 * draws * length
    merit -= 161 * draws * out
    merit += 1099 * draws * (length > out)
    merit -= 1202 * (holders == 1)  # Two of our trumps for one of theirs is a poor trade...
    merit += 1483 * draws * (seen.partner & seen.trumps == 0)  # ...and one for two a good one.
    merit -= 1251 * (out == 1) * (not has_master)  # The last trump out is a master: leave it.
    merit -= 1245 * (length == 1) * (view.num_played == 24)  # Keep the last trump for the last trick.
    # Which one: a master, or else a cheap one toward the partner.
    merit -= 1823 * has_master * (not master)
    merit += 67 * draws * master * seen.taking
    merit += 374 * draws * master * (count(seen.masters & seen.trumps) > 1)
    merit += 620 * draws * master * (out == 1)
    merit -= 19 * points * master
    merit -= 138 * points * (not master)
    merit += 882 * partner_wins // CERTAIN
    merit += 59 * points * partner_wins // CERTAIN
    return int(merit)


@inline
def plain_lead_merit(view: State, seen: Reading, card: int) -> int:
    suit = suit_of(card)
    cards = suit_cards(suit)
    length, out = count(seen.hand & cards), count(seen.unseen & cards)
    master, points = contains(seen.masters, card), card_points(card, trump_of(view))
    has_trumps, ten_is_out = seen.hand & seen.trumps != 0, seen.unseen & cards & TENS != 0
    last_seat_ruffs = ruffs(seen, seen.right, suit)
    ruffed = either(ruffs(seen, seen.left, suit), last_seat_ruffs)
    partner_wins = either(ruffs(seen, seen.partner, suit), holds_any(seen, seen.partner & seen.unseen_tops & cards))
    wins = (CERTAIN - ruffed) * max(CERTAIN * master, partner_wins) // CERTAIN
    merit = 0
    merit += 731 * wins // CERTAIN
    merit += 109 * points * wins // CERTAIN  # Cash masters while they stand, or lead to the partner's ruff...
    merit -= 58 * points
    merit -= 79 * points * (not master)  # ...and otherwise lead cheaply.
    merit += 21 * card_power(card, trump_of(view))
    merit += 409 * master
    merit -= 212 * master * out  # A master in a fresh suit can wait for richer cards.
    merit -= 324 * master * ten_is_out  # An ace waits for the ten.
    merit -= 108 * (not master) * ten_is_out
    merit -= 1089 * (not master) * (seen.masters & cards != 0)  # Do not underlead a master.
    merit -= 43 * (seen.exposed_tens & cards != 0)  # Let the ace be led to a guarded ten.
    merit -= 264 * (seen.exposed_tens & cards != 0) * (length == 2)
    merit += 307 * length
    merit += 846 * (out == 0)
    merit += 1735 * ruffed // CERTAIN  # Make the opponents spend trumps on small cards...
    merit -= 1447 * last_seat_ruffs // CERTAIN  # ...best of all before the partner has played.
    merit -= 120 * points * (ruffed > 3 * CERTAIN // 4)  # Do not lead points into a known void.
    merit -= 193 * seen.taking * ruffed // CERTAIN
    merit -= 76 * has_trumps * ruffed // CERTAIN
    merit -= 69 * (not master) * (view.taker == seat_after(view.to_act, 1)) * out  # Do not open a suit for the taker.
    merit += 325 * (not master) * (length == 1) * has_trumps * (not seen.taking)  # A singleton prepares a ruff.
    return int(merit)
