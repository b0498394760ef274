"""A learner's games at the table: each call moves every game on by one real decision."""

import torch
from torch import Tensor

from belote_agents.table.games import Table
from belote_agents.table.kernels import LEARNER, RESTART, SNAPSHOT
from belote_agents.table.seating import Seating
from belote_env.backends.protocol import Backend
from belote_env.engine.episode import SLOT
from belote_env.engine.state import Array, as_bytes, copy_states
from belote_env.envs.episodes import EpisodeOptions
from belote_env.seeding import derive_seed
from belote_training.learners.config import SELF, SNAPSHOTS, TrainConfig
from belote_training.learners.seating import mixes_of
from belote_training.models.ranks import Ranks
from belote_training.models.tensors import Tensors


class TrainingGames:
    """`count` games for this rank, on deals that no other rank plays. The learner's actions follow `layout`.

    `variant` numbers the run's sets of rules, of which the first is its own.
    """

    def __init__(
        self,
        config: TrainConfig,
        count: int,
        layout: int,
        backend: Backend,
        ranks: Ranks,
        allow_code: bool,
        variant: int = 0,
    ) -> None:
        self.count, self.layout, self.backend, self._ranks = count, layout, backend, ranks
        self._options = EpisodeOptions(list(config.rule_shares)[variant], config.episode, config.reward)
        self._single_deals = round(count * config.single_deals)
        self._seed = derive_seed(config.seed, "training deals", *[variant] * (variant > 0))
        mixes = mixes_of(config, {SELF: LEARNER, SNAPSHOTS: SNAPSHOT}, allow_code)
        seating = Seating.around_learner(0, config.learn, mixes)
        self.table = Table(*self._dealt(episode=0), seating, self._seed, ending=RESTART, layout=layout, backend=backend)

    def _dealt(self, episode: int) -> tuple[Array, Array]:
        first = self._ranks.rank * self.count
        states, slots = self._options.begin(self.count, self._seed, first_slot=first, episode=episode)
        slots["is_match"][: self._single_deals] = False
        return states, slots

    def begin_round(self) -> None:
        """Find each game's next decision, from wherever it stands."""
        self.table.advance(self.table.games)

    def play(self, actions: Tensor) -> None:
        """Fill in the other players' actions and apply them all. The table's `earned` is then what they brought."""
        with self.table.asking():
            for code, games in self.table.waiting():
                actions[games] = torch.as_tensor(self.table.ask(code, games), device=actions.device)
        self.table.earned[:] = 0
        self.table.advance(self.table.games, self.backend.share(actions))

    def save(self) -> Tensors:
        states, slots = self.backend.get(self.table.states), self.backend.get(self.table.slots)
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
            states, slots = saved["states"].numpy().view(self.table.states.dtype), saved["slots"].numpy().view(SLOT)
            self.table.take_over(copy_states(states), copy_states(slots))
        else:
            self.table.take_over(*self._dealt(unused_episode))
