"""What a place that runs range kernels offers."""

from collections.abc import Callable
from typing import Any, Protocol

from belote_env.engine.state import Array


class Backend(Protocol):
    """Its arrays are NumPy arrays on the CPU and PyTorch tensors on a GPU."""

    name: str

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Any: ...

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

    def run(self, kernel: Callable[..., None], count: int, *arguments: Any) -> None:
        """Run a range kernel over `count` games."""

    def expand(self, words: Any, legal: Any, observation: Any, masks: Any) -> None:
        """Write packed observations and action sets out as one byte an entry."""

    def step(self, stepping: tuple[Any, ...], words: Any, legal: Any, observation: Any, masks: Any) -> None:
        """Run `step_games` on the arguments in `stepping`, then observe the seats to act."""


def check_actions(shape: tuple[int, ...], dtype: object, is_integer: bool, count: int) -> None:
    if shape != (count,):
        raise ValueError(f"Expected one action for each game, shape ({count},), not shape {shape}.")
    if not is_integer:
        raise ValueError(f"Actions must be integers, not {dtype}.")
