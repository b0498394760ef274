"""Measuring a policy during and after a run. Training, selection and final results use three separate streams."""

import contextvars
import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from belote_agents.arena import head_to_head
from belote_agents.networks.policy import PolicyAgent
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.protocol.agent import Agent
from belote_agents.protocol.lineup import with_fixed_part
from belote_agents.registry.making import make
from belote_agents.table.players import Bot
from belote_env.seeding import derive_seed
from belote_training.learners.config import SELF, TrainConfig
from belote_training.run.folder import Row, RunFolder

START = "its start"
_MOVES_A_DECK = 32
_DEALS_A_MATCH = 4  # Fewer than a match has, since a win says less than a margin.


@dataclass(frozen=True)
class Margin:
    """A duplicate margin in points a deal, with its 95% interval over `deals` decks, and any reasons to doubt it."""

    margin: float
    ci95: tuple[float, float]
    deals: int
    cautions: tuple[str, ...] = ()
    forfeits: int = 0


def selection_seed(config: TrainConfig) -> int:
    return derive_seed(config.seed, "selection deals")


def final_seed(config: TrainConfig) -> int:
    return derive_seed(config.seed if config.evaluation.seed is None else config.evaluation.seed, "final deals")


def _factory(policy: PolicyFile, config: TrainConfig, allow_code: bool) -> Callable[[int], Agent]:
    agent = PolicyAgent(policy, allow_code=allow_code)

    def learner(seed: int) -> Agent:
        return with_fixed_part(agent, config.learn, lambda: make(config.fixed, seed, allow_code=allow_code))

    return learner


def _opponents(config: TrainConfig, folder: RunFolder, allow_code: bool) -> dict[str, Bot]:
    opponents: dict[str, Bot] = {spec: spec for spec in config.evaluation.opponents}
    if folder.start_file.exists() and config.exact_start not in opponents:
        opponents[START] = _factory(PolicyFile.load(folder.start_file), config, allow_code)
    return opponents


def _margins(
    policy: PolicyFile, config: TrainConfig, opponents: Mapping[str, Bot], deals: int, seed: int, allow_code: bool
) -> dict[str, Margin]:
    learner, margins = _factory(policy, config, allow_code), {}
    for opponent, bot in opponents.items():
        result = head_to_head(learner, bot, deals=deals, seed=seed, rules=config.game_rules, allow_code=allow_code)
        forfeits = [
            f"{bot.name} forfeited {sum(bot.faults.values()):,} games. The first: {bot.fault_examples[0]}"
            for bot in result.bots
            if bot.faults
        ]
        count = sum(sum(bot.faults.values()) for bot in result.bots)
        margins[opponent] = Margin(result.margin, result.ci95, deals, (*forfeits, *result.cautions), count)
    return margins


def final_margins(policy: PolicyFile, config: TrainConfig, folder: RunFolder, *, allow_code: bool) -> dict[str, Margin]:
    opponents = _opponents(config, folder, allow_code)
    return _margins(policy, config, opponents, config.evaluation.final_deals, final_seed(config), allow_code)


