"""The figures that results are made of."""

from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

Interval: TypeAlias = tuple[float, float]

FEWEST_JUDGED_DECKS = 4
"""With fewer, no luck is removed, since how much to remove from each deck is fitted on the others."""


@dataclass(frozen=True, kw_only=True)
class BotReport:
    """Who a bot is, and how it played. A rate is `None` where the bot never had the chance.

    Attributes:
        name: The name to show. It ends in "(cheating)" if the bot sees hidden cards.
        spec: Its spec, with built-in bots pinned to their version, and policies on the Hub to their commit.
        sha256: The hash of each policy or Python file in the spec.
        cheats: Whether it sees hidden cards.
        deals_played: The deals that its side finished. A duplicate deck counts twice.
        take_rate_round_one: How often it took when it was its turn to bid in round one.
        take_rate_round_two: The same for round two. In contrée, a take is the bid that became the contract, and
            every later round counts as the second.
        contracts: How many times it took.
        made_rate: The share of those contracts that it made. A litige is not made.
        thrown_in_rate: The share of its deals in which everyone passed.
        capots: The deals in which its side won every trick.
        drawn_matches: Its matches that were stopped as draws, because deal after deal was thrown in.
        points_lost_per_deal: On request: the card-point margin that its cards gave up against the exact solver.
        faults: The games that it forfeited, by kind of fault.
        fault_examples: The first few faults, in words.
        decisions: Its bids and cards, forced ones included.
        ms_per_decision: Wall-clock time. It is the one field that varies between runs, and `==` ignores it.
        mean_value: In contrée, the mean value of its contracts, with 250 for a capot.
        coinched_rate: In contrée, the share of its contracts that were coinched.
        prompts: For an agent made by `from_text`, how often its model was asked.
        retries: How many of those prompts followed a reply that held no legal move.
    """

    name: str
    spec: str
    sha256: dict[str, str]
    cheats: bool
    deals_played: int
    take_rate_round_one: float | None
    take_rate_round_two: float | None
    contracts: int
    made_rate: float | None
    thrown_in_rate: float | None
    capots: int
    points_lost_per_deal: float | None
    faults: dict[str, int]
    fault_examples: tuple[str, ...]
    decisions: int
    ms_per_decision: float | None = field(compare=False)
    mean_value: float | None = None
    coinched_rate: float | None = None
    drawn_matches: int = 0
    prompts: int = 0
    retries: int = 0


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A margin in points, by `name`, with its 95% interval."""

    name: str
    value: float
    ci95: Interval


@dataclass(frozen=True, kw_only=True)
class LuckFree(Estimate):
    """An unbiased estimate of a margin, with most of the luck of the cards removed.

    Attributes:
        reference: The spec of the bot that stood in for the tested one.
        fewer_decks: The square of how many times narrower its interval is than the plain one, which is about how many
            times the decks that would take. It is `None` if no luck was removed.
    """

    reference: str
    fewer_decks: float | None


@dataclass(frozen=True, kw_only=True)
class Stop:
    """The rule of a contest that could stop early.

    Attributes:
        until: `"decided"`, or the half-width that its interval was to come down to.
        cap: The most decks or matches that it could play.
        reached: Whether it got what it asked for. Otherwise it ended at the cap.
    """

    until: Literal["decided"] | float
    cap: int
    reached: bool


@dataclass(frozen=True, kw_only=True)
class Score:
    """How one bot fared against another.

    Attributes:
        a: The name of the bot from whose side the figures are given.
        b: The name of its opponent.
        margin: A's score minus B's, averaged over all plays: points a deal, or points a match.
        ci95: The margin's 95% interval.
        deals: The number of decks, each played twice. In a contest of matches, the number of duplicate matches.
        win_rate: In a contest of matches, the share that A won, a draw counting half.
        win_rate_ci95: Its 95% interval.
        variance_removed: The share of variance that duplicate play removed, against as many independent plays.
        margins: With `keep_margins`, each deck's margin, averaged over its two plays. Otherwise `None`.
        luck_free: With `remove_luck`, a second estimate of the margin, with a narrower interval.
    """

    a: str
    b: str
    margin: float
    ci95: Interval
    deals: int
    win_rate: float | None
    win_rate_ci95: Interval | None
    variance_removed: float | None
    margins: tuple[float, ...] | None = field(default=None, repr=False)
    luck_free: LuckFree | None = None

    @property
    def best_estimate(self) -> tuple[float, Interval]:
        """The margin and its interval, with luck removed if it was."""
        return (self.luck_free.value, self.luck_free.ci95) if self.luck_free else (self.margin, self.ci95)

    def for_opponent(self) -> "Score":
        """The same score from B's side."""
        wins, free = self.win_rate_ci95, self.luck_free
        return Score(
            a=self.b,
            b=self.a,
            margin=0.0 - self.margin,
            ci95=_negated(self.ci95),
            deals=self.deals,
            win_rate=None if self.win_rate is None else 1 - self.win_rate,
            win_rate_ci95=None if wins is None else (1 - wins[1], 1 - wins[0]),
            variance_removed=self.variance_removed,
            margins=self.margins and tuple(0.0 - margin for margin in self.margins),
            luck_free=free and replace(free, name=self.b, value=0.0 - free.value, ci95=_negated(free.ci95)),
        )


def _negated(interval: Interval) -> Interval:
    return 0.0 - interval[1], 0.0 - interval[0]


@dataclass(frozen=True, kw_only=True)
class Rating:
    """A bot's place in a ranking: its `rating` in points, with a 95% interval, over `deals` decks an opponent."""

    name: str
    rating: float
    ci95: Interval
    deals: int
