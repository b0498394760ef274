"""A round under each of a run's sets of rules, mixed into batches while the network learns from the first ones."""

import itertools
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from belote_agents.networks.player_model import PlayerModel
from belote_agents.protocol.agent import BatchedAgent
from belote_agents.table.kernels import LEARNER
from belote_env.backends.cpu import CPU
from belote_env.engine.bits.suit_order import ABSOLUTE
from belote_env.seeding import derive_seed
from belote_training.learners.games import TrainingGames
from belote_training.learners.iteration.decisions import Decisions, RolloutPlayers
from belote_training.learners.iteration.examples import Examples
from belote_training.learners.iteration.helpers import Helpers
from belote_training.learners.iteration.settings import IterationConfig
from belote_training.models.ranks import Ranks
from belote_training.models.tensors import Tensors, prefixed, section

_PART_SIZE = 1024  # Decisions. A thread takes one part at a time.


class Rounds:
    def __init__(self, config: IterationConfig, ranks: Ranks, allow_code: bool, helpers: Helpers) -> None:
        self._helpers, self.variants = helpers, dict[str, Decisions]()
        for number, (rules, share) in enumerate(config.rule_shares.items()):
            count = max(1, round(share * config.iteration.games))
            games = TrainingGames(config, count, ABSOLUTE, CPU, ranks, allow_code, number)
            self.variants[f"games{number or ''}"] = Decisions(config, rules, games, helpers)
        self.other_players = games.table.seating.parts
        self.size = sum(each.played.size for each in self.variants.values())

    @property
    def learners_moves(self) -> int:
        return sum(int((each.movers == LEARNER).sum()) for each in self.variants.values())

    def _seeded(self, seed: int) -> Iterator[tuple[Decisions, int]]:
        return ((each, derive_seed(seed, name)) for name, each in self.variants.items())

    def learn_chances(self, players: RolloutPlayers, seed: int) -> None:
        for each, key in self._seeded(seed):
            each.learn_chances(players, key)

    def play(self, model: PlayerModel, teacher: int, snapshot: BatchedAgent, seed: int, optimism: float = 0.0) -> None:
        for each, key in self._seeded(seed):
            each.play(model, teacher, snapshot, key, optimism)

    def batches(self, players: RolloutPlayers | None, size: int, seed: int) -> Iterator[list[Examples]]:
        """The examples of about `size` decisions at a time, in parts."""
        jobs = [job for each, key in self._seeded(seed) for job in each.parts(players, min(size, _PART_SIZE), key)]
        shuffled = [jobs[at] for at in np.random.default_rng(seed).permutation(len(jobs))]
        parts = self._helpers.in_order(shuffled, can_wait=True)
        with closing(parts):
            for batch in np.array_split(range(len(jobs)), min(len(jobs), max(1, round(self.size / size)))):
                yield list(itertools.islice(parts, len(batch)))

    def save(self) -> Tensors:
        return {key: kept for name, each in self.variants.items() for key, kept in prefixed(name, each.save()).items()}

    def load(self, saved: Tensors) -> None:
        for name, each in self.variants.items():
            each.load(section(name, saved))
