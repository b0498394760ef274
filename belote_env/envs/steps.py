"""What a batch returns from a step, and the arrays that it is written to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import combinations, starmap
from operator import attrgetter
from typing import Any

import numpy as np

from belote_env.backends.cpu import CpuBackend
from belote_env.backends.protocol import Backend, Kind
from belote_env.blocks import Recycler
from belote_env.checks import unknown
from belote_env.encoding.layouts import Encoding
from belote_env.encoding.raw import expanded_words


@dataclass(frozen=True, eq=False)
class Step:
    """What `BatchEnv` returns. Its arrays are NumPy's on the CPU and tensors on a GPU, and new unless `out` was given.

    Attributes:
        observation: `(N, F)` `int8`, for the seat to act. After an ending it belongs to the next game. A packed
            one is `(N, F / 8)` `uint8`.
        action_mask: `(N, num_actions)` `int8`.
        to_act: `(N,)` seats.
        reward: `(N, 2)` `float32`, by side, for the action just applied.
        terminated: `(N,)`, the episode ended by the rules.
        truncated: `(N,)`, a match was stopped after too many thrown-in deals in a row.
        done: `(N,)`, either of those.
    """

    observation: Any
    action_mask: Any
    to_act: Any
    reward: Any
    terminated: Any
    truncated: Any
    done: Any
    _observe_finished: Callable[[], Any] = field(repr=False)

    @cached_property
    def final_observation(self) -> Any:
        """`(N, F)`: where `done`, the ended game as its last mover sees it; zeros elsewhere."""
        return self._observe_finished()


_FIELDS = ("observation", "action_mask", "to_act", "reward", "terminated", "truncated", "done")
_arrays_of = attrgetter(*_FIELDS)
_RECYCLED_FROM = 1 << 22  # Bytes of observations.


class StepBuffers:
    """The arrays that a step is written to: a `Step`'s fields, then two that hold its final observations."""

    def __init__(self, backend: Backend, count: int, encoding: Encoding, *, packed: bool) -> None:
        self._backend, self._packed, size = backend, packed, encoding.size
        observation = ((count, size // 8), "uint8") if packed else ((count, size), "int8")
        fields = [observation, ((count, encoding.num_actions), "int8"), ((count,), "int64"), ((count, 2), "float32")]
        flags, endings = [((count,), "bool")] * 3, [((count, size // 32), "int32"), ((count,), "int32")]
        self.kinds: list[Kind] = [(shape, np.dtype(dtype)) for shape, dtype in (*fields, *flags, *endings)]
        recycles = isinstance(backend, CpuBackend) and count * size >= _RECYCLED_FROM
        self.empty: Callable[..., Any] = Recycler().empty if recycles else backend.empty

    def given(self, out: Step | Mapping[str, Any]) -> list[Any]:
        """The arrays in `out`, checked, and new ones for the rest."""
        kinds = self.kinds
        if isinstance(out, Step):
            arrays = list(_arrays_of(out))
            named: Mapping[str, Any] = {} if "_apart" in out.__dict__ else dict(zip(_FIELDS, arrays, strict=True))
        else:
            named = _known_fields(out)
            arrays = [named[name] if name in named else self.empty(*kinds[at]) for at, name in enumerate(_FIELDS)]
        if not self._backend.are_buffers(arrays, kinds[:-2]):
            for name, array, kind in zip(_FIELDS, arrays, kinds, strict=False):
                self._check(name, array, kind)
        if len(named) > 1 and any(starmap(self._backend.overlap, combinations(named.values(), 2))):
            first, second = next(
                pair for pair in combinations(named, 2) if self._backend.overlap(*map(named.get, pair))
            )
            raise ValueError(f"In out, {first} and {second} share memory. Give each an array of its own.")
        return [*arrays, *starmap(self.empty, kinds[-2:])]

    def _check(self, name: str, array: Any, kind: Kind) -> None:
        if not self._backend.are_buffers([array], [kind]):
            wanted = "NumPy array" if self._backend.name == "cpu" else f"aligned tensor on {self._backend.name}"
            found = f"{array.dtype} of shape {tuple(array.shape)}" if hasattr(array, "dtype") else type(array).__name__
            raise ValueError(
                f"In out, {name} must be a writable, contiguous {wanted}: {kind[1]} of shape {kind[0]}. It is {found}."
            )

    def step(self, *arrays: Any) -> Step:
        step = object.__new__(Step)  # A frozen class's constructor would take as long as stepping twenty games.
        own = step.__dict__
        (
            own["observation"], own["action_mask"], own["to_act"], own["reward"],
            own["terminated"], own["truncated"], own["done"], last_words, ended,
        ) = arrays  # fmt: skip
        own["_observe_finished"] = partial(_last_observations, self._backend, self._packed, last_words, ended)
        own["_apart"] = True  # Its arrays do not overlap, unlike perhaps those of a step that a caller has built.
        return step

    def first_step(self, *seen: Any) -> Step:
        """A step in which nothing has happened."""
        return self.step(*seen, *(self._backend.put(np.zeros(*kind)) for kind in self.kinds[len(seen) :]))


def observations(backend: Backend, packed: bool, words: Any) -> Any:
    return backend.view(words, np.uint8) if packed else expanded_words(words, backend)


def _last_observations(backend: Backend, packed: bool, words: Any, ended: Any) -> Any:
    return observations(backend, packed, words * ended[:, None])


def _known_fields(out: object) -> Mapping[str, Any]:
    if not isinstance(out, Mapping):
        raise ValueError(f"out is a Step, or a dict such as {{'observation': array}}, not a {type(out).__name__}.")
    for name in out.keys() - _FIELDS:
        raise unknown("field in out", name, _FIELDS)
    return out
