"""One deal, with every card in sight."""

from collections.abc import Sized

from belote_env.engine.cards import PASS, members
from belote_env.engine.dealing import start_deal
from belote_env.engine.episode import first_dealer
from belote_env.engine.game import apply_if_legal, legal_actions
from belote_env.engine.state import Array, copy_states
from belote_env.errors import IllegalActionError, whole_number
from belote_env.notation import ACTION_NAMES, SUIT_WORDS, ActionLike, DeckLike, names, parse_action, parse_deck
from belote_env.rules import MAX_TARGET, Rules, RulesLike, blank_states
from belote_env.seeding import seeded_deck
from belote_env.table import Table
from belote_env.view import View


class Deal(Table):
    """A deal from the first bid to the score.

    Args:
        deck: The 32 cards, top first, as text, names or ids.
        dealer: The dealer's seat. The next seat bids and leads first.
        rules: A `Rules`, a preset's name or a mapping of switches.
        totals: The match totals before this deal.
        carried: Points held by earlier litiges.
    """

    __slots__ = ()

    def __init__(
        self,
        deck: DeckLike,
        dealer: int = 3,
        rules: RulesLike = "standard",
        *,
        totals: tuple[int, int] = (0, 0),
        carried: int = 0,
    ) -> None:
        self._adopt(blank_states(1, Rules.of(rules)))
        if not isinstance(totals, Sized) or len(totals) != 2:
            raise ValueError(f"The totals are two numbers, one for each side, not {totals!r}.")
        self._state["deck"] = parse_deck(deck)
        self._state["totals"] = [whole_number("A match total", total, 0, 2 * MAX_TARGET) for total in totals]
        self._state["carried"] = whole_number("The carried points", carried, 0, MAX_TARGET)
        start_deal(self._state, whole_number("The dealer", dealer, 0, 3))

    @classmethod
    def from_seed(cls, seed: int, slot: int = 0, *, episode: int = 0, rules: RulesLike = "standard") -> "Deal":
        """The deal that an environment with this seed plays in that game slot and episode."""
        deck = seeded_deck(seed, slot, episode)
        return cls(deck, first_dealer(int(slot), int(episode)), rules)

    @classmethod
    def _of_record(cls, states: Array) -> "Deal":
        """A deal over its own copy of an array of one engine record."""
        deal = cls.__new__(cls)
        deal._adopt(copy_states(states))
        return deal

    @property
    def deck(self) -> tuple[int, ...]:
        """The deck as it was dealt, top card first."""
        return tuple(self._state["deck"].tolist())

    @property
    def hands(self) -> tuple[tuple[int, ...], ...]:
        """The cards that each seat now holds, in order of id."""
        return tuple(tuple(members(hand)) for hand in self._state["hands"])

    @property
    def held(self) -> int:
        """The points that this deal put on hold by ending in a litige."""
        return int(self._state["held"])

    def legal_actions(self) -> list[int]:
        """The legal actions of the seat to act, in order of id."""
        return members(legal_actions(self._state))

    def apply(self, action: ActionLike) -> None:
        """Play a card or bid, by id or name. An illegal one raises `IllegalActionError` and changes nothing."""
        action = parse_action(action)
        if not apply_if_legal(self._state, action):
            raise IllegalActionError(self._why_illegal(action))

    def view(self, seat: int) -> View:
        """What `seat` knows now."""
        if self.is_over and seat == self.to_act:
            raise ValueError("The deal is over, so no seat is to act. Ask for the view of a seat from 0 to 3.")
        return View(self._states, seat)

    def copy(self) -> "Deal":
        """An independent deal in the same position."""
        return self._of_record(self._states)

    def _why_illegal(self, action: int) -> str:
        if self.is_over:
            return f"Cannot apply {ACTION_NAMES[action]}: the deal is over."
        legal = self.legal_actions()
        if self.trump is None:
            reason = "the bidding is not over" if action < PASS else "that suit is not on offer in this round"
        elif action >= PASS:
            reason = "the bidding is over"
        elif action not in self.hands[self.to_act]:
            reason = "it does not hold that card"
        elif action // 8 == self.trump and any(card // 8 == self.trump for card in legal):
            reason = "it must play a higher trump"
        else:
            led = self.current_trick[0] // 8
            reason = f"it must follow {SUIT_WORDS[led]}" if legal[0] // 8 == led else "it must trump"
        verb = "play" if action < PASS else "bid"
        return f"Seat {self.to_act} cannot {verb} {ACTION_NAMES[action]}: {reason}. Legal actions: {names(legal)}."

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Deal) and self._states.tobytes() == other._states.tobytes()

    def __str__(self) -> str:
        return self._describe(dict(enumerate(self.hands)))

    def __repr__(self) -> str:
        return f"<Deal {names(self.deck)!r}, dealer {self.dealer}, actions {names(self.actions)!r}>"
