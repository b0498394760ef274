"""One deal, with every card in sight."""

from collections.abc import Iterator

import numpy as np

from belote_env.checks import whole_number
from belote_env.engine.actions import action_ids
from belote_env.engine.cards import NUM_CARDS, members
from belote_env.engine.deal import apply_if_legal, legal_actions
from belote_env.engine.episode import first_dealer
from belote_env.engine.random import shuffle
from belote_env.engine.state import Array
from belote_env.game.notation import ActionLike, DeckLike, names, read_action
from belote_env.game.position import Position, rule_error
from belote_env.game.rules import RulesLike
from belote_env.game.view import View
from belote_env.seeding import MAX_INDEX, checked_seed, signed


def seeded_deck(seed: int, slot: int = 0, episode: int = 0, deal: int = 0) -> list[int]:
    """The deck, top card first, of a given deal of a given episode in a given game slot."""
    place = {"slot": slot, "episode": episode, "deal": deal}
    indices = [whole_number(f"The {name}", value, 0, MAX_INDEX) for name, value in place.items()]
    deck = np.zeros(NUM_CARDS, np.int8)
    shuffle(deck, signed(checked_seed(seed)), *indices)
    return list(deck.tolist())


class Deal(Position):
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
        self._deal_out(deck, dealer, rules, totals, carried)

    @classmethod
    def from_seed(cls, seed: int, slot: int = 0, *, episode: int = 0, rules: RulesLike = "standard") -> "Deal":
        """The deal that an environment with this seed plays in that game slot and episode."""
        deck = seeded_deck(seed, slot, episode)
        return cls(deck, first_dealer(int(slot), int(episode)), rules)

    @classmethod
    def _of_record(cls, states: Array) -> "Deal":
        deal = cls.__new__(cls)
        deal._adopt(np.frombuffer(bytearray(states.tobytes()), states.dtype))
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
        return action_ids(legal_actions(self._state))

    def apply(self, action: ActionLike) -> None:
        """Play a card or bid, by id or name. An illegal one raises `IllegalActionError` and changes nothing."""
        action = read_action(action, self._game)
        if not apply_if_legal(self._state, action):
            raise rule_error(self, action)

    def view(self, seat: int) -> View:
        """What `seat` knows now."""
        if self.is_over and seat == self.to_act:
            raise ValueError("The deal is over, so no seat is to act. Ask for the view of a seat from 0 to 3.")
        return View(self._states, seat)

    def copy(self) -> "Deal":
        """An independent deal in the same position."""
        return self._of_record(self._states)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Deal) and self._states.tobytes() == other._states.tobytes()

    def __str__(self) -> str:
        return self._describe(dict(enumerate(self.hands)))

    def __repr__(self) -> str:
        return f"<Deal {names(self.deck)!r}, dealer {self.dealer}, actions {names(self.actions, self._game)!r}>"


def positions(deal: Deal) -> Iterator[Deal]:
    """The deal as it stood before each of its actions, and then as it stands now."""
    position = Deal(deal.deck, deal.dealer, deal.rules, totals=deal.totals, carried=deal.carried)
    for action in deal.actions:
        yield position.copy()
        position.apply(action)
    yield position
