"""Seeds: checking them, and splitting them into independent streams."""

import hashlib
import secrets
from dataclasses import dataclass

from belote_env.checks import whole_number

MAX_SEED = 2**64 - 1
MAX_INDEX = 2**62


def checked_seed(seed: int | None) -> int:
    """A valid seed; `None` draws one from the operating system."""
    return secrets.randbits(63) if seed is None else whole_number("The seed", seed, 0, MAX_SEED)


def signed(seed: int) -> int:
    """The same 64 bits as the signed integer that compiled code takes."""
    return seed - 2**64 if seed >= 2**63 else seed


def derive_seed(seed: int, *labels: str | int) -> int:
    """A seed for a separate purpose. It is a hash, so it does not give away the seed that it came from."""
    text = "/".join(map(str, (seed, *labels)))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "little") >> 1


@dataclass
class CountedDraws:
    """A stream of the engine's generator: its key, and how many numbers have been drawn."""

    key: int
    drawn: int = 0
