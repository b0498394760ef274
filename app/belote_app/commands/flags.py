"""Flags that several commands share, declared once as the fields of a dataclass."""

import copy
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

import typer
from typer.core import TyperCommand

RULES_HELP = "standard (default), ffb, ffb-declarations, contree or colver, with any switches: contree,no_trump=yes."


class Command(TyperCommand):
    """Refuses two values for a flag that takes one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        parser = self.make_parser(ctx)
        single = [option for option in self.params if option.param_type_name == "option" and not option.multiple]
        for option in single:
            collecting = copy.copy(option)
            collecting.multiple = True
            collecting.add_to_parser(parser, ctx)
        typed = parser.parse_args(list(args))[0]
        for option in single:
            if len(values := list(dict.fromkeys(typed.get(option.name or "", ())))) > 1:
                raise ValueError(f"{option.opts[0]} is given twice, as {values[0]} and {values[1]}. Keep one.")
        return super().parse_args(ctx, args)


def flag(name: str, text: str, panel: str, metavar: str | None = None, **settings: Any) -> Any:
    return typer.Option(name, help=text, rich_help_panel=panel, metavar=metavar, show_default=False, **settings)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command, with each dataclass parameter spread into its fields for Typer, and numbers read as typed.

    The command gets every `--rules` as one text, for `read_rules`.
    """
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def run(**typed: Any) -> None:
        # A shell leaves the ~ in --out=~/result.json as it is.
        given = {name: value.expanduser() if isinstance(value, Path) else value for name, value in typed.items()}
        if "rules" in given:
            given["rules"] = ",".join(typed["rules"]) if typed["rules"] else None
        if given.get("as_json") and given.get("style", "json") not in ("json", "table"):
            raise ValueError(f"--json and --format {given['style']} ask for different things. Keep one.")
        command(**{name: groups[name](**{key: given.pop(key) for key in fields[name]}) for name in groups}, **given)

    spread = [p.replace(kind=p.KEYWORD_ONLY) for name in own for p in fields.get(name, {name: own[name]}).values()]
    vars(run)["__signature__"] = signature = inspect.Signature(list(map(_as_typed, spread)))
    run.__annotations__ = {name: each.annotation for name, each in signature.parameters.items()}  # Typer reads both.
    return run


def _as_typed(parameter: inspect.Parameter) -> inspect.Parameter:
    kind, info = get_args(parameter.annotation)
    if parameter.name == "rules":
        return parameter.replace(annotation=Annotated[list[str] | None, info])
    is_whole = kind in (int, int | None)
    if not is_whole and kind not in (float, float | None):
        return parameter

    def parse(typed: str | float) -> float:
        from belote_env.checks import whole_number
        from belote_env.typed import read_number, read_whole

        try:
            if not is_whole:
                return read_number(str(typed), often_thousands=parameter.name == "ms")
            number = read_whole(str(typed))
            return number if info.min is None else whole_number("It", number, info.min, info.max)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None

    lenient = copy.copy(info)
    lenient.parser, lenient.metavar = parse, info.metavar or ("N" if is_whole else "X")
    return parameter.replace(annotation=Annotated[kind, lenient])
