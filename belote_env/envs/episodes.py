"""The options that every environment shares, and the engine records that they set up."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from belote_env.checks import choice_index, unknown, whole_number
from belote_env.encoding.layouts import Encoding, encoding_for
from belote_env.engine.batch import begin_games
from belote_env.engine.deal import redeal
from belote_env.engine.episode import NO_LIMIT, new_slots
from belote_env.engine.state import Array
from belote_env.game.notation import parse_deck
from belote_env.game.rules import Rules, blank_states, game_for
from belote_env.memory import require_memory
from belote_env.seeding import signed

EPISODES = ("deal", "match")
REWARDS = ("margin", "win", "trick")
MAX_THROW_INS = 20
MAX_GAMES = 1 << 28
_RESET_OPTIONS = ("deck", "dealer")


@dataclass(frozen=True)
class EpisodeOptions:
    rules: Rules
    episode: str = "deal"
    reward: str = "margin"
    encoding_name: str = "compact"
    suit_order: str = "absolute"
    max_throw_ins: int = MAX_THROW_INS

    def __post_init__(self) -> None:
        choice_index("episode", self.episode, EPISODES)
        choice_index("reward", self.reward, REWARDS)
        whole_number("max_throw_ins", self.max_throw_ins, 1, NO_LIMIT)
        Encoding(self.encoding_name, self.suit_order)

    @cached_property
    def encoding(self) -> Encoding:
        return encoding_for(game_for(self.rules), self.encoding_name, self.suit_order, scores=self.episode == "match")

    def checked_count(self, count: int, name: str, bytes_an_entry: float) -> int:
        """A number of games that fits in memory, with so many bytes for each entry of an observation."""
        count = whole_number(f"The number of games, {name},", count, 1, MAX_GAMES)
        require_memory({name: count * (4 * game_for(self.rules).record.itemsize + bytes_an_entry * self.encoding.size)})
        return count

    def begin(self, count: int, seed: int, *, first_slot: int = 0, episode: int | Array = 0) -> tuple[Array, Array]:
        """The states and slots of `count` games at the start of an episode."""
        options = {"reward": REWARDS.index(self.reward), "max_throw_ins": self.max_throw_ins}
        states = blank_states(count, self.rules)
        slots = new_slots(count, signed(seed), first_slot, episode, is_match=self.episode == "match", **options)
        begin_games(0, count, states, slots)
        return states, slots


def apply_reset_options(states: Array, options: Mapping[str, Any]) -> None:
    if not isinstance(options, Mapping):
        raise ValueError(f"The reset options are a dict with the keys 'deck' or 'dealer', not {options!r}.")
    for name, value in options.items():
        is_api_test = name == "options" and type(value) is int and value == len(options) == 1  # PettingZoo's.
        if name not in _RESET_OPTIONS and not is_api_test:
            raise unknown("reset option", name, _RESET_OPTIONS)
    deck, dealer = options.get("deck"), options.get("dealer")
    if deck is not None:
        states["deck"] = parse_deck(deck)
    redeal(states[0], whole_number("The dealer", states["dealer"][0] if dealer is None else dealer, 0, 3))
