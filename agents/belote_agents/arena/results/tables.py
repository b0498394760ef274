"""Figures as cells, and tables as terminal text, Markdown, LaTeX and CSV. Bot names stay text in them all."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import IO, Any, NamedTuple

from belote_agents.arena.results.figures import FEWEST_JUDGED_DECKS, BotReport, Interval, LuckFree, Score
from belote_agents.arena.results.statistics import reach_of

_MARKDOWN_MARKS = re.compile(r"([\\`*_\[\]<>|&~!#${}])")
_LATEX_MARKS = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # At the start of a row, these would belong to the last one's end.
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", '"': r"\texttt{\char34}"}
    | {
        "±": r"$\pm$",
        "−": "$-$",
        "♠": r"$\spadesuit$",
        "♥": r"$\heartsuit$",
        "♦": r"$\diamondsuit$",
        "♣": r"$\clubsuit$",
    }
)
_COLUMN_GAP = 3
_PAGE_WIDTH = 72  # The characters that fit across a plain article.
_FORMULA_STARTS = ("=", "+", "-", "@")


class Grid(NamedTuple):
    """A column whose heading begins with "95%" holds intervals for the estimates on its left."""

    title: str
    rows: list[list[str]]  # The header first.
    names: int = 1  # How many of the first columns it takes to name a row.


class Sheet(NamedTuple):
    """Tables that are not a contest's result, in the same formats. `rows` holds their figures in full."""

    grids: list[Grid]
    notes: list[str]
    rows: list[dict[str, Any]]
    conditions: Sequence[str] = ()

    def to_text(self, width: int) -> str:
        return as_text(self.grids, [*self.conditions, *self.notes], width)

    def to_markdown(self) -> str:
        return as_markdown(self.grids, [*self.conditions, *self.notes])

    def to_latex(self) -> str:
        return as_latex(self.grids, self.notes, self.conditions)

    def to_csv(self) -> str:
        return as_csv(self.rows, self.conditions)

    def to_json(self) -> str:
        return json.dumps([row | _conditions_cell(self.conditions) for row in self.rows], indent=2) + "\n"


def plain(text: str) -> str:
    return text if text.isprintable() else "".join(mark if mark.isprintable() else " " for mark in text)


def _columns_that_fit(grid: Grid, width: int) -> list[list[int]]:
    """Split a wide table into several. Each repeats the rows' names, and no estimate is parted from its intervals."""
    needs = [max(map(len, column)) + _COLUMN_GAP for column in zip(*grid.rows, strict=True)]
    starts = [column for column in range(grid.names + 1, len(needs)) if not grid.rows[0][column].startswith("95%")]
    groups: list[list[int]] = []
    for start, stop in pairwise([grid.names, *starts, len(needs)]):
        if not groups or sum(needs[shown] for shown in groups[-1]) + sum(needs[start:stop]) - _COLUMN_GAP > width:
            groups.append(list(range(grid.names)))
        groups[-1] += range(start, stop)
    return groups


def as_text(grids: list[Grid], notes: list[str], width: int) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    text = io.StringIO()
    console = Console(
        file=text, width=width, force_terminal=False, force_jupyter=False, color_system=None, legacy_windows=False
    )
    # Hyphens, since `print` would fail on a drawn line wherever Windows sends the output to a file or a pipe.
    ruled_head = box.Box("    \n    \n -- \n" + "    \n" * 5, ascii=True)
    for grid in grids:
        title, (header, *rows), names = grid
        text.write(f"{plain(title)}\n")
        for columns in _columns_that_fit(grid, width):
            table = Table(box=ruled_head, show_edge=False, pad_edge=False)
            for column in columns:
                heading = Text(plain(header[column]))
                table.add_column(heading, justify="left" if column < names else "right", overflow="fold")
            for row in rows:
                table.add_row(*(Text(plain(row[column])) for column in columns))
            console.print(table)
            text.write("\n")
    return text.getvalue() + "\n".join(map(plain, notes))


def as_markdown(grids: list[Grid], notes: list[str]) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN_MARKS.sub(r"\\\1", plain(text).strip())

    lines = []
    for title, rows, names in grids:
        header, *body = ("| " + " | ".join(map(escaped, row)) + " |" for row in rows)
        lines += [
            f"**{escaped(title)}**",
            "",
            header,
            "|" + "---|" * names + "---:|" * (len(rows[0]) - names),
            *body,
            "",
        ]
    return "\n".join([*lines, *(f"- {escaped(note)}" for note in notes), ""])


