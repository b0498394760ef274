"""Calling NumPy code from a JAX program, once for a whole batch however many `vmap`s made it."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax.experimental.buffer_callback import buffer_callback


def on_host(work: Callable[..., None], results: Any, *arguments: Any, in_place: bool = False) -> Any:
    """The arrays that `work(out, *arguments)` writes to `out`.

    `results` is a tree of shapes and types. It and `arguments` are for one game, but `work` gets every array with a
    first axis of games. With `in_place`, the first result may be the very memory of the first argument.
    """
    kinds, structure = jax.tree.flatten(results)
    shapes = [each.shape for each in (*kinds, *arguments)]

    def run(*arrays: Any) -> None:
        by_game = [np.asarray(array).reshape(-1, *shape) for array, shape in zip(arrays, shapes, strict=True)]
        work(structure.unflatten(by_game[: len(kinds)]), *by_game[len(kinds) :])

    def write(_context: Any, out: list[Any], *given: Any) -> None:
        run(*out, *given)

    def answer(*given: Any) -> list[Any]:
        batch = given[0].shape[: given[0].ndim - arguments[0].ndim]
        out = [np.empty((*batch, *kind.shape), kind.dtype) for kind in kinds]
        run(*out, *given)
        return out

    # Numba compiles now, in the caller's thread, where an error or an interruption is safe.
    run(*(np.empty((0, *each.shape), each.dtype) for each in (*kinds, *arguments)))
    # On a CPU, XLA lends its own buffers. `pure_callback` copies them, which takes longer than the step itself.
    aliases = {0: 0} if in_place else None
    written = jax.lax.platform_dependent(
        *arguments,
        cpu=buffer_callback(write, kinds, vmap_method="broadcast_all", input_output_aliases=aliases),
        default=lambda *given: jax.pure_callback(answer, kinds, *given, vmap_method="broadcast_all"),
    )
    return structure.unflatten(written)
