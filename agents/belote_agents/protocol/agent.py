"""What an agent is, and calling one on a batch whether or not it supports batches."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Protocol, runtime_checkable

import numpy as np

from belote_env import View, Views
from belote_env.backends.cpu import CPU
from belote_env.backends.cpu_kernels import are_legal
from belote_env.encoding.raw import are_illegal, legal_sets
from belote_env.engine.state import Array
from belote_env.errors import IllegalActionError, WithFields
from belote_env.game.notation import read_action
from belote_env.game.raw import game_in, records_of


@runtime_checkable
class Agent(Protocol):
    """Anything with `act(view)`.

    More methods are used when present: `reset()`, called before each game; `seed(n)`, called before each move;
    `act_batch(views)`, which returns one action for each of a `Views`; `probabilities(views)`, which returns a row of
    chances for each; and `files()`, which lists the files that the agent is made of.
    """

    def act(self, view: View) -> int:
        """Choose a legal action for the seat whose view this is."""


class ChoiceError(WithFields, IllegalActionError):
    """An agent chose an illegal action. `choice` says so on one line, without the position."""

    choice: str


class UnstatedOutputError(ValueError):
    """The chances of a model's actions are needed, and it does not say how its scores give them."""


class BatchedAgent:
    """Base for agents that work on batches; a single decision is a batch of one."""

    def act(self, view: View) -> int:
        return int(self.act_batch(Views([view]))[0])

    def act_batch(self, views: Sequence[View]) -> Array:
        raise NotImplementedError


def refuse_bare_model(value: object) -> None:
    """Explain a network or a bot from one of the usual libraries, which has no `act(view)`."""
    kinds = type(value).__mro__ + (value.__mro__ if isinstance(value, type) else ())
    libraries = set() if isinstance(value, Agent) else {kind.__module__.partition(".")[0] for kind in kinds}
    if libraries & {"pyspiel", "open_spiel"}:
        raise ValueError("An OpenSpiel bot or policy is not an agent yet. Pass belote_env.openspiel.as_agent(it).")
    if libraries & {"torch", "stable_baselines3", "keras", "flax"}:
        raise ValueError(
            f"{getattr(value, '__name__', type(value).__name__)} is a model, not an agent: it does not say which "
            "encoding it reads. Use belote_agents.from_function(f, encoding), or write it to a file with "
            "belote_agents.save_policy(model, 'mine.onnx', encoding)."
        )


def is_ours(agent: object) -> bool:
    """A user's subclass or wrapper of one of our agents is not."""
    return type(agent).__module__.startswith("belote_agents.")


def has_memory(agent: object) -> bool:
    """Whether it is a model that was given `memory=`. Whoever plays it in many games keeps its rows."""
    return is_ours(agent) and hasattr(agent, "has_memory")


def reset(agent: Agent) -> None:
    if hasattr(agent, "reset"):
        agent.reset()


def act_batch(agent: Agent, views: Views) -> Array:
    """An agent's actions as `int64` ids, checked to be legal."""
    if not len(views):
        return np.empty(0, np.int64)
    if hasattr(agent, "act_batch"):
        return checked_actions(agent, agent.act_batch(views), views)
    return checked_actions(agent, [read_action(agent.act(view), game_in(view)) for view in views], views)


def checked_actions(agent: Agent, chosen: Any, views: Views) -> Array:
    actions: Array = CPU.actions(chosen, len(views))
    if not are_legal(actions, legal := legal_sets(records_of(views))):
        view = views[row := int(are_illegal(actions, legal).argmax())]
        choice = f"{type(agent).__name__} chose action {actions[row]}, but the legal ones are {view.legal_actions()}"
        raise ChoiceError(f"{choice}, in this position:\n{view}", choice=choice)
    return actions


def probabilities(agent: Agent, views: Views) -> Array:
    """An agent's action probabilities, or certainty in the action that it picks if it gives none."""
    actions = game_in(views).num_actions
    with suppress(UnstatedOutputError):
        if hasattr(agent, "probabilities"):
            chances = np.asarray(agent.probabilities(views), np.float32)
            if chances.shape != (len(views), actions) or not np.isfinite(chances).all():
                raise ValueError(
                    f"{type(agent).__name__}.probabilities must return finite numbers of shape "
                    f"{(len(views), actions)}, one row for each view. It returned the shape {chances.shape}."
                )
            return chances
    return np.eye(actions, dtype=np.float32)[act_batch(agent, views)]
