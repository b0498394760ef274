"""Starting or resuming one training run."""

import errno
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from threadpoolctl import threadpool_limits

from belote_agents.networks.policy_file import PolicyFile
from belote_agents.registry.built_ins import using_meanings
from belote_agents.registry.halves import fallback_for
from belote_agents.registry.specs import meanings_for
from belote_env.backends.cpu import usable_cores
from belote_env.extras import import_extra
from belote_env.seeding import derive_seed
from belote_env.storage.circumstances import rules_text
from belote_env.storage.files import FileInUseError
from belote_training.learners.config import TrainConfig
from belote_training.learners.memory import check_memory
from belote_training.learners.policies import export_policy
from belote_training.learners.pool import SnapshotPool
from belote_training.learners.protocol import Learner
from belote_training.learners.source_policies import trainable_policy
from belote_training.models.networks import load_weights
from belote_training.models.ranks import Ranks, join_ranks
from belote_training.run.agent_checks import check_agents
from belote_training.run.checkpoint import Checkpoint, load_checkpoint
from belote_training.run.distillation import distilled
from belote_training.run.evaluation import Margin, final_margins, loss_to_start, margin_of_distilled
from belote_training.run.folder import RunFolder
from belote_training.run.identity import meanings_of_run, require_same_run
from belote_training.run.new_runs import new_config
from belote_training.run.reporting import OnMetrics, console
from belote_training.run.session import Session
from belote_training.run.settings import given_settings


@dataclass(frozen=True)
class TrainResult:
    """A finished run.

    Attributes:
        policy: The policy file.
        steps: Decisions learned from.
        seconds: Training time.
        margins: The duplicate margin against each evaluation opponent, on deals that the run never saw. A run with
            a starting policy also has one for `"its start"`.
        rules: The rules of those deals.
        trained: If the run handed back its start, the same margins for the network that it trained. Otherwise empty.
        distilled: If the start was distilled from an agent, its margin against that agent.
    """

    policy: Path
    steps: int
    seconds: float
    margins: dict[str, Margin]
    rules: str = "standard"
    trained: dict[str, Margin] = field(default_factory=dict)
    distilled: Margin | None = None


