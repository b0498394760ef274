"""What a user's model gives: a score for each action, and the memory for its seat's next turn."""

from typing import Any, Literal, TypeAlias

import numpy as np

from belote_env.checks import choice_index
from belote_env.engine.state import Array

Output: TypeAlias = Literal["logits", "probabilities"] | None
"""With `None`, the user has not said, and only the order of the scores is used."""
Memory: TypeAlias = tuple[Array, ...]
"""One array for a GRU, two for an LSTM, and none for a model without memory."""
Span: TypeAlias = Literal["episode", "deal"]
"""How long memory lasts."""

_SMALLEST = float(np.finfo(np.float32).tiny)
_SPANS: tuple[Span, ...] = "episode", "deal"
_OUTPUTS: tuple[Output, ...] = "logits", "probabilities"
_LIMIT = 1e30  # Infinite scores are brought within this, so that a legal action always beats an illegal one.


def checked_output(output: Any) -> Output:
    return None if output is None else _OUTPUTS[choice_index("output", output, ("logits", "probabilities"))]


def checked_span(span: Any) -> Span:
    return _SPANS[choice_index("memory_lasts", span, _SPANS)]


def checked_temperature(temperature: Any) -> float:
    if isinstance(temperature, str) or temperature is None or not 0 <= temperature < np.inf:
        raise ValueError(f"The temperature must be zero or more, not {temperature!r}.")
    return float(temperature)


def as_array(values: Any) -> Array:
    """NumPy has no `bfloat16`, so a tensor of low precision is widened."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.float() if values.is_floating_point() and values.element_size() < 4 else values
    return np.asarray(values)


def scores_in(output: Any) -> Any:
    """Of a tuple such as `(logits, value)`, the first is taken."""
    return output[0] if isinstance(output, tuple) and output else output


def logits_of(scores: Any) -> Any:
    """Those of a distribution, or else `None`."""
    made_from: dict[str, Any] = getattr(scores, "__dict__", {})
    if "logits" not in made_from and hasattr(made_from.get("probs"), "clamp"):
        # PyTorch's own logits tie all unlikely actions, and those may be the legal ones.
        return made_from["probs"].float().clamp(min=_SMALLEST).log()
    return getattr(scores, "logits", None)


def checked_scores(given: Any, masks: Array, source: str, output: Output = None) -> Array:
    """Finite scores, with probabilities as their logarithms."""
    scores = as_array(given)
    if scores.shape != masks.shape or not np.can_cast(scores.dtype, np.float64, "same_kind"):
        raise ValueError(
            f"{source} must give a score for each action, as numbers of shape {masks.shape}, "
            f"not {scores.dtype} of shape {scores.shape}."
        )
    scores = np.where(masks, scores.astype(np.float64), 0)
    if np.isnan(scores).any():
        raise ValueError(f"{source} gave NaN as the score of a legal action. Check its weights and its input.")
    if output != "probabilities":
        return np.asarray(scores.clip(-_LIMIT, _LIMIT))
    if scores.min() < 0:
        raise ValueError(f"{source} gave the probability {scores.min():.3g}. For such scores, pass output='logits'.")
    return np.asarray(np.log(scores.clip(1 / _LIMIT, _LIMIT)))


def first_memory(declared: Any) -> Memory:
    """From the argument `memory=`, which is one seat's at the start of an episode."""
    if declared is None:
        return ()
    memory = tuple(as_array(part).copy() for part in (declared if isinstance(declared, tuple) else [declared]))
    if not memory or not all(p.ndim and p.size and p.dtype.kind in "biuf" and np.isfinite(p).all() for p in memory):
        raise ValueError(
            "memory is what one seat starts an episode with: an array of finite numbers such as "
            f"np.zeros(64, 'f4'), or a tuple of arrays, as for an LSTM. It cannot be {str(declared)[:80]}."
        )
    return memory


def repeated(first: Memory, count: int) -> Memory:
    return tuple(np.repeat(part[None], count, axis=0) for part in first)


def memory_in(output: Any, source: str) -> list[Any]:
    """The last item of a model's output, as a list of its arrays."""
    if not isinstance(output, tuple) or len(output) < 2:
        raise ValueError(f"{source} has memory, so it must return the tuple (scores, memory).")
    return list(output[-1]) if isinstance(output[-1], tuple | list) else [output[-1]]


def checked_memory(returned: Any, given: Memory, source: str) -> Memory:
    memory = tuple(map(as_array, returned))
    if (shapes := [part.shape for part in memory]) != [part.shape for part in given]:
        raise ValueError(
            f"{source} must return its memory in the shapes that it was given, {[part.shape for part in given]}, with "
            f"a row for each game, not {shapes}."
        )
    for new, old in zip(memory, given, strict=True):
        if not np.can_cast(new.dtype, old.dtype, "same_kind"):
            raise ValueError(f"{source} returned {new.dtype} memory, but memory= is {old.dtype}. Make them alike.")
    return memory
