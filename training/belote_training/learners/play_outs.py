"""Valuing each legal action by playing the deal out after it."""

import math
from typing import NamedTuple

from belote_agents.baselines.kernels import play_out_action
from belote_agents.driver.kernels import FIRST_COMPILED, compiled_holder
from belote_env.engine.actions import first_action
from belote_env.engine.batch import real_action
from belote_env.engine.cards import without_lowest
from belote_env.engine.deal import by_game, outcome, try_action
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import draw
from belote_env.engine.scores import DEAL_POINTS
from belote_env.engine.state import BIDDING, Array, State, side_of

SHARP_FROM = 26  # The blur narrows with each card played. From this many on, deals are scored exactly.


class _Scale(NamedTuple):
    """How large a game's scores are."""

    points_a_deal: int  # What a side scores on average.
    luck_a_deal: int  # With a lead of this, and one deal to go, a side wins about 88% of matches.
    bid_unit: int  # Worth is counted in these many points, so that one loss and one temperature suit every game.
    card_unit: int


@inline
def _classic_scale(_state: State) -> _Scale:
    return _Scale(90, 165, 1, 1)


@inline
def _contree_scale(_state: State) -> _Scale:
    return _Scale(140, 330, 12, 2)


_scale_of = by_game(classic=_classic_scale, contree=_contree_scale)


@inline
def unit_of(state: State) -> int:
    scale = _scale_of(state)
    return scale.bid_unit if state.phase == BIDDING else scale.card_unit


@inline
def seated_or_teacher(state: State, table: tuple[Array, int, int]) -> int:
    """The baselines keep their own seats, and the teacher stands in for everyone else."""
    holders, teacher, key = table
    holder = holders[state.to_act, state.phase]
    return play_out_action(state, (compiled_holder(holder) if holder <= FIRST_COMPILED else teacher, key))


@inline
def _worth(state: State, takers_score: int, defenders_score: int, is_match: bool) -> float:
    """What a result is worth to the takers: its margin, or in a match a rough chance of winning, scaled to points."""
    if not is_match:
        return float(takers_score - defenders_score)
    takers, (points_a_deal, luck_a_deal, _, _) = side_of(state.taker), _scale_of(state)
    ours, theirs = state.totals[takers] + takers_score, state.totals[1 - takers] + defenders_score
    points_left = state.target - max(ours, theirs)
    deals_left = 0.5 + points_left / points_a_deal if points_left > 0 else 1e-9
    chance = math.tanh((ours - theirs) / (luck_a_deal * math.sqrt(deals_left)))
    return chance * luck_a_deal * math.sqrt(0.5 + state.target / points_a_deal)


@jit
def blurred_worth(state: State, side: int, blur: int, is_match: bool) -> float:
    """What a finished deal is worth to a side, averaged over splits of the card points up to `blur` away.

    A point either side of the contract is luck.
    """
    takers, total = side_of(state.taker), 0.0
    if state.tricks[0] == 0 or state.tricks[1] == 0:  # A capot, or a deal that was thrown in.
        total = 7 * _worth(state, state.scores[takers], state.scores[1 - takers], is_match)
    else:
        for step in range(-3, 4):
            points = min(max(state.points[takers] + int(step * blur / 3), 0), DEAL_POINTS)
            _, takers_score, defenders_score, _ = outcome(state, points, DEAL_POINTS - points)
            total += _worth(state, takers_score, defenders_score, is_match)
    return (total if side == takers else -total) / 7


@jit
def play_out_actions(
    start: int,
    stop: int,
    states: Array,
    holders: Array,
    legal: Array,
    layout: int,
    teacher: int,
    key: int,
    scratch: Array,
    values: Array,
) -> None:
    """The mover's final margin after each legal action, on the same deal."""
    for game in range(start, stop):
        state, trial = states[game], scratch[game]
        blur = max(0, SHARP_FROM - state.num_played)
        for action in range(values.shape[1]):
            values[game, action] = 0
        table, untried = (holders[game], teacher, draw(key, game)), legal[game]
        while untried:  # Not over all ids: a GPU's threads would each wait through the others' play-outs.
            action, untried = first_action(untried), without_lowest(untried)
            try_action(trial, state, real_action(state, layout, action), seated_or_teacher, table)
            values[game, action] = blurred_worth(trial, side_of(state.to_act), blur, False) / unit_of(state)
