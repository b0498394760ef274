"""Kernels over many games.

Each takes a range of games first. One thread runs the whole range, a pool splits it, and a GPU gives every game a
thread of its own, so the same function serves all three.
"""

from belote_env.engine.bits.parts import ORDER_BITS
from belote_env.engine.bits.suit_order import ABSOLUTE
from belote_env.engine.deal import legal_actions, start_deal
from belote_env.engine.episode import RUNNING, TERMINATED, TRUNCATED, advance, begin_episode, next_episode
from belote_env.engine.jit import inline, jit
from belote_env.engine.observing.packing import (
    Packing,
    absolute_action,
    layout_in,
    ordered_action,
    pack_observation,
    suit_order,
)
from belote_env.engine.state import Array, State, conceal, copy_state


@jit
def begin_games(start: int, stop: int, states: Array, slots: Array) -> None:
    for game in range(start, stop):
        begin_episode(states[game], slots[game])


@jit
def redeal_games(start: int, stop: int, states: Array) -> None:
    """Deal again from each state's own deck and dealer."""
    for game in range(start, stop):
        start_deal(states[game], states[game].dealer)


@jit
def find_legal(start: int, stop: int, states: Array, legal: Array) -> None:
    for game in range(start, stop):
        legal[game] = legal_actions(states[game])


@jit
def view_games(start: int, stop: int, states: Array, games: Array, views: Array) -> None:
    """Write what the seat to act sees in each of `games`."""
    for row in range(start, stop):
        copy_state(views[row], states[games[row]])
        conceal(views[row], views[row].to_act)


@jit
def observe_games(
    start: int, stop: int, states: Array, seats: Array, packing: Packing, words: Array, legal: Array
) -> None:
    for game in range(start, stop):
        legal[game] = pack_observation(states[game], seats[game], packing, words[game])


@inline
def real_action(state: State, layout: int, action: int) -> int:
    """Undo the suit order in which the seat to act chose an action."""
    kind = layout & ORDER_BITS
    return action if kind == ABSOLUTE else absolute_action(state, action, suit_order(state, state.to_act, kind))


@jit
def decode_actions(start: int, stop: int, states: Array, layout: int, actions: Array, absolute: Array) -> None:
    for game in range(start, stop):
        absolute[game] = real_action(states[game], layout, actions[game])


@jit
def encode_actions(start: int, stop: int, states: Array, layout: int, absolute: Array, actions: Array) -> None:
    for game in range(start, stop):
        order = suit_order(states[game], states[game].to_act, layout)
        actions[game] = ordered_action(states[game], absolute[game], order)


Stepping = tuple[Array, Array, Packing, Array, Array, Array, Array, Array, Array, Array, Array]
"""What `step_in_batch` reads and writes, beside the states. It starts with the actions and the action sets."""


@inline
def step_in_batch(state: State, game: int, stepping: Stepping, words: Array) -> int:
    """Apply a game's action, pack the next seat's observation into `words` and return its action set.

    An ended game first leaves its last mover's observation in `last_words`, and restarts.
    """
    actions, legal, packing, slots, to_act, reward, terminated, truncated, done, last_words, ended = stepping
    slot, seat = slots[game], int(state.to_act)
    gain = advance(state, slot, real_action(state, layout_in(packing), actions[game]))
    reward[game, 0] = gain
    reward[game, 1] = 0.0 - gain
    terminated[game] = slot.status == TERMINATED
    truncated[game] = slot.status == TRUNCATED
    ended[game] = done[game] = slot.status != RUNNING
    while True:  # A loop, so that the packing is compiled once.
        running = slot.status == RUNNING
        seat = state.to_act if running else seat
        allowed = pack_observation(state, seat, packing, words if running else last_words[game])
        if running:
            to_act[game], legal[game] = seat, allowed
            return allowed
        next_episode(state, slot)


@jit
def find_movers(start: int, stop: int, states: Array, seats: Array) -> None:
    for game in range(start, stop):
        seats[game] = states[game].to_act
