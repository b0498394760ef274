"""Scoring a deal, and adding it to a match."""

from belote_env.engine.cards import belote_cards
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import FAILED, LITIGE, MADE, NOBODY, OVER, TIE_LITIGE, TIE_TAKERS, State, side_of

DEAL_POINTS = 162
CAPOT_POINTS = 252
BELOTE_POINTS = 20


@inline
def side_points(state: State, side: int) -> int:
    """A side's card points, with the last trick and capot."""
    points: int = CAPOT_POINTS if state.tricks[side] == 8 else state.points[side]
    return points


@inline
def belote_points(state: State, side: int) -> int:
    """Twenty if a player of this side was dealt the king and queen of trumps."""
    pair = belote_cards(state.trump)
    for seat in (side, side + 2):
        if (state.hands[seat] | state.played[seat]) & pair == pair:
            return BELOTE_POINTS
    return 0


@jit
def outcome(state: State, taker_points: int, defender_points: int) -> tuple[int, int, int]:
    """The result, the takers' score and the defenders' score, if the deal ends with these card points."""
    takers = side_of(state.taker)
    taker_belote, defender_belote = belote_points(state, takers), belote_points(state, 1 - takers)
    lead = taker_points - defender_points
    if state.belote_counts:
        lead += taker_belote - defender_belote
    if lead > 0 or (lead == 0 and state.tie == TIE_TAKERS):
        return MADE, taker_points + taker_belote, defender_points + defender_belote
    if lead == 0 and state.tie == TIE_LITIGE:
        return LITIGE, taker_belote, defender_points + defender_belote
    kept = taker_belote if state.holder_keeps_belote else 0
    return FAILED, kept, max(defender_points, DEAL_POINTS) + defender_belote + taker_belote - kept


@jit
def score_deal(state: State) -> None:
    takers = side_of(state.taker)
    taker_points = side_points(state, takers)
    result, taker_score, defender_score = outcome(state, taker_points, side_points(state, 1 - takers))
    state.result = result
    state.scores[takers] = taker_score
    state.scores[1 - takers] = defender_score
    state.held = taker_points if result == LITIGE else 0
    state.phase = OVER
    state.to_act = NOBODY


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
