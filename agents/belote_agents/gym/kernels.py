"""The compiled half of `SeatedGames`. Against the baselines, a whole step stays in here."""

from typing import NamedTuple

import numpy as np

from belote_agents.baselines.kernels import baseline_action
from belote_agents.driver.kernels import ENDED, LEARNER, NO_ACTION, STOP_AFTER_EPISODE, advance_games
from belote_agents.driver.roster import ASKED, drawn_member
from belote_env.engine.actions import allows
from belote_env.engine.episode import RUNNING, TERMINATED, TRUNCATED, next_episode
from belote_env.engine.jit import inline, jit
from belote_env.engine.observing.packing import Packing, pack_observation
from belote_env.engine.random import draw
from belote_env.engine.state import Array

GO_ON, START, SKIP = range(3)  # What a game does in the next round. It skips an episode that had no decision.
READY, PAUSED, STUCK = range(3)

PLACE = np.dtype(
    [
        ("seating_key", "i8"),
        ("decisions", "i8"),  # How many the learner has been offered in this episode.
        ("skipped", "i8"),  # Episodes without one, just before this one.
        ("plan", "i1"),
        ("restarting", "?"),  # This step began an episode in place of an action.
        ("started", "?"),  # An episode has begun since Python last cleared this.
    ],
    align=True,
)


class Tables(NamedTuple):
    """A driver's arrays, and what seats its games."""

    games: Array
    states: Array
    slots: Array
    holders: Array
    asks_forced: Array
    movers: Array
    earned: Array
    restarted: Array
    places: Array
    actions: Array  # For the next round, or `NO_ACTION`.
    roles: Array  # By seat and phase: a row of `odds`, or `LEARNER`.
    odds: Array


@jit
def offer_actions(chosen: Array, legal: Array, slots: Array, places: Array, actions: Array) -> bool:
    """Plan the next round, with a restart for each game that has ended. Returns whether the others' are legal."""
    all_legal = True
    for game in range(len(places)):
        ended = slots[game].status != RUNNING
        places[game].restarting, places[game].plan = ended, START if ended else GO_ON
        actions[game] = chosen[game]
        all_legal &= ended or allows(legal[game], chosen[game])
    return all_legal


@inline
def _start_episode(tables: Tables, game: int) -> None:
    """Who sits where depends on the game's key, its slot and the episode alone."""
    slot, place = tables.slots[game], tables.places[game]
    next_episode(tables.states[game], slot)
    key = draw(draw(place.seating_key, slot.index), slot.episode)
    for seat in range(4):
        for phase in range(2):
            role = tables.roles[seat, phase]
            tables.holders[game, seat, phase] = role if role == LEARNER else drawn_member(tables.odds, role, key)
    place.decisions, place.started = 0, True
    tables.earned[game], tables.actions[game] = 0.0, NO_ACTION


@inline
def _is_asked(bots: Array | None, member: int) -> bool:
    if bots is None:
        return True
    return bool(bots[member].kind == ASKED)


@jit
def play_rounds(tables: Tables, bots: Array | None, layout: int, most_skipped: int, pauses_at_starts: bool) -> int:
    """Give each game one decision in each round, until all have ended or wait for the learner.

    It pauses between rounds when a member that is not among the compiled `bots` must write its actions. A bot's
    random numbers follow the order of rounds and games, so results depend on that order.
    """
    games, states, slots, holders, asks_forced, movers, earned, restarted, places, actions = tables[:10]
    while True:
        busy = pausing = False
        for game in range(len(places)):
            place, holder = places[game], movers[game]
            if place.plan != GO_ON:
                place.skipped = place.skipped + 1 if place.plan == SKIP else 0
                if place.skipped >= most_skipped:
                    return STUCK
                _start_episode(tables, game)
                pausing |= pauses_at_starts
            elif actions[game] == NO_ACTION:
                if holder < 0:
                    continue
                if bots is not None:
                    bot = bots[holder]
                    actions[game] = baseline_action(states[game], bot.kind, draw(bot.key, bot.drawn))
                    bot.drawn += 1
            advance_games(
                game, game + 1, games, actions, states, slots, holders, asks_forced, layout,
                STOP_AFTER_EPISODE, None, movers, earned, restarted,
            )  # fmt: skip
            actions[game], holder = NO_ACTION, movers[game]
            place.plan = SKIP if holder == ENDED and place.decisions == 0 else GO_ON
            busy |= holder >= 0 or place.plan == SKIP
            pausing |= holder >= 0 and _is_asked(bots, holder)
        if pausing:
            return PAUSED
        if not busy:
            for game in range(len(places)):
                places[game].decisions += movers[game] == LEARNER
            return READY


@jit
def observe_for_learner(
    states: Array, slots: Array, packing: Packing, seats: Array, words: Array, legal: Array
) -> None:
    """An ended game is seen by the learner's seat that moved last, and has no legal action."""
    for game in range(len(states)):
        running = slots[game].status == RUNNING
        seats[game] = states[game].to_act if running else seats[game]
        legal[game] = running * pack_observation(states[game], seats[game], packing, words[game])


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
