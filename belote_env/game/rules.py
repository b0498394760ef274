"""The switches on which tables differ, and the two presets."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np

from belote_env.engine.state import STATE, Array, State
from belote_env.errors import choice_index, unknown, whole_number
from belote_env.typed import read_switch, read_whole, split_options, whole_if_exact

MAX_TARGET = 30_000  # Observations give totals 16 bits.
_TIES = ("takers", "defenders", "litige")
_BELOTE_ON_FAILURE = ("defenders", "holder")
_FLAGS = ("overtrump_partner", "must_undertrump", "belote_counts", "belote_called")


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The rule switches. The defaults are the `standard` preset.

    Attributes:
        overtrump_partner: A trump played on a winning partner must beat the best trump if it can.
        must_undertrump: A player who is void and cannot beat an opponent's trump must still play one.
        tie: Who wins equal totals: `"takers"`, `"defenders"`, or `"litige"` to hold the takers' points.
        belote_counts: The Belote counts toward making the contract.
        belote_on_failure: Who scores failing takers' Belote: `"defenders"` or `"holder"`.
        belote_called: The Belote becomes public when its first card is played.
        target: The total that ends a match.
    """

    overtrump_partner: bool = True
    must_undertrump: bool = True
    tie: Literal["takers", "defenders", "litige"] = "takers"
    belote_counts: bool = True
    belote_on_failure: Literal["defenders", "holder"] = "defenders"
    belote_called: bool = False
    target: int = 1000

    def __post_init__(self) -> None:
        for flag in _FLAGS:
            if not isinstance(getattr(self, flag), bool):
                raise ValueError(f"The rule {flag} must be True or False, not {getattr(self, flag)!r}.")
        choice_index("tie rule", self.tie, _TIES)
        choice_index("belote_on_failure rule", self.belote_on_failure, _BELOTE_ON_FAILURE)
        object.__setattr__(self, "target", whole_number("The rule target", self.target, 1, MAX_TARGET))

    @staticmethod
    def of(rules: "RulesLike") -> "Rules":
        """Read a preset's name, a mapping of the switches that differ from `standard`, or a `Rules`."""
        if isinstance(rules, Rules):
            return rules
        if isinstance(rules, Mapping):
            switches = [field.name for field in fields(Rules)]
            for name in rules:
                if name not in switches:
                    raise unknown("rule", name, switches)
            return Rules(**{name: whole_if_exact(value) for name, value in rules.items()})
        if isinstance(rules, str) and rules.strip().lower() in PRESETS:
            return PRESETS[rules.strip().lower()]
        raise unknown("rules preset", rules, PRESETS)

    def to_json(self) -> str | dict[str, Any]:
        """The shortest form that `Rules.of` reads back: a preset's name, or the switches that differ."""
        for name, preset in PRESETS.items():
            if self == preset:
                return name
        return {name: value for name, value in asdict(self).items() if value != getattr(PRESETS["standard"], name)}


RulesLike: TypeAlias = Rules | str | Mapping[str, Any]

PRESETS = {
    "standard": Rules(),
    "ffb": Rules(overtrump_partner=False, tie="litige", belote_on_failure="holder", belote_called=True),
}


def read_rules(text: str, preset: RulesLike = "standard") -> Rules:
    """The rules in text such as `ffb,target=500`. Switches with no preset before them change `preset`."""
    items = sorted((item.strip().lower() for item in split_options(text)), key=lambda item: "=" in item)
    switches = asdict(Rules.of(preset if "=" in items[0] else items.pop(0)))
    chosen: dict[str, Any] = {}
    for name, _, typed in (map(str.strip, item.partition("=")) for item in items):
        name = name.replace("-", "_")
        if chosen.setdefault(name, value := rule_value(name, typed)) != value:
            raise ValueError(f"The rule {name} is given twice, as {chosen[name]} and {value}. Keep one.")
    return Rules.of(switches | chosen)


def rule_value(name: str, typed: str) -> Any:
    """A switch's value, from what was typed. `Rules` explains anything that is left as text."""
    usual = getattr(Rules(), name, None)
    if isinstance(usual, bool):
        return {"1": True, "0": False}.get(typed, typed) if (switch := read_switch(typed)) is None else switch
    return read_whole(typed) if isinstance(usual, int) else typed.lower()


@lru_cache(maxsize=256)
def _blank_record(rules: Rules) -> bytes:
    state = np.zeros(1, STATE)
    for flag in _FLAGS:
        state[flag] = getattr(rules, flag)
    state["tie"] = _TIES.index(rules.tie)
    state["holder_keeps_belote"] = rules.belote_on_failure == "holder"
    state["target"] = rules.target
    return state.tobytes()


def blank_states(count: int, rules: Rules) -> Array:
    """Engine records that hold these rules and no cards yet."""
    return np.tile(np.frombuffer(_blank_record(rules), np.uint8), count).view(STATE)


def rules_in(state: State) -> Rules:
    switches: dict[str, Any] = {flag: bool(state[flag]) for flag in _FLAGS}
    switches["tie"] = _TIES[state["tie"]]
    switches["belote_on_failure"] = _BELOTE_ON_FAILURE[state["holder_keeps_belote"]]
    return Rules(target=int(state["target"]), **switches)
