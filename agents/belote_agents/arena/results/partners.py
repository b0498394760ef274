"""The result of cross-play: every pair of some bots as partners."""

from dataclasses import dataclass
from typing import Any, ClassVar

from belote_agents.arena.results.figures import Estimate, Score
from belote_agents.arena.results.kinds import Result
from belote_agents.arena.results.tables import Grid, as_csv, estimate_cells, score_cell, span

FEWEST_SEEDS = 3
"""With one left out, the others must still make a mixed pair."""


@dataclass(frozen=True, kw_only=True)
class CrossPlayResult(Result):
    """Every pair of `members` as partners against one `opponent`, on the same `deals` decks.

    The three estimates have intervals over both seeds and decks, or over decks alone with only two members.

    Attributes:
        scores: The matrix, row by row. A row's member holds the lower seat, and a column's the upper one.
        self_play: The mean margin of the members beside copies of themselves.
        cross_play: The mean margin of the mixed pairs.
        gap: The first less the second: what a member loses beside another.
        decks_only: The same three, with intervals for these very agents.
    """

    kind: ClassVar[str] = "cross_play"

    members: tuple[str, ...]
    opponent: str
    deals: int
    scores: tuple[Score, ...]
    self_play: Estimate
    cross_play: Estimate
    gap: Estimate
    decks_only: tuple[Estimate, Estimate, Estimate]

    @property
    def title(self) -> str:
        return f"Cross-play of {len(self.members)} bots against {self.opponent}"

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        """The rows of the main table."""
        return self.self_play, self.cross_play, self.gap

    @property
    def matrix(self) -> dict[str, tuple[Score, ...]]:
        """For each member at the lower seat, its score beside each of the `members`."""
        size = len(self.members)
        return {name: self.scores[row * size : (row + 1) * size] for row, name in enumerate(self.members)}

    def _conditions(self) -> list[str]:
        few = f"With fewer than {FEWEST_SEEDS} bots, no interval covers the luck of their training seeds."
        return super()._conditions() + [few] * (len(self.members) < FEWEST_SEEDS)

    def _other_terms(self) -> dict[str, str]:
        return self.shared | {"opponent": self.opponent}

    def grids(self) -> list[Grid]:
        rows = [["", f"Points a {self.unit}", "95% over seeds and decks", "95% over decks alone"]]
        for each, alone in zip(self.estimates, self.decks_only, strict=True):
            both = span(each.ci95) if len(self.members) >= FEWEST_SEEDS else "-"
            rows.append([each.name, f"{each.value:+.1f}", both, span(alone.ci95)])
        matrix = [["", *self.members], *([name, *map(score_cell, row)] for name, row in self.matrix.items())]
        return [
            Grid(f"{self.title}, {self.deals:,} {self._samples()}", rows),
            Grid("The row at the lower seat beside the column, with 95% intervals over decks", matrix),
        ]

    def to_csv(self) -> str:
        """One row for each estimate, then one for each pair."""
        rows: list[dict[str, Any]] = [
            {"row": "estimate", "name": each.name, "lower_seat": None, "upper_seat": None}
            | estimate_cells("margin", each.value, each.ci95)
            | {"decks_only_low": alone.ci95[0], "decks_only_high": alone.ci95[1]}
            for each, alone in zip(self.estimates, self.decks_only, strict=True)
        ]
        rows += [
            {"row": "pair", "name": score.a, "lower_seat": lower, "upper_seat": upper}
            | estimate_cells("margin", score.margin, score.ci95)
            | estimate_cells("win_rate", score.win_rate, score.win_rate_ci95)
            for lower, scores in self.matrix.items()
            for upper, score in zip(self.members, scores, strict=True)
        ]
        return as_csv([row | {"deals": self.deals} | self._terms() | self._origin() for row in rows], self.conditions)
