"""Moving many games on until each needs a decision."""

import numpy as np

from belote_env.engine.cards import count, nth
from belote_env.engine.episode import RUNNING, advance
from belote_env.engine.game import legal_actions
from belote_env.engine.jit import jit
from belote_env.engine.random import below, draw
from belote_env.engine.state import Array

# Who moves next in a game: an agent's index in the roster, or one of these.
LEARNER, ENDED = -1, -2
NO_ACTION = -1
LOT_RANGE = 2**30

SEATING = np.dtype(
    [
        ("earned", "f8"),  # Side 0's reward since the learner was last paid.
        ("holders", "i4", (4, 2)),  # Who decides, by seat and phase.
        ("seat", "i4"),  # The learner's seat that moved last or is to move.
        ("decisions", "i4"),  # How many the learner has been offered in this episode.
    ]
)


@jit
def move_games(states: Array, slots: Array, seatings: Array, skips: Array, actions: Array, movers: Array) -> None:
    """Apply each game's action, if it has one, then any forced moves, and write who moves next.

    `skips[holder]` says whether a holder's forced moves are played for it. Its last entry is the learner's.
    """
    for game in range(len(states)):
        state, slot, seating = states[game], slots[game], seatings[game]
        action, actions[game] = actions[game], NO_ACTION
        while slot.status == RUNNING:
            if action != NO_ACTION:
                seating.earned += advance(state, slot, action)
                if slot.status != RUNNING:
                    break
            movers[game] = holder = seating.holders[state.to_act, state.phase]
            legal = legal_actions(state)
            if count(legal) > 1 or not skips[holder]:
                break
            action = nth(legal, 0)
        if slot.status != RUNNING:
            movers[game] = ENDED


@jit
def draw_lots(slots: Array, key: int, lots: Array) -> None:
    """Numbers below `LOT_RANGE` that depend on the key, the game slot and the episode alone."""
    for game in range(len(slots)):
        episode_key = draw(draw(key, slots[game].index), slots[game].episode)
        for role in range(lots.shape[1]):
            lots[game, role] = below(draw(episode_key, role), LOT_RANGE)
