"""The flags that `train` and `exploit` share, and turning them into settings."""

import itertools
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from belote_app.commands.flags import RULES_HELP, flag
from belote_app.output import as_typed

RUN, BUDGET, GAME, PLAYERS, NETWORK = "Run", "Budget", "Game", "Players", "Network"
INTERRUPTED = 130
_LONGEST_RANGE = 1000
_COUNTS = ("steps", "deals", "games", "batch")


@dataclass
class TrainingFlags:
    out: Annotated[Path | None, flag("--out", "The run folder. Default: a new one under runs/.", RUN, "FOLDER")] = None
    config: Annotated[Path | None, flag("--config", "A TOML file of settings. Flags win over it.", RUN, "FILE")] = None
    assignments: Annotated[list[str] | None, flag("--set", "Any setting. Repeatable.", RUN, "KEY=VALUE")] = None
    resume: Annotated[bool, flag("--resume", "Finish the remaining budget of the run in --out.", RUN)] = False
    learner: Annotated[str | None, flag("--learner", "iteration (the default), native or sb3.", RUN, "NAME")] = None
    seed: Annotated[int | None, flag("--seed", "Seeds the weights, deals and bots. Default: 0.", RUN, "N")] = None
    allow_code: Annotated[bool, flag("--allow-code", "Allow a custom network, and py: or cmd: agents.", RUN)] = False
    as_json: Annotated[bool, flag("--json", "Print the result as JSON.", RUN)] = False
    quiet: Annotated[bool, flag("--quiet", "Show warnings and the result only.", RUN)] = False
    minutes: Annotated[float | None, flag("--minutes", "The whole training time. Default: 5.", BUDGET, "X")] = None
    steps: Annotated[int | None, flag("--steps", "A budget in decisions, which repeats exactly.", BUDGET, "N")] = None
    device: Annotated[str | None, flag("--device", "cpu (the default), cuda or cuda:N.", BUDGET, "NAME")] = None
    threads: Annotated[int | None, flag("--threads", "CPU threads. By default, one for each core.", BUDGET, "N")] = None
    rules: Annotated[str | None, flag("--rules", RULES_HELP, GAME, "RULES")] = None
    episode: Annotated[
        str | None, flag("--episode", "deal (the default), or match to learn to win matches.", GAME, "KIND")
    ] = None
    learn: Annotated[str | None, flag("--learn", "both (the default), bidding or play.", GAME, "PART")] = None
    fixed: Annotated[
        str | None, flag("--fixed", "Who does the part that is not learned. Default: heuristic.", PLAYERS, "AGENT")
    ] = None
    network: Annotated[
        str | None, flag("--network", "suits (iteration's default), mlp, residual or file.py:Class.", NETWORK, "KIND")
    ] = None
    hidden: Annotated[str | None, flag("--hidden", "That network's layer widths.", NETWORK, "96,256,64")] = None
    start_from: Annotated[
        str | None, flag("--start-from", "A policy to go on from, or any agent to distil first.", NETWORK, "AGENT")
    ] = None

    @property
    def switches(self) -> dict[str, bool]:
        return {"resume": self.resume, "allow_code": self.allow_code, "quiet": self.quiet}

    def settings(self, more: Mapping[str, Any]) -> dict[str, Any]:
        names = ("learner", "seed", "minutes", "steps", "device", "threads", "rules", "start_from")
        flags = {name: vars(self)[name] for name in (*names, "episode", "learn", "fixed")}
        flags |= {"network.kind": self.network, "network.hidden": numbers("--hidden", self.hidden)}
        return gather_settings(self.config, flags | {**more}, self.assignments)


def gather_settings(config: Path | None, flags: Mapping[str, Any], assignments: list[str] | None) -> dict[str, Any]:
    """The file's settings, overridden by the flags (named by dotted key) and by --set."""
    from belote_training.run.settings import SomeWeights, given_settings, merge, tidy

    given = {key: value for key, value in flags.items() if value is not None}
    for key, value in map(_assignment, assignments or ()):
        if given.setdefault(key, value) != value:
            raise ValueError(f"The setting {key} is given twice, as {given[key]!r} and {value!r}. Keep one.")
    changes: dict[str, Any] = {key: value for key, value in given.items() if "." not in key}
    if switches := [
        f"{key.removeprefix('rules.')}={given.pop(key)}" for key in list(given) if key.startswith("rules.")
    ]:
        if isinstance(changes.get("rules"), str):
            switches.insert(0, changes.pop("rules"))
        changes = merge(changes, {"rules": ",".join(switches)})
    for key, value in given.items():
        table, dot, name = key.partition(".")
        if dot:
            entries = changes.setdefault(table, SomeWeights() if table in ("opponents", "partners") else {})
            if not isinstance(entries, dict):
                raise ValueError(f"Cannot set {key}: {table} is not a table of settings.")
            if entries.setdefault(name, value) != value:
                raise ValueError(f"The setting {key} is given twice, as {entries[name]!r} and {value!r}. Keep one.")
    return tidy(merge(given_settings(config), changes))


