"""Who may sit where: a role for each seat and phase, and a weighted mix of players for each role."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from belote_agents.protocol.lineup import LEARNED_PHASES
from belote_agents.table.instances import Instances
from belote_agents.table.kernels import LEARNER, SNAPSHOT, SeatDraw, baseline_code
from belote_agents.table.players import Bot, Part, Player, require_one_seat
from belote_env.engine.state import BIDDING, PLAYING, Array

Mix: TypeAlias = Bot | Mapping[Any, float] | Sequence[Bot | tuple[Bot, float]]
"""As users give one."""
Half: TypeAlias = Player | int
"""A player, or a code for the caller."""
Choice: TypeAlias = Half | tuple[Half, Half]
"""Who takes a seat, or who bids there and who plays the cards."""

OPPONENTS, FALLBACK, PARTNER, OWN = range(4)


def read_mix(role: str, mix: Mix) -> list[tuple[Bot, float]]:
    """The bots and weights in one bot, a list of bots or of (bot, weight) pairs, or a mapping to weights."""
    items: Any = mix.items() if isinstance(mix, Mapping) else mix if isinstance(mix, list | tuple) else [mix]
    pairs = [item if isinstance(item, tuple | list) and len(item) == 2 else (item, 1.0) for item in items]
    for bot, weight in pairs:
        if isinstance(weight, bool) or not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise ValueError(f"In {role}, the weight of {bot!r} must be a number from zero up, not {weight!r}.")
    if not any(weight for _, weight in pairs):
        raise ValueError(f"{role} needs at least one agent with a weight above zero.")
    return [(bot, float(weight)) for bot, weight in pairs if weight]


class Seating:
    """Each episode draws one choice for each role.

    Attributes:
        parts: Those that are asked from Python, by code.
        instances: Their agents, which last until `close`.
        roles: `(4, 2)`: the role of each seat in each phase.
        odds: For each role and each choice of any role, the share of the role's weight up to and with that choice.
        codes: `(choices, 4, 2)`: who bids and who plays the cards, if a choice holds that seat.
        streams: `(4, 2)`: names the random numbers of each seat in each phase.
    """

    def __init__(
        self, roles: Array, mixes: Mapping[int, Sequence[tuple[Choice, float]]], streams: Array | None = None
    ) -> None:
        self.parts: list[Part] = []
        self.roles, self.streams = roles, np.arange(8).reshape(4, 2) if streams is None else streams
        self.codes = np.array([self._codes(choice) for mix in mixes.values() for choice, _ in mix], np.int32)
        self.odds, first = np.zeros((max(mixes) + 1, len(self.codes))), 0
        for role, mix in mixes.items():
            bounds = np.cumsum([weight for _, weight in mix])
            self.odds[role, first : first + len(mix)] = bounds / bounds[-1]
            first += len(mix)
        self.seats_caller = bool(np.isin(self.codes, (LEARNER, SNAPSHOT)).any())
        # With no caller to wait for, one instance at each seat can follow game after game.
        self.one_game_at_a_time = not self.seats_caller and not all(part.traits.batches for part in self.parts)
        self.instances = [Instances(part, one_game_at_a_time=self.one_game_at_a_time) for part in self.parts]

    @classmethod
    def fixed(cls, choices: Sequence[Choice], streams: Array | None = None) -> "Seating":
        """The same four in every episode."""
        roles = np.repeat(np.arange(4), 2).reshape(4, 2)
        return cls(roles, {seat: [(choice, 1.0)] for seat, choice in enumerate(choices)}, streams)

    @classmethod
    def around_learner(cls, seat: int, learn: str, mixes: Mapping[int, Sequence[tuple[Choice, float]]]) -> "Seating":
        """With no mix for `PARTNER`, the learner holds its whole side. `FALLBACK` does what it does not learn."""
        for choice, _ in mixes.get(PARTNER, ()):
            for half in choice if isinstance(choice, tuple) else [choice]:
                if isinstance(half, Player):
                    require_one_seat(half, "a partner")
        roles = np.full((4, 2), OPPONENTS)
        roles[seat] = FALLBACK
        roles[seat, LEARNED_PHASES[learn]] = OWN
        roles[seat ^ 2] = PARTNER if PARTNER in mixes else roles[seat]
        return cls(roles, {**mixes, OWN: [(LEARNER, 1.0)]})

    @property
    def seat_draw(self) -> SeatDraw:
        return self.roles, self.odds, self.codes, self.streams

    def close(self) -> None:
        """Drop the agents. Any that is asked again is made anew."""
        for instances in self.instances:
            instances.close()

    def _codes(self, choice: Choice) -> list[tuple[int, int]]:
        bidder, card_player = choice if isinstance(choice, tuple) else (choice, choice)
        return [(self._code(bidder, seat, BIDDING), self._code(card_player, seat, PLAYING)) for seat in range(4)]

    def _code(self, half: Half, seat: int, phase: int) -> int:
        if isinstance(half, int):
            return half
        if (part := half.part_at(seat, phase)).baseline is not None:
            return int(baseline_code(part.baseline))
        if not any(part is known for known in self.parts):
            self.parts.append(part)
        return next(code for code, known in enumerate(self.parts) if known is part)
