"""Finding and building the Python class that a `py:` spec names."""

import inspect
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any

from belote_agents.outside.fault import BotNotFound
from belote_agents.protocol.agent import Agent, refuse_bare_model
from belote_agents.protocol.homes import AtHome
from belote_agents.protocol.loading import home_of, load_object

ENTRY_POINT_GROUP = "belote_env.agents"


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
    except ValueError as error:
        raise BotNotFound(str(error)) from error
    if not callable(factory):
        raise BotNotFound(f"{reference} must be a class, or a function that returns an agent.")
    return factory


def build_bot(reference: str, seed: int) -> Agent:
    factory = find_factory(reference)
    if (home := home_of(reference)) is None:
        return instantiate(factory, seed)
    agent = home.load(lambda: instantiate(factory, seed))
    return AtHome(agent, home) if home.clashing else agent


def instantiate(factory: Callable[..., Any], seed: int) -> Agent:
    """Call a factory, with the seed if it has a parameter of that name or needs one argument."""
    refuse_bare_model(factory)
    try:
        parameters = dict(inspect.signature(factory).parameters)
    except ValueError:  # A class written in C may have no signature.
        parameters = {}
    needed = [p for p in parameters.values() if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD]
    name = getattr(factory, "__name__", type(factory).__name__)
    if len(needed) > 1:
        raise BotNotFound(f"{name} must take no arguments, or only a seed.")
    if needed and needed[0].name == "view":
        raise BotNotFound(
            f"{name} takes a view, but a bot is an object. Make it the method act(self, view) of a class."
        )
    agent = factory(seed) if needed else factory(seed=seed) if "seed" in parameters else factory()
    refuse_bare_model(agent)
    if not isinstance(agent, Agent):
        raise BotNotFound(f"{name} is not an agent: it needs a method act(self, view).")
    return agent
