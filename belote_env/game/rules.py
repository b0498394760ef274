"""Which game is played, the switches on which its tables differ, and the presets."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields
from functools import lru_cache, wraps
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from belote_env.checks import choice_index, unknown, whole_number
from belote_env.engine.deal import GAMES, GAMES_BY_NAME, game_of
from belote_env.engine.game import Game
from belote_env.engine.state import Array, State
from belote_env.typed import read_switch, read_whole, split_options, whole_if_exact

MAX_TARGET = 30_000  # Observations give totals 16 bits.
_CLASSIC = GAMES[0]
_USUAL = {name: value for game in GAMES for name, value in game.switches.items()}  # For each switch's type.
_Class = TypeVar("_Class", bound=type)


def _with_defaults_by_game(rules: _Class) -> _Class:
    """A dataclass has one default for each field. This takes them from the game, and sets other games' to `None`."""
    assign: Callable[..., None] = vars(rules)["__init__"]

    @wraps(assign)
    def initialise(self: Any, **given: Any) -> None:
        choice_index("game", given.setdefault("game", _CLASSIC.name), tuple(GAMES_BY_NAME))
        game = GAMES_BY_NAME[given["game"]]
        for name, value in given.items():
            if name in _USUAL and name not in game.switches and value is not None:
                owner = next(other.name for other in GAMES if name in other.switches)
                raise ValueError(
                    f"The rule {name} belongs to the game {owner}, not to {game.name}, "
                    f"whose rules are: {', '.join(game.switches)}."
                )
        assign(self, **{**dict.fromkeys(_USUAL), **game.switches, **given})

    setattr(rules, "__init__", initialise)  # noqa: B010 - Assigning it would not type-check.
    return rules


@_with_defaults_by_game
@dataclass(frozen=True, kw_only=True)
class Rules:
    """The game and its switches. The defaults are the `standard` preset, or with `game="contree"` that one.

    A switch that the game does not have is `None`.

    Attributes:
        overtrump_partner: A trump played on a winning partner must beat the best trump if it can.
        must_undertrump: A player who is void and cannot beat an opponent's trump must still play one.
        tie: Classic. Who wins equal totals: `"takers"`, `"defenders"`, or `"litige"` to hold the takers' points.
        belote_counts: Classic. The Belote counts toward making the contract.
        belote_on_failure: Classic. Who scores failing takers' Belote: `"defenders"` or `"holder"`.
        belote_called: The Belote becomes public when its first card is played.
        target: The total that ends a match.
        game: `"classic"` or `"contree"`.
        declarations: Classic. Runs and carrés are announced and scored.
        scoring: Contrée. `"ffb"`, `"bids"` or `"colver"`.
        no_trump: Contrée. No-trump and all-trump may be bid.
    """

    overtrump_partner: bool = True
    must_undertrump: bool = True
    tie: Literal["takers", "defenders", "litige"] | None = "takers"
    belote_counts: bool | None = True
    belote_on_failure: Literal["defenders", "holder"] | None = "defenders"
    belote_called: bool = False
    target: int = 1000
    game: Literal["classic", "contree"] = "classic"
    declarations: bool | None = False
    scoring: Literal["ffb", "bids", "colver"] | None = None
    no_trump: bool | None = None

    def __post_init__(self) -> None:
        game = GAMES_BY_NAME[self.game]
        for name, usual in game.switches.items():
            if isinstance(usual, bool) and not isinstance(getattr(self, name), bool):
                raise ValueError(f"The rule {name} must be True or False, not {getattr(self, name)!r}.")
        for name, choices in game.choices.items():
            choice_index(f"{name} rule", getattr(self, name), choices)
        object.__setattr__(self, "target", whole_number("The rule target", self.target, 1, MAX_TARGET))

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{name}={value!r}' for name, value in switches_of(self).items())})"

    @staticmethod
    def of(rules: "RulesLike") -> "Rules":
        """Read text such as `ffb` or `ffb,target=300`, a mapping of the switches that differ, or a `Rules`."""
        if isinstance(rules, Rules):
            return rules
        if isinstance(rules, Mapping):
            switches = [field.name for field in fields(Rules)]
            for name in rules:
                if name not in switches:
                    raise unknown("rule", name, switches)
            return Rules(**{name: whole_if_exact(value) for name, value in rules.items()})
        if isinstance(rules, str) and _plain(rules) in PRESETS:
            return PRESETS[_plain(rules)]
        if isinstance(rules, str) and "=" in rules:
            return read_rules(rules)
        raise unknown("rules preset", rules, PRESETS)

    def to_json(self) -> str | dict[str, Any]:
        """The shortest form that `Rules.of` reads back: a preset's name, or the switches that differ."""
        for name, preset in PRESETS.items():
            if self == preset:
                return name
        usual = GAMES_BY_NAME[self.game].switches
        return {name: value for name, value in switches_of(self).items() if value != usual.get(name)}


