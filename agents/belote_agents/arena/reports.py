"""Results as terminal tables, Markdown and CSV. Bot names stay text in all three."""

import csv
import io
import json
import re
from typing import Any, NamedTuple

from belote_agents.arena.results import (
    BotReport,
    HeadToHeadResult,
    Interval,
    Ranking,
    Result,
    Score,
    SuiteResult,
    TournamentResult,
)
from belote_env.rules import Rules

_MARKDOWN_MARKS = re.compile(r"([\\`*_\[\]<>|&~!#${}])")
_COLUMN_GAP = 3
_FORMULA_STARTS = ("=", "+", "-", "@")


class Grid(NamedTuple):
    title: str
    rows: list[list[str]]  # The header first.


def _plain(text: str) -> str:
    return "".join(mark if mark.isprintable() else " " for mark in text)


def _between(interval: Interval, style: str = "+.1f") -> str:
    return f"{interval[0]:{style}} to {interval[1]:{style}}"


def _shown(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)


def _cell(score: Score | None) -> str:
    if score is None:
        return "-"
    wins = f", won {score.win_rate:.0%}" if score.win_rate is not None else ""
    return f"{score.margin:+.1f} ± {(score.ci95[1] - score.ci95[0]) / 2:.1f}{wins}"


def _opponents(result: Ranking) -> list[str]:
    return list(result.opponents) if isinstance(result, SuiteResult) else [rating.name for rating in result.ratings]


def _outcome_grids(result: Result) -> list[Grid]:
    samples = "duplicate matches" if result.unit == "match" else "duplicate deals"
    if isinstance(result, HeadToHeadResult):
        rows = [["", "Estimate", "95% interval"]]
        if result.win_rate is not None and result.win_rate_ci95:
            rows.append(["Win rate", f"{result.win_rate:.1%}", _between(result.win_rate_ci95, ".1%")])
        rows.append([f"Margin, points a {result.unit}", f"{result.margin:+.2f}", _between(result.ci95, "+.2f")])
        return [Grid(f"{result.a} against {result.b}, {result.deals:,} {samples}", rows)]
    assert isinstance(result, TournamentResult | SuiteResult)
    if isinstance(result, SuiteResult):
        title, measure = f"Suite {result.suite}: mean margin over its opponents", "Score"
    else:
        title, measure = f"Ratings: points a {result.unit} over {result.anchor}", "Rating"
    ranks, cross = [["Bot", measure, "95% interval", samples.capitalize()]], [["", *_opponents(result)]]
    for rating in result.ratings:
        played = f"{rating.deals:,}" if rating.deals == result.deals else f"first {rating.deals:,} of {result.deals:,}"
        ranks.append([rating.name, f"{rating.rating:+.1f}", _between(rating.ci95), played])
        cross.append([rating.name, *(_cell(result.score(rating.name, other)) for other in _opponents(result))])
    return [Grid(title, ranks), Grid("Margin of the row over the column, with 95% intervals", cross)]


def _statistics(bot: BotReport) -> dict[str, str]:
    return {
        "Takes, round 1": _shown(bot.take_rate_round_one, ".1%"),
        "Takes, round 2": _shown(bot.take_rate_round_two, ".1%"),
        "Contracts": f"{bot.contracts:,}",
        "Made": _shown(bot.made_rate, ".1%"),
        "Thrown in": _shown(bot.thrown_in_rate, ".1%"),
        "Capots": f"{bot.capots:,}",
        **({} if bot.points_lost_per_deal is None else {"Lost to solver": f"{bot.points_lost_per_deal:.1f}"}),
        "ms a move": _shown(bot.ms_per_decision, ".3g" if (bot.ms_per_decision or 0) > 0.001 else ".5f"),
        "Faults": f"{sum(bot.faults.values()):,}",
    }


def _grids(result: Result) -> list[Grid]:
    measures = max((list(_statistics(bot)) for bot in result.bots), key=len)
    rows = [["Bot", *measures], *([b.name, *(_statistics(b).get(m, "-") for m in measures)] for b in result.bots)]
    if isinstance(result, HeadToHeadResult):
        rows = [list(column) for column in zip(*rows, strict=True)]
    return [*_outcome_grids(result), Grid("How they played", rows)]


