"""An encoding over engine records: its layout, its observations and its actions.

The four packages share this interface. It is not public.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from belote_env.backends.cpu import CPU
from belote_env.backends.protocol import Backend
from belote_env.encoding.layouts import SUIT_ORDERS, Encoding, has_declarations, in_game
from belote_env.engine.actions import FIRST_BID, PASS, WIDE_PASS
from belote_env.engine.batch import decode_actions, encode_actions, find_legal, observe_games
from belote_env.engine.bits.parts import WITH_DECLARATIONS, WITH_HIDDEN, WITH_HISTORY, WITH_SCORES, WITH_SITUATION
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.deal import game_of
from belote_env.engine.observing.packing import Packing
from belote_env.engine.observing.suit_facts import SUIT_FACT_WORDS
from belote_env.engine.state import Array
from belote_env.errors import IllegalActionError


@cache
def packing_of(encoding: Encoding, *, hidden: bool = False) -> Packing:
    """The encoding as the kernels that observe take it. `hidden` gives a critic's state."""
    flags = WITH_HISTORY * (encoding.name == "history") | WITH_SCORES * encoding.scores | WITH_HIDDEN * hidden
    layout = SUIT_ORDERS.index(encoding.suit_order) | flags | WITH_DECLARATIONS * has_declarations(encoding)
    if encoding.is_situated:
        return layout | WITH_SITUATION, SUIT_FACT_WORDS
    if encoding.name == "per_suit":
        return layout, SUIT_FACT_WORDS
    return (layout,) if layout else ()


def layout_of(encoding: Encoding) -> int:
    """The encoding as the kernels that only number actions take it."""
    return SUIT_ORDERS.index(encoding.suit_order)


def pack(states: Any, seats: Any, encoding: Encoding, backend: Backend, *, hidden: bool = False) -> tuple[Any, Any]:
    """The observation, as 32-bit words, and the action set of `seats[i]`, an `int64` array, in `states[i]`."""
    encoding = in_game(encoding, game_of(states))  # Its size must be the one that the kernel writes.
    count, size = len(seats), encoding.state_size if hidden else encoding.size
    words, legal = backend.empty((count, size // 32), np.int32), backend.empty((count,), np.int64)
    backend.run(observe_games, count, states, seats, packing_of(encoding, hidden=hidden), words, legal)
    return words, legal


def expanded(words: Any, legal: Any, actions: int, backend: Backend = CPU) -> tuple[Any, Any]:
    """Observations and masks, with a byte for each entry."""
    count, width = words.shape
    observation, masks = backend.empty((count, 32 * width), np.int8), backend.empty((count, actions), np.int8)
    backend.expand(words, legal, observation, masks)
    return observation, masks


def expanded_words(words: Any, backend: Backend = CPU) -> Any:
    """The observations alone. The masks that come with them are the shortest that can be written, and mean nothing."""
    return expanded(words, backend.arange(len(words)), NUM_CARDS, backend)[0]


def observe(
    states: Any, seats: Any, encoding: Encoding, backend: Backend = CPU, *, hidden: bool = False
) -> tuple[Any, Any]:
    """The observation and the mask of `seats[i]` in `states[i]`."""
    return expanded(*pack(states, seats, encoding, backend, hidden=hidden), game_of(states).num_actions, backend)


def action_masks(legal: Any, actions: int, backend: Backend = CPU) -> Any:
    return expanded(backend.empty((len(legal), 0), np.int32), legal, actions, backend)[1]


def are_illegal(actions: Any, legal: Any) -> Any:
    """Which actions are missing from their action sets, for NumPy arrays or tensors."""
    wide = legal >= WIDE_PASS
    bits = actions.clip(-1, 1 << 10) - wide * FIRST_BID
    in_range = bits.clip(0, 61)
    return ((bits != in_range) | ((legal >> in_range) & 1 == 0)) & ~(wide & (actions == PASS))


def checked_ids(actions: ArrayLike, states: Array) -> Array:
    chosen: Array = CPU.actions(actions, len(states))
    ids = game_of(states).num_actions
    if (outside := chosen.view(np.uint64) >= ids).nonzero()[0].size:  # A negative id is huge when unsigned.
        game = outside.argmax()
        raise IllegalActionError(f"Action {chosen[game]} at index {game} is out of range: ids run from 0 to {ids - 1}.")
    return chosen


def absolute_actions(states: Array, actions: ArrayLike, encoding: Encoding) -> Array:
    """The absolute ids of actions that the seats to act chose in the encoding's suit order."""
    chosen, absolute = checked_ids(actions, states), np.empty(len(states), np.int64)
    decode_actions(0, len(states), states, layout_of(encoding), chosen, absolute)
    return absolute


def encoded_actions(states: Any, absolute: Any, encoding: Encoding, backend: Backend = CPU) -> Any:
    """The reverse of `absolute_actions`, for ids that are in range."""
    actions = backend.empty((len(absolute),), np.int64)
    backend.run(encode_actions, len(absolute), states, layout_of(encoding), absolute, actions)
    return actions


def legal_sets(states: Array) -> Array:
    """The absolute action set of each seat to act."""
    legal = np.empty(len(states), np.int64)
    find_legal(0, len(states), states, legal)
    return legal
