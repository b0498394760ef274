"""Shapes as pixels. Each shape is a cached stencil through which its colour is pasted."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from belote_env.rendering.shapes import OUTLINE_SIZE, OUTLINES, Box, Emblem, Shape

_OVERSAMPLING = 4  # Pillow draws hard edges, so stencils are drawn large and reduced.
_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}


def rasterise(shapes: Iterable[Shape], width: int, height: int) -> Image.Image:
    image = Image.new("RGB", (width, height))
    for shape in shapes:
        if isinstance(shape, Box):
            stencil = _box(shape.width, shape.height, shape.radius)
            left, top = shape.x - shape.width / 2, shape.y - shape.height / 2
        elif isinstance(shape, Emblem):
            stencil = _emblem(shape.name, shape.size, shape.upside_down)
            left, top = shape.x - shape.size / 2, shape.y - shape.size / 2
        else:
            stencil, left, top = _text(shape.text, shape.size, shape.anchor, shape.bold)
            left, top = shape.x + left, shape.baseline + top
        image.paste(shape.colour, (int(left + 0.5), int(top + 0.5)), stencil)
    return image


def _large_canvas(width: int, height: int) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("L", (width * _OVERSAMPLING, height * _OVERSAMPLING))
    return image, ImageDraw.Draw(image)


@lru_cache(maxsize=128)
def _box(width: int, height: int, radius: int) -> Image.Image:
    image, draw = _large_canvas(width, height)
    draw.rounded_rectangle((0, 0, image.width - 1, image.height - 1), radius * _OVERSAMPLING, fill=255)
    return image.reduce(_OVERSAMPLING)


@lru_cache(maxsize=128)
def _emblem(name: str, size: int, upside_down: bool) -> Image.Image:
    controls, t = np.array(OUTLINES[name]), np.linspace(0, 1, 16)
    bezier = np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], axis=1)
    outline = np.concatenate([bezier @ controls[start : start + 4] for start in range(0, len(controls) - 1, 3)])
    image, draw = _large_canvas(size, size)
    pixels = (outline / OUTLINE_SIZE * (-1 if upside_down else 1) + 0.5) * (image.width - 1)
    draw.polygon(pixels.ravel().tolist(), fill=255)
    return image.reduce(_OVERSAMPLING)


@lru_cache(maxsize=1024)
def _text(text: str, size: int, anchor: str, bold: bool) -> tuple[Image.Image, float, float]:
    """The stencil, and the offset of its corner from the anchor."""
    font = ImageFont.load_default(size * _OVERSAMPLING)
    stroke = 2 if bold else 0  # The bundled font has one weight.
    left, top, right, bottom = (
        edge // _OVERSAMPLING for edge in font.getbbox(text, anchor=_ANCHORS[anchor], stroke_width=stroke)
    )
    image, draw = _large_canvas(int(right - left) + 1, int(bottom - top) + 1)
    origin = -left * _OVERSAMPLING, -top * _OVERSAMPLING
    draw.text(origin, text, 255, font, _ANCHORS[anchor], stroke_width=stroke)
    return image.reduce(_OVERSAMPLING), left, top
