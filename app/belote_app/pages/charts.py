"""What each kind of chart shows. `figures.py` draws them, for pages and for papers alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from belote_agents.arena.results.figures import Estimate, Score


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    low: float
    high: float


@dataclass(frozen=True)
class Series:
    """A curve. Its `number` picks its colour, so that a set-up has the same one in every chart."""

    name: str
    number: int
    points: Sequence[Point]


@dataclass(frozen=True)
class LineChart:
    """Curves, each inside the band of its interval."""

    title: str
    x_title: str
    series: Sequence[Series]


@dataclass(frozen=True)
class IntervalChart:
    """Named estimates, from the top down."""

    title: str
    rows: Sequence[Estimate]


@dataclass(frozen=True)
class HeatMap:
    """`cells[row][column]` is how the row fared against the column, or `None` if they did not meet."""

    title: str
    columns: Sequence[str]
    cells: Mapping[str, Sequence[Score | None]]
    centre: float = 0.0  # The margin that has no colour.


Chart: TypeAlias = LineChart | IntervalChart | HeatMap
