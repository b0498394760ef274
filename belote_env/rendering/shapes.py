"""The three shapes that every drawing is made of. Positions are centres, in pixels, with y pointing down."""

from typing import Literal, NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: int
    height: int
    radius: int
    colour: str


class Emblem(NamedTuple):
    """One of `OUTLINES`, scaled to fit a square of side `size`."""

    x: float
    y: float
    name: str
    size: int
    colour: str
    upside_down: bool = False


class Text(NamedTuple):
    """One line of ASCII, whose capitals are centred on `y`."""

    x: float
    y: float
    text: str
    size: int
    colour: str
    anchor: Literal["start", "middle", "end"] = "middle"
    bold: bool = False

    @property
    def baseline(self) -> float:
        return self.y + 0.36 * self.size


Shape: TypeAlias = Box | Emblem | Text
OUTLINE_SIZE = 100


def _mirrored(right_half: str) -> tuple[Point, ...]:
    """Close an outline that runs down the right of the axis."""
    points = [(float(x), float(y)) for x, y in (pair.split(",") for pair in right_half.split())]
    return (*points, *((-x, y) for x, y in reversed(points[:-1])))


def _straight(corners: str) -> str:
    first, *rest = corners.split()
    return " ".join([first, *(f"{corner} {corner} {corner}" for corner in rest)])


# A start point, then cubic Bézier curves of three points each, within a square of side OUTLINE_SIZE.
OUTLINES = {
    "spades": _mirrored(
        "0,-50 12,-28 44,-14 44,11 44,33 15,39 4,19 5,34 9,43 18,50 18,50 0,50 0,50",
    ),
    "hearts": _mirrored("0,-24 7,-55 47,-53 47,-19 47,7 13,25 0,49"),
    "diamonds": _mirrored("0,-50 11,-31 24,-15 40,0 24,15 11,31 0,50"),
    "clubs": _mirrored(
        "0,-49 21,-49 29,-26 14,-9 32,-18 49,-6 49,11 49,36 15,42 4,17 5,34 9,43 18,50 18,50 0,50 0,50",
    ),
    "crown": _mirrored(_straight("0,-36 20,2 48,-26 38,32 0,32")),
    "tiara": _mirrored("0,-38 14,-22 14,-8 8,8 18,-10 32,-18 48,-14 38,-2 34,14 32,32 22,26 10,24 0,24"),
    "shield": _mirrored("0,-36 10,-28 20,-26 30,-26 32,6 20,26 0,38"),
}
