"""A round of decisions under one set of rules: playing them, then valuing their actions."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from belote_agents.baselines.agents import Baseline
from belote_agents.baselines.kernels import BASELINES
from belote_agents.networks.player_model import PlayerModel, for_another_thread
from belote_agents.protocol.agent import Agent, BatchedAgent
from belote_agents.table.kernels import FIRST_COMPILED, LEARNER, SNAPSHOT, baseline_code
from belote_agents.values.along_games import SCRATCH_SIZE, value_along_games
from belote_agents.values.matches import match_chances
from belote_agents.values.players import CompiledPolicy, Network
from belote_env import Rules
from belote_env.backends.cpu import CPU
from belote_env.encoding.raw import encoded_actions, layout_of, pack
from belote_env.engine.state import BIDDING, Array, as_bytes, take_states
from belote_env.engine.utility import Utility
from belote_env.game.raw import views_from
from belote_env.game.rules import game_for
from belote_env.seeding import derive_seed
from belote_training.learners.games import TrainingGames
from belote_training.learners.iteration.examples import Examples, decision_weights, hidden_cards
from belote_training.learners.iteration.helpers import Helpers
from belote_training.learners.iteration.kernels import NO_TEACHER, choose_moves
from belote_training.learners.iteration.settings import IterationConfig
from belote_training.learners.iteration.strong_hands import deal_strong_hands
from belote_training.models.tensors import Tensors

_LEAST_SHARE = 64  # Fewer games are not worth waking a thread for.
_STRONG_HANDS = 128  # A part has one for this many decisions.


class RolloutPlayers(NamedTuple):
    """Who finishes a deal in a play-out, where no compiled baseline sits.

    Each tuple has the learner's model, which serves its snapshots too, then each other player's.
    """

    bidders: tuple[PlayerModel, ...]
    card_players: tuple[PlayerModel, ...]
    teacher: int  # A baseline that stands in for them all, or `NO_TEACHER`.

    def seated(self, seatings: Array) -> Array:
        """The seatings of real games, as those of play-outs."""
        stand_ins = np.maximum(seatings - LEARNER, 0) if self.teacher == NO_TEACHER else baseline_code(self.teacher)
        return np.where(seatings <= FIRST_COMPILED, seatings, stand_ins)

    def for_the_learner(self) -> Agent:
        return CompiledPolicy(self.bidders[0]) if self.teacher == NO_TEACHER else Baseline(BASELINES[self.teacher])


class _Rows(NamedTuple):
    positions: Array
    movers: Array
    played: Array
    to_try: Array
    seatings: Array


class Decisions:
    """Games and play-outs run on the CPU, wherever the networks learn."""

    def __init__(self, config: IterationConfig, rules: Rules, games: TrainingGames, helpers: Helpers) -> None:
        self._config, self._rules, self.games, self._helpers = config, rules, games, helpers
        shape = games.count, config.iteration.horizon
        kinds = games.table.states.dtype, np.int32, np.int64, np.int64
        self.positions, self.movers, self.played, self._to_try = (np.zeros(shape, kind) for kind in kinds)
        self.seatings = np.zeros((*shape, 4, 2), np.int32)
        self.chances = np.zeros((2, 0, 0), np.float32)
        """Of winning the match. While it is empty, a deal is worth its margin."""

    def learn_chances(self, players: RolloutPlayers, seed: int) -> None:
        self.chances = match_chances(players.for_the_learner(), self._rules, derive_seed(seed, "match chances"))

    def play(self, model: PlayerModel, teacher: int, snapshot: BatchedAgent, seed: int, optimism: float) -> None:
        """Move every game on by a round of decisions. The learner's are made by the teacher, or else by the model."""
        table, temperature = self.games.table, self._config.iteration.temperature
        shares = np.array_split(table.games, min(self._helpers.count + 1, -(-len(table.games) // _LEAST_SHARE)))
        jobs = [partial(choose_moves, games, table.states, table.movers, for_another_thread(model)) for games in shares]
        self.games.begin_round()
        for tick in range(self.played.shape[1]):
            (actions, to_try), key = np.zeros((2, len(table.games)), np.int64), derive_seed(seed, "moves", tick)
            self._helpers.run([partial(job, teacher, temperature, optimism, key, actions, to_try) for job in jobs])
            if len(waiting := np.flatnonzero(table.movers == SNAPSHOT)):
                actions[waiting] = snapshot.act_batch(views_from(table.states, waiting))
            self.positions.view(np.uint8).reshape(*self.played.shape, -1)[:, tick] = as_bytes(table.states)
            self.movers[:, tick], self.seatings[:, tick], self._to_try[:, tick] = table.movers, table.seats, to_try
            self.games.play(torch.from_numpy(actions))
            self.played[:, tick] = actions

    def parts(self, players: RolloutPlayers | None, size: int, seed: int) -> list[Callable[[], Examples]]:
        """Jobs that each give the examples of about `size` decisions. With `players`, their actions are valued."""
        games, horizon = self.played.shape
        order = np.random.default_rng(seed).permutation(games)
        groups = np.array_split(order, min(games, max(1, round(games * horizon / size))))
        return [
            partial(self._examples, group, players, derive_seed(seed, "play-outs", int(group[0]))) for group in groups
        ]

    def save(self) -> Tensors:
        return self.games.save() | {"chances": torch.from_numpy(self.chances)}

    def load(self, saved: Tensors) -> None:
        self.games.load(saved)
        self.chances = saved["chances"].numpy() if "chances" in saved else self.chances

    def _rows(self, games: Array) -> _Rows:
        positions = self.positions.view(np.uint8)[games].view(self.positions.dtype).ravel()
        movers, played, to_try = (each[games].ravel() for each in (self.movers, self.played, self._to_try))
        return _Rows(positions, movers, played, to_try, self.seatings[games].reshape(-1, 4, 2))

    def _skip_some_bids(self, rows: _Rows, key: int) -> None:
        """A game keeps all its bids or none, since those of one auction share play-outs."""
        horizon, share = self.played.shape[1], self._config.iteration.bid_share
        skipped = np.random.default_rng(key).random(len(rows.played) // horizon) >= share
        rows.to_try[skipped.repeat(horizon) & (rows.positions["phase"] == BIDDING)] = 0

    def _add_strong_hands(self, rows: _Rows, model: PlayerModel, key: int) -> None:
        """They take the place of some of the learner's decisions that had nothing to teach."""
        if not game_for(self._rules).has_values or self._config.learn == "play":
            return
        alone = (rows.seatings[:, :, BIDDING] == LEARNER).all(axis=1)
        spare = np.flatnonzero(alone & (rows.to_try == 0))
        wanted = int(self._config.iteration.bid_share * len(alone)) // _STRONG_HANDS
        chosen = np.random.default_rng(abs(key)).permutation(spare)[:wanted]
        states, (played, to_try) = take_states(rows.positions, chosen), np.zeros((2, len(chosen)), np.int64)
        deal_strong_hands(states, model, key, played, to_try)
        as_bytes(rows.positions)[chosen], rows.played[chosen], rows.to_try[chosen] = as_bytes(states), played, to_try
        rows.movers[chosen] = LEARNER

    def _worth(self, rows: _Rows, players: RolloutPlayers, key: int, worth: Array) -> None:
        config = self._config
        bidders, card_players = (tuple(Network(for_another_thread(model)) for model in each) for each in players[:2])
        self._skip_some_bids(rows, derive_seed(key, "bids"))
        if players.teacher == NO_TEACHER:
            self._add_strong_hands(rows, bidders[0].model, ~key)
        value_along_games(
            rows.positions,
            rows.to_try,
            rows.played,
            players.seated(rows.seatings),
            (bidders, card_players),
            Utility(float(config.iteration.blur), float(config.iteration.bid_blur), in_units=True),
            self.chances,
            key,
            layout_of(config.encoding),
            np.zeros(SCRATCH_SIZE, rows.positions.dtype),
            worth,
        )

    def _examples(self, games: Array, players: RolloutPlayers | None, key: int) -> Examples:
        encoding, rows = self._config.encoding, self._rows(games)
        worth = np.full((len(rows.played), encoding.num_actions), np.nan, np.float32)  # Where no action is tried.
        if players is not None:
            self._worth(rows, players, key, worth)
        kept = np.flatnonzero((rows.to_try != 0) | (rows.movers > LEARNER) | (players is None))
        positions, worth = take_states(rows.positions, kept), worth[kept]
        seats = positions["to_act"].astype(np.int64)
        words, legal = pack(positions, seats, encoding, CPU, hidden=True)
        has_small = self._config.has_rollout_policies
        small = pack(positions, seats, self._config.rollout_encoding, CPU)[0] if has_small else words[:, :0]
        actions = encoded_actions(positions, rows.played[kept], encoding)
        stage = np.where(positions["phase"] == BIDDING, 0, 1 + positions["num_played"] // 4)
        possible, held = hidden_cards(words, encoding)
        weight = decision_weights(worth, stage)
        return Examples(words, small, legal, rows.movers[kept], actions, worth, weight, possible, held)
