"""Who sits where in a learner's games. The mix is fixed for each game slot."""

import numpy as np

from belote_agents.baselines.kernels import BASELINES
from belote_agents.driver.kernels import LEARNER, SNAPSHOT, compiled_holder
from belote_agents.driver.mixes import share_out
from belote_agents.driver.player import Player
from belote_agents.registry.making import make
from belote_agents.registry.specs import built_in_spec, split_spec
from belote_env.engine.state import BIDDING, PLAYING, Array
from belote_env.seeding import derive_seed
from belote_training.run.config import SELF, SNAPSHOTS, TrainConfig

_GOLDEN_RATIO = 0.6180339887498949  # Its multiples spread partners evenly over every opponent's games.
_FIRST_GUEST_LABEL = 5  # Guests' seeds are numbered from here.


def baseline_kind(spec: str) -> int | None:
    """The compiled baseline behind a spec, if there is one."""
    versions = [f"{name}-v1" for name in BASELINES]
    return versions.index(name) if (name := built_in_spec(spec)) in versions else None


class Seating:
    """The driver's table for `count` games. The learner always holds at least one seat of each.

    Guests are the agents that act from Python: all but the learner, its snapshots and the compiled baselines.
    """

    def __init__(self, config: TrainConfig, count: int, allow_code: bool) -> None:
        self._config, self._allow_code = config, allow_code
        self._guest_specs: list[str] = []
        games = np.arange(count)
        opponents = np.array([self._holders(spec) for spec in config.opponents])
        partners = np.array([self._holders(spec) for spec in config.partners])
        opponent = opponents[share_out(config.opponents.values(), (games + 0.5) / count)]
        self.holders: Array = np.repeat(opponent[:, None], 4, axis=1)
        self.holders[games, games % 4] = self._holders(SELF)
        self.holders[games, (games + 2) % 4] = partners[share_out(config.partners.values(), games * _GOLDEN_RATIO % 1)]
        with_snapshot = np.flatnonzero((self.holders == SNAPSHOT).any(axis=(1, 2)))
        self.snapshot_games = slice(int(with_snapshot[0]), int(with_snapshot[-1]) + 1) if len(with_snapshot) else None
        self.guests = [self._guest(index, 0) for index in range(len(self._guest_specs))]

    def _holders(self, spec: str) -> list[int]:
        """Who bids and who plays for a seat."""
        if spec not in (SELF, SNAPSHOTS):
            parts = split_spec(spec)
            return [self._holder(parts[0]), self._holder(parts[-1])]
        holders = [LEARNER if spec == SELF else SNAPSHOT] * 2
        if self._config.learn != "both":
            holders[PLAYING if self._config.learn == "bidding" else BIDDING] = self._holder(self._config.fixed_part)
        return holders

    def _holder(self, spec: str) -> int:
        if (kind := baseline_kind(spec)) is not None:
            return compiled_holder(kind)
        if spec not in self._guest_specs:
            self._guest_specs.append(spec)
        return self._guest_specs.index(spec)

    def _guest(self, index: int, seed: int) -> Player:
        own_seed = derive_seed(seed, "guest", _FIRST_GUEST_LABEL + index)
        return Player(make(self._guest_specs[index], own_seed, allow_code=self._allow_code))

    def reseed_guests(self, seed: int) -> None:
        """Built-in bots are seeded anew for each iteration, so a resumed run meets the same moves."""
        for index, spec in enumerate(self._guest_specs):
            if built_in_spec(spec):
                self.guests[index] = self._guest(index, seed)
