"""The result of a frozen suite."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from belote_agents.arena.results.figures import FEWEST_JUDGED_DECKS, Rating, Score
from belote_agents.arena.results.kinds import Ranking
from belote_agents.arena.results.tables import Grid, estimate_cells, plus_or_minus, span


def partial_scores(ratings: Sequence[Rating], decks: int) -> list[str]:
    return [
        f"The score of {rating.name} is partial: the first {rating.deals:,} of the suite's {decks:,} decks."
        for rating in ratings
        if rating.deals < decks
    ]


@dataclass(frozen=True, kw_only=True)
class SuiteResult(Ranking):
    """Bots on the frozen `suite`, which has `deals` decks. A rating is the mean margin over its `opponents`.

    In a `v2` suite the rating has luck removed, and the last three fields are filled.

    Attributes:
        stranger: The partner of both the bot and its opponent, in `beside_stranger`.
        beside_stranger: A score for each bot, with luck removed.
        matches: A score for each bot in whole matches, with its `win_rate`.
    """

    kind: ClassVar[str] = "suite"

    suite: str
    opponents: tuple[str, ...]
    deals: int
    stranger: str | None = None
    beside_stranger: tuple[Score, ...] = ()
    matches: tuple[Score, ...] = ()

    def further_scores(self) -> list[tuple[Score, Score]]:
        """Each bot's score beside the stranger and in matches, in the order of the ratings."""
        found = {each[0].a: each for each in zip(self.beside_stranger, self.matches, strict=True)}
        return [found[rating.name] for rating in self.ratings if rating.name in found]

    def _opponents(self) -> Sequence[str]:
        return self.opponents

    def _conditions(self) -> list[str]:
        plain = [score.a for score in self.scores if self.stranger and not score.luck_free]
        with_luck = [
            f"Luck is not removed from the margins of {name}, since that needs an honest bot." for name in plain
        ]
        few = [score.a for score in self.scores if score.luck_free and score.deals < FEWEST_JUDGED_DECKS]
        with_luck += [
            f"Luck is not removed from the margins of {name}, since that takes at least {FEWEST_JUDGED_DECKS} decks."
            for name in few
        ]
        return super()._conditions() + with_luck + partial_scores(self.ratings, self.deals)

    def _other_terms(self) -> dict[str, str]:
        return self.shared | {"suite": self.suite}

    def _later_columns(self, bot: int) -> dict[str, Any]:
        columns = super()._later_columns(bot)
        for beside, matches in self.further_scores():
            if beside.a == self.bots[bot].name:
                columns |= estimate_cells("beside_stranger", *beside.best_estimate) | {"stranger_deals": beside.deals}
                columns |= estimate_cells("win_rate", matches.win_rate, matches.win_rate_ci95)
                columns |= {"matches": matches.deals}
        return columns

    def grids(self) -> list[Grid]:
        if not self.stranger:
            return self._ranking_grids(f"Suite {self.suite}: mean margin over its opponents", "Score", self.deals)
        opponent = ", ".join(self.opponents)
        title = f"Suite {self.suite}: margin over {opponent}, with luck removed"
        ranks, plain, played = self._ranking_grids(title, "Score", self.deals)
        rows = [["Bot", f"Beside {self.stranger}", "Duplicate deals", "Won", "95% interval", "Duplicate matches"]]
        for beside, matches in self.further_scores():
            wins = [f"{matches.win_rate or 0:.1%}", span(matches.win_rate_ci95 or (0, 1), ".1%"), f"{matches.deals:,}"]
            rows.append([beside.a, plus_or_minus(*beside.best_estimate), f"{beside.deals:,}", *wins])
        further = Grid(f"Against {opponent}: the margin beside a stranger, and whole matches", rows)
        return [ranks, further, plain._replace(title="Plain margins, with 95% intervals"), played]

    def notes(self, *particular: str) -> list[str]:
        references = {score.a: score.luck_free.reference for score in self.scores if score.luck_free}
        listed = ", ".join(f"{reference} for {name}" for name, reference in references.items())
        return super().notes(*[f"The reference for removing luck was {listed}."] * bool(references))
