"""Two bots and the terms on which they meet: all that a worker needs to play any chunk of their decks."""

from dataclasses import dataclass, field

from belote_agents.arena.play.entrants import Entrant
from belote_agents.protocol.agent import Agent
from belote_agents.protocol.paired import Paired
from belote_agents.protocol.traits import Pace
from belote_agents.registry.built_ins import meanings, using_meanings
from belote_env import Rules
from belote_env.engine.state import BIDDING
from belote_env.envs.episodes import EpisodeOptions
from belote_env.envs.illegal import worst_loss
from belote_env.seeding import derive_seed

FIRST, SECOND, PARTNER = range(3)
"""The roles in a pairing."""

_DECKS_PER_CHUNK = {Pace.COMPILED: 4096, Pace.BATCHED: 1024, Pace.SINGLE: 50, Pace.SEARCH: 2}
_DECKS_PER_SOLVED_CHUNK = 10
_DEALS_PER_MATCH = 8  # Roughly.


@dataclass(frozen=True)
class Terms:
    """What every pairing of a contest shares."""

    seed: int
    rules: Rules
    matches: bool
    timeout: float
    solver_loss: bool
    partner: Entrant | None
    bidder: Entrant | None
    player: Entrant | None
    keep_margins: bool = False
    meanings: dict[str, str] = field(default_factory=meanings)  # For a user's factory that makes a bot in a worker.

    @property
    def episodes(self) -> EpisodeOptions:
        return EpisodeOptions(self.rules, "match" if self.matches else "deal")

    @property
    def worst_margin(self) -> int:
        """What a forfeit costs. The margin of a match is capped here too."""
        return int(worst_loss(self.episodes))

    @property
    def shared(self) -> dict[str, Entrant]:
        """The bots that serve both sides."""
        roles = {"partner": self.partner, "bidder": self.bidder, "player": self.player}
        return {role: entrant for role, entrant in roles.items() if entrant}


@dataclass(frozen=True)
class Pairing:
    """`first` against `second` on `count` decks or matches. In half `h`, `first` holds side `h`."""

    first: Entrant
    second: Entrant
    count: int
    terms: Terms

    @property
    def entrants(self) -> list[Entrant]:
        return [self.first, self.second, *self.terms.shared.values()]

    @property
    def chunk_size(self) -> int:
        """Bots are seeded afresh for each chunk, so its size is part of the result and never depends on the machine."""
        size = min(_DECKS_PER_CHUNK[entrant.pace] for entrant in self.entrants)
        size = min(size, _DECKS_PER_SOLVED_CHUNK) if self.terms.solver_loss else size
        return max(1, size // _DEALS_PER_MATCH) if self.terms.matches else size

    def role(self, half: int, seat: int) -> int:
        return PARTNER if self.terms.partner and seat >= 2 else (seat + half) % 2

    def holder(self, half: int, seat: int) -> Entrant:
        return self.entrants[self.role(half, seat)]

    def shared_role(self, seat: int, phase: int) -> str | None:
        """The role of the bot that decides here, if it is one that serves both sides."""
        common = "bidder" if phase == BIDDING else "player"
        return common if common in self.terms.shared else "partner" if self.role(0, seat) == PARTNER else None

    def deciders(self, half: int, seat: int) -> list[Entrant]:
        """The seat's holder, with the common bidder before it or the common player after it."""
        return [bot for bot in (self.terms.bidder, self.holder(half, seat), self.terms.player) if bot]

    def players(self, half: int) -> tuple[str, ...]:
        """The name at each seat, for records."""
        return tuple("+".join(bot.label for bot in self.deciders(half, seat)) for seat in range(4))

    def build(self, start: int, half: int, seat: int) -> Agent:
        """A new agent, which holds this one seat for one half of the chunk that begins at `start`."""
        terms = self.terms
        common_seed = derive_seed(terms.seed, "common", start, seat)  # Alike in both halves, so that its luck cancels.
        with using_meanings(terms.meanings):
            for bot in self.deciders(half, seat):
                bot.warm_up(terms.rules)
            agent = self.holder(half, seat).build(derive_seed(terms.seed, "arena", start, half, seat), terms.timeout)
            if terms.bidder:
                return Paired(terms.bidder.build(common_seed, terms.timeout), agent)
            return Paired(agent, terms.player.build(common_seed, terms.timeout)) if terms.player else agent
