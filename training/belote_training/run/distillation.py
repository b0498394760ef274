"""A start for a run from any agent: the agent plays itself, and a new network learns to make the same moves."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from belote_agents.protocol.traits import Pace
from belote_agents.table.games import Table
from belote_agents.table.kernels import RESTART
from belote_agents.table.players import Player, enter
from belote_agents.table.seating import Seating
from belote_env import Encoding
from belote_env.backends.cpu import CPU
from belote_env.encoding.raw import encoded_actions, pack
from belote_env.engine.state import Array, as_bytes, take_states
from belote_env.envs.episodes import EpisodeOptions
from belote_env.seeding import derive_seed
from belote_training.learners.config import TrainConfig
from belote_training.learners.iteration import errors
from belote_training.learners.iteration.examples import count_cards, hidden_cards
from belote_training.learners.iteration.helpers import Helpers
from belote_training.learners.iteration.students import Student
from belote_training.learners.protocol import between, ramped
from belote_training.models.hardware import Hardware
from belote_training.models.ranks import Ranks

_GAMES, _MOST_MOVES = 512, 1_000_000
_PASSES, _LEARNING_RATE = 4, 0.008
_PARTS, _LARGEST_PART, _FEWEST_BATCHES = 2, 1024, 32


def distilled(config: TrainConfig, threads: int, *, allow_code: bool) -> tuple[nn.Module, int]:
    """The run's network after it has imitated `start_from`, and the number of moves that it was shown."""
    assert config.start_from is not None and config.distil_share is not None
    agent = enter(config.start_from, config.game_rules, allow_code=allow_code)
    seed, seconds = derive_seed(config.seed, "distillation"), 60 * config.distil_share * (config.minutes or math.inf)
    count = math.ceil(min(_MOST_MOVES, config.distil_share * (config.steps or math.inf)))
    torch.manual_seed(seed)
    student = Student(config.architecture, config.encoding, config.game_rules, Hardware(config.device, Ranks()))
    positions, moves, spent = _moves_of(agent, config, count, seconds / 2, seed)
    _imitate(student, config.encoding, positions, moves, max(seconds - spent, seconds / 2), seed, threads)
    return student.network, len(moves)


def _moves_of(agent: Player, config: TrainConfig, count: int, seconds: float, seed: int) -> tuple[Array, Array, float]:
    """Positions from its games against itself, what it did in each, and the time that this took."""
    # A baseline would otherwise move in compiled code, where nothing is noted.
    seating = Seating.fixed([replace(agent, parts=tuple(replace(part, baseline=None) for part in agent.parts))] * 4)
    games = 1 if seating.one_game_at_a_time or agent.pace > Pace.BATCHED else min(_GAMES, 1 + count // 100)
    states, slots = EpisodeOptions(config.game_rules, config.episode, config.reward).begin(games, seed)
    table = Table(states, slots, seating, seed, ending=RESTART)
    positions, moves, noted = np.zeros(count + 8 * games, states.dtype), np.zeros(count + 8 * games, np.int64), 0
    with closing(seating):
        table.advance(table.games)
        clock = _Clock()
        while noted < count and clock.seconds < seconds:
            with table.asking():
                for code, waiting in table.waiting():
                    rows = slice(noted, noted := noted + len(waiting))
                    as_bytes(positions)[rows], moves[rows] = as_bytes(states)[waiting], table.ask(code, waiting)
                    table.advance(waiting, moves[rows])
            clock.tick()
    return positions[:noted], moves[:noted], clock.seconds


class _Clock:
    """It starts at the first tick, since what comes before that may have been compiling."""

    def __init__(self) -> None:
        self.seconds, self._began = 0.0, math.inf

    def tick(self) -> None:
        self._began = min(self._began, time.monotonic())
        self.seconds = time.monotonic() - self._began


def _imitate(
    student: Student, encoding: Encoding, positions: Array, moves: Array, seconds: float, seed: int, threads: int
) -> None:
    helpers, noise = Helpers(threads - 1 if student.takes_threads else 0), np.random.default_rng(seed)
    batches = max(min(_FEWEST_BATCHES, len(moves) // _PARTS), math.ceil(len(moves) / _PARTS / _LARGEST_PART))
    orders = (noise.permutation(len(moves)) for _ in range(_PASSES))
    gradient: Callable[[Any], Any] = partial(_gradient, student, encoding, positions, moves)
    clock = _Clock()
    for number, batch in enumerate(batch for order in orders for batch in np.array_split(order, batches)):
        if (progress := max(number / (_PASSES * batches), clock.seconds / seconds)) >= 1:
            return
        student.gradients.read_weights()
        gradients = helpers.run([partial(gradient, rows) for rows in np.array_split(batch, _PARTS) if len(rows)])
        helpers.run(student.updates(gradients, ramped(between(_LEARNING_RATE, 0.0, progress), progress), Ranks()))
        clock.tick()


def _gradient(student: Student, encoding: Encoding, positions: Array, moves: Array, chosen: Array) -> Tensor | None:
    """A `suits` network also learns who holds the hidden cards, as it will in the run."""
    states = take_states(positions, chosen)
    words, legal = pack(states, states["to_act"].astype(np.int64), encoding, CPU, hidden=True)
    targets = np.eye(encoding.num_actions, dtype=np.float32)[encoded_actions(states, moves[chosen], encoding)]
    possible, held = hidden_cards(words, encoding)
    per_card = 1 / _PARTS / max(1, count_cards(held))

    def loss(rows: slice, outputs: Array) -> Array:
        slopes = np.zeros_like(outputs)
        errors.imitation_error(outputs, legal[rows], targets[rows], 1 / _PARTS / len(chosen), slopes)
        if outputs.shape[1] > encoding.num_actions:
            errors.holder_error(outputs, possible[rows], held[rows], per_card, slopes)
        return slopes

    return student.gradients.gradient(words, loss)
