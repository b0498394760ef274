"""Drawing a chart with Matplotlib, as a file or as part of a page."""

import io
import re
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from belote_agents.arena.results.figures import Score
from belote_agents.arena.results.statistics import reach_of
from belote_agents.arena.results.tables import plain
from belote_app.pages.charts import Chart, HeatMap, IntervalChart, LineChart

_STYLE = {
    "text.parse_math": False,  # A name stays text.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "pdf.fonttype": 42,  # Many publishers refuse the default, Type 3.
    "svg.fonttype": "none",
    "svg.hashsalt": "belote",
}
_UNDATED: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}  # Equal data gives an equal file.
# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes tell further series apart.
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"
_DASHES = "-", "--", ":"
_SIZE = 5.5, 3.3  # Inches.
_FOOTNOTE_WIDTH = 100  # Characters.
_MOST_LABELLED_CELLS, _MOST_MARKED_POINTS = 400, 25


def drawn(chart: Chart, file_format: str, conditions: Sequence[str] = ()) -> bytes:
    """The chart as a file, with its conditions printed under it. The user's own Matplotlib settings play no part."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        if file_format == "svg":  # Its text is drawn in the reader's fonts.
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, content = Figure(_SIZE), io.BytesIO()
        match chart:
            case LineChart():
                _draw_lines(figure.subplots(), chart)
            case IntervalChart():
                _draw_intervals(figure.subplots(), chart)
            case HeatMap():
                _draw_heat_map(figure.subplots(), chart)
        if conditions:
            lines = (line for text in conditions for line in textwrap.wrap(plain(text), _FOOTNOTE_WIDTH))
            box = figure.get_tightbbox()
            figure.text(
                box.x0 / figure.get_figwidth(),
                (box.y0 - 0.1) / figure.get_figheight(),
                "\n".join(lines),
                va="top",
                size=7,
            )
        figure.savefig(content, format=file_format, dpi=200, bbox_inches="tight", metadata=_UNDATED.get(file_format))
    return content.getvalue()


def inline_svg(chart: Chart) -> Markup:
    """The chart as an element of a page. Matplotlib escapes its text."""
    picture = drawn(chart, "svg").decode()
    left, top, width, height = re.findall(r'viewBox="(.*?)"', picture)[0].split()
    shapes = re.sub(r'<g id="[^"]*"', "<g", picture.partition("</metadata>")[2])  # Each chart would repeat these ids.
    opening = Markup('<svg class="chart" viewBox="{} {} {} {}" style="--width: {}px" aria-label="{}">')
    return opening.format(left, top, width, height, width, chart.title) + Markup(shapes)


def _draw_lines(axes: Any, chart: LineChart) -> None:
    lines = []
    for series in chart.series:
        x, y, low, high = np.array([(point.x, point.y, point.low, point.high) for point in series.points]).T
        turn, place = divmod(series.number, len(_COLOURS))
        colour, marker = _COLOURS[place], "o" if len(x) <= _MOST_MARKED_POINTS else ""
        lines += axes.plot(x, y, color=colour, linestyle=_DASHES[turn % len(_DASHES)], marker=marker, markersize=3)
        if (low < high).any():
            axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
            if marker:  # One point makes no band.
                axes.vlines(x, low, high, color=colour, alpha=0.4, linewidth=0.8)
    axes.set(xlabel=plain(chart.x_title), ylabel=plain(chart.title), xlim=(0, None))
    if axes.get_xlim()[1] >= 2000:
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(axis="y", alpha=0.3)
    names = [plain(series.name) for series in chart.series]
    columns = 2 if max(map(len, names), default=0) < 32 else 1
    axes.legend(lines, names, frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=columns)


def _draw_intervals(axes: Any, chart: IntervalChart) -> None:
    places = np.arange(len(chart.rows))
    axes.figure.set_figheight(0.6 + 0.3 * len(places))
    axes.axvline(0, color="grey", linewidth=0.8)
    for place, row in enumerate(chart.rows):
        axes.plot(row.ci95, [place, place], color=_COLOURS[0], marker="|")
    axes.plot([row.value for row in chart.rows], places, "o", color=_COLOURS[0], markersize=4)
    axes.set_yticks(places, [plain(row.name) for row in chart.rows])
    axes.set(xlabel=f"{plain(chart.title)}, with 95% intervals", ylim=(len(places) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)


def _draw_heat_map(axes: Any, chart: HeatMap) -> None:
    """A cell is coloured only if its interval leaves out the centre."""

    def shade(cell: Score) -> float:
        return 0 if cell.ci95[0] <= chart.centre <= cell.ci95[1] else cell.margin - chart.centre

    margins = np.array([[shade(cell) if cell else np.nan for cell in row] for row in chart.cells.values()])
    is_labelled = margins.size <= _MOST_LABELLED_CELLS
    width, height = (0.7, 0.45) if is_labelled else (0.2, 0.2)
    axes.figure.set_size_inches(1 + width * len(chart.columns), 0.6 + height * len(chart.cells))
    widest = 1.8 * (np.nan_to_num(abs(margins)).max() or 1)  # Pale, for black figures.
    edges = (np.arange(size + 1) - 0.5 for size in reversed(margins.shape))
    mesh = axes.pcolormesh(*edges, margins, cmap="RdBu", vmin=-widest, vmax=widest)
    if is_labelled:
        for row, cells in enumerate(chart.cells.values()):
            for column, cell in enumerate(cells):
                text = f"{cell.margin:+.1f}\n± {reach_of(cell.margin, cell.ci95):.1f}" if cell else ""
                axes.text(column, row, text.replace("-", "−"), ha="center", va="center", fontsize=8)
    else:
        axes.figure.colorbar(mesh, shrink=0.5).solids.set_rasterized(False)  # A page loads no images.
    axes.set_xticks(
        range(len(chart.columns)),
        list(map(plain, chart.columns)),
        rotation=30 if is_labelled else 90,
        ha="right" if is_labelled else "center",
    )
    axes.set_yticks(range(len(chart.cells)), list(map(plain, chart.cells)))
    axes.set(title=chart.title, ylim=(len(chart.cells) - 0.5, -0.5))
