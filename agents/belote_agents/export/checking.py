"""Making sure that an exported file chooses what the live model does."""

from dataclasses import replace
from typing import Any

import numpy as np

from belote_agents.export.models import Model
from belote_agents.networks.onnx_policy import OnnxPolicy
from belote_agents.networks.scoring import are_chances, checked_scores
from belote_agents.registry.making import make
from belote_agents.table.batch_play import choose_actions
from belote_env import BatchEnv, Encoding, Rules
from belote_env.engine.state import Array

_GAMES, _STEPS = 32, 48
_ONE_BY_ONE = 64
_ROUNDING = 1e-4  # As a share of the scores' size. Actions that are closer than this may change places.


def sample_positions(encoding: Encoding, rules: Rules) -> tuple[Array, Array]:
    """Critics' states, as `float32`, and masks, from every stage of a deal."""
    options: dict[str, Any] = {"encoding": encoding.name, "suit_order": encoding.suit_order}
    rules = replace(rules, declarations=encoding.declarations) if rules.declarations is not None else rules
    games = BatchEnv(_GAMES, seed=0, rules=rules, episode="match" if encoding.scores else "deal", **options)
    bot, step, states, masks = make("basic-v1"), games.reset(), [], []
    for _ in range(_STEPS):
        states.append(games.state())
        masks.append(step.action_mask)
        step = games.step(choose_actions(bot, games))
    return np.concatenate(states).astype(np.float32), np.concatenate(masks)


def live_scores(model: Model, states: Array, masks: Array) -> tuple[Array, bool]:
    """Its scores for the legal actions, and whether it gives probabilities."""
    try:
        output = model.live(states)
    except (RuntimeError, TypeError, IndexError) as error:
        encoding = model.learned.encoding
        raise ValueError(
            f"The model cannot run on float observations of shape (N, {encoding.size}), as {encoding} gives: "
            f"{error}. It is given nothing else, and needs no mask."
        ) from error
    scores = checked_scores(output, masks, "The model")
    return scores, are_chances(output.double().numpy(force=True))


def check_choices(policy: OnnxPolicy, states: Array, masks: Array, expected: Array, epsilon: float) -> None:
    """`epsilon` is the precision of the live model's numbers."""
    rounding = max(_ROUNDING, 8 * epsilon)
    observations, some = states[:, : policy.encoding.size], np.linspace(0, len(states) - 1, _ONE_BY_ONE, dtype=int)
    alone = np.concatenate([policy(observations[[row]]) for row in some])
    for rows, scores in ((slice(None), policy(observations)), (some, alone)):
        legal, live = masks[rows] != 0, expected[rows]
        chosen = np.where(legal, checked_scores(scores, legal, "The ONNX file"), -np.inf).argmax(axis=1)
        best = np.where(legal, live, -np.inf).max(axis=1)
        wrong = best - live[np.arange(len(live)), chosen] > rounding * np.median(abs(live[legal]))
        if wrong.any():
            raise ValueError(
                f"Nothing was written: the file would choose differently from the model in {wrong.sum()} of "
                f"{len(wrong)} positions. A model's scores must depend on the seat's observation alone, and not on "
                "chance, earlier calls, hidden cards or the other rows of a batch (a GRU needs batch_first=True)."
            )
