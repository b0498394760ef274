"""The options that every environment shares, and the engine records that they set up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from belote_env.encoding import Encoding
from belote_env.engine.batch import begin_games
from belote_env.engine.episode import SLOT
from belote_env.engine.state import Array
from belote_env.errors import choice_index, whole_number
from belote_env.rules import Rules, blank_states
from belote_env.seeding import signed

EPISODES = ("deal", "match")
REWARDS = ("margin", "win", "trick")
MAX_THROW_INS = 20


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
        whole_number("max_throw_ins", self.max_throw_ins, 1, 2**31 - 1)
        Encoding(self.encoding_name, self.suit_order)

    @cached_property
    def encoding(self) -> Encoding:
        return Encoding(self.encoding_name, self.suit_order, scores=self.episode == "match")

    def begin(self, count: int, seed: int, *, first_slot: int = 0, episode: int | Array = 0) -> tuple[Array, Array]:
        """The states and slots of `count` games at the start of an episode."""
        states, slots = blank_states(count, self.rules), np.zeros(count, SLOT)
        slots["seed"] = signed(seed)
        slots["index"] = np.arange(first_slot, first_slot + count)
        slots["episode"] = episode
        slots["is_match"] = self.episode == "match"
        slots["reward"] = REWARDS.index(self.reward)
        slots["max_throw_ins"] = self.max_throw_ins
        begin_games(0, count, states, slots)
        return states, slots
