"""Deals in turn, until a side reaches the target."""

import copy
from collections.abc import Iterable

from belote_env.deal import Deal
from belote_env.engine.episode import first_dealer
from belote_env.engine.scoring import match_winner, settle
from belote_env.engine.state import NOBODY
from belote_env.errors import IllegalActionError
from belote_env.notation import ActionLike, DeckLike, parse_deck
from belote_env.rules import Rules, RulesLike
from belote_env.seeding import checked_seed, seeded_deck
from belote_env.view import View


class Match:
    """A match to `rules.target`. When a deal ends, `apply` deals the next.

    Args:
        seed: Names the decks, as in an environment. `None` draws a fresh one.
        rules: A `Rules`, a preset's name or a mapping of switches.
        dealer: The first dealer; by default the one that an environment would choose.
        decks: Decks for the first deals, in place of the seeded ones.
        slot: With `episode`, picks one of the many matches that a seed names.
        episode: See `slot`.
    """

    def __init__(
        self,
        seed: int | None = None,
        rules: RulesLike = "standard",
        *,
        dealer: int | None = None,
        decks: Iterable[DeckLike] = (),
        slot: int = 0,
        episode: int = 0,
    ) -> None:
        self.seed = checked_seed(seed)
        self.rules = Rules.of(rules)
        self._place = slot, episode
        seeded_deck(self.seed, slot, episode)  # Rejects a bad slot or episode now, even when decks are given.
        self._decks = [parse_deck(deck) for deck in decks]
        self._deals: list[Deal] = []
        self._totals, self._held, self._winner = (0, 0), 0, NOBODY
        self._deal_next(first_dealer(int(slot), int(episode)) if dealer is None else dealer)

    def _deal_next(self, dealer: int) -> None:
        number = len(self._deals)
        deck = self._decks[number] if number < len(self._decks) else seeded_deck(self.seed, *self._place, number)
        self._deals.append(Deal(deck, dealer, self.rules, totals=self._totals, carried=self._held))

    def _catch_up(self) -> None:
        """Score a finished deal. Every reader calls this, so acting through `match.deal` works too."""
        if self._winner == NOBODY and self._deals[-1].is_over:
            settled = self._deals[-1].copy()
            settle(settled._state)
            self._totals, self._held, self._winner = settled.totals, settled.carried, match_winner(settled._state)
            if self._winner == NOBODY:
                self._deal_next((settled.dealer + 1) % 4)

    @property
    def deals(self) -> tuple[Deal, ...]:
        """Every deal so far, the current one last."""
        self._catch_up()
        return tuple(self._deals)

    @property
    def deal(self) -> Deal:
        """The current deal, or the last one once the match is over."""
        self._catch_up()
        return self._deals[-1]

    @property
    def totals(self) -> tuple[int, int]:
        """Each side's total, with released litige points."""
        self._catch_up()
        return self._totals

    @property
    def held(self) -> int:
        """The points that litiges hold for the winner of the next decided deal."""
        self._catch_up()
        return self._held

    @property
    def winner(self) -> int | None:
        """The winning side, once there is one."""
        self._catch_up()
        return None if self._winner == NOBODY else self._winner

    @property
    def is_over(self) -> bool:
        """Whether a side has won."""
        return self.winner is not None

    @property
    def to_act(self) -> int:
        """The seat to act, or -1 once the match is over."""
        return self.deal.to_act

    def legal_actions(self) -> list[int]:
        """The legal actions of the seat to act, in order of id."""
        return self.deal.legal_actions()

    def view(self, seat: int) -> View:
        """What `seat` knows of the current deal and the score."""
        return self.deal.view(seat)

    def apply(self, action: ActionLike) -> None:
        """Play a card or bid, as `Deal.apply` does."""
        if self.is_over:
            raise IllegalActionError(f"Cannot apply {action!r}: the match is over.")
        self.deal.apply(action)

    def copy(self) -> "Match":
        """An independent match in the same position, with the same decks to come."""
        return copy.deepcopy(self)

    def _repr_svg_(self) -> str:
        return self.deal._repr_svg_()

    def __str__(self) -> str:
        if self.is_over:
            return f"Side {self.winner} won the match {max(self.totals)} to {min(self.totals)}."
        return f"Deal {len(self.deals)} of a match to {self.rules.target}.\n{self.deal}"

    def __repr__(self) -> str:
        return f"<Match to {self.rules.target}: deal {len(self.deals)}, totals {self.totals}>"