RulesLike: TypeAlias = Rules | str | Mapping[str, Any]

PRESETS = {name: Rules.of({"game": game.name, **switches}) for game in GAMES for name, switches in game.presets.items()}


def _plain(name: str) -> str:
    return name.strip().lower().replace("é", "e").replace("_", "-")


def switches_of(rules: Rules) -> dict[str, Any]:
    """Every switch of the game, as files and outside bots get them. The plain classic game has its first seven."""
    named = {} if rules.game == _CLASSIC.name else {"game": rules.game}
    switches = named | {name: getattr(rules, name) for name in GAMES_BY_NAME[rules.game].switches}
    return {name: value for name, value in switches.items() if (name, value) not in _CLASSIC.implied.items()}


@lru_cache(maxsize=256)
def game_for(rules: Rules) -> Game:
    return next(game for game in GAMES if asdict(rules).items() >= {"game": game.name, **game.implied}.items())


@lru_cache(maxsize=256)
def worst_margin(rules: Rules) -> int:
    """The most by which a side can lose a deal."""
    return game_for(rules).worst_margin(asdict(rules))


def read_rules(text: str | None, over: RulesLike = "standard") -> Rules:
    """The rules in text such as `ffb,target=500`, laid `over` those that a file, a record or a policy gives.

    A switch changes only itself. A preset replaces the preset beneath, but never drops a switch that was changed there.
    """
    beneath = Rules.of(over)
    if text is None:
        return beneath
    items = [item.strip().lower() for item in split_options(text)]
    presets = {Rules.of(item): item for item in items if "=" not in item}
    if len(presets) > 1:
        raise ValueError(f"The rules name several presets: {', '.join(presets.values())}. Keep one.")
    chosen: dict[str, Any] = {}
    for name, _, typed in (map(str.strip, item.partition("=")) for item in items if "=" in item):
        name = name.replace("-", "_")
        if chosen.setdefault(name, value := rule_value(name, typed)) != value:
            raise ValueError(f"The rule {name} is given twice, as {chosen[name]} and {value}. Keep one.")
    base = next(iter(presets), beneath)
    if chosen.get("game", base.game) != base.game:
        if presets:
            raise ValueError(f"The preset {presets[base]} is for the game {base.game}, not {chosen['game']}. Keep one.")
        base = Rules.of({"game": chosen["game"]})
    rules = Rules.of(switches_of(base) | chosen)
    for name, value in _changed_switches(beneath).items():
        if name not in chosen and (instead := getattr(rules, name)) not in (value, None):
            raise ValueError(
                f"The rules {text} would drop {name}={value} from those that they change. "
                f"Say which you want: {text},{name}={value} or {text},{name}={instead}."
            )
    return rules


def _changed_switches(rules: Rules) -> dict[str, Any]:
    """Where the rules differ from the nearest preset."""
    presets = (preset for preset in PRESETS.values() if preset.game == rules.game)
    changes = ({k: value for k, value in asdict(rules).items() if value != getattr(preset, k)} for preset in presets)
    return min(changes, key=len)


def rule_value(name: str, typed: str) -> Any:
    """A switch's value, from what was typed. `Rules` explains anything that is left as text."""
    usual = _USUAL.get(name)
    if isinstance(usual, bool):
        return {"1": True, "0": False}.get(typed, typed) if (switch := read_switch(typed)) is None else switch
    return read_whole(typed) if isinstance(usual, int) else _plain(typed)


@lru_cache(maxsize=256)
def _blank_record(rules: Rules) -> bytes:
    game = game_for(rules)
    state = np.zeros(1, game.record)
    for name in game.switches.keys() - game.implied.keys():
        value = getattr(rules, name)
        state[name] = game.choices[name].index(value) if name in game.choices else value
    return state.tobytes()


def blank_states(count: int, rules: Rules) -> Array:
    """Engine records that hold these rules and no cards yet."""
    return np.frombuffer(bytearray(_blank_record(rules)) * count, game_for(rules).record)


def rules_in(state: State) -> Rules:
    game = game_of(state)
    return _rules_of(game, tuple(int(state[name]) for name in game.switches if name not in game.implied))


@lru_cache(maxsize=256)
def _rules_of(game: Game, stored: tuple[int, ...]) -> Rules:
    names = (name for name in game.switches if name not in game.implied)
    switches = {
        name: game.choices[name][value] if name in game.choices else type(game.switches[name])(value)
        for name, value in zip(names, stored, strict=True)
    }
    return Rules.of({"game": game.name, **game.implied, **switches})
