"""Who sits where in each of the learner's games."""

import numpy as np

from belote_agents.agent import Agent
from belote_agents.baselines.kernels import BASELINES
from belote_agents.specs import built_in_spec, make, split_spec
from belote_env.engine.state import BIDDING, PLAYING, Array
from belote_env.seeding import derive_seed
from belote_training.config import SELF, SNAPSHOTS, TrainConfig
from belote_training.native.kernels import FIRST_GUEST, LEARNER, SNAPSHOT
from belote_training.pool import share_out

_GOLDEN_RATIO = 0.6180339887498949  # Its multiples spread partners evenly over every opponent's games.


def baseline_number(spec: str) -> int | None:
    """The compiled kernel behind a spec, if there is one."""
    versions = [f"{name}-v1" for name in BASELINES]
    return versions.index(name) if (name := built_in_spec(spec)) in versions else None


class Seating:
    """`control[game, phase, seat]` names who acts. The learner always holds at least one seat of a game."""

    def __init__(self, config: TrainConfig, allow_code: bool) -> None:
        self._config, self._allow_code = config, allow_code
        self._guest_specs: list[str] = []
        games = np.arange(config.ppo.games)
        opponents = np.array([self._controllers(spec) for spec in config.opponents])
        partners = np.array([self._controllers(spec) for spec in config.partners])
        opponent = opponents[share_out(config.opponents, (games + 0.5) / len(games))]
        partner = partners[share_out(config.partners, games * _GOLDEN_RATIO % 1)]
        self.control: Array = np.repeat(opponent[:, :, None], 4, axis=2)
        self.control[games, :, games % 4] = self._controllers(SELF)
        self.control[games, :, (games + 2) % 4] = partner
        with_snapshot = np.flatnonzero((self.control == SNAPSHOT).any(axis=(1, 2)))
        self.snapshot_games = slice(int(with_snapshot[0]), int(with_snapshot[-1]) + 1) if len(with_snapshot) else None
        self.guests: dict[int, Agent] = {}

    def _controllers(self, spec: str) -> list[int]:
        """Who bids and who plays for a seat."""
        if spec not in (SELF, SNAPSHOTS):
            parts = split_spec(spec)
            return [self._controller(parts[0]), self._controller(parts[-1])]
        controllers = [LEARNER if spec == SELF else SNAPSHOT] * 2
        if self._config.learn != "both":
            phase = PLAYING if self._config.learn == "bidding" else BIDDING
            controllers[phase] = self._controller(split_spec(self._config.fixed)[-1 if phase == PLAYING else 0])
        return controllers

    def _controller(self, spec: str) -> int:
        if (number := baseline_number(spec)) is not None:
            return number
        if spec not in self._guest_specs:
            self._guest_specs.append(spec)
        return FIRST_GUEST + self._guest_specs.index(spec)

    def seat_guests(self, seed: int) -> None:
        """Built-in bots are seeded anew for each iteration, so a resumed run meets the same moves."""
        for number, spec in enumerate(self._guest_specs, FIRST_GUEST):
            if number not in self.guests or built_in_spec(spec):
                self.guests[number] = make(spec, derive_seed(seed, "guest", number), allow_code=self._allow_code)
