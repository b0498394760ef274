"""What a place that runs range kernels offers."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from belote_env.engine.batch import Stepping
from belote_env.engine.state import Array

Kind = tuple[tuple[int, ...], np.dtype[Any]]
"""An array's shape and type."""


class Backend(Protocol):
    """Its arrays are NumPy arrays on the CPU and PyTorch tensors on a GPU."""

    name: str

    def empty(self, shape: tuple[int, ...], dtype: Any, /) -> Any: ...

    def view(self, array: Any, dtype: Any) -> Any: ...

    def arange(self, count: int) -> Any: ...

    def indices(self, flags: Any) -> Any: ...

    def take(self, records: Any, index: Any) -> Any: ...

    def put(self, array: Array) -> Any:
        """A copy of a host array on this backend."""

    def get(self, array: Any) -> Array:
        """A copy of one of its arrays on the host."""

    def share(self, tensor: Any) -> Any:
        """A PyTorch tensor on this backend as a kernel argument, with no copy."""

    def actions(self, actions: Any, count: int) -> Any:
        """One `int64` for each game, or an error."""

    def are_buffers(self, arrays: Sequence[Any], kinds: list[Kind]) -> bool:
        """Whether kernels may write to a caller's arrays as ones of these kinds."""

    def overlap(self, first: Any, second: Any, /) -> bool:
        """Whether two contiguous arrays share any memory."""

    def run(self, kernel: Callable[..., None], count: int, *arguments: Any) -> None:
        """Run a range kernel over `count` games."""

    def expand(self, words: Any, legal: Any, observation: Any, masks: Any) -> None:
        """Write packed observations and action sets out as one byte an entry. `observation` may have no columns."""

    def step(self, states: Any, stepping: Stepping, words: Any, observation: Any, masks: Any) -> bool:
        """Run `step_in_batch` on each game and expand, or do nothing and return `False` if an action is illegal.

        `words` is scratch, unless `observation` has no columns.
        """


def check_actions(shape: tuple[int, ...], dtype: object, is_integer: bool, count: int) -> None:
    if shape != (count,):
        raise ValueError(f"Expected one action for each game, shape ({count},), not shape {shape}.")
    if not is_integer:
        raise ValueError(f"Actions must be integers, not {dtype}.")
