"""Every public name, parameter and command-line flag. Run this file at a release to add its names to the promise."""

import dataclasses
import importlib
import inspect
import json
from pathlib import Path

import gymnasium
import typer

from belote_app.cli import app

RELEASED = Path(__file__).parent / "data" / "golden" / "names.json"
MODULES = (
    "belote_env",
    "belote_env.jax",
    "belote_env.openspiel",
    "belote_env.rendering",
    "belote_agents",
    "belote_agents.arena",
    "belote_agents.solver",
    "belote_training",
)


def parameters(function):
    """Each one as `place name=default`, where the place is a position, or `*` for a keyword."""
    found = []
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        place = position if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD else "*"
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        found.append(f"{place} {parameter.name}{default}")
    return found


def members(path, value):
    yield path, parameters(value) if inspect.isfunction(value) else []
    if not inspect.isclass(value):
        return
    yield f"{path}.<bases>", [base.__name__ for base in value.__mro__ if not base.__module__.startswith("belote_")]
    for field in dataclasses.fields(value) if dataclasses.is_dataclass(value) else ():
        if not field.name.startswith("_"):
            yield f"{path}.{field.name}", []
    ours = [base for base in value.__mro__ if base.__module__.startswith("belote_")]
    for name in {name for base in ours for name in vars(base) if name == "__init__" or not name.startswith("_")}:
        member = getattr(value, name)
        yield f"{path}.{name}", parameters(member) if inspect.isfunction(member) or inspect.ismethod(member) else []


def public_names():
    names = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            names |= members(f"{module.__name__}.{name}", getattr(module, name))
    names |= members("BeloteSeat-v0", type(gymnasium.make("BeloteSeat-v0").unwrapped))
    names |= members("BeloteSeat-v0 vector", type(gymnasium.make_vec("BeloteSeat-v0")))
    root = typer.main.get_command(app)
    for name, command in {"": root, **root.commands}.items():
        flags = [(flag, p) for p in command.params for flag in (*p.opts, *p.secondary_opts)]
        names[f"belote-env {name}"] = [f"* {flag}" if p.required else f"* {flag}={p.default!r}" for flag, p in flags]
    return names


if __name__ == "__main__":
    rows = [f"{json.dumps(name)}: {json.dumps(found)}" for name, found in sorted(public_names().items())]
    RELEASED.write_text("{\n" + ",\n".join(rows) + "\n}\n")
