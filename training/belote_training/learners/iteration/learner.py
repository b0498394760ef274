"""The iteration learner.

A rollout policy, which is small and compiled, plays the seats and plays out every legal action. The network learns from
the results, which makes it a step better than the rollout policy. That policy then imitates the network.
A trained network is well ahead of any small imitator, so in a fine-tune it plays the deals out itself.
"""

import copy
from collections import defaultdict
from functools import partial
from itertools import repeat, zip_longest
from statistics import fmean

import torch

from belote_agents.baselines.kernels import HEURISTIC
from belote_agents.networks.player_model import player_model
from belote_agents.registry.specs import baseline_kind
from belote_training.learners.iteration.decisions import RolloutPlayers
from belote_training.learners.iteration.examples import Examples
from belote_training.learners.iteration.helpers import Helpers
from belote_training.learners.iteration.kernels import NO_TEACHER
from belote_training.learners.iteration.lessons import Lesson, lesson
from belote_training.learners.iteration.rounds import Rounds
from belote_training.learners.iteration.settings import SMALLEST_BATCH, IterationConfig
from belote_training.learners.iteration.students import Student, can_be_rough, play_out_model
from belote_training.learners.pool import SnapshotPool
from belote_training.learners.protocol import between, ramped, rehearse
from belote_training.learners.source_policies import suits_policy
from belote_training.models.hardware import Hardware
from belote_training.models.live_agent import NetworkAgent
from belote_training.models.ranks import Ranks
from belote_training.models.tensors import Tensors, prefixed, section

_BATCH_GROWTH = 2  # A batch is this times the root of the moves so far. Early on, updates are scarce.
_IMITATION_SPEED = 2  # A rollout policy's learning rate over the network's. Its targets have no noise.
_FIRST_SHARE = 0.05  # A fine-tune's rate rises from this share of its peak.
_LONGEST_WAIT = 0.2  # The share of the budget that a starting policy may wait for its rollout policy.
_WAITING_BATCH, _WAITING_RATE = 2048, 0.012
# In logits, for the strains with no trumps. It is gone by this share of the budget, so that the last bids are sound.
_OPTIMISM, _SOBER_AT = 5.0, 0.85
_CHANCES_EVERY = 0.1  # The share of the budget after which the chances of winning a match are learned again.


