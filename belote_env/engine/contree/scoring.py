"""Belote calls, and the three ways to score a contract."""

from belote_env.engine.cards import suit_of
from belote_env.engine.contree.auction import CAPOT_LEVEL, CAPOT_VALUE, value_of
from belote_env.engine.jit import inline, jit
from belote_env.engine.play import play_card, rebelote_card
from belote_env.engine.score_lines import (
    Line,
    ScoreLines,
    all_won_by,
    belote_line,
    capot_bonus,
    line_for,
    total,
    trick_lines,
)
from belote_env.engine.scores import CAPOT_POINTS, DEAL_POINTS, Outcome, belote_points
from belote_env.engine.state import FAILED, MADE, State, side_of

SCORINGS = ("ffb", "bids", "colver")
FFB, BIDS, COLVER = range(3)
_ROUNDED_DEAL_POINTS = 160


@inline
def call_and_play(state: State, card: int) -> None:
    """Under all-trump there may be a Belote in each suit, so the record keeps every caller."""
    if state.belote_called and state.hands[state.to_act] & rebelote_card(state, card):
        state.belote_callers[suit_of(card)] = state.to_act
    play_card(state, card)


@inline
def _counted(scoring: int, points: int) -> int:
    return (points + 5) // 10 * 10 if scoring == FFB else points


@inline
def whole_stake(scoring: int, value: int, doubled: int, takers_capot: bool, belotes: int) -> int:
    """What the winners of a failed or coinched contract score."""
    if scoring == COLVER:
        return (CAPOT_POINTS if takers_capot else DEAL_POINTS) + (1 + doubled) * value + belotes
    if scoring == FFB:
        return ((CAPOT_VALUE if value == CAPOT_VALUE else _ROUNDED_DEAL_POINTS) + value << doubled) + belotes
    return value << doubled


@jit
def outcome(state: State, taker_points: int, defender_points: int) -> Outcome:
    takers, value, capot = side_of(state.taker), value_of(state.level), taker_points == CAPOT_POINTS
    taker_belotes, defender_belotes = belote_points(state, takers), belote_points(state, 1 - takers)
    made = capot if state.level == CAPOT_LEVEL else taker_points + taker_belotes >= value
    if made and not state.doubled and state.scoring != BIDS:
        taker_score = _counted(state.scoring, taker_points) + taker_belotes + value
        return MADE, taker_score, _counted(state.scoring, defender_points) + defender_belotes, 0
    stake = whole_stake(state.scoring, value, state.doubled, capot, taker_belotes + defender_belotes)
    return (MADE, stake, 0, 0) if made else (FAILED, 0, stake, 0)


def score_lines(state: State) -> ScoreLines:
    """`outcome`, term by term."""
    takers, scoring, doubled = int(state["taker"]) % 2, int(state["scoring"]), int(state["doubled"])
    made, value = state["result"] == MADE, value_of(state["level"])
    winners, tricks, belotes = takers if made else 1 - takers, trick_lines(state), belote_line(state)
    count, stake = [*tricks, belotes], [line_for(winners, "contract", value)]
    if made and not doubled and scoring != BIDS:
        first, second = (_counted(scoring, points) - points for points in total(tricks))
        return ScoreLines(count, [*count, Line("rounding", (first, second)), *stake])
    doubling = "surcoinche" if doubled == 2 else "coinche"
    if scoring == COLVER:
        deal = [line_for(winners, "allPoints", DEAL_POINTS), line_for(winners, "capot", capot_bonus(state, takers))]
        again = line_for(winners, f"{doubling}OfContract", doubled * value)
        return ScoreLines(count, [*deal, *stake, again, *all_won_by(winners, belotes)])
    if scoring == FFB:
        stake.insert(0, line_for(winners, "allPoints", CAPOT_VALUE if value == CAPOT_VALUE else _ROUNDED_DEAL_POINTS))
    stake.append(line_for(winners, doubling, total(stake)[winners] * (2**doubled - 1)))
    return ScoreLines(count, [*stake, *(all_won_by(winners, belotes) if scoring == FFB else [])])
