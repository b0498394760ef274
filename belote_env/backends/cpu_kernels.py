"""The CPU's way to step a batch: each game is written out with vector instructions as soon as it has moved."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from belote_env.engine.batch import step_games
from belote_env.engine.cards import NUM_ACTIONS
from belote_env.engine.jit import jit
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


@jit
def step_and_expand(
    start: int, stop: int, stepping: tuple[Any, ...], words: Array, legal: Array, observation: Array, masks: Array
) -> None:
    """The stores of one game drain while the next is being played, which a second pass would wait for."""
    last_part = NUM_ACTIONS - _WORD_BITS
    for game in range(start, stop):
        step_games(game, game + 1, *stepping, words, legal)  # type: ignore[call-arg]
        for word in range(words.shape[1]):
            _write_bits(observation[game], _WORD_BITS * word, words[game, word])
        _write_bits(masks[game], 0, legal[game])
        _write_bits(masks[game], last_part, legal[game] >> last_part)
