"""The kinds of result, and the tables that each shows."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

from belote_agents.arena.results.figures import BotReport, Rating, Score, Stop
from belote_agents.arena.results.tables import (
    Grid,
    as_csv,
    as_latex,
    as_markdown,
    as_text,
    bot_cells,
    estimate_cells,
    luck_cells,
    luck_notes,
    margin_rows,
    score_cell,
    span,
)
from belote_env import Rules
from belote_env.game.rules import game_for
from belote_env.storage.circumstances import rules_text
from belote_env.storage.versions import Format

RESULT = Format("belote-result")
_OF_CONTREE = "mean_value", "coinched_rate"
_OF_MODELS = "prompts", "retries"
_OF_SUITES = "stranger", "beside_stranger", "matches"
_LEFT_OUT_IF_EMPTY = "cautions", "margins", "games", "drawn_matches", "luck_free", "stop", *_OF_SUITES


def _without_empty_extras(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    kept = (field for field in fields if field[1] is not None or field[0] not in _OF_CONTREE)
    left_out = _LEFT_OUT_IF_EMPTY + (() if dict(fields).get("prompts") else _OF_MODELS)
    return {name: value for name, value in kept if value or name not in left_out}


@dataclass(frozen=True, kw_only=True)
class Result:
    """What every result stores.

    Attributes:
        unit: `"deal"`, or `"match"` for a contest of matches.
        seed: Names the decks and seeds the bots.
        rules: Every switch; `Rules.of` reads it.
        timeout: The seconds that an outside bot had for a decision.
        shared: The spec of the `partner`, `bidder` or `player` that served both sides, if any.
        sha256: The hash of every policy or Python file that played.
        package_version: The version of belote-env that ran the contest.
        bots: A report for each bot in the order given, then one for a shared partner.
        cautions: Those of its `conditions` that only the contest could know, such as that a run had not finished.
        games: With `keep_games`, a `GameRecord` for each game. They are not saved with the result.
    """

    kind: ClassVar[str]

    unit: str
    seed: int
    rules: dict[str, Any]
    timeout: float
    shared: dict[str, str]
    sha256: dict[str, str]
    package_version: str
    bots: tuple[BotReport, ...]
    cautions: tuple[str, ...] = ()
    games: tuple[Any, ...] = field(default=(), compare=False, repr=False)

    @property
    def conditions(self) -> tuple[str, ...]:
        """Whatever changes the meaning of the figures, in sentences. Every table, chart and page shows them."""
        return tuple(dict.fromkeys([*self._conditions(), *self.cautions]))

    def _conditions(self) -> list[str]:
        found = [] if Rules.of(self.rules) == Rules() else [f"Played under the rules {self._rules_text()}."]
        found += [f"The {role} on both sides is {spec}." for role, spec in self.shared.items()]
        for bot in self.bots:
            if bot.cheats:
                found.append(f"{bot.name} sees every hand.")
            if bot.faults:
                counts = ", ".join(f"{kind} {count:,}" for kind, count in bot.faults.items())
                found.append(f"{bot.name} forfeited games ({counts}), each scored as the worst possible loss.")
            if bot.retries:
                found.append(
                    f"{bot.name} was asked again for a legal move in {bot.retries:,} of {bot.prompts:,} prompts."
                )
            if bot.drawn_matches:
                found.append(f"{bot.name} had {bot.drawn_matches:,} unfinished matches, scored as draws: nobody took.")
        return found

    def to_json(self) -> str:
        """The whole result, as `load_result` reads it."""
        fields = asdict(replace(self, games=()), dict_factory=_without_empty_extras)
        return json.dumps(RESULT.header | {"kind": self.kind, **fields}, indent=2) + "\n"

    def to_csv(self) -> str:
        """One row for each bot."""
        rows, left_out = [], ["name", "fault_examples", "drawn_matches", *_OF_MODELS]
        left_out += _OF_CONTREE * (not game_for(Rules.of(self.rules)).has_values)
        for index, bot in enumerate(self.bots):
            facts = {key: value for key, value in vars(bot).items() if key not in left_out}
            facts |= {"faults": sum(bot.faults.values()), "sha256": " ".join(bot.sha256.values())}
            rows.append({"bot": bot.name} | self._outcome_columns(index) | facts | self._terms())
            rows[-1] |= self._origin() | self._later_columns(index)
            rows[-1] |= {key: vars(bot)[key] for key in _OF_MODELS if any(each.prompts for each in self.bots)}
        return as_csv(rows, self.conditions)

    def _terms(self) -> dict[str, Any]:
        return {"unit": self.unit, "seed": self.seed, "rules": self._rules_text(), **self._other_terms()}

    def _origin(self) -> dict[str, Any]:
        cautions = {"cautions": " ".join(self.cautions)} if self.cautions else {}
        return {"package_version": self.package_version} | cautions

    def _later_columns(self, bot: int) -> dict[str, Any]:
        """These come last, so that the columns of earlier releases keep their places."""
        return {}

    def to_markdown(self) -> str:
        """The tables that the terminal shows."""
        return as_markdown(self.grids(), [*self.conditions, *self.notes()])

    def to_latex(self) -> str:
        """The same tables, for a document that loads `booktabs`."""
        return as_latex(self.grids(), self.notes(), self.conditions)

    def to_text(self, width: int = 120) -> str:
        """The same tables, for a terminal of this width."""
        return as_text(self.grids(), [*self.conditions, *self.notes()], width)

    def __str__(self) -> str:
        return self.to_text()

    def grids(self) -> list[Grid]:
        """The tables, as rows of text."""
        raise NotImplementedError

    def _outcome_columns(self, bot: int) -> dict[str, Any]:
        raise NotImplementedError

    def _other_terms(self) -> dict[str, str]:
        return self.shared

    def _samples(self) -> str:
        return "duplicate matches" if self.unit == "match" else "duplicate deals"

    def _rules_text(self) -> str:
        return rules_text(Rules.of(self.rules))

    def _bot_rows(self) -> list[list[str]]:
        fullest_first = sorted(map(bot_cells, self.bots), key=len, reverse=True)
        measures = list(dict.fromkeys(measure for cells in fullest_first for measure in cells))
        return [["Bot", *measures], *([bot.name, *(bot_cells(bot).get(m, "-") for m in measures)] for bot in self.bots)]

    def notes(self, *particular: str) -> list[str]:
        """What is needed to repeat the contest, and any details."""
        notes = [f"A forfeit of {bot.name}: {text}" for bot in self.bots for text in bot.fault_examples]
        notes += [*particular, *(f"SHA-256 of {path}: {digest}" for path, digest in self.sha256.items())]
        notes.append(f"Bots: {', '.join(dict.fromkeys(bot.spec for bot in self.bots))}.")
        return [*notes, f"Seed {self.seed}, rules {self._rules_text()}, belote-env {self.package_version}."]


@dataclass(frozen=True, kw_only=True)
class HeadToHeadResult(Result, Score):
    """A `Score`, with the fields of every `Result`. `bots[0]` is A and `bots[1]` is B.

    Attributes:
        stop: With `until`, the rule by which it stopped. All its intervals are then valid at that stop.
    """

    kind: ClassVar[str] = "head_to_head"

    stop: Stop | None = None

    def _conditions(self) -> list[str]:
        if self.stop is None:
            return super()._conditions()
        until, samples = self.stop.until, f"{self.stop.cap:,} {self._samples()}"
        margin = "the luck-free margin" if self.luck_free else "the margin"
        goal = f"the sign of {margin} was known" if isinstance(until, str) else f"{margin} was known to ± {until:g}"
        ending = (
            f"once {goal}, with a cap of {samples}" if self.stop.reached else f"at its cap of {samples}, before {goal}"
        )
        return [*super()._conditions(), f"It stopped {ending}. Its intervals are widened to be valid at any stop."]

    def grids(self) -> list[Grid]:
        rows = [["", "Estimate", "95% interval"]]
        if self.win_rate is not None and self.win_rate_ci95:
            rows.append(["Win rate", f"{self.win_rate:.1%}", span(self.win_rate_ci95, ".1%")])
        rows += margin_rows(self.unit, self.margin, self.ci95, self.luck_free, self.deals)
        played = Grid("How they played", [list(column) for column in zip(*self._bot_rows(), strict=True)])
        return [Grid(f"{self.a} against {self.b}, {self.deals:,} {self._samples()}", rows), played]

    def _outcome_columns(self, bot: int) -> dict[str, Any]:
        if bot > 1:
            return {}
        score = self.for_opponent() if bot else self
        columns = {"opponent": score.b, "deals": score.deals} | estimate_cells("margin", score.margin, score.ci95)
        return columns | estimate_cells("win_rate", score.win_rate, score.win_rate_ci95)

    def _later_columns(self, bot: int) -> dict[str, Any]:
        stop = {"until": self.stop.until, "cap": self.stop.cap, "reached": self.stop.reached} if self.stop else {}
        return luck_cells((self.luck_free, self.for_opponent().luck_free, None)[bot]) | stop

    def notes(self, *particular: str) -> list[str]:
        removed = self.variance_removed or 0
        return super().notes(
            *[f"Duplicate play removed {removed:.0%} of the variance."] * (removed > 0),
            *luck_notes(self.luck_free, self.deals),
        )


@dataclass(frozen=True, kw_only=True)
class Ranking(Result):
    """A result with many bots.

    Attributes:
        ratings: One for each bot that is ranked, best first.
        scores: One for each pairing. `score(a, b)` finds one from either side.
    """

    ratings: tuple[Rating, ...]
    scores: tuple[Score, ...]

    def score(self, a: str, b: str) -> Score | None:
        """How the bot named `a` fared against the one named `b`, or `None` if they did not meet."""
        found = self._scores_by_pair
        return found.get((a, b)) or (found[b, a].for_opponent() if (b, a) in found else None)

    @cached_property
    def _scores_by_pair(self) -> dict[tuple[str, str], Score]:
        return {(score.a, score.b): score for score in self.scores}

    def _opponents(self) -> Sequence[str]:
        return [rating.name for rating in self.ratings]

    def _ranking_grids(self, title: str, measure: str, deals: int) -> list[Grid]:
        ranks, cross = [["Bot", measure, "95% interval", self._samples().capitalize()]], [["", *self._opponents()]]
        for rating in self.ratings:
            played = f"{deals:,}" if rating.deals == deals else f"first {rating.deals:,} of {deals:,}"
            ranks.append([rating.name, f"{rating.rating:+.1f}", span(rating.ci95), played])
            cross.append([rating.name, *(score_cell(self.score(rating.name, other)) for other in self._opponents())])
        margins = Grid("Margin of the row over the column, with 95% intervals", cross)
        return [Grid(title, ranks), margins, Grid("How they played", self._bot_rows())]

    def _outcome_columns(self, bot: int) -> dict[str, Any]:
        for rating in self.ratings:
            if rating.name == self.bots[bot].name:
                met = {f"vs {other}": self.score(rating.name, other) for other in self._opponents()}
                columns = {"deals": rating.deals} | estimate_cells("rating", rating.rating, rating.ci95)
                return columns | {name: score and score.margin for name, score in met.items()}
        return {}

    def _later_columns(self, bot: int) -> dict[str, Any]:
        met = {f"vs {other}": score for other in self._opponents() if (score := self.score(self.bots[bot].name, other))}
        return {f"{name} {end}": s.ci95[at] for name, s in met.items() for at, end in enumerate(("low", "high"))}


@dataclass(frozen=True, kw_only=True)
class TournamentResult(Ranking):
    """A round robin on `deals` decks. A rating is in points over the bot named `anchor`."""

    kind: ClassVar[str] = "tournament"

    anchor: str
    deals: int

    def grids(self) -> list[Grid]:
        return self._ranking_grids(f"Ratings: points a {self.unit} over {self.anchor}", "Rating", self.deals)