def _assignment(text: str) -> tuple[str, Any]:
    from belote_env.typed import read_toml_float, read_whole

    key, equals, value = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise ValueError(f"Cannot read --set {text!r}. Write KEY=VALUE, such as iteration.batch=4096.")
    if key.startswith("rules."):
        return key, value.strip("'\"")
    if key.endswith("hidden"):
        return key, numbers(key, value)
    with suppress(tomllib.TOMLDecodeError):
        return key, tomllib.loads(f"value = {'0' * value.startswith('.')}{value}", parse_float=read_toml_float)["value"]
    if key == "evaluation.opponents":
        return key, [spec.strip() for spec in re.split(r",(?!\w+=|\d)", value.strip("[]"))]
    with suppress(ValueError):  # Where fractions are allowed, 1,500 could be one and a half.
        return key, read_whole(value) if "," not in value or key.endswith(_COUNTS) else value
    return key, value  # Text needs no quotes.


def weighted(specs: list[str] | None) -> dict[str, float] | None:
    """Agents written as SPEC or SPEC@WEIGHT. In an address on the Hub, the first @ is that of the revision."""
    from belote_agents.registry.hub import ends_in_address
    from belote_env.typed import read_number

    weights: dict[str, float] = {}
    for text in specs or ():
        spec, _, weight = text.rpartition("@")
        try:
            has_weight = spec and not ends_in_address(text) and not Path(text).exists()
            agent, share = (spec, read_number(weight)) if has_weight else (text, 1.0)
        except (ValueError, OSError):
            agent, share = text, 1.0
        agent = agent.lower() if agent.lower() in ("self", "snapshots") and not Path(agent).exists() else agent
        weights[agent] = weights.get(agent, 0.0) + share
    return weights or None


def numbers(option: str, text: str | None) -> list[int] | None:
    """Whole numbers with commas or spaces between them. `1-3` is 1, 2 and 3."""
    from belote_env.typed import read_whole
    from belote_training.run.settings import doubtful_widths

    if text is None:
        return None
    if re.search(r"\d,0\d|\d\s0\d\d", text):
        raise ValueError(f"In {option} {text}, is that one number or several? Write a thousand as 1000.")
    if option.endswith("hidden") and (doubtful := re.search(r"\b\d[,\s]\d{3}\b", text)):
        raise ValueError(f"In {option} {text}, {doubtful_widths(doubtful[0])}")
    found: list[int] = []
    for item in re.findall(r"[^\s,;\[\]]+", re.sub(r"\s*(-|\.\.|–)\s*", "-", text)):
        try:
            first, last = (read_whole(end) for end in (item.split("-") if "-" in item[1:] else [item, item]))
        except ValueError:
            raise ValueError(f"{option} takes whole numbers with commas between them, not {text!r}.") from None
        if not 0 <= last - first < _LONGEST_RANGE or (last > first and option.endswith("hidden")):
            raise ValueError(f"Cannot read {item!r} in {option}. Write the numbers with commas between them.")
        found += range(first, last + 1)
    return found


def run_path(out: Path | None, stem: str, *, resume: bool) -> Path:
    if out is not None:
        return out
    if resume:
        raise ValueError("Name the run to resume with --out.")
    return next(path for number in itertools.count(1) if not (path := Path("runs", f"{stem}-{number}")).exists())


@contextmanager
def stopping_cleanly(out: Path) -> Iterator[None]:
    """After Ctrl-C or SIGTERM, say how to go on."""
    try:
        yield
    except KeyboardInterrupt:
        advice = f" To continue, repeat the command with --out {as_typed(out)} --resume." if out.exists() else ""
        typer.echo(f"Stopped.{advice}", err=True)
        raise typer.Exit(INTERRUPTED) from None
