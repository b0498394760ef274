"""Two bots and the terms on which they meet: all that a worker needs to play any chunk of their decks."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from belote_agents.language.agent import TextAgent
from belote_agents.protocol.traits import Pace
from belote_agents.registry.built_ins import built_in_name, meanings
from belote_agents.registry.specs import searched_policy
from belote_agents.table.players import Player
from belote_agents.table.seating import Seating
from belote_env import Rules
from belote_env.engine.state import BIDDING, PLAYING
from belote_env.envs.episodes import EpisodeOptions
from belote_env.envs.illegal import worst_loss

FIRST, SECOND, PARTNER = range(3)
"""The roles in a pairing."""
DECIDED = "decided"

_DECKS_PER_CHUNK = {Pace.COMPILED: 4096, Pace.BATCHED: 1024, Pace.SINGLE: 50, Pace.SEARCH: 2}
_DECKS_PER_SOLVED_CHUNK, _DECKS_PER_JUDGED_CHUNK = 10, 50
_DECKS_PER_PROMPTED_CHUNK = 2  # An outage loses the chunk that is being played, and prompts are dear.
_FEWEST_BETWEEN_LOOKS = 10
_GROWTH_BETWEEN_LOOKS = 20  # A contest that may stop grows by one part in this many at a time.
_DEALS_PER_MATCH = 8  # Roughly.


@dataclass(frozen=True)
class Terms:
    """What every pairing of a contest shares."""

    seed: int
    rules: Rules
    matches: bool
    timeout: float
    solver_loss: bool
    partner: Player | None
    bidder: Player | None
    player: Player | None
    keep_margins: bool = False
    reference: Player | None = None  # With one, luck is removed.
    until: str | float | None = None  # `DECIDED`, or half an interval's width.
    fast: bool = False  # Whether a suite may ask the user's models about other deals, to remove more luck.
    meanings: dict[str, str] = field(default_factory=meanings)  # For a user's factory that makes a bot in a worker.

    @property
    def episodes(self) -> EpisodeOptions:
        return EpisodeOptions(self.rules, "match" if self.matches else "deal")

    @property
    def worst_margin(self) -> int:
        """What a forfeit costs. The margin of a match is capped here too."""
        return int(worst_loss(self.episodes))

    @property
    def shared(self) -> dict[str, Player]:
        """The bots that serve both sides."""
        roles = {"partner": self.partner, "bidder": self.bidder, "player": self.player}
        return {role: player for role, player in roles.items() if player}


@dataclass(frozen=True)
class Pairing:
    """`first` against `second` on `count` decks or matches. In half `h`, `first` holds side `h`.

    If luck is removed, the reference stands in for the role that is `tested`.
    """

    first: Player
    second: Player
    count: int
    terms: Terms
    tested: int = FIRST

    @property
    def players(self) -> list[Player]:
        return [self.first, self.second, *self.terms.shared.values()]

    @property
    def is_erratic(self) -> bool:
        return any(map(is_erratic, self.players))

    @property
    def chunk_size(self) -> int:
        """It never depends on the machine, because a bot whose generator the table cannot reach is seeded by chunk."""
        size = min(_DECKS_PER_CHUNK[player.pace] for player in self.players)
        size = min(size, _DECKS_PER_SOLVED_CHUNK) if self.terms.solver_loss else size
        size = min(size, _DECKS_PER_JUDGED_CHUNK) if self.terms.reference else size
        if any(isinstance(part.source, TextAgent) for player in self.players for part in player.parts):
            size = min(size, _DECKS_PER_PROMPTED_CHUNK)
        return max(1, size // _DEALS_PER_MATCH) if self.terms.matches else size

    def chunk_at(self, start: int) -> int:
        """The size of the chunk that begins at this deck. A contest can stop only between chunks."""
        between_looks = max(_FEWEST_BETWEEN_LOOKS, start // _GROWTH_BETWEEN_LOOKS)
        return min(self.chunk_size, self.count - start, self.count if self.terms.until is None else between_looks)

    def chunk_starts(self, start: int) -> Iterator[int]:
        while start < self.count:
            yield start
            start += self.chunk_at(start)

    def role(self, half: int, seat: int) -> int:
        return PARTNER if self.terms.partner and seat >= 2 else (seat + half) % 2

    def contestant(self, half: int, seat: int) -> Player:
        return self.players[self.role(half, seat)]

    def shared_role(self, seat: int, phase: int) -> str | None:
        """The role of the bot that decides here, if it is one that serves both sides."""
        common = "bidder" if phase == BIDDING else "player"
        return common if common in self.terms.shared else "partner" if self.role(0, seat) == PARTNER else None

    def decider(self, half: int, seat: int, phase: int) -> Player:
        return (self.terms.bidder if phase == BIDDING else self.terms.player) or self.contestant(half, seat)

    def deciders(self, half: int, seat: int) -> list[Player]:
        """The seat's bot, with the common bidder before it or the common player after it."""
        return [bot for bot in (self.terms.bidder, self.contestant(half, seat), self.terms.player) if bot]

    def names(self, half: int) -> tuple[str, ...]:
        """The name at each seat, for records."""
        return tuple(_joined(self.deciders(half, seat)) for seat in range(4))

    def seating(self, half: int) -> Seating:
        terms, streams = self.terms, np.arange(8).reshape(4, 2)
        # A common bidder or card player draws the same numbers in both halves, so that it cancels.
        streams[:, [phase for phase, bot in ((BIDDING, terms.bidder), (PLAYING, terms.player)) if not bot]] += 8 * half
        bots = [self.contestant(half, seat) for seat in range(4)]
        return Seating.fixed([(terms.bidder or bot, terms.player or bot) for bot in bots], streams)


def stopped_by(bot: Player, cause: str) -> ValueError:
    """The error for an outage, which says nothing of how a bot plays."""
    return ValueError(
        f"The contest stopped, because {bot.name} {cause.rstrip('.')}. No game was forfeited for that. If it was given "
        "--out (checkpoint= in Python), run it again with --resume (the same call in Python) to go on."
    )


def is_erratic(player: Player) -> bool:
    """Whether it may hide a rare, costly error. Only the built-in bots have been measured at length, and have none."""
    return not all(part.kind == "built_in" or _is_response(part.spec) for part in player.parts)


def _is_response(spec: str) -> bool:
    """This bot is built in, whichever file it responds to."""
    return str(built_in_name(spec)).startswith("response-") and bool(searched_policy(spec))


def _joined(bots: list[Player]) -> str:
    """Without its brackets, a team would seem to share the cards with its second member alone."""
    return "+".join(f"({bot.label})" if bot.members and len(bots) > 1 else bot.label for bot in bots)
