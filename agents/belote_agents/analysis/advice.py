"""Ranking the legal actions of one position."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import numpy as np

from belote_agents.analysis.cards import UNIFORM
from belote_agents.arena.results.figures import Interval
from belote_agents.arena.results.statistics import weighted_interval
from belote_agents.protocol.agent import Agent
from belote_agents.protocol.paired import parts_of
from belote_agents.protocol.traits import traits_of
from belote_agents.search.bot import SearchBot
from belote_agents.search.budget import Budget
from belote_agents.search.expert import ExpertV2
from belote_agents.table.players import Player, enter
from belote_agents.values.finishing import bench_of
from belote_agents.values.play_outs import BY_PHASE, action_values
from belote_agents.values.players import compiled_players
from belote_agents.values.solved import solved_values
from belote_env import Rules, View, Views, action_name
from belote_env.checks import choice_index, whole_number
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.state import Array
from belote_env.game.rules import worst_margin
from belote_env.game.sampler import MAX_COUNT, hands_are_whole, sample_worlds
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
        ci95: The 95% interval of `value`. It covers the luck of the sample, and not the adviser's faults.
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
        beliefs: `"pretrained"` weighs each deal by how well it explains the other seats' choices, as `expert-v2` does.
            `"uniform"` uses only the rules.
        allow_code: Let a policy file import its custom network.
    """
    Views([view])  # Refuses a seat that is not to act.
    key, actions = derive_seed(checked_seed(seed), "advice"), np.array(view.legal_actions())
    player = enter(adviser, view.rules, allow_code=allow_code, as_adviser=True)
    with _look_ahead(player, view, actions) as (look_ahead, is_fast):
        samples_a_world = 1 if not hands_are_whole(view) or beliefs == UNIFORM else 2  # Weighing drops about half.
        usual = min(samples_a_world * _MOVES // (len(actions) * (NUM_CARDS - len(view.plays))), _MOST_WORLDS)
        worlds = None if worlds is None else whole_number("The number of worlds", worlds, 2, MAX_COUNT)
        budget = Budget(
            "worlds", worlds, _SLOW_MS if (worlds, ms, is_fast) == (None, None, False) else ms, default=usual
        )
        draw, margins, weights = _sampler(view, beliefs, key), [], []
        for numbers in budget.batches(100 if is_fast else 2, _LARGEST_BATCH):
            deals, more_weights = draw(numbers)
            margins.append(look_ahead(deals, derive_seed(key, "play-outs", numbers.start)))
            weights.append(more_weights)
    return _ranked(view.rules, actions, np.concatenate(margins), np.concatenate(weights))


def _sampler(view: View, beliefs: str, key: int) -> Callable[[range], tuple[Array, Array]]:
    if choice_index("kind of beliefs", beliefs, ("pretrained", UNIFORM)):
        return lambda numbers: (sample_worlds(view, key, numbers), np.ones(len(numbers)))
    weigher = ExpertV2().beliefs(view, key)
    return lambda numbers: weigher.weighed_samples(numbers, derive_seed(key, numbers.start))


@contextmanager
def _look_ahead(adviser: Player, view: View, actions: Array) -> Iterator[tuple[Callable[[Array, int], Array], bool]]:
    """From deals and a key, the margin after each action. Then whether it is fast enough for the usual sample."""
    spare = parts_of(adviser.build(0))
    if view.trump is not None and isinstance(spare[-1], SearchBot) and spare[-1].solves_cards:
        yield lambda deals, _key: solved_values(deals)[0][:, actions], True
        return
    halves = [0, -1] if view.trump is None and len(spare) > 1 else [-1]
    agents = [spare[half].stand_in(view) if isinstance(spare[half], SearchBot) else spare[half] for half in halves]  # type: ignore[attr-defined]
    seating = BY_PHASE if len(agents) > 1 else 0
    if compiled_players(agents):
        yield lambda deals, key: action_values(deals, actions, agents, seating, key=key), True
        return
    # The table builds the user's bots itself, one for each seat.
    bots = [
        Player(adviser.name, (part,))
        if (part := adviser.parts[half]).is_built_for_each_seat and agent is spare[half]
        else agent
        for half, agent in zip(halves, agents, strict=True)
    ]
    with closing(bench_of(bots, view.rules)) as bench:
        is_fast = all(traits_of(agent).batches for agent in agents)
        yield lambda deals, key: action_values(deals, actions, bench, seating, key=key), is_fast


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
