"""The points that every game counts, and adding a deal to a match."""

from belote_env.engine.cards import belote_cards, count
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import FAILED, MADE, NOBODY, State, dealt_cards, side_of, trump_of

DEAL_POINTS = 162
CAPOT_POINTS = 252
BELOTE_POINTS = 20

Outcome = tuple[int, int, int, int]
"""The result, the takers' score, the defenders' score, and the points that a litige holds."""


@inline
def side_points(state: State, side: int) -> int:
    """A side's card points, with the last trick and capot."""
    points: int = CAPOT_POINTS if state.tricks[side] == 8 else state.points[side]
    return points


@inline
def belote_points_in(hand: int, strain: int) -> int:
    """Twenty for each king and queen of trumps."""
    honours = hand & belote_cards(strain)
    return BELOTE_POINTS * count(honours & honours >> 1)


@inline
def belote_points(state: State, side: int) -> int:
    """Those in the two hands that this side was dealt."""
    points = 0
    for seat in (side, side + 2):
        points += belote_points_in(dealt_cards(state, seat), trump_of(state))
    return points


@inline
def margin(state: State, side: int) -> int:
    """A side's score for the deal minus the other side's."""
    difference: int = state.scores[side] - state.scores[1 - side]
    return difference


@inline
def match_winner(state: State) -> int:
    first, second = state.totals[0], state.totals[1]
    if max(first, second) < state.target or first == second:
        return NOBODY
    return 0 if first > second else 1


@jit
def settle(state: State) -> None:
    """Add a finished deal to the match totals."""
    for side in range(2):
        state.totals[side] += state.scores[side]
    state.carried += state.held
    if state.result == MADE or state.result == FAILED:
        takers = side_of(state.taker)
        state.totals[takers if state.result == MADE else 1 - takers] += state.carried
        state.carried = 0
    if match_winner(state) != NOBODY:
        state.carried = 0
