"""Card play: rule out what a club player never does, then play the card of most merit."""

from belote_agents.baselines.heuristic.following import (
    needless_ruffs,
    spent_plain_merit,
    spent_trump_merit,
    trick_merit,
)
from belote_agents.baselines.heuristic.inference import read_table
from belote_agents.baselines.heuristic.leading import plain_lead_merit, tens_under_live_aces, trump_lead_merit
from belote_env.engine.cards import contains, lowest, without_lowest
from belote_env.engine.jit import jit
from belote_env.engine.play import legal_cards
from belote_env.engine.state import State, trick_size


@jit
def heuristic_play(view: State) -> int:
    legal = legal_cards(view)
    if not without_lowest(legal):
        return lowest(legal)
    seen, leading = read_table(view), trick_size(view) == 0
    sensible = legal & ~(tens_under_live_aces(seen) if leading else needless_ruffs(view, seen))
    cards = sensible if sensible else legal
    best, best_merit = 0, -(1 << 30)
    while cards:
        card = lowest(cards)
        is_trump = contains(seen.trumps, card)
        if leading:
            merit = trump_lead_merit(view, seen, card) if is_trump else plain_lead_merit(view, seen, card)
        else:
            merit = spent_trump_merit(view, seen, card) if is_trump else spent_plain_merit(view, seen, card)
            merit += trick_merit(view, seen, card)
        if merit > best_merit:
            best, best_merit = card, merit
        cards = without_lowest(cards)
    return best
