"""Tournaments described in TOML."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from belote_agents.registry.built_ins import HUB_PREFIX, built_in_name
from belote_agents.registry.specs import (
    members_of,
    policy_place,
    runs_code,
    searched_policy,
    split_spec,
    with_searched_policy,
)
from belote_env import Rules
from belote_env.checks import unknown
from belote_env.game.rules import read_rules
from belote_env.storage.parsing import first_problem, lower_keys, read_toml
from belote_env.storage.versions import Format
from belote_env.typed import whole_if_exact

TOURNAMENT = Format("belote-tournament")
_Whole = Annotated[int, BeforeValidator(whole_if_exact)]


class _Settings(BaseModel):
    model_config = ConfigDict(strict=True)

    format: str
    version: int
    bots: list[str] | dict[str, str]
    deals: _Whole | None = None
    matches: _Whole | None = None
    seed: _Whole | None = None
    rules: str | dict[str, Any] | None = None
    partner: str | None = None
    bidder: str | None = None
    player: str | None = None
    timeout: float | None = None
    solver_loss: bool | None = None


def read_tournament(path: Path, *, allow_code: bool) -> dict[str, Any]:
    """The arguments for `tournament` that a file gives."""
    try:
        fields = TOURNAMENT.read({"format": TOURNAMENT.name, "version": 1} | lower_keys(read_toml(path)))
        for key in fields:
            if key not in _Settings.model_fields:
                raise unknown("setting", key, _Settings.model_fields)
        settings = _Settings(**fields).model_dump(exclude_none=True, exclude={"format", "version"})
        if "rules" in settings:
            settings["rules"] = _rules(fields["rules"])

        def located(spec: str) -> str:
            spec = _beside(path.parent, spec)  # First, so that what is checked is what will be run.
            if runs_code(spec) and not allow_code:
                raise ValueError(f"{spec!r} runs outside code. If you trust the file, pass --allow-code")
            return spec

        bots = settings["bots"]
        named = bots if isinstance(bots, dict) else {spec: spec for spec in bots}
        if len(named) < len(bots):
            raise ValueError("it lists a bot twice. To enter one twice, give each a name in a [bots] table")
        settings["bots"] = {name: located(spec) for name, spec in named.items()}
        return settings | {
            role: located(settings[role]) for role in ("partner", "bidder", "player") if role in settings
        }
    except ValidationError as error:
        is_bots = error.errors()[0]["loc"][0] == "bots"
        reason = (
            'it needs bots = ["spec", ...], or a [bots] table of name = "spec"' if is_bots else first_problem(error)
        )
        raise ValueError(f"Cannot read the tournament {path}: {reason}.") from None
    except ValueError as error:
        raise ValueError(f"Cannot read the tournament {path}: {str(error).rstrip('.')}.") from None


def _rules(written: str | dict[str, Any]) -> Rules:
    return read_rules(written) if isinstance(written, str) else Rules.of(written)


def _beside(folder: Path, spec: str) -> str:
    """Prefer policy files that lie beside the tournament file, so that the folder can be moved or shared."""
    if (whole := _part_beside(folder, spec)) != spec:
        return whole
    if len(members := members_of(spec)) > 1:
        return "team:" + ",".join(_beside(folder, member) for member in members)
    parts = [_part_beside(folder, part) for part in split_spec(spec)]
    return "+".join(parts) if parts != split_spec(spec) else spec


def _part_beside(folder: Path, spec: str) -> str:
    if (place := searched_policy(spec)) and _is_policy(folder, place):
        return with_searched_policy(spec, str(folder / place))
    return str(folder / spec) if _is_policy(folder, spec) else spec


def _is_policy(folder: Path, spec: str) -> bool:
    is_a_path = not (built_in_name(spec) or spec.lower().startswith(HUB_PREFIX))
    return is_a_path and bool(spec and policy_place(str(folder / spec)))
