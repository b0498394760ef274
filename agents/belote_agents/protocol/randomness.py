"""The two ways in which an agent's random numbers are seeded: its `seed(n)` method, and the global generators."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from belote_agents.protocol.agent import is_ours

_GOLDEN = 0x9E3779B97F4A7C15
_FIRST_OF_TORCH = 5


def _stream(key: int, number: int) -> int:
    return (key + number * _GOLDEN) % 2**63


def has_seed_method(agent: object) -> bool:
    return callable(getattr(agent, "seed", None))


def give_seed(agent: Any, key: int) -> None:
    """A user's method gets 32 bits, which every library takes."""
    if has_seed_method(agent):
        agent.seed(_stream(key, 1) if is_ours(agent) else _stream(key, 1) % 2**32)


def _torch_generators() -> list[Any]:
    torch: Any = sys.modules.get("torch")
    return [torch.default_generator, *torch.cuda.default_generators] if hasattr(torch, "cuda") else []


def seed_torch(key: int) -> None:
    for number, generator in enumerate(_torch_generators(), _FIRST_OF_TORCH):
        generator.manual_seed(_stream(key, -number))


def seed_globals(key: int) -> None:
    """Seed what the functions of `random`, NumPy and PyTorch draw from, each with a stream of its own."""
    random.seed(_stream(key, -1))
    np.random.seed(_stream(key, -2) % 2**32)
    seed_torch(key)


@contextmanager
def seeded_globals(key: int) -> Iterator[None]:
    """The same, and they are put back afterwards, since the user's program may draw from them too."""
    of_random, of_torch = random.getstate(), [(each, each.get_state()) for each in _torch_generators()]
    of_numpy: Any = np.random.get_state()
    seed_globals(key)
    try:
        yield
    finally:
        random.setstate(of_random)
        # NumPy reads a list ten times faster than its own array.
        np.random.set_state((of_numpy[0], of_numpy[1].tolist(), *of_numpy[2:]))
        for generator, state in of_torch:
            generator.set_state(state)
