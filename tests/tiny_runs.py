"""Training runs small enough for tests, and ways to disturb them."""

import signal
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from belote_training import train
from belote_training.learners.config import without
from belote_training.learners.kinds import LEARNERS as SCHEMAS
from belote_training.run.session import Session, TrainingInterrupted
from belote_training.run.settings import SECTIONS, defaults_for, merge

WITH_CRITIC = ("native", "sb3")
LEARNERS = ("iteration", *WITH_CRITIC)
TINY = {
    "steps": 700,
    "threads": 1,
    "opponents": {"self": 1, "snapshots": 1, "random": 1, "basic": 1},
    "network": {"kind": "mlp", "hidden": [16], "critic_hidden": [16]},
    "warm_start": {"share": 0.3, "batch": 64},
    "ppo": {"games": 16, "horizon": 6, "batch": 48},
    "iteration": {"games": 16, "horizon": 6, "batch": 48, "teacher_steps": 300, "guided_steps": 100},
    "pool": {"size": 2, "every": 0.2},
    "evaluation": {"opponents": ["basic"], "count": 2, "deals": 8, "final_deals": 16},
}


def of_learner(learner, settings):
    others = {name for schema in SCHEMAS.values() for name in schema.needs()} - SCHEMAS[learner].needs().keys()
    return without(settings, others) | {"learner": learner}


def tiny(learner, **changes):
    """The settings of a tiny run, less those that it would not read."""
    settings = of_learner(learner, merge(TINY, changes))
    unchecked = merge(defaults_for(settings), settings)  # Some tests are about bad values.
    tables = {name: SimpleNamespace(**unchecked[name]) for name in SECTIONS if name in unchecked}
    return without(settings, SCHEMAS[learner].model_construct(**unchecked | tables).unread())


def train_tiny(out, learner, *, allow_code=False, **changes):
    return train(out, tiny(learner, **changes), allow_code=allow_code, quiet=True)


@contextmanager
def before_iteration(number, disturb):
    """Call `disturb(session)` as that iteration starts."""
    iterate = Session._iterate

    def disturbed(session):
        if session.counters.iterations == number:
            disturb(session)
        return iterate(session)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Session, "_iterate", disturbed)
        yield


@contextmanager
def interrupted_at(number, stop=signal.SIGINT):
    with before_iteration(number, lambda _: signal.raise_signal(stop)), pytest.raises(TrainingInterrupted):
        yield


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}
