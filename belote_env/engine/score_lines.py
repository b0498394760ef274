"""The terms in which a game explains a finished deal's score. Each game's `scoring.py` puts its own sum together."""

from typing import NamedTuple

from belote_env.engine.cards import suit_cards
from belote_env.engine.play import LAST_TRICK_BONUS
from belote_env.engine.scores import BELOTE_POINTS, CAPOT_POINTS, DEAL_POINTS, belote_points_in
from belote_env.engine.state import State


class Line(NamedTuple):
    """One term of a sum, and what it gives to sides 0 and 1. A page has words for each name."""

    name: str
    points: tuple[int, int]


class ScoreLines(NamedTuple):
    """How a deal that was played out was scored.

    Attributes:
        counted: The points that decided the contract.
        gains: What the match's totals gain: the deal's scores, and any points that a litige had held.
    """

    counted: list[Line]
    gains: list[Line]


def total(lines: list[Line]) -> tuple[int, int]:
    return sum(line.points[0] for line in lines), sum(line.points[1] for line in lines)


def line_for(side: int, name: str, points: int) -> Line:
    return Line(name, (0, int(points)) if side else (int(points), 0))


def all_won_by(side: int, line: Line) -> list[Line]:
    """The line when one side takes all of it: its own part, and what it takes from the other side."""
    return [line_for(side, line.name, line.points[side]), line_for(side, f"{line.name}Taken", line.points[1 - side])]


def has_capot(state: State, side: int) -> bool:
    return bool(state["tricks"][side] == 8)


def capot_bonus(state: State, side: int) -> int:
    return (CAPOT_POINTS - DEAL_POINTS) * has_capot(state, side)


def trick_lines(state: State) -> list[Line]:
    last = int(state["leader"]) % 2  # The winner of a trick is the next to lead.
    bonus, points = line_for(last, "lastTrick", LAST_TRICK_BONUS), state["points"].tolist()
    cards = Line("cards", (points[0] - bonus.points[0], points[1] - bonus.points[1]))
    return [cards, bonus, line_for(last, "capot", capot_bonus(state, last))]


def belote_holders(state: State) -> list[int | None]:
    """For each suit, the seat that has played both its king and its queen as trumps."""
    played, trump = state["played"].tolist(), int(state["trump"])
    return [
        next((seat for seat in range(4) if played[seat] and belote_points_in(played[seat] & cards, trump)), None)
        for cards in map(suit_cards, range(4))
    ]


def belote_line(state: State) -> Line:
    sides = [seat % 2 for seat in belote_holders(state) if seat is not None]
    return Line("belote", (BELOTE_POINTS * sides.count(0), BELOTE_POINTS * sides.count(1)))
