"""The project's own generator, SplitMix64, so that no library upgrade can change a deck."""

import numpy as np

from belote_env.engine.cards import NUM_CARDS, count, nth
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import Array

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)


@inline
def draw(key: int, index: int) -> int:
    """Output number `index`, from 0, of SplitMix64 seeded with `key`, as a signed 64-bit integer."""
    bits = np.uint64(key) + np.uint64(index + 1) * _GAMMA
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MULTIPLIER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MULTIPLIER
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@inline
def below(noise: int, bound: int) -> int:
    """Turn a draw into a number from 0 to `bound - 1`, for a bound under 2**31."""
    return ((noise & 0xFFFFFFFF) * bound) >> 32


@inline
def random_member(bits: int, noise: int) -> int:
    return nth(bits, below(noise, count(bits)))


@jit
def shuffle(deck: Array, seed: int, slot: int, episode: int, deal: int) -> None:
    """Write the deck that these four numbers name."""
    key = draw(draw(draw(draw(seed, 0), slot), episode), deal)
    for position in range(NUM_CARDS):
        other = below(draw(key, position), position + 1)
        deck[position] = deck[other]
        deck[other] = position
