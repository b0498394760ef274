"""Stepping games whose bytes a user holds.

Compiled code checks no bounds, and code under `jax.jit` cannot raise. So each game is *sealed* with a checksum as it
leaves, and the engine never reads one whose checksum is wrong. Checking the fields instead would state every game's
rules again. The checksum guards against accidents, and not against someone who computes it.
"""

from typing import Any, NamedTuple

import numpy as np

from belote_env.backends.cpu_kernels import write_mask, write_observation
from belote_env.engine.actions import allows
from belote_env.engine.batch import real_action
from belote_env.engine.episode import RUNNING, TERMINATED, TRUNCATED, advance, next_episode
from belote_env.engine.jit import inline, jit
from belote_env.engine.observing.packing import Packing, layout_in, pack_observation
from belote_env.engine.state import Array

STAY = -1
"""In place of an action: leave the game as it is."""

TURN = np.dtype([("legal", "i8"), ("seat", "i4"), ("steps", "i4"), ("checksum", "u8")])
"""It follows a game's record and its slot. In an ended game, `seat` is the last mover."""


class Games(NamedTuple):
    """The same memory as records of a `state`, a `slot` and a `turn`, and as rows of words. `key` is the checksum's."""

    records: Array
    words: Array
    key: Array


class Shown(NamedTuple):
    """The arrays of a `State`, but for the games themselves."""

    current_player: Any
    observation: Any
    rewards: Any
    terminated: Any
    truncated: Any
    legal_action_mask: Any
    step_count: Any


@inline
def _checksum(games: Games, game: int) -> Any:
    """NH, the hash of UMAC. It compiles to a few vector instructions."""
    words, total, low, half = games.words[game], np.uint64(0), np.uint64(0xFFFFFFFF), np.uint64(32)
    for index in range(len(games.key)):
        word, key = words[index], games.key[index]
        total += ((word + key) & low) * (((word >> half) + (key >> half)) & low)
    return total


@jit
def seal_games(games: Games) -> None:
    for game in range(len(games.words)):
        games.records[game].turn.checksum = _checksum(games, game)


@jit
def find_damaged(games: Games, damaged: Array) -> None:
    for game in range(len(games.words)):
        damaged[game] = games.records[game].turn.checksum != _checksum(games, game)


@inline
def _move(games: Games, game: int, action: int, packing: Packing) -> float:
    """Side 0's reward. An illegal action ends the episode, with no score."""
    state, slot, turn = games.records[game].state, games.records[game].slot, games.records[game].turn
    turn.steps += 1
    if allows(turn.legal, action):
        return advance(state, slot, real_action(state, layout_in(packing), action))
    slot.status = TERMINATED
    return np.nan


@inline
def _show_result(shown: Shown, game: int, gain: float, status: int) -> None:
    shown.rewards[game, 0] = shown.rewards[game, 2] = gain
    shown.rewards[game, 1] = shown.rewards[game, 3] = 0.0 - gain
    shown.terminated[game], shown.truncated[game] = status == TERMINATED, status == TRUNCATED


@inline
def _fill(row: Array, value: int) -> None:
    for index in range(len(row)):
        row[index] = value


@jit
def step_games(games: Games, actions: Array, restart: bool, packing: Packing, words: Array, shown: Shown) -> None:
    """Apply any integers to any bytes. With `restart`, an ended game is followed by its next episode."""
    for game in range(len(actions)):
        state, slot, turn = games.records[game].state, games.records[game].slot, games.records[game].turn
        if turn.checksum != _checksum(games, game):
            _show_result(shown, game, np.nan, TERMINATED)
            _fill(shown.observation[game], 0)
            _fill(shown.legal_action_mask[game], 1)
            shown.current_player[game] = shown.step_count[game] = 0
            continue
        was_running = slot.status == RUNNING
        gain = _move(games, game, actions[game], packing) if was_running and actions[game] != STAY else 0.0
        _show_result(shown, game, gain, RUNNING if restart and not was_running else slot.status)
        if restart and slot.status != RUNNING:
            next_episode(state, slot)
            turn.steps = 0
        if slot.status == RUNNING:
            turn.seat = state.to_act
        turn.legal = pack_observation(state, turn.seat, packing, words)
        write_observation(words, shown.observation[game])
        if slot.status == RUNNING:
            write_mask(turn.legal, shown.legal_action_mask[game])
        else:
            _fill(shown.legal_action_mask[game], 1)  # As in Pgx, so that a masked softmax has something to divide by.
        shown.current_player[game], shown.step_count[game] = turn.seat, turn.steps
        turn.checksum = _checksum(games, game)
