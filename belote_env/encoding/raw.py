"""An encoding over engine records: its layout, its observations and its actions.

The four packages share this interface. It is not public.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from belote_env.backends.cpu import CPU
from belote_env.backends.protocol import Backend
from belote_env.encoding.layouts import SUIT_ORDERS, Encoding
from belote_env.engine.batch import decode_actions, encode_actions, find_legal, observe_games
from belote_env.engine.cards import NUM_ACTIONS
from belote_env.engine.classic.observation import WITH_HIDDEN, WITH_HISTORY, WITH_SCORES, Packing
from belote_env.engine.state import Array
from belote_env.engine.suit_facts import SUIT_FACT_WORDS
from belote_env.errors import IllegalActionError


@cache
def packing_of(encoding: Encoding, *, hidden: bool = False) -> Packing:
    """The encoding as the kernels that observe take it. `hidden` gives a critic's state."""
    flags = WITH_HISTORY * (encoding.name == "history") | WITH_SCORES * encoding.scores | WITH_HIDDEN * hidden
    layout = SUIT_ORDERS.index(encoding.suit_order) | flags
    if encoding.name == "per_suit":
        return layout, SUIT_FACT_WORDS
    return (layout,) if layout else ()


def layout_of(encoding: Encoding) -> int:
    """The encoding as the kernels that only number actions take it."""
    return SUIT_ORDERS.index(encoding.suit_order)


def pack(states: Any, seats: Any, encoding: Encoding, backend: Backend, *, hidden: bool = False) -> tuple[Any, Any]:
    """The observation, as 32-bit words, and the action set of `seats[i]`, an `int64` array, in `states[i]`."""
    count, size = len(seats), encoding.state_size if hidden else encoding.size
    words, legal = backend.empty((count, size // 32), np.int32), backend.empty((count,), np.int64)
    backend.run(observe_games, count, states, seats, packing_of(encoding, hidden=hidden), words, legal)
    return words, legal


def expanded(words: Any, legal: Any, backend: Backend = CPU) -> tuple[Any, Any]:
    """Observations and masks, with a byte for each entry."""
    count, width = words.shape
    observation, masks = backend.empty((count, 32 * width), np.int8), backend.empty((count, NUM_ACTIONS), np.int8)
    backend.expand(words, legal, observation, masks)
    return observation, masks


def observe(
    states: Any, seats: Any, encoding: Encoding, backend: Backend = CPU, *, hidden: bool = False
) -> tuple[Any, Any]:
    """The observation and the mask of `seats[i]` in `states[i]`."""
    return expanded(*pack(states, seats, encoding, backend, hidden=hidden), backend)


def action_masks(legal: Any, backend: Backend = CPU) -> Any:
    return expanded(backend.empty((len(legal), 0), np.int32), legal, backend)[1]


def are_illegal(actions: Any, legal: Any) -> Any:
    """Which actions are missing from their action sets, for NumPy arrays or tensors."""
    in_range = actions.clip(0, NUM_ACTIONS - 1)
    return (actions != in_range) | ((legal >> in_range) & 1 == 0)


def checked_ids(actions: ArrayLike, count: int) -> Array:
    chosen: Array = CPU.actions(actions, count)
    if (outside := chosen.view(np.uint64) >= NUM_ACTIONS).nonzero()[0].size:  # A negative id is huge when unsigned.
        game = outside.argmax()
        raise IllegalActionError(f"Action {chosen[game]} at index {game} is out of range: ids run from 0 to 36.")
    return chosen


def absolute_actions(states: Array, actions: ArrayLike, encoding: Encoding) -> Array:
    """The absolute ids of actions that the seats to act chose in the encoding's suit order."""
    chosen, absolute = checked_ids(actions, len(states)), np.empty(len(states), np.int64)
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
