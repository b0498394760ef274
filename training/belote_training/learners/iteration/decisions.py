"""A round of decisions: playing them, then valuing their actions while the network learns from the first ones."""

import itertools
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from belote_agents.networks.player_model import PlayerModel, for_another_thread
from belote_agents.protocol.agent import BatchedAgent
from belote_agents.table.kernels import FIRST_COMPILED, LEARNER, SNAPSHOT, baseline_code
from belote_agents.values.along_games import SCRATCH_SIZE, value_along_games
from belote_agents.values.players import Network
from belote_env.backends.cpu import CPU
from belote_env.encoding.raw import encoded_actions, layout_of, observe
from belote_env.engine.bits.suit_order import ABSOLUTE
from belote_env.engine.state import BIDDING, Array, as_bytes
from belote_env.engine.utility import Utility
from belote_env.game.raw import views_from
from belote_env.seeding import derive_seed
from belote_training.learners.games import TrainingGames
from belote_training.learners.iteration.helpers import Helpers
from belote_training.learners.iteration.kernels import NO_TEACHER, choose_moves, pick_actions
from belote_training.models.ranks import Ranks
from belote_training.run.config import TrainConfig

_PART_SIZE = 1024  # Decisions. A larger part's activations would not stay in the processor's cache.
_LEAST_NOISE = 5.0  # In points.


class RolloutPlayers(NamedTuple):
    """Who finishes a deal in a play-out, where no compiled baseline sits."""

    models: tuple[
        PlayerModel, ...
    ]  # The learner's rollout policy, which serves its snapshots too, then each other player's.
    teacher: int  # A baseline that stands in for them all, or `NO_TEACHER`.

    def seated(self, seatings: Array) -> Array:
        """The seatings of real games, as those of play-outs."""
        stand_ins = np.maximum(seatings - LEARNER, 0) if self.teacher == NO_TEACHER else baseline_code(self.teacher)
        return np.where(seatings <= FIRST_COMPILED, seatings, stand_ins)


class Examples(NamedTuple):
    """Decisions, with every action in the actor's suit order."""

    state: Tensor  # The observation, then the hidden cards.
    compact: Tensor  # What a rollout policy sees.
    mask: Tensor
    code: Tensor  # Who decided, as the table numbers them.
    played: Tensor
    worth: Tensor  # By action, for the learner's decisions.
    valued: Tensor  # The legal actions whose worth was found.
    stage: Tensor  # 0 for a bid, and from 1 the number of the trick.

    def to(self, device: torch.device) -> "Examples":
        return Examples(*(tensor.to(device) for tensor in self))

    def weights(self) -> Tensor:
        """Luck swamps a bid's worth and barely touches a late card's, so the noisy stages of a deal count for less."""
        own, choices = self.code == LEARNER, self.valued.sum(-1)
        variance = self.worth.square().sum(-1) / choices - (self.worth.sum(-1) / choices).square()
        in_stage = (functional.one_hot(self.stage, 9) * own[:, None]).float()
        noise = (variance.clamp(min=0) @ in_stage / in_stage.sum(0).clamp(min=1)).sqrt()
        return in_stage @ (1 / (_LEAST_NOISE + noise))


