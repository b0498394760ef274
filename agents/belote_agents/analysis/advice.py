"""Ranking the legal actions of one position."""

import os
from dataclasses import dataclass

import numpy as np

from belote_agents.analysis.trials import Trials
from belote_agents.arena.results.figures import Interval
from belote_agents.arena.results.statistics import weighted_interval
from belote_agents.batches.beliefs import UNIFORM
from belote_agents.protocol.agent import Agent
from belote_agents.search.budget import Budget
from belote_agents.table.players import enter
from belote_env import Rules, View, Views, action_name
from belote_env.checks import whole_number
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.state import Array
from belote_env.game.rules import worst_margin
from belote_env.game.sampler import MAX_COUNT, hands_are_whole
from belote_env.seeding import checked_seed, derive_seed

_MOVES = 75_000  # What a network makes in about a second.
_MOST_WORLDS, _LARGEST_BATCH = 10_000, 1000
_SLOW_MS = 1000.0


@dataclass(frozen=True, kw_only=True)
class Advice:
    """One legal action.

    Attributes:
        action: Its id.
        name: Its name, such as `"JH"` or `"pass"`.
        value: The deal's expected margin after it, in points, for the seat's side.
        ci95: The 95% interval of `value`. It covers the noise of the sample, and not the adviser's faults.
        gap: How far `value` is below the best action's.
        gap_ci95: The 95% interval of `gap`. Both actions are tried in the same deals, so it is far narrower.
        worlds: The sampled deals in which it was tried. Weighing drops the least likely ones first.
    """

    action: int
    name: str
    value: float
    ci95: Interval
    gap: float
    gap_ci95: Interval
    worlds: int


def advise(
    view: View,
    adviser: str | os.PathLike[str] | Agent = "pretrained",
    *,
    worlds: int | None = None,
    ms: float | None = None,
    seed: int = 0,
    beliefs: str = "pretrained",
    allow_code: bool = False,
) -> list[Advice]:
    """Rank the legal bids or cards, best first, by trying each in deals that fit the view.

    Args:
        view: The view of the seat to act.
        adviser: A spec or an agent, which finishes each deal at every seat. A search bot is too slow for that,
            so the player of its own play-outs stands in, or for a card of `pimc` the solver.
        worlds: How many deals to sample. By default, about a second's worth.
        ms: A budget in milliseconds, in place of `worlds` or beside it. The answer then varies with the machine.
        seed: Names the samples, and seeds the adviser.
        beliefs: `"pretrained"` weighs each deal by how well it explains the other seats' choices, with the network of
            `expert`, or of the adviser if that is an expert. `"uniform"` uses only the rules.
        allow_code: Let a policy file import its custom network.
    """
    Views([view])  # Refuses a seat that is not to act.
    key, actions = derive_seed(checked_seed(seed), "advice"), np.array(view.legal_actions())
    player = enter(adviser, view.rules, allow_code=allow_code, as_adviser=True)
    with Trials(player, beliefs).of(view, key) as trial:
        samples_a_world = 1 if not hands_are_whole(view) or beliefs == UNIFORM else 2  # Weighing drops about half.
        usual = min(samples_a_world * _MOVES // (len(actions) * (NUM_CARDS - len(view.plays))), _MOST_WORLDS)
        worlds = None if worlds is None else whole_number("The number of worlds", worlds, 2, MAX_COUNT)
        ms = _SLOW_MS if (worlds, ms, trial.is_fast) == (None, None, False) else ms
        budget, margins, weights = Budget("worlds", worlds, ms, default=usual), [], []
        for numbers in budget.batches(100 if trial.is_fast else 2, _LARGEST_BATCH):
            deals, more_weights = trial.draw(numbers)
            margins.append(trial.outcomes(deals, actions, derive_seed(key, "play-outs", numbers.start))["margin"])
            weights.append(more_weights)
    return _ranked(view.rules, actions, np.concatenate(margins), np.concatenate(weights))


def _ranked(rules: Rules, actions: Array, margins: Array, weights: Array) -> list[Advice]:
    order, rows = np.argsort(-(weights @ margins), kind="stable"), []
    worst = worst_margin(rules)
    for column in order:
        value, interval = weighted_interval(margins[:, column], weights, worst)
        gaps = margins[:, order[0]] - margins[:, column]
        gap, gap_interval = weighted_interval(gaps, weights, 2 * worst, alike=column == order[0])
        action = int(actions[column])
        rows.append(
            Advice(
                action=action,
                name=action_name(action, rules),
                value=value,
                ci95=interval,
                gap=gap,
                gap_ci95=gap_interval,
                worlds=len(weights),
            )
        )
    return rows
