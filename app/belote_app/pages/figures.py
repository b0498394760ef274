"""Charts as files for a paper, drawn by Matplotlib."""

import io
from typing import Any

import numpy as np

from belote_agents.arena.results.tables import plain
from belote_app.pages.charts import Chart, HeatMap, IntervalChart, LineChart, Series
from belote_app.pages.page import signed
from belote_env.errors import import_extra

_STYLE = {
    # A name stays text, whatever the user's own settings say.
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "pdf.fonttype": 42,  # Many publishers refuse the default, Type 3.
    "svg.fonttype": "none",
    "svg.hashsalt": "belote",
}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}  # So that equal data gives an equal file.
_WIDTH = 5.5  # Inches.


def drawn(chart: Chart, file_format: str) -> bytes:
    library = import_extra("matplotlib", "plots", f"A chart as {file_format.upper()}")
    with library.rc_context(_STYLE):
        figure, content = import_extra("matplotlib.figure", "plots", "A chart").Figure((_WIDTH, 3.3)), io.BytesIO()
        match chart:
            case LineChart():
                _draw_lines(figure.subplots(), chart)
            case IntervalChart():
                _draw_intervals(figure.subplots(), chart)
            case HeatMap():
                _draw_heat_map(figure.subplots(), chart)
        figure.savefig(content, format=file_format, dpi=200, bbox_inches="tight", metadata=_UNDATED.get(file_format))
    return content.getvalue()


def _draw_lines(axes: Any, chart: LineChart) -> None:
    lines = []
    for series in chart.series:
        x, y, low, high = np.array([(point.x, point.y, point.low, point.high) for point in series.points]).T
        dashes = "-" if series.dashes == "none" else (0, tuple(map(int, series.dashes.split())))
        lines += axes.plot(
            x, y, color=series.colour, linestyle=dashes, marker="o" if len(x) <= 25 else "", markersize=3
        )
        axes.fill_between(x, low, high, color=series.colour, alpha=0.18, linewidth=0)
    axes.set_xticks(chart.x.ticks, [chart.x.label(tick) for tick in chart.x.ticks])
    axes.set(xlabel=plain(chart.x_title), ylabel=plain(chart.title))
    axes.grid(axis="y", alpha=0.3)
    axes.legend(lines, [plain(series.name) for series in chart.series], frameon=False)


def _draw_intervals(axes: Any, chart: IntervalChart) -> None:
    axes.figure.set_figheight(0.6 + 0.3 * len(chart.rows))
    axes.axvline(0, color="grey", linewidth=0.8)
    for place, (_, value, interval) in enumerate(chart.rows):
        axes.plot(interval, [place, place], color=Series("", 0).colour, marker="|")
        axes.plot(value, place, "o", color=Series("", 0).colour, markersize=4)
    axes.set_yticks(range(len(chart.rows)), [plain(name) for name, *_ in chart.rows])
    axes.set(xlabel=plain(chart.x_title), ylim=(len(chart.rows) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)


def _draw_heat_map(axes: Any, chart: HeatMap) -> None:
    axes.figure.set_size_inches(1 + 0.7 * len(chart.columns), 0.6 + 0.45 * len(chart.cells))
    margins = np.array([[cell[0] if cell else np.nan for cell in row] for row in chart.cells.values()])
    widest = np.nan_to_num(abs(margins)).max() or 1
    edges = (np.arange(size + 1) - 0.5 for size in reversed(margins.shape))
    axes.pcolormesh(*edges, margins, cmap="RdBu", vmin=-1.8 * widest, vmax=1.8 * widest)  # Pale, for black figures.
    for row, cells in enumerate(chart.cells.values()):
        for column, cell in enumerate(cells):
            text = f"{signed(cell[0])}\n± {cell[1]:.1f}" if cell else ""
            axes.text(column, row, text, ha="center", va="center", fontsize=8)
    axes.set_xticks(range(len(chart.columns)), list(map(plain, chart.columns)), rotation=30, ha="right")
    axes.set_yticks(range(len(chart.cells)), list(map(plain, chart.cells)))
    axes.set(title=chart.title, ylim=(len(chart.cells) - 0.5, -0.5))
