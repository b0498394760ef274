"""A step of `belote_env.jax` inside `scan`, beside Pgx's `sparrow_mahjong` and `BatchEnv`, on one core of Linux."""

import argparse
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from workloads import WARM_UP_STEPS, Work, batch_steps, duration, one_core, raced, spread, timed

import belote_env.jax

MOVES = 32  # Random players have finished almost no deal by then.


def scanned_steps(init: Callable[..., Any], step: Callable[..., Any], games: int, warm_up: int = 0) -> Work:
    """`step` alone, with its observations: it replays random legal actions that were chosen beforehand."""
    step, rng = jax.jit(jax.vmap(step)), np.random.default_rng(1)
    keys = jax.random.split(jax.random.key(1), (1 + warm_up + MOVES, games))
    state, actions = jax.jit(jax.vmap(init))(keys[0]), []
    for number, key in enumerate(keys[1:]):
        if number == warm_up:
            start = state
        mask = np.asarray(state.legal_action_mask)
        actions.append((mask * rng.integers(1, 128, mask.shape, np.int8)).argmax(axis=1).astype(np.int32))
        state = step(state, actions[-1], key)
    moves = jax.numpy.array(actions[-MOVES:]), keys[-MOVES:]
    scan = jax.jit(lambda state, moves: jax.lax.scan(lambda state, move: (step(state, *move), None), state, moves)[0])
    if not np.array_equal(scan(start, moves).observation, state.observation):
        raise AssertionError("The scan did not replay the games.")
    while True:
        yield games * MOVES, timed(lambda: jax.block_until_ready(scan(start, moves)))[1]


def report(games: int, rounds: int, seconds: float) -> None:
    import pgx  # Importing it starts JAX's threads, which must inherit the one core.
    from pgx.experimental import auto_reset

    env, mahjong = belote_env.jax.make(), pgx.make("sparrow_mahjong")
    restarting = scanned_steps(env.init, env.step_and_reset, games, WARM_UP_STEPS)
    races = {
        "Pgx's `sparrow_mahjong` | `step`": (
            scanned_steps(mahjong.init, mahjong.step, games),
            scanned_steps(env.init, env.step, games),
        ),
        "`step_and_reset` | `BatchEnv.step`": (restarting, batch_steps(games)),
        "`step` under Pgx's `auto_reset` | `step_and_reset`": (
            scanned_steps(env.init, auto_reset(env.step, env.init), games, WARM_UP_STEPS),
            restarting,
        ),
    }
    for names, works in races.items():
        rates = raced(*works, rounds=rounds, seconds=seconds)
        first, second = map(duration, np.median(1 / rates, axis=0))
        print(f"| {games:,} | {names} | {first} | {second} | {spread(rates[:, 1] / rates[:, 0])} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, nargs="+", default=[4096])
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--seconds", type=float, default=0.1, help="timed work for each contestant in each round")
    options = parser.parse_args()
    if min(options.rounds, options.seconds, *options.games) <= 0:
        parser.error("Every number must be positive.")
    jax.config.update("jax_platforms", "cpu")
    print("| Games | A | B | A game's step in A | In B | Ratio (range) |\n|--:|---|---|--:|--:|--:|")
    with one_core():
        for games in options.games:
            report(games, options.rounds, options.seconds)


if __name__ == "__main__":
    main()
