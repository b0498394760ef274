"""A learner's games on the driver: each call moves every game on by one real decision."""

from typing import Any

import torch
from torch import Tensor

from belote_agents.driver.driver import Conduct, Driver
from belote_agents.driver.kernels import RESTART
from belote_env.backends.protocol import Backend
from belote_env.engine.episode import SLOT
from belote_env.engine.state import as_bytes
from belote_env.envs.episodes import EpisodeOptions
from belote_env.seeding import derive_seed
from belote_training.learners.seating import Seating
from belote_training.models.ranks import Ranks
from belote_training.models.tensors import Tensors
from belote_training.run.config import TrainConfig

_CONDUCT = Conduct(ending=RESTART, forced="none")


class TrainingGames:
    """`count` games for this rank, on deals that no other rank plays. The learner's actions follow `layout`."""

    def __init__(
        self, config: TrainConfig, count: int, layout: int, backend: Backend, ranks: Ranks, allow_code: bool
    ) -> None:
        self.count, self.backend, self._ranks = count, backend, ranks
        self.seating, self.layout = Seating(config, count, allow_code), layout
        self._options = EpisodeOptions(config.game_rules, config.episode, config.reward)
        self._seed = derive_seed(config.seed, "training deals")
        table: dict[str, Any] = {"holders": self.seating.holders, "layout": self.layout, "backend": backend}
        self.driver = Driver(*self._dealt(episode=0), self.seating.guests, _CONDUCT, **table)

    def _dealt(self, episode: int) -> tuple[Any, Any]:
        first_slot = self._ranks.rank * self.count
        states, slots = self._options.begin(self.count, self._seed, first_slot=first_slot, episode=episode)
        return self.backend.put(states), self.backend.put(slots)

    def begin_round(self, seed: int) -> None:
        """Find each game's next decision, from wherever it stands."""
        self.seating.reseed_guests(seed)
        self.driver.advance(self.driver.games, key=derive_seed(seed, "opening"))

    def play(self, actions: Tensor, key: int) -> None:
        """Fill in the guests' actions and apply them all. The driver's `earned` is then what they brought."""
        for guest, games in self.driver.round():
            actions[games] = torch.as_tensor(self.driver.ask(guest, games), device=actions.device)
        self.driver.earned[:] = 0
        self.driver.advance(self.driver.games, self.backend.share(actions), key)

    def save(self) -> Tensors:
        states, slots = self.backend.get(self.driver.states), self.backend.get(self.driver.slots)
        unused_episode = int(self._ranks.gather([slots["episode"].max() + 1]).max())
        return {
            "states": torch.from_numpy(as_bytes(states)),
            "slots": torch.from_numpy(as_bytes(slots)),
            "place": torch.tensor([self._ranks.count, unused_episode]),
        }

    def load(self, saved: Tensors) -> None:
        """A lone process goes on mid-deal. Several start new episodes, past any that a rank has played."""
        rank_count, unused_episode = saved["place"].tolist()
        if rank_count == self._ranks.count == 1:
            record = self.driver.states.dtype
            self.driver.states = self.backend.put(saved["states"].numpy().view(record).reshape(self.count))
            self.driver.slots = self.backend.put(saved["slots"].numpy().view(SLOT).reshape(self.count))
        else:
            self.driver.states, self.driver.slots = self._dealt(unused_episode)
