"""Deals in turn, until a side reaches the target."""

import copy
from collections.abc import Iterable

from belote_env.engine.deal import redeal
from belote_env.engine.episode import NO_LIMIT, close_deal, first_dealer, new_slots
from belote_env.engine.scores import match_winner
from belote_env.engine.state import NOBODY
from belote_env.errors import IllegalActionError
from belote_env.game.deal import Deal, seeded_deck
from belote_env.game.notation import ActionLike, DeckLike, parse_deck
from belote_env.game.rules import Rules, RulesLike
from belote_env.game.view import View
from belote_env.seeding import checked_seed, signed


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
        first_deck = seeded_deck(self.seed, slot, episode)  # Rejects a bad slot or episode, even when decks are given.
        if isinstance(decks, str):
            raise ValueError("decks is a list of decks. Write [deck] for one.")
        self._decks = [parse_deck(deck) for deck in decks]
        self._slots = new_slots(1, signed(self.seed), int(slot), int(episode), is_match=True, max_throw_ins=NO_LIMIT)
        dealer = first_dealer(int(slot), int(episode)) if dealer is None else dealer
        self._deals = [Deal(self._decks[0] if self._decks else first_deck, dealer, self.rules)]
        self._totals, self._held, self._winner = (0, 0), 0, NOBODY

    def _catch_up(self) -> None:
        """Score a finished deal. Every reader calls this, so acting through `match.deal` works too."""
        if self._winner == NOBODY and self._deals[-1].is_over:
            following = self._deals[-1].copy()
            close_deal(following._state, self._slots[0])
            self._totals, self._held, self._winner = following.totals, following.carried, match_winner(following._state)
            if self._winner == NOBODY:
                if len(self._deals) < len(self._decks):
                    following._state["deck"] = self._decks[len(self._deals)]
                    redeal(following._state, following.dealer)
                self._deals.append(following)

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

    __copy__ = copy

    def _repr_svg_(self) -> str:
        return self.deal._repr_svg_()

    def __str__(self) -> str:
        if self.is_over:
            return f"Side {self.winner} won the match {max(self.totals)} to {min(self.totals)}."
        return f"Deal {len(self.deals)} of a match to {self.rules.target}.\n{self.deal}"

    def __repr__(self) -> str:
        return f"<Match to {self.rules.target}: deal {len(self.deals)}, totals {self.totals}>"
