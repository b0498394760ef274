"""The report on a contest: a tournament, a run of the suite, or one head-to-head."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from belote_agents.arena.results.figures import Rating, Score
from belote_agents.arena.results.kinds import HeadToHeadResult, Ranking, SuiteResult, TournamentResult
from belote_agents.arena.results.stored import load_result
from belote_app.pages.charts import Axis
from belote_app.pages.page import render
from belote_env import Rules


@dataclass(frozen=True)
class _Contest:
    """What differs between the kinds of result."""

    title: str
    measure: str
    ratings: Sequence[Rating]
    opponents: Sequence[str]


def tournament_page(path: Path) -> str:
    result = load_result(path)
    contest = _contest(result)
    scores = result.scores if isinstance(result, Ranking) else ()
    rated = [end for rating in contest.ratings for end in (rating.rating, *rating.ci95)]
    if not all(map(math.isfinite, [*rated, *(score.margin for score in scores)])):
        raise ValueError(f"Cannot chart the result {path}: it holds a figure that is not a finite number.")
    cross_table: dict[str, list[Score | None]] = {}
    if isinstance(result, Ranking):
        cross_table = {row.name: [result.score(row.name, b) for b in contest.opponents] for row in contest.ratings}
    places = {rating.name: place for place, rating in enumerate(contest.ratings)}
    return render(
        "tournament.html",
        title=contest.title,
        contest=contest,
        played=sorted({rating.deals for rating in contest.ratings}),
        result=result,
        rules=Rules.of(result.rules).to_json(),
        axis=Axis.covering(rated, intervals=6),
        cross_table=cross_table,
        widest=max((abs(score.margin) for score in scores), default=0) or 1,
        bots=sorted(result.bots, key=lambda bot: places.get(bot.name, len(places))),
    )


def _contest(result: HeadToHeadResult | TournamentResult | SuiteResult) -> _Contest:
    if isinstance(result, HeadToHeadResult):
        rating = Rating(name=result.a, rating=result.margin, ci95=result.ci95, deals=result.deals)
        return _Contest(f"{result.a} against {result.b}", f"over {result.b}", [rating], [])
    if isinstance(result, SuiteResult):
        measure = "over the suite's opponents, on average"
        return _Contest(f"Suite {result.suite}", measure, result.ratings, result.opponents)
    names = [rating.name for rating in result.ratings]
    return _Contest(f"Tournament of {len(names)} bots", f"over {result.anchor}", result.ratings, names)
