"""`from_function`."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from belote_agents.networks.outputs import (
    Memory,
    Output,
    Span,
    checked_memory,
    checked_output,
    checked_scores,
    checked_span,
    first_memory,
    logits_of,
    memory_in,
    repeated,
    scores_in,
)
from belote_agents.networks.recurrent import RecurrentAgent, with_any_memory
from belote_agents.networks.scoring import ScoringAgent, checked_encoding
from belote_env import Deal, Encoding, Rules, Views
from belote_env.encoding.layouts import in_game
from belote_env.engine.state import Array
from belote_env.game.rules import game_for

BATCH_SIZES = 1, 8, 16, 32, 64, 128, 192, 256, 384, 512, 768, 1024
"""A jitted function is compiled again for each size that it meets, so it meets only these."""


class FunctionAgent(ScoringAgent):
    _stated_in = "from_function"

    def __init__(
        self,
        function: Callable[..., Any],
        encoding: Encoding,
        name: str | None,
        temperature: float,
        output: Output,
        memory: Any,
    ) -> None:
        super().__init__(encoding, temperature=temperature)
        self._function, self.__name__ = function, name or getattr(function, "__name__", type(function).__name__)
        self.output, self.first_memory, self._takes_tuple = output, first_memory(memory), isinstance(memory, tuple)

    def __deepcopy__(self, memo: Any) -> "FunctionAgent":
        return self  # A model may be large, or impossible to copy.

    def _scores(self, observations: Array, masks: Array, memory: Memory) -> tuple[Array, Memory]:
        pieces = []
        for start in range(0, len(masks), BATCH_SIZES[-1]):
            count = min(len(masks) - start, BATCH_SIZES[-1])
            rows = start + np.arange(next(size for size in BATCH_SIZES if size >= count)) % count
            given = observations.take(rows, axis=0).astype(np.float32), masks.take(rows, axis=0) != 0
            answers = self._call(*given, tuple(part.take(rows, axis=0) for part in memory))
            pieces.append([answer[:count] for answer in answers])
        scores, *after = pieces[0] if len(pieces) == 1 else map(np.concatenate, zip(*pieces, strict=True))
        return scores, tuple(after)

    def _call(self, observations: Array, masks: Array, memory: Memory) -> tuple[Array, ...]:
        answer = self._function(observations, masks.copy(), *([memory] if self._takes_tuple else memory))
        after = checked_memory(memory_in(answer, self.__name__), memory, self.__name__) if memory else ()
        if (logits := logits_of(scores := scores_in(answer))) is not None:  # A distribution says what it holds.
            scores, self.output = logits, "logits"
        return checked_scores(scores, masks, self.__name__, self.output), *after

    def try_out(self, rules: Rules) -> None:
        """Raise what would otherwise forfeit every game, and refuse answers that do not repeat."""
        size = in_game(self.encoding, game_for(rules)).size
        views = Views([(deal := Deal.from_seed(0, slot, rules=rules)).view(deal.to_act) for slot in range(8)])
        try:
            first, again = (self.step(views, repeated(self.first_memory, 8)) for _ in range(2))
        except Exception as error:
            inputs = f"float32 NumPy observations of shape (8, {size}) and boolean masks, in the game {rules.game}"
            inputs += "".join(f", with {part.dtype} memory of shape {(8, *part.shape)}" for part in self.first_memory)
            raise ValueError(f"{self.__name__} failed on {inputs}. {type(error).__name__}: {error}") from error
        pairs = zip((first[0], *first[1]), (again[0], *again[1]), strict=True)
        if not all(np.allclose(*pair, atol=1e-5, equal_nan=True) for pair in pairs):
            raise ValueError(
                f"{self.__name__} scores one position differently each time. If dropout is still on, call the model's "
                "eval(). To sample actions, give from_function a temperature, and to remember, give it memory=."
            )


def from_function(
    function: Callable[..., Any],
    encoding: Encoding,
    *,
    name: str | None = None,
    output: Output = None,
    temperature: float = 0.0,
    memory: Any = None,
    memory_lasts: Span = "episode",
) -> ScoringAgent | RecurrentAgent:
    """Make a batched agent from any framework's model. It plays the legal action with the best score.

    Args:
        function: Takes `float32` observations and boolean masks, and returns `(N, actions)` scores or a distribution.
            Rows come from many games and seats, and some are repeated to keep to a dozen values of N.
        encoding: What the model learned on. Observations, masks and scores all follow its suit order.
        name: What results call it. By default, the function's name.
        output: Whether the scores are `"logits"` or `"probabilities"`. It is needed to sample, or to give chances.
        temperature: Above zero, it samples from the softmax of the logits over this, and does not take the best.
        memory: One seat's memory at the start of an episode, as an array or a tuple of arrays. The function then
            takes `(observations, masks, memory)`, with a row of memory for each observation, and returns
            `(scores, memory)`. It is called at every turn of its seat, forced moves included.
        memory_lasts: `"deal"` starts the memory afresh with each deal of a match, for a model that learned on deals.
    """
    agent = FunctionAgent(function, checked_encoding(encoding), name, temperature, checked_output(output), memory)
    agent.memory_lasts = checked_span(memory_lasts)
    arguments = ["observations", "masks", *["memory"] * (memory is not None)]
    try:
        with suppress(ValueError):  # Compiled code may have no signature.
            inspect.signature(getattr(function, "forward", function)).bind(*arguments)
    except TypeError:
        raise ValueError(
            f"{agent.__name__} is not a function of ({', '.join(arguments)}). Wrap it, as in lambda observations, "
            "masks: model(torch.from_numpy(observations)), or use save_policy. With memory=, and only then, it takes "
            "a third argument."
        ) from None
    if temperature and output is None:
        with suppress(ValueError):  # To see whether it gives a distribution.
            agent.try_out(Rules.of({"game": encoding.game}))
        agent.require_output()
    return with_any_memory(agent)
