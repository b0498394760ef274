"""A round of decisions: playing them, valuing their actions, and handing them out in batches."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from belote_agents.driver.kernels import LEARNER, SNAPSHOT
from belote_agents.driver.player import Player
from belote_agents.networks.player_model import PlayerModel, for_another_thread
from belote_env.backends.cpu import CPU, CpuBackend
from belote_env.encoding.raw import encoded_actions, layout_of, legal_sets, observe
from belote_env.engine.cards import NUM_ACTIONS
from belote_env.engine.state import BIDDING, STATE, as_bytes, take_states
from belote_env.engine.suit_order import ABSOLUTE
from belote_env.seeding import derive_seed
from belote_training.learners.games import TrainingGames
from belote_training.learners.iteration.kernels import Players, choose_moves, value_actions
from belote_training.models.ranks import Ranks
from belote_training.run.config import TrainConfig

_GAMES_A_JOB = 16  # Few enough to keep every thread busy to the end.


class Batch(NamedTuple):
    """Decisions on the learner's device, in the actor's suit order."""

    state: Tensor  # The observation, then the hidden cards.
    compact: Tensor  # What a copy sees.
    mask: Tensor
    holder: Tensor
    played: Tensor
    worth: Tensor  # By action.
    weight: Tensor  # Zero unless the decision is the learner's.


class Decisions:
    """Its arrays are indexed by game and tick. Games and play-outs run on the CPU, wherever the networks learn."""

    def __init__(self, config: TrainConfig, ranks: Ranks, allow_code: bool) -> None:
        self._config, self._backend = config, CpuBackend(torch.get_num_threads())
        self.games = TrainingGames(config, config.iteration.games, ABSOLUTE, CPU, ranks, allow_code)
        shape = config.iteration.games, config.iteration.horizon
        self.positions = np.zeros(shape, STATE)
        self.holders, self.played = np.zeros(shape, np.int32), np.zeros(shape, np.int64)
        self.worth, self._weight = np.zeros((*shape, NUM_ACTIONS), np.float32), np.zeros(shape, np.float32)

    def play(self, copy: PlayerModel, teacher: int, snapshot: Player, seed: int) -> None:
        """Move every game on by a round of decisions. The learner's are made by the teacher, or else by its copy."""
        driver, temperature = self.games.driver, self._config.iteration.temperature
        self.games.begin_round(seed)
        for tick in range(self.played.shape[1]):
            actions = np.zeros(len(driver.games), np.int64)
            key = derive_seed(seed, "moves", tick)
            choose_moves(driver.states, driver.movers, copy, teacher, temperature, key, actions)
            waiting = np.flatnonzero(driver.movers == SNAPSHOT)
            actions[waiting] = snapshot.act(driver.states, waiting)
            self.positions.view(np.uint8).reshape(*self.played.shape, -1)[:, tick] = as_bytes(driver.states)
            self.holders[:, tick] = driver.movers
            self.games.play(torch.from_numpy(actions), derive_seed(seed, "tick", tick))
            self.played[:, tick] = actions
        self._weight[:] = self.holders == LEARNER

    def value(self, players: Players, seed: int) -> None:
        """Play out every legal action of the learner's decisions."""
        config, table = self._config, self.games.driver.holders
        self.worth[:] = 0

        def value_games(first: int) -> None:
            games, own = (
                slice(first, first + _GAMES_A_JOB),
                Players(tuple(map(for_another_thread, players.copies)), players.teacher),
            )
            decisions = self.positions[games], self.holders[games], self.played[games], table[games]
            scoring = layout_of(config.encoding), config.iteration.blur, config.episode == "match"
            key = derive_seed(seed, "play-outs", first)
            value_actions(*decisions, own, *scoring, key, np.zeros(3, STATE), self.worth[games])

        self._backend.each(value_games, range(0, len(table), _GAMES_A_JOB))
        self._weigh_by_stage()

    def _weigh_by_stage(self) -> None:
        """Luck swamps a bid's value and barely touches a late card's, so noisy stages of the deal count for less."""
        positions, worth = self.positions.reshape(-1), self.worth.reshape(-1, NUM_ACTIONS)
        counts, own = np.bitwise_count(legal_sets(positions)), self._weight.reshape(-1)
        stage = np.where(positions["phase"] == BIDDING, 0, 1 + positions["num_played"] // 4)
        variance = np.einsum("ij,ij->i", worth, worth) / counts - (worth.sum(1) / counts) ** 2
        noise = 5 + np.sqrt(np.bincount(stage, variance.clip(min=0)) / np.bincount(stage, own).clip(min=1))
        own /= noise[stage]

    def batches(self, size: int, device: torch.device) -> Iterator[Batch]:
        """Every decision once, shuffled. Each rank gets the same number of batches."""
        order, encoding = torch.randperm(self.played.size).numpy(), self._config.encoding
        for rows in np.array_split(order, max(1, len(order) // size)):
            positions = take_states(self.positions.reshape(-1), rows)
            seats = positions["to_act"].astype(np.int64)
            state, mask, _ = observe(positions, seats, encoding, self._backend, hidden=True)
            compact = observe(positions, seats, replace(encoding, name="compact"))[0]
            holder, played, weight = (array.reshape(-1)[rows] for array in (self.holders, self.played, self._weight))
            worth = self.worth.reshape(-1, NUM_ACTIONS)[rows]
            arrays = state, compact, mask, holder, encoded_actions(positions, played, encoding), worth, weight
            yield Batch(*(torch.from_numpy(array).to(device) for array in arrays))
