"""The report on training runs."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from belote_agents.arena.results.tables import Grid, Sheet, estimate_cells, plus_or_minus
from belote_app.pages.charts import LineChart
from belote_app.pages.report import Report, Section
from belote_app.pages.set_ups import Run, SetUp, read_set_ups
from belote_env import __version__

_X_AXES = {"steps": ("Decisions", 1), "seconds": ("Minutes of training", 60)}
_RATE_TITLES = {
    "take_rate_round_one": "Takes in round one",
    "take_rate_round_two": "Takes in round two",
    "made_rate": "Contracts made",
    "coinched_rate": "Contracts coinched",
    "thrown_in_rate": "Deals thrown in",
}
_SUMMARY = (
    "Margins are duplicate margins in points a deal, with 95% intervals. A curve is measured on its run's selection "
    "deals, the same ones at every point, and final margins come from fresh deals. Runs that differ in their seed "
    "alone make one set-up, whose curve is their mean."
)


def training_report(paths: Sequence[Path], each_seed: bool) -> Report:
    set_ups = read_set_ups(paths, each_seed)
    runs = _runs(set_ups)
    title = f"Training run {runs[0].name}" if len(runs) == 1 else f"{len(runs)} training runs"
    return Report(title, _SUMMARY, _tables(set_ups), _sections(set_ups))


def _runs(set_ups: Sequence[SetUp]) -> list[Run]:
    return [run for set_up in set_ups for run in set_up.runs]


def _sections(set_ups: Sequence[SetUp]) -> list[Section]:
    def chart(title: str, metric: str, x: str = "steps", scale: float = 1) -> LineChart:
        x_title, unit = _X_AXES[x]
        curves = (set_up.series(number, x, metric, unit, scale) for number, set_up in enumerate(set_ups))
        return LineChart(title, x_title, [curve for curve in curves if curve.points])

    metrics = list(dict.fromkeys(name for run in _runs(set_ups) for row in run.rows for name in row))
    others = [name for name in metrics if not name.startswith(("margin", "progress", *_X_AXES, *_RATE_TITLES))]
    margins = {
        name + ending: chart(f"Margin over {name.removeprefix('margin/')}", name, x)
        for name in metrics
        if name.startswith("margin/")
        for x, ending in zip(_X_AXES, ("", "/minutes"), strict=True)
    }
    rates = {name: chart(f"{title} (%)", name, scale=100) for name, title in _RATE_TITLES.items() if name in metrics}
    return [
        Section("Margins during training", margins),
        Section("Bidding in self-play", rates),
        Section("Everything else that the learners logged", {name: chart(name, name) for name in others}, shown=False),
    ]


def _tables(set_ups: Sequence[SetUp]) -> Sheet:
    """The final margins of each set-up, and of each of its runs if it has several."""
    opponents = list(dict.fromkeys(opponent for run in _runs(set_ups) for opponent in run.final))
    alone = [SetUp(run.name, [run]) for each in set_ups if len(each.runs) > 1 for run in each.runs]
    titles = {"Final margins, in points a deal, with 95% intervals": set_ups, "The same for each seed": alone}
    header = ["", *(f"Over {opponent}" for opponent in opponents), "Decks", "Seeds", "Decisions", "Minutes", "Learner"]
    grids = [Grid(title, [header, *(_cells(row, opponents) for row in rows)]) for title, rows in titles.items() if rows]
    rules = dict.fromkeys(run.rules for run in _runs(set_ups))
    notes = [
        "An interval covers the decks, and also the spread between training seeds where a row has several.",
        f"Rules {', '.join(rules)}, reported by belote-env {__version__}.",
    ]
    rows = [_figures(set_up, opponents) for set_up in (*set_ups, *alone)]
    return Sheet(grids, notes, rows, list(dict.fromkeys(_conditions(set_ups))))


def _conditions(set_ups: Sequence[SetUp]) -> Iterator[str]:
    rules = {run.rules for run in _runs(set_ups)}
    if len(rules) > 1:
        yield "These runs play under different rules, so their margins are not comparable."
    for set_up in set_ups:
        first = set_up.runs[0]
        if rules != {"standard"}:
            yield f"{set_up.name} plays under the rules {first.rules}."
        if first.config.learn != "both":
            learned, rest = ("bids", "plays its cards") if first.config.learn == "bidding" else ("cards", "bids for it")
            yield f"{set_up.name} learned only its {learned}: {first.config.fixed_part} {rest}."
        for run in set_up.runs:
            if not run.final:
                yield f"{run.name} has not finished: it is {run.latest('progress'):.0%} through its training."
            if run.handed_back:
                scored = "so its margins here are those of the network that it trained"
                unknown = "and kept no margins for the network that it trained. belote-env compare measures that"
                yield f"{run.name} ended worse and handed back its start, {scored if run.trained else unknown}."
            for opponent, final in run.trained.items():
                yield from (f"{run.name} against {opponent}: {caution}" for caution in final.cautions)


def _figures(set_up: SetUp, opponents: Sequence[str]) -> dict[str, Any]:
    runs, finals = set_up.runs, {name: final for name in opponents if (final := set_up.final(name))}
    row: dict[str, Any] = {"name": set_up.name, "learner": runs[0].config.learner, "seeds": len(runs)}
    row["decisions"], row["minutes"] = (fmean(run.latest(x) / unit for run in runs) for x, (_, unit) in _X_AXES.items())
    row["deals"] = min((final.deals for final in finals.values()), default=0)
    for name in opponents:
        final = finals.get(name)
        cells = estimate_cells(f"margin/{name}", final.margin if final else 0, final.ci95 if final else None)
        row |= cells if final else dict.fromkeys(cells)
    return row | {"rules": runs[0].rules, "finished": all(run.final for run in runs)}


def _cells(set_up: SetUp, opponents: Sequence[str]) -> list[str]:
    row = _figures(set_up, opponents)
    missing = "-" if row["finished"] else "unfinished"
    margins = [plus_or_minus(final.margin, final.ci95) if final else missing for final in map(set_up.final, opponents)]
    counts = f"{row['deals']:,}", str(row["seeds"]), f"{row['decisions']:,.0f}", f"{row['minutes']:.1f}"
    return [row["name"], *margins, *counts, row["learner"]]
