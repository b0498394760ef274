"""Whether the bots that a user names could have made their seats' recorded moves."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from belote_agents.baselines.agents import Baseline
from belote_agents.baselines.kernels import RANDOM
from belote_agents.luck.history import Decisions
from belote_agents.luck.known import Known, preferences
from belote_env import Views
from belote_env.engine.state import Array
from belote_env.game.notation import names
from belote_env.game.raw import game_in, views_from

_ROUNDING = 0.999  # Two actions whose chances are this close may come out in either order in another batch.
_SHARES = np.array([0.1, 0.5, 0.9])  # Of the moves, that a rival explanation claims.
_DECISIVE = 1e8  # A likelihood ratio reaches this by chance at most once in as many tries (Markov's inequality).


class MisfitError(ValueError):
    """A bot did not make the moves of a seat that it is named for. `deal` is the index of one that shows it, if any."""

    def __init__(self, reason: str, deal: int | None = None) -> None:
        super().__init__(reason)
        self.deal = deal


def require_fit(
    ends: Array, decisions: Decisions, bots: Mapping[tuple[int, int], tuple[str, Known]], reference: Sequence[Known]
) -> None:
    """`bots` has the spec and the agent for each seat and phase to check, and `reference` an agent for each phase.

    A bot that does not sample must make every move again. One that samples could have made almost any, so it is
    refused if another way of playing explains its moves far better.
    """
    positions, facts = decisions
    # Two games of one deck may share their random numbers, so only the first is evidence.
    is_fresh = np.isin(facts["deal"], np.unique(ends["deck"], axis=0, return_index=True)[1])
    evidence = defaultdict[str, Array](lambda: np.zeros(1))
    for (seat, phase), (spec, agent) in bots.items():
        samples = agent.kind == RANDOM if isinstance(agent, Baseline) else agent.temperature > 0
        rows = np.flatnonzero(
            (positions["to_act"] == seat) & (positions["phase"] == phase) & (is_fresh | (not samples))
        )
        if not len(rows):
            continue
        chances, actions = preferences(agent, views := views_from(positions, rows)), facts["action"][rows]
        if samples:
            evidence[spec] = evidence[spec] + _log_ratios(views, actions, chances, reference[phase])
            continue
        misfits = rows[chances[np.arange(len(rows)), actions] < _ROUNDING * chances.max(axis=1)]
        for deal, move, action, _ in facts[misfits[:1]].tolist():
            chosen = names([action], game_in(views))
            raise MisfitError(f"seat {seat} chose {chosen} at move {move}, which {spec} would not", deal)
    for spec, ratios in evidence.items():
        if ratios.max() > np.log(_DECISIVE):
            raise MisfitError(f"the moves of the seats that were given to {spec} are not drawn with its odds")


def _log_ratios(views: Views, actions: Array, chances: Array, reference: Known) -> Array:
    """For each rival and each of the `_SHARES`: how much likelier the moves are if the rival chose that share."""
    rows, masks = np.arange(len(actions)), views.action_mask()
    likeliest = [each.argmax(axis=1) for each in (chances, preferences(reference, views), masks)]
    choices = [*likeliest, masks.cumsum(axis=1).argmax(axis=1)]  # With the first legal action, the last.
    choices += [Baseline(name).act_batch(views) for name in ("basic", "heuristic")]
    rivals = np.array([1 / masks.sum(axis=1), *(choice == actions for choice in choices)])
    odds = rivals / chances[rows, actions].astype(float).clip(min=1e-30)
    return np.asarray(np.log(1 - _SHARES + odds[..., None] * _SHARES).sum(axis=1))