class IterationLearner:
    def __init__(self, config: IterationConfig, pool: SnapshotPool, ranks: Ranks, allow_code: bool) -> None:
        self._config, self._pool, self._ranks = config, pool, ranks
        self._teacher = _teacher_kind(config.iteration.teacher)
        self._hardware = hardware = Hardware(config.device, ranks)
        self._student = Student(config.architecture, config.encoding, config.game_rules, hardware)
        self.actor = self._student.network
        self._snapshot = copy.deepcopy(self.actor)
        # PyTorch scales poorly on networks this small, so each thread takes whole parts of a batch instead.
        self._helpers = Helpers(torch.get_num_threads() - 1)
        torch.set_num_threads(1)
        self._rounds = Rounds(config, ranks, allow_code, self._helpers)
        if not self._student.takes_threads:
            self._helpers = Helpers(0)
        # Each other player has a model too, so that the play-outs answer it and not the learner itself.
        others, game = self._rounds.other_players, config.game_rules.game
        imitated = 1 + len(others) if config.has_rollout_policies else 0
        found = [] if config.iteration.rollouts == "small" else [suits_policy(part.spec, game) for part in others]
        policies = [policy for policy in found if policy]
        self._is_rough = can_be_rough([config.architecture, *(policy.architecture for policy in policies)])
        self._others_models = [play_out_model(policy, is_rough=self._is_rough) for policy in policies]
        small = config.rollout_architecture, config.rollout_encoding, config.game_rules
        self._rollout_policies = [Student(*small, hardware) for _ in range(imitated)]
        self._moves = 0  # By every seat that is not compiled, on every rank.
        self._chances_due = 0.0

    def iterate(self, progress: float, seed: int) -> dict[str, float]:
        settings, rounds, clock = self._config.iteration, self._rounds, self._hardware.clock
        rate = ramped(between(settings.learning_rate, 0.0, progress), progress)
        # An untrained network fails its contracts, so its own games would teach it only to pass.
        # A baseline starts it off.
        teacher_plays_out = self._moves < settings.teacher_steps and not self._config.start_from
        teacher_moves = self._moves < settings.guided_steps
        # A starting policy is better than any baseline, so it waits instead, until it has been imitated.
        waited = max(self._moves / max(settings.teacher_steps, 1e-9), progress / _LONGEST_WAIT)
        waits = (
            bool(self._config.start_from) and bool(self._rollout_policies) and settings.teacher_steps > 0 and waited < 1
        )

        began, players = clock(), self._players(self._teacher if teacher_plays_out else NO_TEACHER)
        if self._config.episode == "match" and progress >= self._chances_due and not waits:
            # A network that learns only one half cannot play a whole deal.
            rounds.learn_chances(players if self._config.learn == "both" else players._replace(teacher=HEURISTIC), seed)
            self._chances_due = progress + _CHANCES_EVERY
        mover, optimism = self._teacher if teacher_moves else NO_TEACHER, between(_OPTIMISM, 0.0, progress / _SOBER_AT)
        rounds.play(players.bidders[0], mover, self._snapshot_player(seed), seed, optimism)
        played, rollout_rate = clock(), _IMITATION_SPEED * rate
        size = min(settings.batch, max(SMALLEST_BATCH, int(_BATCH_GROWTH * self._moves**0.5)))
        if self._config.start_from:  # Noisy steps cost a trained network more than a short run can win back.
            size, rate = settings.batch, rate * between(_FIRST_SHARE, 1.0, self._moves / settings.gentle_steps)
        if waits:  # The rollout policy starts from nothing, however gently the network goes on.
            size, rollout_rate = _WAITING_BATCH, between(_WAITING_RATE, rollout_rate, waited)
        figures: dict[str, list[float]] = defaultdict(list)
        for batch in rounds.batches(None if waits else players, size, seed):
            for part in self._learn(batch, None if waits else rate, rollout_rate):
                for name, figure in part.figures.items():
                    figures[name].append(figure)
        self._moves += rounds.size * self._ranks.count

        metrics = {name: fmean(values) for name, values in figures.items()}
        times = {"time/play": played - began, "time/learn": clock() - played}
        return metrics | times | {"learning_rate": rate, "steps": float(rounds.learners_moves)}

    def _learn(self, batch: list[Examples], rate: float | None, rollout_rate: float) -> list[Lesson]:
        """Take one step with each network. With no rate, the actor stays as it is."""
        students, learning = [self._student, *self._rollout_policies], rate is not None
        self._helpers.run([each.gradients.read_weights for each in students])
        # Imitation needs less data, so the rollout policies see every other part.
        imitators = [[] if learning and number % 2 else self._rollout_policies for number in range(len(batch))]
        teach = partial(lesson, share=1 / len(batch), actor=self._student, learning=learning)
        lessons = self._helpers.run(
            [partial(teach, part, imitators=some) for part, some in zip(batch, imitators, strict=True)]
        )
        updates = []
        for student, its_rate, gradients in zip(
            students,
            [rate, *repeat(rollout_rate, len(students) - 1)],
            zip_longest(*(each.gradients for each in lessons)),
            strict=True,
        ):
            if its_rate is not None:
                updates += student.updates([each for each in gradients if each is not None], its_rate, self._ranks)
        self._helpers.run(updates)
        return lessons

    def _players(self, teacher: int) -> RolloutPlayers:
        config, small = self._config, tuple(player_model(each.policy()) for each in self._rollout_policies)
        if config.iteration.rollouts == "small":
            return RolloutPlayers(small, small, teacher)
        networks = play_out_model(self._student.policy(), is_rough=self._is_rough), *self._others_models
        return RolloutPlayers(networks, small or networks, teacher)

    def _snapshot_player(self, seed: int) -> NetworkAgent:
        self._snapshot.load_state_dict(self._pool.draw(seed, self.actor))
        return NetworkAgent(self._snapshot, self._config.encoding, self._hardware.device)

    def compile(self) -> None:
        rehearse(self, [_LONGEST_WAIT])

    def state(self) -> Tensors:
        state = {"moves": torch.tensor([self._moves])} | prefixed("optimizer", self._student.optimizer.state())
        for number, each in enumerate(self._rollout_policies):
            state |= prefixed(f"rollout{number}", each.state())
        return state | self._rounds.save() | {"chances_due": torch.tensor([self._chances_due], dtype=torch.float64)}

    def load_state(self, state: Tensors) -> None:
        self._moves = int(state["moves"])
        self._student.optimizer.load_state(section("optimizer", state))
        for number, each in enumerate(self._rollout_policies):
            each.load_state(section(f"rollout{number}", state))
        self._chances_due = float(state.get("chances_due", 0.0))
        self._rounds.load(state)


def _teacher_kind(spec: str) -> int:
    if (kind := baseline_kind(spec)) is None:
        raise ValueError(
            f"The iteration learner's teacher must be random, basic or heuristic, not {spec!r}. "
            "To go on from any other agent, use --start-from."
        )
    return kind
