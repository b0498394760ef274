"""What contests give, and storing it."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

from belote_env.jsonl import brief, check_format, numbered_lines, parse_object
from belote_env.rules import Rules

FORMAT = "belote-result"
VERSION = 1
MAX_RESULT_BYTES = 1 << 24

Interval: TypeAlias = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class BotReport:
    """Who a bot is, and how it played. A rate is `None` where the bot never had the chance.

    Attributes:
        name: The name to show. It ends in "(cheating)" if the bot sees hidden cards.
        spec: Its spec, with built-in bots pinned to their version.
        sha256: The hash of each policy or Python file in the spec.
        cheats: Whether it sees hidden cards.
        deals_played: The deals that its side finished. A duplicate deck counts twice.
        take_rate_round_one: How often it took when it was its turn to bid in round one.
        take_rate_round_two: The same for round two.
        contracts: How many times it took.
        made_rate: The share of those contracts that it made. A litige is not made.
        thrown_in_rate: The share of its deals in which everyone passed twice.
        capots: The deals in which its side won every trick.
        points_lost_per_deal: On request: the card-point margin that its cards gave up against the exact solver.
        faults: The games that it forfeited, by kind of fault.
        fault_examples: The first few faults, in words.
        decisions: Its bids and cards, forced ones included.
        ms_per_decision: Wall-clock time. It is the one field that varies between runs, and `==` ignores it.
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
    """

    a: str
    b: str
    margin: float
    ci95: Interval
    deals: int
    win_rate: float | None
    win_rate_ci95: Interval | None
    variance_removed: float | None

    def for_opponent(self) -> "Score":
        """The same score from B's side."""
        wins = self.win_rate_ci95
        return Score(
            a=self.b,
            b=self.a,
            margin=0.0 - self.margin,
            ci95=(0.0 - self.ci95[1], 0.0 - self.ci95[0]),
            deals=self.deals,
            win_rate=None if self.win_rate is None else 1 - self.win_rate,
            win_rate_ci95=None if wins is None else (1 - wins[1], 1 - wins[0]),
            variance_removed=self.variance_removed,
        )


@dataclass(frozen=True, kw_only=True)
class Rating:
    """A bot's place in a ranking: its `rating` in points, with a 95% interval, over `deals` decks an opponent."""

    name: str
    rating: float
    ci95: Interval
    deals: int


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

    def to_json(self) -> str:
        """The whole result, as `load_result` reads it."""
        return json.dumps({"format": FORMAT, "version": VERSION, "kind": self.kind, **asdict(self)}, indent=2) + "\n"

    def to_csv(self) -> str:
        """One row for each bot."""
        from belote_agents.arena.reports import as_csv

        return as_csv(self)

    def to_markdown(self) -> str:
        """The tables that the terminal shows."""
        from belote_agents.arena.reports import as_markdown

        return as_markdown(self)

    def __str__(self) -> str:
        from belote_agents.arena.reports import as_text

        return as_text(self)


@dataclass(frozen=True, kw_only=True)
class HeadToHeadResult(Result, Score):
    """A `Score`, with the fields of every `Result`. `bots[0]` is A and `bots[1]` is B."""

    kind: ClassVar[str] = "head_to_head"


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
        found = {(score.a, score.b): score for score in self.scores}
        return found.get((a, b)) or (found[b, a].for_opponent() if (b, a) in found else None)


@dataclass(frozen=True, kw_only=True)
class TournamentResult(Ranking):
    """A round robin on `deals` decks. A rating is in points over the bot named `anchor`."""

    kind: ClassVar[str] = "tournament"

    anchor: str
    deals: int


@dataclass(frozen=True, kw_only=True)
class SuiteResult(Ranking):
    """Bots on the frozen `suite`, which has `deals` decks. A rating is the mean margin over its `opponents`."""

    kind: ClassVar[str] = "suite"

    suite: str
    opponents: tuple[str, ...]
    deals: int


def load_result(path: str | os.PathLike[str]) -> HeadToHeadResult | TournamentResult | SuiteResult:
    """Read a result that was saved as JSON."""
    from pydantic import TypeAdapter, ValidationError

    kinds: dict[str, Any] = {kind.kind: kind for kind in (HeadToHeadResult, TournamentResult, SuiteResult)}
    try:
        fields = read_document(Path(path))
        check_format(fields, FORMAT, VERSION)
        kind = kinds.get(str(fields.get("kind")).lower())
        if kind is None:
            raise ValueError(f'its "kind" should be one of {", ".join(kinds)}, not {brief(fields.get("kind"))}')
        result: HeadToHeadResult | TournamentResult | SuiteResult = TypeAdapter(kind).validate_python(fields)
        Rules.of(result.rules)
        _check_names(result)
    except ValidationError as error:
        raise ValueError(f"Cannot read the result {path}: {first_problem(error)}.") from None
    except ValueError as error:
        raise ValueError(f"Cannot read the result {path}: {str(error).rstrip('.')}.") from None
    return result


def _check_names(result: HeadToHeadResult | TournamentResult | SuiteResult) -> None:
    known = {bot.name for bot in result.bots} | set(result.opponents if isinstance(result, SuiteResult) else ())
    if isinstance(result, HeadToHeadResult):
        used = {result.a, result.b}
    else:
        used = {rating.name for rating in result.ratings} | {name for s in result.scores for name in (s.a, s.b)}
    if not result.bots:
        raise ValueError("it lists no bots")
    if used - known:
        raise ValueError(f'it scores {brief(min(used - known))}, which is not among its "bots"')


def read_document(path: Path) -> dict[str, Any]:
    """A file that holds one JSON object."""
    content, last = bytearray(), 0
    for number, line in numbered_lines(path):
        content += b"\n" * (number - last - 1) + line  # Blank lines go back, so that errors name the right line.
        last = number
        if len(content) > MAX_RESULT_BYTES:
            break
    return parse_object(bytes(content), max_bytes=MAX_RESULT_BYTES)


def first_problem(error: Any) -> str:
    """The first complaint in a Pydantic error, on one line."""
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc']))}: {problem['msg'].lower()}"
