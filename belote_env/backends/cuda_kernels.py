"""The GPU's way to step a batch. A block of threads moves its games' bytes together, so that neighbouring threads
touch neighbouring addresses. These are plain compiled functions, which the tests also run on the CPU.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic

from belote_env.engine.actions import allows
from belote_env.engine.batch import Stepping, step_in_batch
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import Array

BLOCK = 128  # Threads, and games.
LOAD, PLAY, STORE = STAGES = range(3)
_SCALE = 22  # Bits. Within a block's masks, a product that is shifted by this divides exactly.


def tile_shape(record: Any) -> tuple[int, int]:
    return BLOCK, record.itemsize // 8 + 1  # The odd word puts one field of different games in different memory banks.


@intrinsic  # type: ignore[untyped-decorator]
def _words_in_record(_context: Any, states: Any) -> Any:
    return types.int64(states), lambda context, *_: context.get_constant(types.int64, states.dtype.size // 8)


@intrinsic  # type: ignore[untyped-decorator]
def _as_state(_context: Any, row: Any, states: Any) -> Any:
    """A row of a tile as one of `states`. It is aligned to 8 bytes only, which is too little for `copy_state`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = context.make_array(row)(context, builder, arguments[0]).data
        return builder.bitcast(words, context.get_value_type(signature.return_type))

    return states.dtype(row, states), generate


@jit
def flag_illegal(start: int, stop: int, actions: Array, legal: Array, ticket: int, found: Array) -> None:
    """Each check has its own ticket, so that `found` never needs clearing."""
    for game in range(start, stop):
        if not allows(legal[game], actions[game]):
            found[0] = ticket


@inline
def _byte_per_bit(bits: int) -> int:
    """Spread eight bits over the eight bytes of a word."""
    return (((bits & 0x7F) * 0x0002040810204081) | ((bits & 0x80) << 49)) & 0x0101010101010101


@inline
def _block_of(thread: int, count: int) -> tuple[int, int, int]:
    """A thread's place in its block, the block's first game, and the end of its games."""
    lane = thread & (BLOCK - 1)
    return lane, thread - lane, min(count, thread - lane + BLOCK)


@jit
def expand_blocks(
    start: int, stop: int, width: int, packed: Array, spread: Array, actions: int, legal: Array, masks: Array
) -> None:
    """Over whole blocks of threads and flat arrays. Each of a game's `width` packed bytes becomes eight."""
    reciprocal = (1 << _SCALE) // actions + 1
    for thread in range(start, stop):
        lane, first, end = _block_of(thread, len(legal))
        for byte in range(first * width + lane, end * width, BLOCK):
            spread[byte] = _byte_per_bit(packed[byte])
        for entry in range(lane, (end - first) * actions, BLOCK):
            row = entry * reciprocal >> _SCALE
            masks[first * actions + entry] = allows(legal[first + row], entry - row * actions)


@inline
def step_in_stages(
    stage: int,
    thread: int,
    tile: Array,
    states: Array,
    records: Array,
    stepping: Stepping,
    words: Array,
    expanding: tuple[Any, ...],
) -> None:
    """One thread's part of a stage. `records` are the states as words, and `tile` is the block's shared memory."""
    lane, first, end = _block_of(thread, len(records))
    if stage == PLAY:
        if thread < end:
            step_in_batch(_as_state(tile[lane], states), thread, stepping, words[thread])
        return
    width = _words_in_record(states)
    for word in range(lane, (end - first) * width, BLOCK):
        row, column = word // width, word % width
        if stage == LOAD:
            tile[row, column] = records[first + row, column]
        else:
            records[first + row, column] = tile[row, column]
    if stage == STORE:
        expand_blocks(thread, thread + 1, *expanding)
