"""Results that are worked out from several pairings on the same decks: a comparison, and a split."""

from dataclasses import dataclass
from typing import Any, ClassVar

from belote_agents.arena.results.figures import Estimate, Interval, Score
from belote_agents.arena.results.kinds import Result
from belote_agents.arena.results.tables import Grid, as_csv, estimate_cells, span


@dataclass(frozen=True, kw_only=True)
class Study(Result):
    """`a` beside `b`, on `deals` decks. `scores` has the pairings that were played."""

    a: str
    b: str
    deals: int
    scores: tuple[Score, ...]

    @property
    def title(self) -> str:
        """What was measured, in words."""
        raise NotImplementedError

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        """The rows of the main table."""
        raise NotImplementedError

    def to_csv(self) -> str:
        """One row for each estimate, then one for each pairing."""
        rows = [("estimate", each.name, each.value, each.ci95) for each in self.estimates]
        rows += [("pairing", f"{score.a} against {score.b}", score.margin, score.ci95) for score in self.scores]
        facts: dict[str, Any] = {"a": self.a, "b": self.b, "deals": self.deals} | self._terms() | self._origin()
        return as_csv(
            [
                {"row": kind, "name": name} | estimate_cells("margin", value, ends) | facts
                for kind, name, value, ends in rows
            ],
            self.conditions,
        )

    def grids(self) -> list[Grid]:
        header = ["", f"Points a {self.unit}", "95% interval"]
        rows = [[each.name, f"{each.value:+.1f}", span(each.ci95)] for each in self.estimates]
        pairings = [[f"{s.a} against {s.b}", f"{s.margin:+.1f}", span(s.ci95)] for s in self.scores]
        title = f"{self.title}, {self.deals:,} {self._samples()}"
        return [
            Grid(title, [header, *rows]),
            Grid("Each pairing, with intervals over decks alone", [header, *pairings]),
        ]


@dataclass(frozen=True, kw_only=True)
class ComparisonResult(Study):
    """Two set-ups, each measured against one opponent.

    Attributes:
        opponent: The bot that every seed of both played.
        difference: A's mean margin minus B's.
        ci95: Its 95% interval, over the decks and over the seeds of each side that has several.
        decks_only_ci95: The interval for these very agents, as if another seed would give the same.
        seeds: How many agents A and B have. `scores` has A's first.
        means: A's mean margin and B's, each with its interval over seeds and decks.
    """

    kind: ClassVar[str] = "comparison"

    opponent: str
    difference: float
    ci95: Interval
    decks_only_ci95: Interval
    seeds: tuple[int, int]
    means: tuple[Estimate, Estimate]

    @property
    def title(self) -> str:
        return f"{self.a} and {self.b}: margins over {self.opponent}"

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        sides = [
            Estimate(name=f"{mean.name} ({count} seed{'s' * (count > 1)})", value=mean.value, ci95=mean.ci95)
            for mean, count in zip(self.means, self.seeds, strict=True)
        ]
        return (*sides, Estimate(name="Difference", value=self.difference, ci95=self.ci95))

    def _conditions(self) -> list[str]:
        single = [name for name, count in zip((self.a, self.b), self.seeds, strict=True) if count == 1]
        return super()._conditions() + [
            f"{name} is a single agent, so the interval does not cover the spread between training seeds."
            for name in single
        ]

    def _other_terms(self) -> dict[str, str]:
        return self.shared | {"opponent": self.opponent}

    def notes(self, *particular: str) -> list[str]:
        alone = (
            f"The intervals cover seeds and decks. Over decks alone, the difference has {span(self.decks_only_ci95)}."
        )
        return super().notes(*[alone] * (max(self.seeds) > 1))


@dataclass(frozen=True, kw_only=True)
class SplitResult(Study):
    """Where A's margin over B comes from. Each part is paired on the same decks, and counted over all of them.

    Attributes:
        total: The margin that `head_to_head` gives: `bidding` plus `card_play`.
        bidding: What A's bids gain over B's, when B plays the cards.
        card_play: What A's cards then gain over B's, in the same contracts: `as_taker` plus `as_defender`.
        as_taker: The part of that from the deals in which A's side took.
        as_defender: The part from the other deals.
    """

    kind: ClassVar[str] = "split"

    total: Estimate
    bidding: Estimate
    card_play: Estimate
    as_taker: Estimate
    as_defender: Estimate

    @property
    def title(self) -> str:
        return f"Where the margin of {self.a} over {self.b} comes from"

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        return self.total, self.bidding, self.card_play, self.as_taker, self.as_defender

    def notes(self, *particular: str) -> list[str]:
        return super().notes("Bidding and card play add up to the whole margin, and the two roles to card play.")
