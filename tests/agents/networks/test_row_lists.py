"""Lists of a layer's inputs, against NumPy's."""

import numpy as np

from belote_agents.networks.row_lists import list_byte, list_positive
from belote_env.engine.jit import jit

BYTES = np.arange(256)
BITS = (BYTES[:, None] >> np.arange(8) & 1).ravel()
SPARE = 8  # Entries that must stay as they are.


@jit
def _list_bytes(rows, scales, values):
    listed = 0
    for at in range(len(values)):
        listed = list_byte(rows, scales, listed, 8 * at, values[at])
    return listed


@jit
def _list_positive(rows, scales, units):
    return list_positive(rows, scales, 0, 0, units, scales)


def test_every_byte_lists_its_bits():
    rows, scales = np.zeros(len(BITS), np.int32), np.zeros(len(BITS), np.float32)
    listed = _list_bytes(rows, scales, BYTES)
    assert rows[:listed].tolist() == np.flatnonzero(BITS).tolist() and (scales[:listed] == 1).all()


def test_positive_units_keep_their_values_in_place():
    values = np.random.default_rng(1).normal(size=len(BITS)).astype(np.float32)
    rows, scales = np.zeros(len(BITS), np.int32), values.copy()
    listed = _list_positive(rows, scales, np.where(BITS, 1, -(np.arange(len(BITS)) % 2)).astype(np.float32))
    assert rows[:listed].tolist() == np.flatnonzero(BITS).tolist()
    np.testing.assert_array_equal(scales[:listed], values[BITS == 1])


def test_a_full_list_stays_within_its_layer():
    rows, scales = np.full(64 + SPARE, -1, np.int32), np.full(64 + SPARE, -1, np.float32)
    assert _list_positive(rows, scales, np.ones(64, np.float32)) == 64
    assert rows.tolist() == [*range(64), *[-1] * SPARE]