class Decisions:
    """Games and play-outs run on the CPU, wherever the networks learn. `helpers` threads do nothing but play out."""

    def __init__(self, config: TrainConfig, ranks: Ranks, allow_code: bool, helpers: int) -> None:
        self._config, self._helpers = config, Helpers(helpers)
        self.games = TrainingGames(config, config.iteration.games, ABSOLUTE, CPU, ranks, allow_code)
        shape = config.iteration.games, config.iteration.horizon
        kinds = self.games.table.states.dtype, np.int32, np.int64
        self.positions, self.movers, self.played = (np.zeros(shape, kind) for kind in kinds)
        self.seatings = np.zeros((*shape, 4, 2), np.int32)

    def play(self, model: PlayerModel, teacher: int, snapshot: BatchedAgent, seed: int) -> None:
        """Move every game on by a round of decisions. The learner's are made by the teacher, or else by the model."""
        table, temperature = self.games.table, self._config.iteration.temperature
        self.games.begin_round()
        for tick in range(self.played.shape[1]):
            actions, key = np.zeros(len(table.games), np.int64), derive_seed(seed, "moves", tick)
            choose_moves(table.states, table.movers, model, teacher, temperature, key, actions)
            if len(waiting := np.flatnonzero(table.movers == SNAPSHOT)):
                actions[waiting] = snapshot.act_batch(views_from(table.states, waiting))
            self.positions.view(np.uint8).reshape(*self.played.shape, -1)[:, tick] = as_bytes(table.states)
            self.movers[:, tick], self.seatings[:, tick] = table.movers, table.seats
            self.games.play(torch.from_numpy(actions))
            self.played[:, tick] = actions

    def batches(self, players: RolloutPlayers | None, size: int, seed: int) -> Iterator[list[Examples]]:
        """The round's decisions, about `size` at a time and in parts. With `players`, their actions are valued."""
        games, horizon = self.played.shape
        order = np.random.default_rng(seed).permutation(games)
        # Parts keep their size as batches grow, because PyTorch holds on to memory for every shape that it meets.
        groups = np.array_split(order, _nearest(games, horizon, min(size, _PART_SIZE)))
        parts = self._helpers.in_order([partial(self._valued, group, players, seed) for group in groups])
        with closing(parts):
            for batch in np.array_split(range(len(groups)), _nearest(games, horizon, size)):
                yield list(itertools.islice(parts, len(batch)))

    def _valued(self, games: Array, players: RolloutPlayers | None, seed: int) -> Examples:
        encoding, movers, played = self._config.encoding, self.movers[games].ravel(), self.played[games].ravel()
        positions = self.positions.view(np.uint8)[games].view(self.positions.dtype).ravel()
        worth = np.zeros((len(played), encoding.num_actions), np.float32)
        if players is not None:
            worth[movers == LEARNER] = np.nan  # It stays for the actions that are not tried.
            key, seatings = derive_seed(seed, "play-outs", int(games[0])), self.seatings[games].reshape(-1, 4, 2)
            self._play_out(positions, movers, played, seatings, players, key, worth)
        seats = positions["to_act"].astype(np.int64)
        state, mask = observe(positions, seats, encoding, hidden=True)
        compact = observe(positions, seats, replace(encoding, name="compact"))[0]
        actions = encoded_actions(positions, played, encoding)
        stage = np.where(positions["phase"] == BIDDING, 0, 1 + positions["num_played"] // 4).astype(np.int64)
        untried = np.isnan(worth)
        arrays = state, compact, mask, movers, actions, np.where(untried, 0, worth), mask * ~untried, stage
        return Examples(*map(torch.from_numpy, arrays))

    def _play_out(
        self,
        positions: Array,
        movers: Array,
        played: Array,
        seatings: Array,
        players: RolloutPlayers,
        key: int,
        worth: Array,
    ) -> None:
        config, networks = self._config, tuple(Network(for_another_thread(model)) for model in players.models)
        actions, scratch = np.empty(len(positions), np.int64), np.zeros(SCRATCH_SIZE, positions.dtype)
        pick_actions(positions, movers, played, networks[0].model, ~key, actions)
        utility = Utility(for_match=config.episode == "match", blur=float(config.iteration.blur), in_units=True)
        seated, layout = players.seated(seatings), layout_of(config.encoding)
        value_along_games(positions, actions, played, seated, networks, utility, key, layout, scratch, worth)


def _nearest(games: int, horizon: int, size: int) -> int:
    """Into how many groups to split games, for about `size` decisions in each."""
    return min(games, max(1, round(games * horizon / size)))
