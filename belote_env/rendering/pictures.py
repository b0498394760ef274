"""The public ways to draw a table."""

import io
import os
from collections.abc import Iterable
from html import escape
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from belote_env.checks import checked_switch
from belote_env.game.deal import Deal, positions
from belote_env.game.match import Match
from belote_env.game.view import View
from belote_env.rendering.layout import HEIGHT, WIDTH, table_shapes
from belote_env.rendering.raster import rasterise
from belote_env.rendering.vector import svg_elements
from belote_env.storage.files import require_folder, write_atomically


def _drawable(table: object) -> Deal | View:
    if isinstance(table, Match):
        return table.deal
    if not isinstance(table, Deal | View):
        raise ValueError(f"Cannot draw a {type(table).__name__}. Pass a Deal, a View or a Match.")
    return table


def picture(table: Deal | View | Match) -> NDArray[np.uint8]:
    """The card table as a `(608, 896, 3)` RGB array. A view shows only its own hand; a match, its current deal."""
    return np.array(rasterise(table_shapes(_drawable(table)), WIDTH, HEIGHT))


def svg(table: Deal | View | Match) -> str:
    """The same drawing as `picture`, as an SVG document."""
    shown = _drawable(table)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH * 3 // 4}" role="img" '
        f'style="max-width:100%;height:auto"><desc>{escape(str(shown))}</desc>{svg_elements(table_shapes(shown))}</svg>'
    )


def save_gif(
    frames: Deal | Iterable[NDArray[np.uint8] | Deal | View],
    path: str | os.PathLike[str],
    *,
    fps: float = 1.5,
    overwrite: bool = False,
) -> None:
    """Write an animation that loops.

    Args:
        frames: A deal, which is replayed from its first bid; or frames, each an RGB array, a deal or a view.
        path: The file to write.
        fps: Frames a second, from 0.1 to 50.
        overwrite: Replace the file if it exists.
    """
    path = Path(path)
    if not isinstance(fps, int | float) or not 0.1 <= fps <= 50:
        raise ValueError(f"A GIF runs at 0.1 to 50 frames a second, not {fps!r}.")
    if not checked_switch("overwrite", overwrite) and path.exists():
        raise FileExistsError(f"{path} already exists. Choose another name, or pass overwrite=True.")
    require_folder(path)
    if not isinstance(frames, Deal | Iterable):
        raise ValueError(f"Cannot animate a {type(frames).__name__}. Pass a Deal, or a list of frames.")
    images = [_gif_frame(frame) for frame in (positions(frames) if isinstance(frames, Deal) else frames)]
    if len({image.size for image in images}) != 1:
        raise ValueError("A GIF needs at least one frame, and all its frames must be of one size.")
    content = io.BytesIO()
    images[0].save(content, "GIF", save_all=True, append_images=images[1:], duration=round(1000 / fps), loop=0)
    write_atomically(path, content.getvalue(), replace=overwrite)


def _gif_frame(frame: NDArray[np.uint8] | Deal | View) -> Image.Image:
    pixels = picture(frame) if isinstance(frame, Deal | View) else frame
    if not isinstance(pixels, np.ndarray) or pixels.dtype != np.uint8 or pixels.shape[2:] != (3,):
        raise ValueError('A frame is a (height, width, 3) uint8 array, as render_mode="rgb_array" gives.')
    return Image.fromarray(pixels).quantize(method=Image.Quantize.FASTOCTREE)
