"""Finding and building the Python class that a `py:` spec names."""

import inspect
import os
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any, Literal, TypeAlias

from belote_agents.outside.fault import BotNotFound
from belote_agents.protocol.agent import Agent, is_ours, refuse_bare_model
from belote_agents.protocol.lineup import Lineup
from belote_agents.protocol.loading import HelperClashError, load_object, own_helpers
from belote_agents.protocol.randomness import has_seed_method

ENTRY_POINT_GROUP = "belote_env.agents"
Seeding: TypeAlias = Literal["ours", "declared", "none"]
"""Whether an agent is one of ours, or a user's that takes a seed, or a user's that takes none."""


def without_entry_point(reference: str) -> str:
    """`module:Name` for an entry point's name. Any other reference stays as it is."""
    if ":" in reference:
        return reference
    installed = entry_points(group=ENTRY_POINT_GROUP)
    if reference not in installed.names:
        raise BotNotFound(
            f"No installed package offers the bot {reference!r} (found: {', '.join(installed.names) or 'none'}). "
            "For a class of your own, write py:path/to/file.py:Class or py:package.module:Class."
        )
    return f"{installed[reference].module}:{installed[reference].attr}"


def find_factory(reference: str) -> Callable[..., Any]:
    """The class or function in `module:Name`, in `file.py:Name`, or behind an entry point's name."""
    reference = without_entry_point(reference)
    try:
        factory: Callable[..., Any] = load_object(reference)
    except HelperClashError:
        raise
    except ValueError as error:
        raise BotNotFound(str(error)) from error
    if not callable(factory):
        raise BotNotFound(f"{reference} must be a class, or a function that returns an agent.")
    return factory


def build_bot(reference: str, seed: int) -> Agent:
    factory = find_factory(reference)
    with own_helpers(reference):
        return instantiate(factory, seed)


def _parameters(factory: Callable[..., Any]) -> tuple[list[str], list[str]]:
    """The names of all of them, and of those that must be given."""
    try:
        every = inspect.signature(factory).parameters
    except ValueError:  # A class written in C may have no signature.
        return [], []
    return [*every], [name for name, p in every.items() if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD]


def seeding_of(agent: Agent, factory: Callable[..., Any] | None) -> Seeding:
    parameters, needed = _parameters(factory) if factory else ([], [])
    if is_ours(agent):
        return "ours"
    return "declared" if needed or "seed" in parameters or has_seed_method(agent) else "none"


def listed_files(agent: Any) -> list[str]:
    """What a bot's `files()` method names, as absolute paths."""
    if isinstance(agent, Lineup):
        return [file for part in agent.agents for file in listed_files(part)]
    listed = agent.files() if callable(getattr(agent, "files", None)) else ()
    paths = [os.path.realpath(path) for path in ([listed] if isinstance(listed, str | os.PathLike) else listed)]
    if missing := [path for path in paths if not os.path.isfile(path)]:  # noqa: PTH113
        raise BotNotFound(f"{type(agent).__name__}.files() lists {missing[0]}, which is not a file.")
    return paths


def instantiate(factory: Callable[..., Any], seed: int) -> Agent:
    """Call a factory, with the seed if it has a parameter of that name or needs one argument."""
    refuse_bare_model(factory)
    parameters, needed = _parameters(factory)
    name = getattr(factory, "__name__", type(factory).__name__)
    if len(needed) > 1:
        raise BotNotFound(
            f"{name} must take no arguments, or only a seed. A function of observations and masks becomes an "
            "agent through belote_agents.from_function(f, encoding)."
        )
    if needed and needed[0] == "view":
        raise BotNotFound(
            f"{name} takes a view, but a bot is an object. Make it the method act(self, view) of a class."
        )
    agent = factory(seed) if needed else factory(seed=seed) if "seed" in parameters else factory()
    refuse_bare_model(agent)
    if not isinstance(agent, Agent):
        raise BotNotFound(f"{name} is not an agent: it needs a method act(self, view).")
    return agent
