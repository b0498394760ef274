"""Scoring a deal: the takers must outscore the defenders."""

from belote_env.engine.jit import inline, jit
from belote_env.engine.score_lines import (
    Line,
    ScoreLines,
    all_won_by,
    belote_line,
    capot_bonus,
    has_capot,
    line_for,
    total,
    trick_lines,
)
from belote_env.engine.scores import DEAL_POINTS, Outcome, belote_points
from belote_env.engine.state import FAILED, LITIGE, MADE, State, side_of

TIES = ("takers", "defenders", "litige")
TIE_TAKERS, TIE_DEFENDERS, TIE_LITIGE = range(3)
BELOTE_ON_FAILURE = ("defenders", "holder")
TO_DEFENDERS, TO_HOLDER = range(2)


@inline
def compare_totals(state: State, taker_points: int, defender_points: int, all_points: int) -> Outcome:
    """`all_points` go to the defenders if the takers fail. None of the three includes a Belote."""
    takers = side_of(state.taker)
    taker_belote, defender_belote = belote_points(state, takers), belote_points(state, 1 - takers)
    lead = taker_points - defender_points
    if state.belote_counts:
        lead += taker_belote - defender_belote
    if lead > 0 or (lead == 0 and state.tie == TIE_TAKERS):
        return MADE, taker_points + taker_belote, defender_points + defender_belote, 0
    if lead == 0 and state.tie == TIE_LITIGE:
        return LITIGE, taker_belote, defender_points + defender_belote, taker_points
    kept = taker_belote if state.belote_on_failure == TO_HOLDER else 0
    return FAILED, kept, all_points + defender_belote + taker_belote - kept, 0


@jit
def outcome(state: State, taker_points: int, defender_points: int) -> Outcome:
    return compare_totals(state, taker_points, defender_points, max(defender_points, DEAL_POINTS))


def score_lines(state: State, declared: tuple[int, int] = (0, 0)) -> ScoreLines:
    """`outcome`, term by term."""
    takers, defenders = int(state["taker"]) % 2, 1 - int(state["taker"]) % 2
    belotes, declarations = belote_line(state), Line("declarations", declared)
    sweeper = next((side for side in range(2) if has_capot(state, side)), None)
    won = [*trick_lines(state), *([declarations] if sweeper is None else all_won_by(sweeper, declarations))]
    count = [*won, belotes] if state["belote_counts"] else won
    if state["result"] == MADE:
        return ScoreLines(count, [*won, belotes, line_for(takers, "released", state["carried"])])
    if state["result"] == LITIGE:
        return ScoreLines(count, [*won, belotes, line_for(takers, "held", -total(won)[takers])])
    gains = [
        line_for(defenders, "allPoints", DEAL_POINTS),
        line_for(defenders, "capot", capot_bonus(state, defenders)),
        *all_won_by(defenders, declarations),
        *([belotes] if state["belote_on_failure"] == TO_HOLDER else all_won_by(defenders, belotes)),
        line_for(defenders, "released", state["carried"]),
    ]
    return ScoreLines(count, gains)
