"""Endless pieces of timed work, through names that every release has. All play random legal actions."""

import itertools
import os
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import gymnasium
import numpy as np

import belote_agents
import belote_env

SEAT_ENV = "belote_agents:BeloteSeat-v0"
WARM_UP_STEPS = 100  # Games start in step with each other, and are quicker until their endings have spread out.

Work = Iterator[tuple[int, float]]
"""How many steps, deals or play-outs each piece did, and the seconds that they took."""


def timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start


def rate(work: Work, least_seconds: float) -> float:
    total, spent = 0, 0.0
    while spent < least_seconds:
        count, seconds = next(work)
        total, spent = total + count, spent + seconds
    return total / spent


def raced(first: Work, second: Work, *, rounds: int, seconds: float) -> np.ndarray:
    """The two rates in each round. They take turns, so that a busy moment slows both."""
    next(first), next(second)  # Compile, and warm the caches.
    return np.array([(rate(first, seconds), rate(second, seconds)) for _ in range(rounds)])


def spread(ratios: np.ndarray) -> str:
    return f"{np.median(ratios):.2f}× ({ratios.min():.2f}–{ratios.max():.2f})"


def duration(seconds: float) -> str:
    units = ("s", 1), ("ms", 1e-3), ("µs", 1e-6)
    unit, size = next((pair for pair in units if seconds >= 0.9995 * pair[1]), ("ns", 1e-9))
    return f"{seconds / size:.3g} {unit}"


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def random_actions(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (masks * rng.integers(1, 128, masks.shape, np.int8)).argmax(axis=1)


def batch_steps(games: int, *, reuse: bool = False, **options: Any) -> Work:
    """`step` alone, which includes scoring and dealing again."""
    batch, bot = belote_env.BatchEnv(games, seed=1, **options), belote_agents.make("random", seed=1)
    step = batch.reset()
    for number in itertools.count():
        step, seconds = timed(batch.step, belote_agents.choose_actions(bot, batch), **({"out": step} if reuse else {}))
        if number >= WARM_UP_STEPS:
            yield games, seconds


def aec_steps() -> Work:
    """The whole loop, with resets and choosing. The closing `step(None)` calls cost time but are not counted."""
    env = belote_env.env()
    env.reset(seed=1)
    while True:
        start, steps = time.perf_counter(), 0
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, _, _ = env.last()
            env.step(None if terminated else random.choice(observation["action_mask"].nonzero()[0].tolist()))
            steps += not terminated
        yield steps, time.perf_counter() - start


def gymnasium_steps() -> Work:
    """The whole loop, with resets and choosing."""
    env = gymnasium.make(SEAT_ENV)
    env.reset(seed=1)
    while True:
        start, steps, done = time.perf_counter(), 0, False
        _, info = env.reset()
        while not done:
            _, _, done, _, info = env.step(random.choice(info["action_mask"].nonzero()[0].tolist()))
            steps += 1
        yield steps, time.perf_counter() - start


def vector_steps(games: int, **options: Any) -> Work:
    """`step` alone, which returns the masks too."""
    envs, rng = gymnasium.make_vec(SEAT_ENV, games, **options), np.random.default_rng(1)
    _, infos = envs.reset(seed=1)
    while True:
        (*_, infos), seconds = timed(envs.step, random_actions(infos["action_mask"], rng))
        yield games, seconds


def sb3_steps(games: int) -> Work:
    """`action_masks` and `step`."""
    from belote_training import SeatVecEnv

    envs, rng = SeatVecEnv(games, seed=1), np.random.default_rng(1)
    envs.reset()
    while True:
        masks, seconds = timed(envs.action_masks)
        yield games, seconds + timed(envs.step, random_actions(masks, rng))[1]


def policy_decisions(size: int) -> Work:
    """`pretrained-v2` on positions with a choice, this many at once."""
    batch, bot = belote_env.BatchEnv(1024, seed=1), belote_agents.make("pretrained-v2")
    batch.reset()
    for _ in range(WARM_UP_STEPS):
        batch.step(belote_agents.choose_actions(belote_agents.make("heuristic"), batch))
    views = [view for view in batch.views() if len(view.legal_actions()) > 1][:512]
    groups = [belote_env.Views(views[start : start + size]) for start in range(0, len(views), size)]
    decide, asked = (bot.act, views) if size == 1 else (bot.act_batch, groups)
    while True:
        yield len(views), timed(list, map(decide, asked))[1]


def solved_deals() -> Work:
    """All eight opening leads of the same hundred deals."""
    deals = [belote_env.Deal.from_seed(1, slot) for slot in range(100)]
    for deal in deals:
        deal.apply(deal.legal_actions()[-1])
    while True:
        yield len(deals), sum(timed(belote_agents.solve, deal)[1] for deal in deals)


def arena_decks() -> Work:
    for seed in itertools.count():
        yield 10_000, timed(belote_agents.head_to_head, "heuristic", "basic", deals=10_000, seed=seed)[1]
