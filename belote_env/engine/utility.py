"""What a finished deal is worth to a side: its margin, or what it does for the chance of winning the match."""

from typing import NamedTuple

from belote_env.engine.deal import outcome, scale_of
from belote_env.engine.jit import inline, jit
from belote_env.engine.match_chances import covers, points_for_a_win, winning_chance
from belote_env.engine.scores import DEAL_POINTS, Outcome
from belote_env.engine.state import BIDDING, FAILED, MADE, THROWN_IN, Array, State, side_of

_SHARP_FROM = 26  # The blur narrows with each card played. From this many on, deals are scored exactly.
_SPLITS = 6  # On each side of the real one.
_MARGIN_SHARE = 0.1  # In a match, the margin still counts a little, so that a lost or won one is played sensibly.


class Utility(NamedTuple):
    """How to score the deals that follow a decision.

    Attributes:
        blur: A point either side of the contract is luck, so a deal is averaged over nearby splits of the card
            points. They reach this many points away for each card between the decision and the 26th.
        bid_blur: The same for a bid. Blur hides how safe a contract is, so an auction with values needs less.
        in_units: Count in the game's `Scale.bid_unit` and `Scale.card_unit`, and not in points.
    """

    blur: float = 0.0
    bid_blur: float = 0.0
    in_units: bool = False


MARGIN = Utility()


@inline
def takers_worth(state: State, scored: Outcome, chances: Array | None) -> float:
    """What this outcome of the deal is worth to the takers.

    With a table of `chances`, that is what they add to the chance of winning the match, scaled to points. At 0-0, which
    a single deal also is, it is still the margin.
    """
    result, takers_score, defenders_score, _ = scored
    margin, takers = float(takers_score - defenders_score), side_of(state.taker)
    if chances is None:
        return margin
    ours, theirs = state.target - state.totals[takers], state.target - state.totals[1 - takers]
    if ours == theirs == state.target or not covers(chances, ours, theirs):
        return margin
    ours_after = ours - takers_score - state.carried * (result == MADE)
    theirs_after = theirs - defenders_score - state.carried * (result == FAILED)
    gain = winning_chance(chances, ours_after, theirs_after) - winning_chance(chances, ours, theirs)
    return _MARGIN_SHARE * margin + (1 - _MARGIN_SHARE) * gain * points_for_a_win(chances, ours, theirs)


@inline
def _split_worth(end: State, takers_points: int, chances: Array | None) -> float:
    points = min(max(takers_points, 0), DEAL_POINTS)
    return takers_worth(end, outcome(end, points, DEAL_POINTS - points), chances)


@inline
def _blurred_worth(end: State, width: int, chances: Array | None) -> float:
    takers = side_of(end.taker)
    exact = takers_worth(end, (end.result, end.scores[takers], end.scores[1 - takers], end.held), chances)
    if width == 0 or end.result == THROWN_IN:
        return exact
    total = 0.0
    for step in range(-_SPLITS, _SPLITS + 1):
        total += _split_worth(end, end.points[takers] + int(step * width / _SPLITS), chances)
    # A capot is blurred like any other split, and keeps its bonus. Left sharp, it would seem far safer than a near one.
    return total / (2 * _SPLITS + 1) + exact - _split_worth(end, end.points[takers], chances)


@jit
def worth(end: State, decision: State, utility: Utility, chances: Array | None) -> float:
    """What the finished deal `end` is worth to the side that was to act in its earlier position `decision`."""
    card_blur, bid_blur, in_units = utility  # A GPU is given a plain tuple.
    blur = bid_blur if decision.phase == BIDDING else card_blur
    value = _blurred_worth(end, int(blur * max(0, _SHARP_FROM - decision.num_played)), chances)
    if in_units:
        _, bid_unit, card_unit = scale_of(end)
        value /= bid_unit if decision.phase == BIDDING else card_unit
    return value if side_of(decision.to_act) == side_of(end.taker) else 0.0 - value  # A tie is not minus zero.
