"""The flat record that holds one deal, and the rules that it is played under."""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from belote_env.engine.cards import ALL_CARDS, ALL_TRUMP, NO_TRUMP, NUM_CARDS
from belote_env.engine.jit import inline
from belote_env.engine.machine import targets_gpu

State: TypeAlias = Any
"""One record of any game. Compiled code reads `state.trump`; Python reads `state["trump"]`."""
Array: TypeAlias = NDArray[Any]

NOBODY = -1
BIDDING, PLAYING, OVER = range(3)
UNDECIDED, MADE, FAILED, LITIGE, THROWN_IN = range(5)

STATE = np.dtype(
    [
        # Hidden. `conceal` clears all of this but one seat's own cards.
        ("hands", "i8", 4),
        ("opening", "i8", 4),  # The cards that each seat bid on.
        ("deck", "i1", NUM_CARDS),
        # Public.
        ("played", "i8", 4),
        ("excluded", "i8", 4),  # Cards that everyone knows a seat does not hold.
        ("plays", "i1", NUM_CARDS),
        ("totals", "i4", 2),  # The match score before this deal.
        ("carried", "i4"),  # Points held by earlier litiges.
        ("target", "i4"),
        ("points", "i2", 2),  # Finished tricks and the last trick's ten, without the capot bonus.
        ("scores", "i2", 2),
        ("tricks", "i2", 2),
        ("held", "i2"),
        ("trick_points", "i2"),
        ("phase", "i2"),
        ("result", "i2"),
        ("dealer", "i2"),
        ("to_act", "i2"),
        ("passes", "i2"),
        ("turned", "i2"),
        ("trump", "i2"),
        ("taker", "i2"),
        ("num_played", "i2"),
        ("leader", "i2"),
        ("winning", "i2"),  # The seat that is winning the current trick, and its card.
        ("best_card", "i2"),
        ("belote_caller", "i2"),
        ("overtrump_partner", "i1"),
        ("must_undertrump", "i1"),
        ("belote_counts", "i1"),
        ("belote_called", "i1"),
        ("belote_on_failure", "i1"),
        ("tie", "i1"),
    ],
    align=True,
)  # 256 bytes with no padding, so equal states are equal byte for byte.
_CHUNK = 32  # The bytes that `copy_state` moves at once.


def extended_state(*fields: tuple[Any, ...]) -> np.dtype[Any]:
    """A record type for a game that needs more public fields. Give the widest first, so that no gap opens.

    They come before the others. Otherwise Numba would let the record pass for a `STATE`, and run the wrong game's code.
    """
    spare = -np.dtype(list(fields)).itemsize % _CHUNK
    return np.dtype([*fields, *[("spare", "i1", (spare,))] * (spare > 0), *STATE.descr], align=True)


def copy_states(states: Array) -> Array:
    """Copy records as raw bytes, which is many times faster than NumPy's copy field by field."""
    return as_bytes(states).copy().view(states.dtype).reshape(-1)


def take_states(states: Array, index: Any) -> Array:
    """A copy of `states[index]`, for an index array or a mask."""
    rows: Array = as_bytes(states)[index]
    return rows.view(states.dtype).reshape(-1)


def as_bytes(records: Array) -> Array:
    return records.view(np.uint8).reshape(-1, records.itemsize)


@intrinsic  # type: ignore[untyped-decorator]
def copy_state(_context: Any, target: Any, source: Any) -> Any:
    """In compiled code, copy one record in wide words. Assigning it would go byte by byte on a GPU."""

    def generate(context: Any, builder: Any, _signature: Any, records: Any) -> Any:
        chunk = ir.VectorType(ir.IntType(64), 4)
        to, origin = (builder.bitcast(record, chunk.as_pointer()) for record in records)
        align = 16 if targets_gpu(builder) else 8  # PyTorch aligns a GPU's records, which allows its widest moves.
        for number in range(source.size // _CHUNK):
            offset = [ir.IntType(32)(number)]
            builder.store(builder.load(builder.gep(origin, offset), align=align), builder.gep(to, offset), align=align)
        return context.get_dummy_value()

    return types.none(target, source), generate


@intrinsic  # type: ignore[untyped-decorator]
def _highest_strain(_context: Any, state: Any) -> Any:
    highest = ALL_TRUMP if "no_trump" in state.fields else NO_TRUMP - 1
    return types.int64(state), lambda context, *_: context.get_constant(types.int64, highest)


@inline
def trump_of(state: State) -> int:
    """`state.trump`. In a game of suits alone, the compiler sees that, and drops the code for the other strains."""
    return int(min(state.trump, _highest_strain(state)))


@inline
def one_bit(number: int) -> int:
    """A card's, a seat's or a suit's bit, or none for `NOBODY`."""
    return (1 << (number - NOBODY)) >> 1


@inline
def side_of(seat: int) -> int:
    return seat & 1


@inline
def seat_after(seat: int, steps: int) -> int:
    return (seat + steps) & 3


@inline
def mover(state: State) -> int:
    """`to_act` in an unfinished deal. The compiler sees that it is not negative, and indexes with no test."""
    return seat_after(state.to_act, 0)


@inline
def trick_size(state: State) -> int:
    size: int = state.num_played & 3
    return size


@inline
def trick_card(state: State, position: int) -> int:
    """A card of the current trick; position 0 is the lead."""
    card: int = state.plays[(state.num_played & 28) + position]
    return card


@inline
def dealt_cards(state: State, seat: int) -> int:
    cards: int = state.hands[seat] | state.played[seat]
    return cards


@inline
def played_cards(state: State) -> int:
    cards: int = state.played[0] | state.played[1] | state.played[2] | state.played[3]
    return cards


@inline
def unseen_cards(state: State, seat: int) -> int:
    """The cards that are neither played, nor face up, nor in `seat`'s hand."""
    face_up = one_bit(state.turned) if state.taker == NOBODY else 0
    cards: int = ALL_CARDS & ~(played_cards(state) | state.hands[seat] | face_up)
    return cards


@inline
def possible_cards(state: State, seat: int, other: int) -> int:
    """What `other` may still hold, as far as `seat` can tell."""
    cards: int = unseen_cards(state, seat) & ~state.excluded[other]
    return cards


@inline
def conceal(state: State, seat: int) -> None:
    """Erase what `seat` cannot see, turning a copy of a state into a view."""
    for other in range(4):
        if other != seat:
            state.hands[other] = 0
            state.opening[other] = 0
    for position in range(NUM_CARDS):
        state.deck[position] = 0
