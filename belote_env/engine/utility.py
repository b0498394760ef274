"""What a finished deal is worth to a side: its margin, or what it does for the chance of winning the match."""

import math
from typing import Any, NamedTuple

import numba
from numba.extending import intrinsic

from belote_env.engine.deal import GAMES, outcome
from belote_env.engine.jit import inline, jit
from belote_env.engine.scores import DEAL_POINTS
from belote_env.engine.state import BIDDING, State, side_of

_SHARP_FROM = 26  # The blur narrows with each card played. From this many on, deals are scored exactly.
_SCALES = {numba.from_dtype(game.record): game.scale for game in GAMES}


class Utility(NamedTuple):
    """How to score the deals that follow a decision.

    Attributes:
        for_match: Count a rough chance of winning the match, scaled to points, in place of the deal's margin.
        blur: A point either side of the contract is luck, so a deal is averaged over nearby splits of the card
            points. They reach this many points away for each card between the decision and the 26th.
        in_units: Count in the game's `Scale.bid_unit` and `Scale.card_unit`, and not in points.
    """

    for_match: bool = False
    blur: float = 0.0
    in_units: bool = False


MARGIN = Utility()


@intrinsic  # type: ignore[untyped-decorator]
def _scale_of(_context: Any, state: Any) -> Any:
    """The `Scale` of the record's game, as constants."""
    scale = _SCALES[state]
    kind = numba.types.UniTuple(numba.int64, len(scale))

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        return context.make_tuple(builder, kind, [context.get_constant(numba.int64, size) for size in scale])

    return kind(state), generate


@inline
def takers_worth(state: State, takers_score: int, defenders_score: int, for_match: bool) -> float:
    """What these scores for the deal are worth to the takers."""
    if not for_match:
        return float(takers_score - defenders_score)
    takers, (points_a_deal, luck_a_deal, _, _) = side_of(state.taker), _scale_of(state)
    ours, theirs = state.totals[takers] + takers_score, state.totals[1 - takers] + defenders_score
    points_left = state.target - max(ours, theirs)
    deals_left = 0.5 + points_left / points_a_deal if points_left > 0 else 1e-9
    chance = math.tanh((ours - theirs) / (luck_a_deal * math.sqrt(deals_left)))
    return float(chance * luck_a_deal * math.sqrt(0.5 + state.target / points_a_deal))


@inline
def _blurred_worth(end: State, width: int, for_match: bool) -> float:
    takers, total = side_of(end.taker), 0.0
    if width == 0 or end.tricks[0] == 0 or end.tricks[1] == 0:  # No split is near a capot, or a deal thrown in.
        return takers_worth(end, end.scores[takers], end.scores[1 - takers], for_match)
    for step in range(-3, 4):
        points = min(max(end.points[takers] + int(step * width / 3), 0), DEAL_POINTS)
        _, takers_score, defenders_score, _ = outcome(end, points, DEAL_POINTS - points)
        total += takers_worth(end, takers_score, defenders_score, for_match)
    return total / 7


@jit
def worth(end: State, decision: State, utility: Utility) -> float:
    """What the finished deal `end` is worth to the side that was to act in its earlier position `decision`."""
    for_match, blur, in_units = utility  # A GPU is given a plain tuple.
    value = _blurred_worth(end, int(blur * max(0, _SHARP_FROM - decision.num_played)), for_match)
    if in_units:
        _, _, bid_unit, card_unit = _scale_of(end)
        value /= bid_unit if decision.phase == BIDDING else card_unit
    return value if side_of(decision.to_act) == side_of(end.taker) else 0.0 - value  # A tie is not minus zero.
