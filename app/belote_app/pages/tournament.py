"""The report on any kind of contest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from belote_agents.arena.results.figures import Rating, Score
from belote_agents.arena.results.kinds import HeadToHeadResult, Ranking, SuiteResult
from belote_agents.arena.results.stored import AnyResult, load_result
from belote_agents.arena.results.studies import ComparisonResult, SplitResult
from belote_app.pages.charts import Axis, Chart, HeatMap, IntervalChart
from belote_app.pages.page import render
from belote_env import Rules


@dataclass(frozen=True)
class _Contest:
    """What differs between the kinds of result."""

    title: str
    measure: str
    ratings: Sequence[Rating]
    opponents: Sequence[str]


class ContestReport:
    def __init__(self, path: Path) -> None:
        self._result = result = load_result(path)
        self._contest = contest = _contest(result)
        self._scores = result.scores if isinstance(result, Ranking) else ()
        self._rated = [end for rating in contest.ratings for end in (rating.rating, *rating.ci95)]
        if not all(map(math.isfinite, [*self._rated, *(score.margin for score in self._scores)])):
            raise ValueError(f"Cannot chart the result {path}: it holds a figure that is not a finite number.")
        self._cross_table: dict[str, list[Score | None]] = {}
        if isinstance(result, Ranking):
            self._cross_table = {a.name: [result.score(a.name, b) for b in contest.opponents] for a in contest.ratings}

    def tables(self) -> AnyResult:
        return self._result

    def charts(self) -> dict[str, Chart]:
        contest = self._contest
        rows = [(rating.name, rating.rating, rating.ci95) for rating in contest.ratings]
        charts: dict[str, Chart] = {"intervals": IntervalChart(f"Points a {self._result.unit} {contest.measure}", rows)}
        cells = {
            name: [(score.margin, (score.ci95[1] - score.ci95[0]) / 2) if score else None for score in scores]
            for name, scores in self._cross_table.items()
        }
        return charts | ({"cross-table": HeatMap("Row over column", contest.opponents, cells)} if cells else {})

    def page(self) -> str:
        result, contest = self._result, self._contest
        places = {rating.name: place for place, rating in enumerate(contest.ratings)}
        return render(
            "tournament.html",
            title=contest.title,
            contest=contest,
            played=sorted({rating.deals for rating in contest.ratings}),
            result=result,
            rules=Rules.of(result.rules).to_json(),
            axis=Axis.covering(self._rated, intervals=6),
            cross_table=self._cross_table,
            widest=max((abs(score.margin) for score in self._scores), default=0) or 1,
            bots=sorted(result.bots, key=lambda bot: places.get(bot.name, len(places))),
        )


def _contest(result: AnyResult) -> _Contest:
    if isinstance(result, ComparisonResult | SplitResult):
        rows = [Rating(name=row.name, rating=row.value, ci95=row.ci95, deals=result.deals) for row in result.estimates]
        measure = f"over {result.opponent if isinstance(result, ComparisonResult) else result.b}"
        return _Contest(result.title, measure, rows, [])
    if isinstance(result, HeadToHeadResult):
        rating = Rating(name=result.a, rating=result.margin, ci95=result.ci95, deals=result.deals)
        return _Contest(f"{result.a} against {result.b}", f"over {result.b}", [rating], [])
    if isinstance(result, SuiteResult):
        measure = "over the suite's opponents, on average"
        return _Contest(f"Suite {result.suite}", measure, result.ratings, result.opponents)
    names = [rating.name for rating in result.ratings]
    return _Contest(f"Tournament of {len(names)} bots", f"over {result.anchor}", result.ratings, names)
