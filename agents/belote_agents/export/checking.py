"""Making sure that a file chooses what the live model does."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from belote_agents.batches.choices import choose_actions
from belote_agents.networks.onnx_policy import OnnxPolicy
from belote_agents.networks.outputs import Memory, Output, checked_memory, checked_scores, repeated
from belote_agents.registry.making import make
from belote_env import BatchEnv, Encoding, Rules
from belote_env.engine.state import Array

_GAMES, _STEPS = 32, 48
_ONE_BY_ONE = 64
_ROUNDING = 1e-4  # As a share of the scores' size. Actions that are closer than this may change places.

Live: TypeAlias = Callable[[Array, Memory], tuple[Any, Any]]
"""The user's own way to ask a model: from critics' states, which begin with the observation, and its memory."""


class Answers(NamedTuple):
    """What a model was given and what it gave, in positions from every stage of a deal."""

    observations: Array
    masks: Array
    before: Memory
    scores: Array
    after: Memory


def answers_of(live: Live, encoding: Encoding, rules: Rules, first: Memory, output: Output) -> Answers:
    options: dict[str, Any] = {"encoding": encoding.name, "suit_order": encoding.suit_order}
    rules = replace(rules, declarations=encoding.declarations) if rules.declarations is not None else rules
    games = BatchEnv(_GAMES, seed=0, rules=rules, episode="match" if encoding.scores else "deal", **options)
    bot, step, memory, rows = make("basic-v1"), games.reset(), repeated(first, 4 * _GAMES), []
    for _ in range(_STEPS):
        states, seats = games.state().astype(np.float32), 4 * np.arange(_GAMES) + step.to_act
        before = tuple(part[seats] for part in memory)
        try:
            scores, after = live(states, before)
        except (RuntimeError, TypeError, IndexError) as error:
            given = f"its memory, of shape {[('N', *part.shape) for part in first]}" if first else "nothing else"
            raise ValueError(
                f"The model cannot run on float observations of shape (N, {encoding.size}), as {encoding} gives: "
                f"{error}. It needs no mask, and is given {given}. A recurrent model needs memory=."
            ) from error
        scores = checked_scores(scores, step.action_mask, "The model", output)
        after = checked_memory(after, before, "The model")
        rows.append((states[:, : encoding.size], step.action_mask != 0, scores, *before, *after))
        step = games.step(choose_actions(bot, games))
        for part, new, fresh in zip(memory, after, first, strict=True):
            part[seats] = new
            part[np.repeat(step.done, 4)] = fresh
    observations, masks, scores, *memories = map(np.concatenate, zip(*rows, strict=True))
    return Answers(observations, masks, tuple(memories[: len(first)]), scores, tuple(memories[len(first) :]))


def check_choices(policy: OnnxPolicy, live: Answers, epsilon: float) -> None:
    """In one batch, and one by one. `epsilon` is the precision of the live model's numbers."""
    rounding, count = max(_ROUNDING, 8 * epsilon), len(live.masks)
    size, wrong = np.median(abs(live.scores[live.masks])), np.zeros(count, bool)
    for rows in (np.arange(count), *np.linspace(0, count - 1, _ONE_BY_ONE, dtype=int)[:, None]):
        scores, after = policy.step(live.observations[rows], tuple(part[rows] for part in live.before))
        legal, expected = live.masks[rows], np.where(live.masks[rows], live.scores[rows], -np.inf)
        scores = checked_scores(scores, legal, "The ONNX file", policy.behaviour.output)
        chosen = np.where(legal, scores, -np.inf).argmax(axis=1)
        wrong[rows] |= expected.max(axis=1) - expected[np.arange(len(rows)), chosen] > rounding * size
        for found, part in zip(after, live.after, strict=True):
            is_close = np.isclose(found, part[rows], rtol=10 * rounding, atol=10 * rounding)
            wrong[rows] |= ~is_close.reshape(len(rows), -1).all(axis=1)
    if wrong.any():
        raise ValueError(
            f"Nothing was written: the file would choose differently from the model in {wrong.sum()} of {count} "
            "positions. A model's answer must depend on the seat's observation and memory= alone, and not on chance, "
            "earlier calls, hidden cards or the other rows of a batch (a GRU needs batch_first=True)."
        )
