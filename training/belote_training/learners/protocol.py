"""What the training loop needs from a learner, and the schedules that learners share."""

import copy
from collections.abc import Iterable
from typing import Protocol

from torch import nn

from belote_training.models.tensors import Tensors


class Learner(Protocol):
    """Built as `Learner(config, pool, ranks, allow_code)`, with `actor` from `policies.build_actor`.

    The loop seeds PyTorch's global generator before each iteration, and saves `actor` and the pool itself.
    """

    actor: nn.Module

    def compile(self) -> None:
        """Do the one-off compilation, which comes before the budget. It must leave the learner as it was."""

    def iterate(self, progress: float, seed: int) -> dict[str, float]:
        """Collect one round of games and learn from it.

        `progress` runs from 0 to 1, and drives every schedule. Any other randomness comes from `seed`, which is new
        each time. Returns metrics, where `"steps"` counts the decisions learned from.
        """

    def state(self) -> Tensors:
        """Everything but the actor that a resumed run needs. Every rank calls this."""

    def load_state(self, state: Tensors) -> None:
        """Restore what `state` returned, perhaps on another device."""


def between(start: float, end: float, share: float) -> float:
    return start + (end - start) * min(1.0, max(0.0, share))


def ramped(rate: float, progress: float) -> float:
    """A learning rate that starts from a tenth of its value, over the first 2% of a stage."""
    return rate * between(0.1, 1.0, progress / 0.02)


def rehearse(learner: Learner, stages: Iterable[float]) -> None:
    """Run an iteration at each of these points of progress, then undo them."""
    actor, rest = copy.deepcopy((learner.actor.state_dict(), learner.state()))
    for progress in sorted(stages):
        learner.iterate(progress, seed=0)
    learner.actor.load_state_dict(actor)
    learner.load_state(rest)
