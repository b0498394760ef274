"""Card play: rule out what a club player never does, then play the card of most merit."""

from belote_agents.baselines.heuristic.following import follow_merit, needless_ruffs
from belote_agents.baselines.heuristic.leading import plain_lead_merit, tens_under_live_aces, trump_lead_merit
from belote_env.engine.cards import (
    lowest,
    suit_of,
    without_lowest,
)
from belote_env.engine.jit import inline, jit
from belote_env.engine.play import legal_cards
from belote_env.engine.state import State, trick_size


@inline
def _candidates(view: State) -> int:
    legal = legal_cards(view)
    sensible = legal & ~(needless_ruffs(view) if trick_size(view) else tens_under_live_aces(view))
    return sensible if sensible else legal


@inline
def _merit(view: State, card: int) -> int:
    if trick_size(view):
        return follow_merit(view, card)
    return trump_lead_merit(view, card) if suit_of(card) == view.trump else plain_lead_merit(view, card)


@jit
def heuristic_play(view: State) -> int:
    cards = _candidates(view)
    best, best_merit = lowest(cards), -(1 << 30)
    if not without_lowest(cards):
        return best
    while cards:
        merit = _merit(view, lowest(cards))
        if merit > best_merit:
            best, best_merit = lowest(cards), merit
        cards = without_lowest(cards)
    return best
