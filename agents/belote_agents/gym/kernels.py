"""The compiled half of `SeatedGames`. Against the baselines, a whole step stays in here."""

import numpy as np

from belote_agents.table.kernels import (
    ENDED,
    LEARNER,
    NO_ACTION,
    SeatDraw,
    TableArrays,
    TableOptions,
    advance_game,
    draw_seats,
)
from belote_env.engine.actions import allows
from belote_env.engine.deal import redeal
from belote_env.engine.episode import RUNNING, TERMINATED, TRUNCATED, next_episode
from belote_env.engine.jit import inline, jit
from belote_env.engine.observing.packing import Packing, pack_observation
from belote_env.engine.state import NOBODY, OVER, Array, State

NEW_EPISODE = -2  # In place of an action.
READY, WAITING, STUCK = range(3)
Opening = tuple[Array, int, int]
"""For new episodes: a deck or no cards, a dealer or `NOBODY`, and how many in a row may lack a decision."""

PLACE = np.dtype(
    [
        ("decisions", "i8"),  # How many the learner has been offered in this episode.
        ("skipped", "i8"),  # Episodes without one, just before this one.
        ("restarting", "?"),  # This step began an episode in place of an action.
    ],
    align=True,
)


@jit
def offer_actions(chosen: Array, legal: Array, slots: Array, places: Array, actions: Array) -> bool:
    """Plan the next step, with a restart for each game that has ended. Returns whether the others' are legal."""
    all_legal = True
    for game in range(len(places)):
        places[game].restarting = ended = slots[game].status != RUNNING
        actions[game] = NEW_EPISODE if ended else chosen[game]
        all_legal &= ended or allows(legal[game], chosen[game])
    return all_legal


@inline
def _deal_as_asked(state: State, deck: Array, dealer: int) -> None:
    for position in range(len(deck)):
        state.deck[position] = deck[position]
    if len(deck) or dealer != NOBODY:
        redeal(state, state.dealer if dealer == NOBODY else dealer)


@jit
def play_to_learner(
    chosen: Array,
    actions: Array,
    places: Array,
    opening: Opening,
    games: TableArrays,
    seat_draw: SeatDraw,
    options: TableOptions,
) -> int:
    """Advance the chosen games, and pass over any episode that ends before the learner has had a decision."""
    states, slots, keys, seats, movers, earned, _ = games
    verdict, (deck, dealer, most_skipped) = READY, opening
    for row in range(len(chosen)):
        game, action = chosen[row], actions[row]
        place = places[game]
        place.skipped = 0 if action == NEW_EPISODE else place.skipped
        while True:
            if action == NEW_EPISODE:
                next_episode(states[game], slots[game])
                _deal_as_asked(states[game], deck, dealer)
                draw_seats(seats[game], keys[game], slots[game], seat_draw)
                place.decisions, earned[game], action = 0, 0.0, NO_ACTION
            advance_game(game, action, games, seat_draw, options)
            if movers[game] != ENDED or place.decisions:
                break
            place.skipped, action = place.skipped + 1, NEW_EPISODE
            if place.skipped >= most_skipped:
                return STUCK
        place.decisions += movers[game] == LEARNER
        verdict = WAITING if movers[game] >= 0 else verdict
    return verdict


@jit
def observe_for_learner(
    states: Array, slots: Array, packing: Packing, seats: Array, words: Array, legal: Array
) -> None:
    """A finished game is seen by the learner's seat that moved last, and has no legal action.

    One that was cut short keeps its actions, since learners bootstrap from it.
    """
    for game in range(len(states)):
        goes_on = slots[game].status != TERMINATED and states[game].phase != OVER
        seats[game] = states[game].to_act if goes_on else seats[game]
        legal[game] = goes_on * pack_observation(states[game], seats[game], packing, words[game])


@jit
def pay_learner(
    slots: Array, places: Array, earned: Array, side: int, reward: Array, terminated: Array, truncated: Array
) -> None:
    for game in range(len(places)):
        # What a new episode earned before the learner's first decision is paid with that decision.
        due = 0.0 if places[game].restarting else earned[game]
        earned[game] -= due
        reward[game] = 0.0 - due if side else due
        terminated[game], truncated[game] = slots[game].status == TERMINATED, slots[game].status == TRUNCATED
