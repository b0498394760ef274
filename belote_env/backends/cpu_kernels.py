"""The CPU's way to step a batch: each game is written out with vector instructions as soon as it has moved."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from belote_env.engine.batch import Stepping, allows, step_in_batch
from belote_env.engine.cards import NUM_ACTIONS
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import Array

_WORD_BITS = 32


@intrinsic  # type: ignore[untyped-decorator]
def _write_bits(_context: Any, row: Any, _offset: Any, _bits: Any) -> Any:
    """Write the low 32 bits as the 32 bytes from `row[offset]` on, in one store."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array, offset, bits = arguments
        flags = builder.bitcast(builder.trunc(bits, ir.IntType(_WORD_BITS)), ir.VectorType(ir.IntType(1), _WORD_BITS))
        spread = builder.zext(flags, ir.VectorType(ir.IntType(8), _WORD_BITS))
        target = builder.gep(context.make_array(row)(context, builder, array).data, [offset])
        builder.store(spread, builder.bitcast(target, spread.type.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.none(row, types.int64, types.int64), generate


@inline
def write_observation(words: Array, observation: Array) -> None:
    for word in range(len(observation) // _WORD_BITS):
        _write_bits(observation, _WORD_BITS * word, words[word])


@inline
def write_mask(legal: int, mask: Array) -> None:
    _write_bits(mask, 0, legal)
    _write_bits(mask, NUM_ACTIONS - _WORD_BITS, legal >> (NUM_ACTIONS - _WORD_BITS))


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
    for game in range(np.uint64(start), np.uint64(stop)):  # Unsigned, so that no index is tested for a sign.
        packed = words[game if keeps_words else np.uint64(start)]  # One row stays in the cache.
        write_mask(step_in_batch(states[game], game, stepping, packed), masks[game])
        write_observation(packed, observation[game])
    return True
