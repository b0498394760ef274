"""Kernels over many games.

Each takes a range of games first. One thread runs the whole range, a pool splits it, and a GPU gives every game a
thread of its own, so the same function serves all three.
"""

from belote_env.engine.cards import NUM_ACTIONS, lowest
from belote_env.engine.classic.deal import legal_actions
from belote_env.engine.classic.dealing import start_deal
from belote_env.engine.classic.observation import ORDER_BITS, Packing, pack_observation
from belote_env.engine.episode import RUNNING, advance, begin_episode, next_episode
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import Array, conceal, copy_state
from belote_env.engine.suit_order import absolute_action, reorder_actions, suit_order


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
def real_action(states: Array, game: int, layout: int, action: int) -> int:
    """Undo the suit order in which the seat to act chose an action."""
    return absolute_action(action, suit_order(states[game], states[game].to_act, layout & ORDER_BITS))


@jit
def decode_actions(start: int, stop: int, states: Array, layout: int, actions: Array, absolute: Array) -> None:
    for game in range(start, stop):
        absolute[game] = real_action(states, game, layout, actions[game])


@jit
def encode_actions(start: int, stop: int, states: Array, layout: int, absolute: Array, actions: Array) -> None:
    for game in range(start, stop):
        order = suit_order(states[game], states[game].to_act, layout & ORDER_BITS)
        actions[game] = lowest(reorder_actions(1 << absolute[game], order))


@inline
def step_games(
    start: int,
    stop: int,
    states: Array,
    slots: Array,
    actions: Array,
    packing: Packing,
    finished: Array,
    reward: Array,
    status: Array,
    to_act: Array,
    words: Array,
    legal: Array,
) -> None:
    """Apply one action to each game, and observe the next seat. An ended game goes to `finished` and restarts."""
    for game in range(start, stop):
        state, slot = states[game], slots[game]
        gain = advance(state, slot, real_action(states, game, packing[0], actions[game]))
        reward[game, 0] = gain
        reward[game, 1] = 0.0 - gain
        status[game] = slot.status
        if slot.status != RUNNING:
            copy_state(finished[game], state)
            next_episode(state, slot)
        to_act[game] = state.to_act
        legal[game] = pack_observation(state, to_act[game], packing, words[game])


@inline
def _byte_per_bit(bits: int) -> int:
    """Spread eight bits over the eight bytes of a word."""
    return (((bits & 0x7F) * 0x0002040810204081) | ((bits & 0x80) << 49)) & 0x0101010101010101


@jit
def spread_bits(start: int, stop: int, packed: Array, spread: Array) -> None:
    """Turn each byte of `packed` into eight bytes of `spread`, each 0 or 1."""
    source, target = packed[start:stop], spread[start:stop]  # Indices from zero let LLVM vectorise the loop.
    for byte in range(stop - start):
        target[byte] = _byte_per_bit(source[byte])


@jit
def write_masks(start: int, stop: int, legal: Array, masks: Array) -> None:
    for game in range(start, stop):
        actions, mask = legal[game], masks[game]
        for action in range(NUM_ACTIONS):
            mask[action] = (actions >> action) & 1


@jit
def find_movers(start: int, stop: int, states: Array, seats: Array) -> None:
    for game in range(start, stop):
        seats[game] = states[game].to_act