def _notes(result: Result) -> list[str]:
    notes = [f"The {role} on both sides is {spec}." for role, spec in result.shared.items()]
    for bot in result.bots:
        if bot.faults:
            counts = ", ".join(f"{kind} {count:,}" for kind, count in bot.faults.items())
            notes += [f"{bot.name} forfeited games ({counts}).", *(f"  {example}" for example in bot.fault_examples)]
    if isinstance(result, HeadToHeadResult) and (result.variance_removed or 0) > 0:
        notes.append(f"Duplicate play removed {result.variance_removed:.0%} of the variance.")
    notes += [f"SHA-256 of {path}: {digest}" for path, digest in result.sha256.items()]
    notes.append(f"Bots: {', '.join(dict.fromkeys(bot.spec for bot in result.bots))}.")
    return [*notes, f"Seed {result.seed}, rules {_rules(result)}, belote-env {result.package_version}."]


def _rules(result: Result) -> str:
    rules = Rules.of(result.rules).to_json()
    return rules if isinstance(rules, str) else json.dumps(rules)


def _columns_that_fit(rows: list[list[str]], width: int) -> list[list[int]]:
    """Split a wide table into several, each of which repeats the first column."""
    needs = [max(map(len, column)) + _COLUMN_GAP for column in zip(*rows, strict=True)]
    groups = [[0, 1]]
    for column in range(2, len(needs)):
        if sum(needs[shown] for shown in groups[-1]) + needs[column] - _COLUMN_GAP > width:
            groups.append([0])
        groups[-1].append(column)
    return groups


def as_text(result: Result, width: int = 120) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    text = io.StringIO()
    console = Console(file=text, width=width, force_terminal=False, force_jupyter=False, color_system=None)
    for title, (header, *rows) in _grids(result):
        text.write(f"{_plain(title)}\n")
        for columns in _columns_that_fit([header, *rows], width):
            table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for column in columns:
                table.add_column(Text(_plain(header[column])), justify="right" if column else "left", overflow="fold")
            for row in rows:
                table.add_row(*(Text(_plain(row[column])) for column in columns))
            console.print(table)
            text.write("\n")
    return text.getvalue() + "\n".join(map(_plain, _notes(result)))


def as_markdown(result: Result) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN_MARKS.sub(r"\\\1", _plain(text).strip())

    lines = []
    for title, rows in _grids(result):
        header, *body = ("| " + " | ".join(map(escaped, row)) + " |" for row in rows)
        lines += [f"**{escaped(title)}**", "", header, "|---|" + "---:|" * (len(rows[0]) - 1), *body, ""]
    return "\n".join([*lines, *(f"- {escaped(note)}" for note in _notes(result)), ""])


def _estimate(name: str, value: float | None, interval: Interval | None) -> dict[str, Any]:
    low, high = interval or (None, None)
    return {} if value is None else {name: value, f"{name}_low": low, f"{name}_high": high}


def _outcome_columns(result: Result, index: int) -> dict[str, Any]:
    if isinstance(result, HeadToHeadResult):
        if index > 1:
            return {}
        score = result.for_opponent() if index else result
        margin = _estimate("margin", score.margin, score.ci95)
        return (
            {"opponent": score.b, "deals": score.deals}
            | margin
            | _estimate("win_rate", score.win_rate, score.win_rate_ci95)
        )
    assert isinstance(result, Ranking)
    columns: dict[str, Any] = {}
    for rating in result.ratings:
        if rating.name == result.bots[index].name:
            columns = {"deals": rating.deals} | _estimate("rating", rating.rating, rating.ci95)
            for other in _opponents(result):
                met = result.score(rating.name, other)
                columns[f"vs {other}"] = met and met.margin
    return columns


def as_csv(result: Result) -> str:
    rows = []
    for index, bot in enumerate(result.bots):
        facts = {key: value for key, value in vars(bot).items() if key not in ("name", "fault_examples")}
        facts |= {"faults": sum(bot.faults.values()), "sha256": " ".join(bot.sha256.values())}
        terms = {"unit": result.unit, "seed": result.seed, "rules": _rules(result), **result.shared}
        terms |= {"suite": result.suite} if isinstance(result, SuiteResult) else {}
        rows.append({"bot": bot.name} | _outcome_columns(result, index) | facts | terms)
        rows[-1]["package_version"] = result.package_version
    header = list(dict.fromkeys(key for row in rows for key in row))
    text = io.StringIO()
    lines: list[list[Any]] = [header, *([row.get(key) for key in header] for row in rows)]
    csv.writer(text, lineterminator="\n").writerows(map(_as_spreadsheet_text, line) for line in lines)
    return text.getvalue()


def _as_spreadsheet_text(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    return f"'{_plain(value)}" if _plain(value).lstrip().startswith(_FORMULA_STARTS) else _plain(value)
