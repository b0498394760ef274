"""Flags that several commands share, declared once as the fields of a dataclass."""

import copy
import inspect
from collections import Counter
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

import typer
from typer.core import TyperCommand

RULES_HELP = "standard (default), ffb, ffb-declarations, contree or colver, with any switches: contree,no_trump=yes."


class Command(TyperCommand):
    """Says so when a flag that takes one value is given several."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for option, count in Counter(self.make_parser(ctx).parse_args(list(args))[2]).items():
            if count > 1 and not option.multiple and not getattr(option, "is_flag", False):
                typer.echo(f"Warning: {option.opts[0]} is given {count} times. Only the last one counts.", err=True)
        return super().parse_args(ctx, args)


def flag(name: str, text: str, panel: str, metavar: str | None = None, **settings: Any) -> Any:
    return typer.Option(name, help=text, rich_help_panel=panel, metavar=metavar, show_default=False, **settings)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command, with each dataclass parameter spread into its fields for Typer, and numbers read as typed."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def run(**typed: Any) -> None:
        # A shell leaves the ~ in --out=~/result.json as it is.
        given = {name: value.expanduser() if isinstance(value, Path) else value for name, value in typed.items()}
        command(**{name: groups[name](**{key: given.pop(key) for key in fields[name]}) for name in groups}, **given)

    spread = [p.replace(kind=p.KEYWORD_ONLY) for name in own for p in fields.get(name, {name: own[name]}).values()]
    vars(run)["__signature__"] = inspect.Signature(list(map(_reading_typed_numbers, spread)))
    return run


def _reading_typed_numbers(parameter: inspect.Parameter) -> inspect.Parameter:
    kind, info = get_args(parameter.annotation)
    if kind not in (int, int | None):
        return parameter

    def parse(typed: str | int) -> int:
        from belote_env.errors import whole_number
        from belote_env.typed import read_whole

        try:
            number = read_whole(str(typed))
            return number if info.min is None else whole_number("It", number, info.min, info.max)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None

    lenient = copy.copy(info)
    lenient.parser, lenient.metavar = parse, info.metavar or "N"
    return parameter.replace(annotation=Annotated[kind, lenient])
