"""The report on training runs."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from belote_agents.arena.results.tables import Grid, Sheet, estimate_cells, plus_or_minus
from belote_app.pages.charts import Chart, LineChart, Series
from belote_app.pages.page import render
from belote_app.pages.set_ups import SetUp, read_set_ups
from belote_env import __version__

_X_AXES = {"steps": ("Decisions", 1), "seconds": ("Minutes of training", 60)}
_RATE_TITLES = {
    "take_rate_round_one": "Takes in round one",
    "take_rate_round_two": "Takes in round two",
    "made_rate": "Contracts made",
    "coinched_rate": "Contracts coinched",
    "thrown_in_rate": "Deals thrown in",
}


class TrainingReport:
    def __init__(self, paths: Sequence[Path], each_seed: bool) -> None:
        self._set_ups = read_set_ups(paths, each_seed)
        self._runs = [run for set_up in self._set_ups for run in set_up.runs]
        self._opponents = list(dict.fromkeys(opponent for run in self._runs for opponent in run.final))
        self._mixed_rules = len({run.config.game_rules for run in self._runs}) > 1

    def _chart(self, title: str, metric: str, x: str = "steps", scale: float = 1) -> LineChart:
        x_title, unit = _X_AXES[x]
        return LineChart(title, x_title, [set_up.series(x, metric, unit, scale) for set_up in self._set_ups])

    def _sections(self) -> dict[str, dict[str, LineChart]]:
        metrics = list(dict.fromkeys(name for run in self._runs for row in run.rows for name in row))
        others = [name for name in metrics if not name.startswith(("margin", "progress", *_X_AXES, *_RATE_TITLES))]
        margins = {
            name + ending: self._chart(f"Margin over {name.removeprefix('margin/')}", name, x)
            for name in metrics
            if name.startswith("margin/")
            for x, ending in zip(_X_AXES, ("", "/minutes"), strict=True)
        }
        rates = {
            name: self._chart(f"{_RATE_TITLES[name]} (%)", name, scale=100) for name in _RATE_TITLES if name in metrics
        }
        return {"margins": margins, "rates": rates, "others": {name: self._chart(name, name) for name in others}}

    def charts(self) -> dict[str, Chart]:
        return {name: chart for section in self._sections().values() for name, chart in section.items()}

    def page(self) -> str:
        return render(
            "training.html",
            title=f"Training run {self._runs[0].name}" if len(self._runs) == 1 else f"{len(self._runs)} training runs",
            set_ups=self._set_ups,
            grouped=len(self._set_ups) < len(self._runs),
            mixed_rules=self._mixed_rules,
            opponents=self._opponents,
            **{name: list(charts.values()) for name, charts in self._sections().items()},
        )

    def tables(self) -> Sheet:
        """The final margins of each set-up, and of each of its runs if it has several."""
        alone = [SetUp(Series(run.name, 0), [run]) for each in self._set_ups if len(each.runs) > 1 for run in each.runs]
        titles = {"Final margins, in points a deal, with 95% intervals": self._set_ups, "The same for each seed": alone}
        header = ["", *(f"Over {opponent}" for opponent in self._opponents), "Decks", "Seeds", "Decisions", "Minutes"]
        grids = [Grid(title, [header, *map(self._cells, rows)]) for title, rows in titles.items() if rows]
        notes = ["An interval covers the decks, and also the luck of the training seed where a row has several."]
        notes += ["These runs play under different rules, so their margins are not comparable."] * self._mixed_rules
        notes += [
            f"Caution for {run.name}: {text}" for run in self._runs for f in run.final.values() for text in f.cautions
        ]
        rules = dict.fromkeys(str(run.config.game_rules.to_json()) for run in self._runs)
        notes.append(f"Rules {', '.join(rules)}, reported by belote-env {__version__}.")
        return Sheet(grids, notes, [self._figures(set_up) for set_up in (*self._set_ups, *alone)])

    def _figures(self, set_up: SetUp) -> dict[str, Any]:
        runs, finals = set_up.runs, {name: final for name in self._opponents if (final := set_up.final(name))}
        row: dict[str, Any] = {"name": set_up.key.name, "learner": runs[0].config.learner, "seeds": len(runs)}
        row["decisions"], row["minutes"] = (
            fmean(run.latest(x) / unit for run in runs) for x, (_, unit) in _X_AXES.items()
        )
        row["deals"] = min((final.deals for final in finals.values()), default=0)
        for name, final in finals.items():
            row |= estimate_cells(f"margin/{name}", final.margin, final.ci95)
        return row

    def _cells(self, set_up: SetUp) -> list[str]:
        row, finals = self._figures(set_up), map(set_up.final, self._opponents)
        margins = [plus_or_minus(final.margin, final.ci95) if final else "-" for final in finals]
        return [
            row["name"],
            *margins,
            f"{row['deals']:,}",
            str(row["seeds"]),
            f"{row['decisions']:,.0f}",
            f"{row['minutes']:.1f}",
        ]
