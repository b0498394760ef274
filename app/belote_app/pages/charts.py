"""The geometry of charts, in percentages of the plot, so that they stretch to any width while their text does not."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes tell further series apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
_DASHES = ("none", "7 4", "2 3")
_PREFIXES = ((1e9, "G"), (1e6, "M"), (1e3, "k"))


@dataclass(frozen=True)
class Axis:
    """A range that includes zero, and whose ends and ticks are round numbers."""

    ticks: tuple[float, ...]

    @classmethod
    def covering(cls, values: Iterable[float], *, intervals: int = 5) -> "Axis":
        known = [0.0, *values]
        low, high = min(known), max(known)
        if high - low < 1e-12:
            high = 1
        rough = (high - low) / intervals
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
        return cls(tuple(step * n for n in range(math.floor(low / step), math.ceil(high / step) + 1)))

    def place(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)

    def label(self, tick: float) -> str:
        largest = max(map(abs, self.ticks))
        unit, prefix = next(((unit, prefix) for unit, prefix in _PREFIXES if largest >= 2 * unit), (1, ""))
        return f"{tick / unit:g}{prefix if tick else ''}".replace("-", "−")


@dataclass(frozen=True)
class Estimate:
    x: float
    y: float
    low: float
    high: float


@dataclass(frozen=True)
class Series:
    name: str
    number: int
    points: Sequence[Estimate] = ()

    @property
    def colour(self) -> str:
        return _COLOURS[self.number % len(_COLOURS)]

    @property
    def dashes(self) -> str:
        return _DASHES[self.number // len(_COLOURS) % len(_DASHES)]


class LineChart:
    """Curves, each inside the band of its interval."""

    def __init__(self, title: str, x_title: str, series: Sequence[Series]) -> None:
        self.title, self.x_title = title, x_title
        self.series = [curve for curve in series if curve.points]
        points = [point for curve in self.series for point in curve.points]
        self.x = Axis.covering((point.x for point in points), intervals=6)
        self.y = Axis.covering((end for point in points for end in (point.low, point.high)), intervals=7)

    def line(self, series: Series) -> str:
        return self._path((point.x, point.y) for point in series.points)

    def band(self, series: Series) -> str:
        upper = [(point.x, point.high) for point in series.points]
        return self._path([*upper, *((point.x, point.low) for point in reversed(series.points))])

    def _path(self, points: Iterable[tuple[float, float]]) -> str:
        return " ".join(f"{self.x.place(x):g},{self.y.place(y):g}" for x, y in points)


@dataclass(frozen=True)
class IntervalChart:
    """Named estimates, from the top down."""

    x_title: str
    rows: Sequence[tuple[str, float, tuple[float, float]]]


@dataclass(frozen=True)
class HeatMap:
    """`cells[row][column]` is a margin and half its interval, or `None`."""

    title: str
    columns: Sequence[str]
    cells: Mapping[str, Sequence[tuple[float, float] | None]]


Chart: TypeAlias = LineChart | IntervalChart | HeatMap
