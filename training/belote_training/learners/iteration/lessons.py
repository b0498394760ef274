"""What the networks learn from one part of a batch."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor

from belote_agents.table.kernels import LEARNER
from belote_env.engine.state import Array
from belote_training.learners.iteration import errors
from belote_training.learners.iteration.examples import Examples, count_cards
from belote_training.learners.iteration.students import Student


class Lesson(NamedTuple):
    figures: dict[str, float]
    gradients: list[Tensor | None]  # The actor's, then each imitator's.


def lesson(part: Examples, share: float, actor: Student, imitators: Sequence[Student], *, learning: bool) -> Lesson:
    """The actor learns from the play-outs and the hidden cards. `share` is the part's weight in its batch.

    The first imitator follows the actor, and each other one the moves that its player made.
    """
    figures, chances = defaultdict[str, float](float), np.zeros_like(part.worth)
    is_own, cards = part.code == LEARNER, max(1, count_cards(part.held))
    own_weight, weight = is_own / max(1, is_own.sum()), share * part.weight

    def actors_loss(rows: slice, outputs: Array) -> Array:
        slopes, legal = np.zeros_like(outputs), part.legal[rows]
        figures["entropy"] += errors.entropy(outputs, legal, own_weight[rows], chances[rows])
        if learning:
            figures["policy_loss"] += (
                errors.play_out_error(outputs, legal, part.worth[rows], weight[rows], slopes) / share
            )
        if learning and outputs.shape[1] > chances.shape[1]:
            error = errors.holder_error(outputs, part.possible[rows], part.held[rows], share / cards, slopes)
            figures["belief_loss"] += error / share
        return slopes

    def imitation(student: Student, code: int) -> Tensor | None:
        theirs = np.flatnonzero(part.code == code)
        targets = (
            chances[theirs] if code == LEARNER else np.eye(chances.shape[1], dtype=np.float32)[part.played[theirs]]
        )
        legal = part.legal[theirs]

        def loss(rows: slice, outputs: Array) -> Array:
            slopes = np.zeros_like(outputs)
            error = errors.imitation_error(outputs, legal[rows], targets[rows], share / max(1, len(theirs)), slopes)
            figures["rollout_loss"] += error / share
            return slopes

        return student.gradients.gradient(part.for_rollouts[theirs], loss)

    gradients = [actor.gradients.gradient(part.observed, actors_loss, learning=learning)]
    gradients += [imitation(student, code) for code, student in enumerate(imitators, LEARNER)]
    return Lesson(dict(figures), gradients)
