"""Streaming arrays into a compressed `.npz` file.

Observations are bytes that are 0 or 1, and zlib would take longer over them than everything else in an export. Coding
each byte on its own is several times faster, and the result is nearly as small.
"""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np

from belote_env.engine.jit import jit
from belote_env.engine.state import Array

# A deflate block with codes of its own (RFC 1951, section 3.2.7), bit by bit. Numbers have their lowest bit first.
_BLOCK_START = (
    "0 01"  # It is not the last block, and it brings its codes.
    "00000 00000 0111"  # It has 257 symbols, one distance, and 18 entries in the next line.
    f"{3 * '000'} 100 {11 * '000'} 010 000 010"  # The lengths 0, 1 and 2 are written as 0, 10 and 11.
    f"10 11 {254 * '0'} 11 0"  # So the byte 0 is written as 0, the byte 1 as 10, and the block's end as 11.
)
_BLOCK_END, _EMPTY_BLOCK = "11 000", b"\0\0\xff\xff"  # An empty block follows, which ends on a whole byte.
_START_BITS, _END_BITS = ([int(bit) for bit in text.replace(" ", "")] for text in (_BLOCK_START, _BLOCK_END))


@jit
def _write_codes(values: Array, bits: Array, at: int) -> int:
    for value in values:
        bits[np.uint64(at)] = value
        at += 1 + value
    return at


class _Compressor:
    def compress(self, data: bytes) -> bytes:
        values = np.frombuffer(data, np.uint8)
        if values.max(initial=0) > 1:
            usual = zlib.compressobj(1, wbits=-zlib.MAX_WBITS)
            return usual.compress(data) + usual.flush(zlib.Z_FULL_FLUSH)
        bits = np.zeros(len(_START_BITS) + len(values) + np.count_nonzero(values) + len(_END_BITS), np.uint8)
        end = _write_codes(values, bits, len(_START_BITS))
        bits[: len(_START_BITS)], bits[end:] = _START_BITS, _END_BITS
        return np.packbits(bits, bitorder="little").tobytes() + _EMPTY_BLOCK

    def flush(self) -> bytes:
        return zlib.compressobj(wbits=-zlib.MAX_WBITS).flush()


@contextmanager
def array_in(archive: zipfile.ZipFile, name: str, like: Array, rows: int) -> Iterator[IO[bytes]]:
    """A new array in a deflated archive, which is ready for the bytes of its rows."""
    header = np.lib.format.header_data_from_array_1_0(like) | {"shape": (rows, *like.shape[1:])}
    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
        if like.ndim > 1:  # `zipfile` has no setting for this. If a later one ignores it, zlib does the work.
            vars(member)["_compressor"] = _Compressor()
        np.lib.format.write_array_header_1_0(member, header)
        yield member
