"""Shapes as SVG."""

from collections.abc import Iterable
from html import escape

from belote_env.rendering.shapes import OUTLINE_SIZE, OUTLINES, Box, Emblem, Shape


def svg_elements(shapes: Iterable[Shape]) -> str:
    return "".join(map(_element, shapes))


def _element(shape: Shape) -> str:
    if isinstance(shape, Box):
        corner = f'x="{shape.x - shape.width / 2:g}" y="{shape.y - shape.height / 2:g}"'
        return (
            f'<rect {corner} width="{shape.width}" height="{shape.height}" rx="{shape.radius}" fill="{shape.colour}"/>'
        )
    if isinstance(shape, Emblem):
        start, *curves = (f"{x:g},{y:g}" for x, y in OUTLINES[shape.name])
        scale = shape.size / OUTLINE_SIZE * (-1 if shape.upside_down else 1)
        placing = f"translate({shape.x:g} {shape.y:g})scale({scale:g})"
        return f'<path transform="{placing}" fill="{shape.colour}" d="M{start}C{" ".join(curves)}Z"/>'
    font = (
        f'font-family="Helvetica,Arial,sans-serif" font-size="{shape.size}" font-weight="{700 if shape.bold else 400}"'
    )
    position = f'x="{shape.x:g}" y="{shape.baseline:g}" text-anchor="{shape.anchor}"'
    return f'<text {position} {font} fill="{shape.colour}">{escape(shape.text)}</text>'