def as_latex(grids: list[Grid], notes: list[str], conditions: Sequence[str]) -> str:
    """A `table` for each grid. Any one may be printed alone, so each has the conditions. Notes go in comments."""

    def escaped(text: str) -> str:
        return re.sub("-(?=-)", "-{}", plain(text).strip().translate(_LATEX_MARKS))

    def line(cells: list[str]) -> str:
        return "    " + " & ".join(map(escaped, cells)) + r" \\"

    lines = [r"% Needs \usepackage{booktabs}.", *(f"% {escaped(note)}" for note in notes)]
    for grid in grids:
        title, (header, *rows), names = grid
        caption = " ".join([f"{title}.", *conditions])
        rows = [header, *(row[:names] + [re.sub(r"-(?=\d)", "−", cell) for cell in row[names:]] for row in rows)]
        lines += ["", r"\begin{table}", r"  \centering", rf"  \caption{{{escaped(caption)}}}"]
        for columns in _columns_that_fit(grid, _PAGE_WIDTH):
            top, *body = (line([row[column] for column in columns]) for row in rows)
            alignment = "l" * names + "r" * (len(columns) - names)
            lines += [r"  \medskip", rf"  \begin{{tabular}}{{{alignment}}}", r"    \toprule", top]
            lines += [r"    \midrule", *body, r"    \bottomrule", r"  \end{tabular}\par"]
        lines.append(r"\end{table}")
    return "\n".join([*lines, ""])


def as_csv(rows: list[dict[str, Any]], conditions: Sequence[str] = ()) -> str:
    text, last = io.StringIO(), _conditions_cell(conditions)
    write_csv(text, [*dict.fromkeys(key for row in rows for key in row), *last], (row | last for row in rows))
    return text.getvalue()


def write_csv(file: IO[str], header: Sequence[str], rows: Iterable[dict[str, Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_as_spreadsheet_text, header))
    writer.writerows([_as_spreadsheet_text(row.get(key)) for key in header] for row in rows)


def _conditions_cell(conditions: Sequence[str]) -> dict[str, str]:
    return {"conditions": " ".join(conditions)} if conditions else {}


def _as_spreadsheet_text(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    return f"'{plain(value)}" if plain(value).lstrip().startswith(_FORMULA_STARTS) else plain(value)


def span(interval: Interval, style: str = "+.1f") -> str:
    return f"{interval[0]:{style}} to {interval[1]:{style}}"


def plus_or_minus(value: float, interval: Interval) -> str:
    return f"{value:+.1f} ± {reach_of(value, interval):.1f}"


def _shown(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)


def score_cell(score: Score | None) -> str:
    if score is None:
        return "-"
    wins = f", won {score.win_rate:.0%}" if score.win_rate is not None else ""
    return plus_or_minus(score.margin, score.ci95) + wins


def bot_cells(bot: BotReport) -> dict[str, str]:
    return {
        "Takes, round 1": _shown(bot.take_rate_round_one, ".1%"),
        "Takes, round 2": _shown(bot.take_rate_round_two, ".1%"),
        "Contracts": f"{bot.contracts:,}",
        "Made": _shown(bot.made_rate, ".1%"),
        **(
            {}
            if bot.mean_value is None
            else {"Value": f"{bot.mean_value:.0f}", "Coinched": _shown(bot.coinched_rate, ".1%")}
        ),
        "Thrown in": _shown(bot.thrown_in_rate, ".1%"),
        "Capots": f"{bot.capots:,}",
        **({} if bot.points_lost_per_deal is None else {"Lost to solver": f"{bot.points_lost_per_deal:.1f}"}),
        "ms a move": _shown(bot.ms_per_decision, ".3g" if (bot.ms_per_decision or 0) > 0.001 else ".5f"),
        "Faults": f"{sum(bot.faults.values()):,}",
        **({"Prompts": f"{bot.prompts:,}", "Retries": f"{bot.retries:,}"} if bot.prompts else {}),
    }


def margin_rows(unit: str, margin: float, interval: Interval, free: LuckFree | None, decks: int) -> list[list[str]]:
    rows = [[f"Margin, points a {unit}", f"{margin:+.2f}", span(interval, "+.2f")]]
    if free and decks >= FEWEST_JUDGED_DECKS:
        rows.append(["With luck removed", f"{free.value:+.2f}", span(free.ci95, "+.2f")])
    return rows


def luck_notes(free: LuckFree | None, decks: int) -> list[str]:
    if free is None:
        return []
    if decks < FEWEST_JUDGED_DECKS:
        return [f"No luck was removed, since that takes at least {FEWEST_JUDGED_DECKS} decks."]
    gain = f", which was worth {free.fewer_decks:.1f} times the decks" if free.fewer_decks else ""
    if free.fewer_decks == 1:
        gain = ". The interval is no narrower for it, since it allows for a large swing that no deck has met"
    return [f"Luck was removed with the reference {free.reference}{gain}."]


def luck_cells(free: LuckFree | None) -> dict[str, Any]:
    return estimate_cells("luck_free", free.value, free.ci95) | {"luck_reference": free.reference} if free else {}


def estimate_cells(name: str, value: float | None, interval: Interval | None) -> dict[str, Any]:
    low, high = interval or (None, None)
    return {} if value is None else {name: value, f"{name}_low": low, f"{name}_high": high}
