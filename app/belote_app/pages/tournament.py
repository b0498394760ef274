"""The report on any kind of contest."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from belote_agents.arena.results.figures import FEWEST_JUDGED_DECKS, Estimate
from belote_agents.arena.results.kinds import HeadToHeadResult, Ranking
from belote_agents.arena.results.partners import CrossPlayResult
from belote_agents.arena.results.stored import AnyResult, load_result
from belote_agents.arena.results.studies import ComparisonResult, SplitResult
from belote_agents.arena.results.suites import SuiteResult
from belote_app.pages.charts import Chart, HeatMap, IntervalChart
from belote_app.pages.report import Report, Section


def contest_report(path: Path) -> Report:
    result = load_result(path)
    title, yardstick, estimates = _headline(result)
    figures = [end for row in estimates for end in (row.value, *row.ci95)]
    charts: dict[str, Chart] = {"intervals": IntervalChart(f"Points a {result.unit} over {yardstick}", estimates)}
    played, about = {result.deals}, ""
    if isinstance(result, Ranking):
        names = [rating.name for rating in result.ratings]
        opponents = result.opponents if isinstance(result, SuiteResult) else names
        cells = {name: [result.score(name, other) for other in opponents] for name in names}
        charts["cross-table"] = HeatMap("Row over column", opponents, cells)
        figures += [score.margin for score in result.scores]
        played = {rating.deals for rating in result.ratings}
        about = (
            " Margins need not add up, so see the cross-table for any one pair."
            " A cell is coloured only if its 95% interval leaves out zero."
        )
    if isinstance(result, SuiteResult) and result.stranger:
        beside = [(score.a, *score.best_estimate) for score, _ in result.further_scores()]
        rows = [Estimate(name=name, value=value, ci95=interval) for name, value, interval in beside]
        charts["stranger"] = IntervalChart(f"Points a deal over {yardstick}, each beside {result.stranger}", rows)
        del charts["cross-table"]
        figures += [end for row in rows for end in (row.value, *row.ci95)]
        about = " Play beside a stranger and whole matches have decks of their own."
    if isinstance(result, CrossPlayResult):
        heading = f"The row beside the column, over {result.opponent}"
        charts = {"matrix": HeatMap(heading, result.members, result.matrix, result.self_play.value)} | charts
        figures += [score.margin for score in result.scores]
        about = " A cell is coloured only if its 95% interval leaves out the mean of self-play."
    if not estimates or not all(map(math.isfinite, figures)):
        raise ValueError(f"Cannot chart the result {path}: one of its figures is missing or is not a finite number.")
    counts = " or ".join(f"{count:,}" for count in sorted(played))
    samples = "decks" if result.unit == "deal" else "matches"
    summary = f"{counts} {samples} a pairing, each played twice with the sides swapped.{about}"
    return Report(title, summary, result, [Section("Margins", charts)])


def _headline(result: AnyResult) -> tuple[str, str, Sequence[Estimate]]:
    """The title, whom the main figures are measured against, and those figures."""
    if isinstance(result, ComparisonResult | CrossPlayResult | SplitResult):
        return result.title, result.b if isinstance(result, SplitResult) else result.opponent, result.estimates
    if isinstance(result, HeadToHeadResult):
        margin = Estimate(name=result.a, value=result.margin, ci95=result.ci95)
        free = [replace(result.luck_free, name="with luck removed")] if result.luck_free else []
        return f"{result.a} against {result.b}", result.b, [margin, *free * (result.deals >= FEWEST_JUDGED_DECKS)]
    ratings = [Estimate(name=rating.name, value=rating.rating, ci95=rating.ci95) for rating in result.ratings]
    if isinstance(result, SuiteResult):
        yardstick = "the suite's opponents, on average" if len(result.opponents) != 1 else result.opponents[0]
        return f"Suite {result.suite}", yardstick, ratings
    return f"Tournament of {len(ratings)} bots", result.anchor, ratings