def margin_of_distilled(policy: PolicyFile, config: TrainConfig, moves: int, *, allow_code: bool) -> Margin:
    """Against the agent that it imitates. A slow agent is asked no more than the `moves` that it has just made."""
    whole, agent = replace(policy, learned="both", fallback=None), str(config.start_from)
    deals, seed = (
        min(config.evaluation.final_deals, max(2, moves // _MOVES_A_DECK)),
        derive_seed(config.seed, "distilled"),
    )
    return _margins(whole, config.model_copy(update={"learn": "both"}), {agent: agent}, deals, seed, allow_code)[agent]


def loss_to_start(policy: PolicyFile, config: TrainConfig, folder: RunFolder, *, allow_code: bool) -> str | None:
    """How it trails its start, if by more than a standard error. The decks are used for nothing else.

    A run that never meets itself or its start is learning to beat someone else, and may well lose to its start.
    """
    if not folder.start_file.exists() or not (config.opponents.get(SELF) or config.exact_start in config.opponents):
        return None
    bots = [_factory(each, config, allow_code) for each in (policy, PolicyFile.load(folder.start_file))]
    options: dict[str, Any] = {"seed": derive_seed(config.seed, "safety deals"), "rules": config.game_rules}
    if config.episode == "match":
        result = head_to_head(*bots, matches=max(2, config.evaluation.final_deals // _DEALS_A_MATCH), **options)
        assert result.win_rate is not None and result.win_rate_ci95 is not None
        lead, top = result.win_rate - 0.5, result.win_rate_ci95[1] - 0.5
        loss = f"won only {result.win_rate:.1%} of {result.deals:,} duplicate matches against its start"
    else:
        result = head_to_head(*bots, deals=config.evaluation.final_deals, **options)
        lead, top = result.margin, result.ci95[1]
        loss = f"lost {-lead:.1f} ± {top - lead:.1f} points a deal to its start, over {result.deals:,} decks"
    return loss if lead + top < 0 else None


def evaluate(policy: PolicyFile, config: TrainConfig, folder: RunFolder, *, allow_code: bool) -> Row:
    """Margins on the selection deals, and how the policy bids against itself."""
    row, deals, seed = {}, config.evaluation.deals, selection_seed(config)
    opponents = _opponents(config, folder, allow_code)
    for opponent, result in _margins(policy, config, opponents, deals, seed, allow_code).items():
        row[f"margin/{opponent}"] = result.margin
        row[f"margin_low/{opponent}"], row[f"margin_high/{opponent}"] = result.ci95
        row |= {f"forfeits/{opponent}": result.forfeits} if result.forfeits else {}
    learner = _factory(policy, config, allow_code)
    mirror = head_to_head(learner, learner, deals=max(2, deals // 4), seed=seed, rules=config.game_rules).bots[0]
    rates = {
        "take_rate_round_one": mirror.take_rate_round_one,
        "take_rate_round_two": mirror.take_rate_round_two,
        "made_rate": mirror.made_rate,
        "thrown_in_rate": mirror.thrown_in_rate,
        "mean_value": mirror.mean_value,
        "coinched_rate": mirror.coinched_rate,
    }
    return row | {name: rate for name, rate in rates.items() if rate is not None}


class Evaluations:
    """Holds a run's newest rows back, in order, until the evaluations among them are done.

    On a GPU these go on beside the training, unless users' code is allowed: it might draw from the same generator.
    """

    def __init__(self, config: TrainConfig, folder: RunFolder, allow_code: bool) -> None:
        self._config, self._folder, self._allow_code = config, folder, allow_code
        self._thread = ThreadPoolExecutor(1) if config.device != "cpu" and not allow_code else None
        self._starts_margin: float | None = None
        self._waiting: deque[tuple[Row, PolicyFile | None, Future[Row] | None]] = deque()

    @property
    def under_way(self) -> bool:
        return bool(self._waiting)

    def add(self, row: Row, policy: PolicyFile | None) -> None:
        if policy is None or self._thread is None:
            self._waiting.append((row if policy is None else row | self._measure(policy), policy, None))
        else:
            self._waiting.append(
                (row, policy, self._thread.submit(contextvars.copy_context().run, self._measure, policy))
            )

    def finished(self, earlier: list[Row], *, wait: bool) -> Iterator[Row]:
        """The rows that are ready. Each policy is saved exactly as it was measured, rounding included."""
        yardstick = f"margin/{self._config.evaluation.opponents[0]}"
        while self._waiting and (wait or (next_job := self._waiting[0][2]) is None or next_job.done()):
            row, policy, job = self._waiting.popleft()
            row |= job.result() if job else {}
            if policy is not None:
                policy.save(self._folder.policy_file)
                if all(row[yardstick] >= other.get(yardstick, -math.inf) for other in earlier):
                    self._better_of_start_and(policy, row[yardstick]).save(self._folder.best_file)
            yield row

    def _better_of_start_and(self, policy: PolicyFile, margin: float) -> PolicyFile:
        if not self._folder.start_file.exists():
            return policy
        config, start = self._config, PolicyFile.load(self._folder.start_file)
        if self._starts_margin is None:
            first, terms = config.evaluation.opponents[0], (config.evaluation.deals, selection_seed(config))
            self._starts_margin = _margins(start, config, {first: first}, *terms, self._allow_code)[first].margin
        return policy if margin >= self._starts_margin else start

    def close(self) -> None:
        """After an error, rows that no checkpoint holds are dropped."""
        if self._thread is not None:
            self._thread.shutdown(cancel_futures=True)

    def _measure(self, policy: PolicyFile) -> Row:
        began = time.monotonic()
        return evaluate(policy, self._config, self._folder, allow_code=self._allow_code) | {
            "time/evaluate": time.monotonic() - began
        }