def train(
    out: str | os.PathLike[str],
    settings: Mapping[str, Any] | str | os.PathLike[str] | None = None,
    *,
    resume: bool = False,
    allow_code: bool = False,
    quiet: bool = False,
    on_metrics: OnMetrics | None = None,
) -> TrainResult:
    """Train a policy into the folder `out`.

    Args:
        out: A new folder, or with `resume` an existing run.
        settings: A mapping or a TOML file of the settings that differ from the defaults.
        resume: Finish the remaining budget of the run in `out`.
        allow_code: Allow a custom network, and `py:` or `cmd:` agents.
        quiet: Show warnings only.
        on_metrics: Called with each new row of `metrics.csv`, as a dictionary. Under `torchrun`, only the first process
            calls it. If it raises an error, the run is saved first, and can be resumed.
    """
    if on_metrics is not None and not callable(on_metrics):
        raise ValueError(f"on_metrics is a function that takes a row of metrics, such as print, not {on_metrics!r}.")
    given = given_settings(settings)
    folder = RunFolder(out)
    ranks = join_ranks()
    with ExitStack() as held:
        if not resume:
            ranks.from_first(folder.require_unused)
        held.enter_context(using_meanings(ranks.from_first(lambda: meanings_of_run(folder))))
        config = ranks.from_first(lambda: folder.resumed_config(given) if resume else new_config(given))
        begins = not ranks.from_first(folder.checkpoint_file.exists)
        specs = [*config.agent_specs, *filter(None, [config.start_from] * begins)]
        held.enter_context(using_meanings(ranks.from_first(lambda: meanings_for(specs))))
        check_agents(config, allow_code=allow_code, begins=begins)
        threads = config.threads or max(1, usable_cores() // ranks.local_count)
        held.enter_context(_threads(threads, config.device))
        held.enter_context(_callers_generators_kept(config.device))
        check_memory(config)
        session = _new_session(config, folder, ranks, allow_code)

        def claim_folder() -> Checkpoint | None:
            held.enter_context(folder.locked())
            if not resume:
                folder.require_unused()
                folder.write_config(config)
            elif folder.checkpoint_file.exists():
                checkpoint = load_checkpoint(folder.checkpoint_file)
                require_same_run(checkpoint.identity, config, folder)
                folder.keep_final_evaluation(config)
                folder.keep_unknown_policies((checkpoint.identity or {}).get("policies"))
                return checkpoint
            else:
                folder.require_nothing_to_lose()
                logging.getLogger(__name__).warning("Warning: %s has no checkpoint, so it starts afresh.", folder.path)
                folder.keep_final_evaluation(config)
            return None

        start = None
        if config.start_from is not None and begins:
            start = ranks.from_first(lambda: _start(config, threads, allow_code=allow_code, quiet=quiet))
            load_weights(session.learner.actor, start, config.encoding)
        if checkpoint := ranks.from_first(claim_folder):
            session.restore(checkpoint)
        del checkpoint
        if start is not None and ranks.is_first:
            replace(start, learned=config.learn, fallback=fallback_for(config.fixed, config.learn)).save(
                folder.start_file
            )
        try:
            session.run(quiet=quiet, on_metrics=on_metrics)
            return ranks.from_first(lambda: _finish(session))
        except FileInUseError as error:
            raise FileInUseError(f"{error} Then continue with --out {folder.path} --resume.") from error
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            advice = f"The last checkpoint is intact: free some space, then continue with --out {folder.path} --resume."
            raise OSError(error.errno, f"{error.strerror}. {advice}") from error


@contextmanager
def _threads(count: int, device: str) -> Iterator[None]:
    """Beside a GPU, an evaluation holds BLAS to one thread at any moment, so the whole run does."""
    usual = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        with threadpool_limits(count if device == "cpu" else 1, "blas"):
            yield
    finally:
        torch.set_num_threads(usual)


def _callers_generators_kept(device: str) -> AbstractContextManager[Any]:
    """Training seeds PyTorch's global generators, which belong to the caller."""
    uses_gpus = torch.cuda.is_available() and (device != "cpu" or torch.cuda.is_initialized())  # type: ignore[no-untyped-call]
    kept: AbstractContextManager[Any] = torch.random.fork_rng(range(torch.cuda.device_count() * uses_gpus))
    return kept


def _new_session(config: TrainConfig, folder: RunFolder, ranks: Ranks, allow_code: bool) -> Session:
    module, name = config.implementation
    torch.manual_seed(derive_seed(config.seed, "weights"))
    pool = SnapshotPool(config.pool)
    learner: Learner = getattr(import_extra(module, "train", "Training"), name)(config, pool, ranks, allow_code)
    return Session(config, folder, learner, pool, ranks, allow_code)


def _start(config: TrainConfig, threads: int, *, allow_code: bool, quiet: bool) -> PolicyFile:
    """A distilled one keeps its margin among its notes, so that a resumed run needs the agent no more."""
    if config.exact_start and (policy := trainable_policy(config.exact_start, config.game_rules.game)):
        return policy
    console(quiet=quiet).print(f"Distilling {config.start_from} into a network to start from.")
    network, moves = distilled(config, threads, allow_code=allow_code)
    policy = export_policy(network, config, {})
    margin = margin_of_distilled(policy, config, moves, allow_code=allow_code)
    return replace(policy, notes=policy.notes | {"distilled": asdict(margin)})


def _distilled_margin(config: TrainConfig, folder: RunFolder) -> Margin | None:
    if not config.distil_share or not folder.start_file.exists():
        return None
    noted = PolicyFile.load(folder.start_file).notes["distilled"]
    return Margin(**noted | {"ci95": tuple(noted["ci95"]), "cautions": tuple(noted["cautions"])})


def _finish(session: Session) -> TrainResult:
    policy, folder, counters = session.policy(), session.folder, session.counters
    trained: dict[str, Margin] = {}
    if loss := loss_to_start(policy, session.config, folder, allow_code=session.allow_code):
        policy.save(folder.last_file)
        trained = final_margins(policy, session.config, folder, allow_code=session.allow_code)
        policy = PolicyFile.load(folder.start_file)
    policy.save(folder.policy_file)
    margins = final_margins(policy, session.config, folder, allow_code=session.allow_code)
    session.require_same_agents()
    if loss:
        kept = (
            f"The trained network {loss}. The run's policy is therefore its start, "
            f"and {folder.last_file.name} has that network."
        )
        margins = {name: replace(margin, cautions=(kept, *margin.cautions)) for name, margin in margins.items()}
    stored = {"margins": _stored(margins)} | ({"trained": _stored(trained)} if trained else {})
    if gap := _distilled_margin(session.config, folder):
        stored |= _stored({"distilled": gap})
    if downloaded := session.hub_hashes():
        stored["sha256"] = downloaded
    folder.write_metrics(counters.rows)  # Another program may have had it open.
    folder.write_result({"steps": counters.steps, "seconds": counters.seconds, "rules": session.config.rules} | stored)
    rules = rules_text(session.config.game_rules)
    return TrainResult(folder.policy_file, counters.steps, counters.seconds, margins, rules, trained, gap)


def _stored(margins: Mapping[str, Margin]) -> dict[str, Any]:
    return {
        name: {key: value for key, value in asdict(margin).items() if value or key in ("margin", "ci95")}
        for name, margin in margins.items()
    }
