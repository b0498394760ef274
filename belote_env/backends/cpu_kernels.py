"""The CPU's way to step a batch: each game is written out with vector instructions as soon as it has moved."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from belote_env.engine.actions import PASS, allows, is_wide, wide_from_pass
from belote_env.engine.batch import Stepping, step_in_batch
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import Array

_WORD_BITS = 32
_STREAM_ALIGNMENT = 16
STREAMED_BYTES = 1 << 24
"""Observations of this size would not stay in the cache anyway."""


def _bit_writer(*, streams: bool) -> Any:
    """A streaming store goes past the cache, so memory is not read before it is written. It must be aligned."""

    @intrinsic  # type: ignore[untyped-decorator]
    def write(_context: Any, row: Any, _offset: Any, _bits: Any) -> Any:
        """Write the low 32 bits as the 32 bytes from `row[offset]` on, in one store."""

        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            array, offset, bits = arguments
            word = builder.trunc(bits, ir.IntType(_WORD_BITS))
            flags = builder.bitcast(word, ir.VectorType(ir.IntType(1), _WORD_BITS))
            spread = builder.zext(flags, ir.VectorType(ir.IntType(8), _WORD_BITS))
            target = builder.gep(context.make_array(row)(context, builder, array).data, [offset])
            store = builder.store(spread, builder.bitcast(target, spread.type.as_pointer()), align=1)
            if streams:
                store.align = _STREAM_ALIGNMENT
                store.set_metadata("nontemporal", builder.module.add_metadata([ir.IntType(32)(1)]))
            return context.get_dummy_value()

        return types.none(row, types.int64, types.int64), generate

    return write


_write_bits, _stream_bits = _bit_writer(streams=False), _bit_writer(streams=True)


@intrinsic  # type: ignore[untyped-decorator]
def _finish_streaming(_context: Any) -> Any:
    """Until then, other threads may not see what was streamed."""

    def generate(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        builder.fence("seq_cst")
        return context.get_dummy_value()

    return types.none(), generate


@inline
def write_observation(words: Array, observation: Array) -> None:
    for word in range(len(observation) // _WORD_BITS):
        _write_bits(observation, _WORD_BITS * word, words[word])


@inline
def write_mask(legal: int, mask: Array) -> None:
    """The last store overlaps the one before, so that it ends with the mask."""
    last = len(mask) - _WORD_BITS
    if last < PASS:
        _write_bits(mask, 0, legal)
        _write_bits(mask, last, legal >> last)
        return
    cards, from_pass = (0, wide_from_pass(legal)) if is_wide(legal) else (legal, legal >> PASS)
    _write_bits(mask, 0, cards)
    _write_bits(mask, PASS, from_pass)
    _write_bits(mask, last, from_pass >> (last - PASS))


@jit
def expand_games(start: int, stop: int, words: Array, legal: Array, observation: Array, masks: Array) -> None:
    for game in range(start, stop):
        write_observation(words[game], observation[game])
        write_mask(legal[game], masks[game])


@jit
def are_legal(actions: Array, legal: Array) -> bool:
    verdict = True
    for game in range(len(legal)):
        verdict &= allows(legal[game], actions[game])
    return verdict


@jit
def step_and_expand(
    start: int, stop: int, states: Array, stepping: Stepping, words: Array, observation: Array, masks: Array
) -> bool:
    """The stores of one game drain while the next is being played, which a second pass would wait for."""
    if not are_legal(stepping[0][start:stop], stepping[1][start:stop]):
        return False
    keeps_words = observation.shape[1] == 0
    streams = observation.size >= STREAMED_BYTES and observation.ctypes.data % _STREAM_ALIGNMENT == 0
    for game in range(np.uint64(start), np.uint64(stop)):  # Unsigned, so that no index is tested for a sign.
        packed = words[game if keeps_words else np.uint64(start)]  # One row stays in the cache.
        write_mask(step_in_batch(states[game], game, stepping, packed), masks[game])
        if streams:
            for word in range(observation.shape[1] // _WORD_BITS):
                _stream_bits(observation[game], _WORD_BITS * word, packed[word])
        else:
            write_observation(packed, observation[game])
    if streams:
        _finish_streaming()
    return True
