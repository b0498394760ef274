"""The loop that every learner runs in: budget, evaluation, logging, checkpoints and stopping cleanly."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext

import torch

from belote_agents.networks.policy_file import PolicyFile
from belote_agents.registry.contents import changed_contents
from belote_agents.registry.hub import HubFile
from belote_agents.registry.specs import weights_place
from belote_env import __version__
from belote_env.seeding import derive_seed
from belote_training.learners.config import SELF, TrainConfig
from belote_training.learners.policies import export_policy
from belote_training.learners.pool import SnapshotPool
from belote_training.learners.protocol import Learner
from belote_training.models.ranks import Ranks
from belote_training.models.tensors import prefixed, section
from belote_training.run.checkpoint import Checkpoint, Counters, save_checkpoint
from belote_training.run.evaluation import Evaluations
from belote_training.run.folder import Row, RunFolder
from belote_training.run.identity import run_identity, saved_games
from belote_training.run.reporting import OnMetrics, Reporter

_LOG_ROWS = 100


class TrainingInterrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped a run, after it saved a checkpoint."""


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C or SIGTERM into a flag, so that the iteration finishes. A second one acts as usual."""
    requested = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    usual = {number: signal.getsignal(number) for number in numbers}

    def request(number: int, _frame: object) -> None:
        requested.set()
        signal.signal(number, usual[signal.Signals(number)])

    for number in usual:
        signal.signal(number, request)
    try:
        yield requested
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


class Session:
    def __init__(
        self,
        config: TrainConfig,
        folder: RunFolder,
        learner: Learner,
        pool: SnapshotPool,
        ranks: Ranks,
        allow_code: bool,
    ) -> None:
        self.config, self.folder, self.learner, self.pool, self.ranks = config, folder, learner, pool, ranks
        self.allow_code = allow_code
        self.counters, self._identity = Counters(), run_identity(config)
        self._evaluations = Evaluations(config, folder, allow_code)

    @property
    def progress(self) -> float:
        if self.config.minutes is not None:
            return min(1.0, self.counters.seconds / (60 * self.config.minutes))
        return min(1.0, self.counters.steps / (self.config.steps or 1))

    def restore(self, checkpoint: Checkpoint) -> None:
        self.counters, tensors = checkpoint.counters, checkpoint.tensors
        self._identity["start"] = (checkpoint.identity or {}).get("start", {})
        self._identity |= {key: kept for key, kept in (checkpoint.identity or {}).items() if key == "saved games"}
        try:
            self.learner.actor.load_state_dict(section("actor", tensors))
            self.pool.load_state(section("pool", tensors), next(self.learner.actor.parameters()).device)
            self.learner.load_state(section("learner", tensors))
        except (RuntimeError, KeyError, ValueError) as error:
            raise ValueError(
                f"The checkpoint does not fit {self.folder.config_file}. Was that edited? {error}"
            ) from error

    def run(self, *, quiet: bool, on_metrics: OnMetrics | None = None) -> None:
        config, counters = self.config, self.counters
        shown = {"quiet": quiet, "self_play": SELF in config.opponents}
        reporting = Reporter(self.folder, counters, on_metrics, **shown) if self.ranks.is_first else nullcontext()
        with reporting as reporter, _stop_requests() as stop_requested, closing(self._evaluations):
            if self.progress < 1:
                self.learner.compile()
            if "saved games" not in self._identity:
                self._identity["saved games"] = self.ranks.from_first(lambda: saved_games(config))
            if not counters.iterations:  # So that no policy is ever without a checkpoint beside it.
                self._checkpoint()
            began, saved_at, due = time.monotonic() - counters.seconds, counters.seconds, False
            while self.progress < 1:
                before = self.progress
                metrics = self._iterate()
                # Every rank must see the same clock and the same stop request.
                shared = self.ranks.gather([time.monotonic() - began, stop_requested.is_set(), metrics.pop("steps")])
                counters.iterations += 1
                counters.seconds, stopping = float(shared[0, 0]), bool(shared[:, 1].any())
                counters.steps += int(shared[:, 2].sum())
                if self._passed_one_of(config.evaluation.count, before):
                    self._save_and_stop_if_agents_changed()
                if reporter is not None:
                    self._report(reporter, before, metrics, stopping=stopping)
                failure = reporter.failure if reporter is not None else None
                failed = bool(self.ranks.gather([failure is not None]).any())
                # An evaluation may replace the best policy, so the row that justifies it must survive a kill too.
                due |= stopping or failed or self._passed_one_of(config.evaluation.count, before)
                due |= counters.seconds - saved_at >= config.checkpoint_seconds
                if due and not self.ranks.from_first(lambda: self._evaluations.under_way):
                    self._checkpoint()
                    saved_at, due = counters.seconds, False
                if failure is not None:
                    failure.add_note(f"From on_metrics. The run in {self.folder.path} is saved, and can resume.")
                    raise failure
                if failed or (stopping and self.progress < 1):
                    raise TrainingInterrupted(f"Stopped and saved. Continue with --out {self.folder.path} --resume.")

    def _iterate(self) -> Row:
        if self.progress >= self.config.snapshots_from:
            self.pool.update(self.learner.actor, self.progress)
        seed = derive_seed(self.config.seed, "iteration", self.ranks.rank, self.counters.iterations)
        torch.manual_seed(seed)
        try:
            metrics = self.learner.iterate(self.progress, seed)
        except FloatingPointError as error:
            raise self._divergence() from error
        weights = torch.nn.utils.get_total_norm([weight.detach() for weight in self.learner.actor.parameters()])
        if not all(map(math.isfinite, [float(weights.half()), *metrics.values()])):
            raise self._divergence()
        return metrics

    def _divergence(self) -> FloatingPointError:
        return FloatingPointError(
            f"Training diverged to NaN or infinity after {self.counters.steps:,} decisions. The last good checkpoint "
            f"and policy in {self.folder.path} are untouched. Start a new run with a lower learning rate."
        )

    def _passed_one_of(self, marks: int, before: float) -> bool:
        """Whether the run has just crossed one of `marks` evenly spaced points, the last of which is its end."""
        return int(self.progress * marks) > int(before * marks)

    def _report(self, reporter: Reporter, before: float, metrics: Row, *, stopping: bool) -> None:
        counters, evaluating = self.counters, self._passed_one_of(self.config.evaluation.count, before)
        reporter.show(self.progress, counters)
        # Evaluations that always overlapped would leave no moment for a checkpoint.
        wait = stopping or self.progress >= 1 or (evaluating and self._evaluations.under_way)
        if evaluating or self._passed_one_of(_LOG_ROWS, before):
            row = {"steps": counters.steps, "seconds": counters.seconds, "progress": self.progress, **metrics}
            self._evaluations.add(row, self.policy() if evaluating else None)
        self._log_finished(reporter, wait=wait)
        if reporter.failure is not None:
            self._log_finished(reporter, wait=True)

    def _log_finished(self, reporter: Reporter, *, wait: bool) -> None:
        for row in self._evaluations.finished(self.counters.rows, wait=wait):
            self.counters.rows.append(row)
            reporter.log(self.counters.rows)

    def hub_hashes(self) -> dict[str, str]:
        """By its spec with a commit, the SHA-256 of each policy that the run took from the Hub."""
        hashes = self._identity["start"] | self._identity["contents"]
        return {spec: digest for spec, digest in hashes.items() if isinstance(weights_place(spec), HubFile)}

    def require_same_agents(self) -> None:
        if changed := changed_contents(self._identity["contents"], run_identity(self.config)["contents"]):
            raise ValueError(
                f"{', '.join(changed)} changed during the run, so its figures would mix two agents. The run is saved: "
                f"put that back, then continue with --out {self.folder.path} --resume."
            )

    def _save_and_stop_if_agents_changed(self) -> None:
        try:
            self.ranks.from_first(self.require_same_agents)
        except ValueError:
            self._checkpoint()
            raise

    def policy(self) -> PolicyFile:
        notes = {"learner": self.config.learner, "seed": self.config.seed, "steps": self.counters.steps}
        return export_policy(self.learner.actor, self.config, {**notes, "package_version": __version__})

    def _checkpoint(self) -> None:
        tensors = prefixed("actor", self.learner.actor.state_dict()) | prefixed("pool", self.pool.state())
        tensors |= prefixed("learner", self.learner.state())
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise self._divergence()
        checkpoint = Checkpoint(self.counters, tensors, self._identity | {"policies": self.folder.policy_hashes()})
        self.ranks.from_first(lambda: save_checkpoint(self.folder.checkpoint_file, checkpoint))
