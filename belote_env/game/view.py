"""What one seat knows, alone and in batches. Hidden cards are erased from the copy, not just left unread."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from belote_env.checks import whole_number
from belote_env.encoding.layouts import Encoding, encoding_for
from belote_env.encoding.raw import absolute_actions, action_masks, checked_ids, encoded_actions, legal_sets, observe
from belote_env.engine.actions import action_ids
from belote_env.engine.batch import view_games
from belote_env.engine.cards import members
from belote_env.engine.deal import GAMES, game_of, legal_actions
from belote_env.engine.game import Game
from belote_env.engine.state import Array, as_bytes, conceal, copy_states, possible_cards, take_states
from belote_env.game.declared import BySeat, refuse_declarations, with_declarations
from belote_env.game.hands import read_hand
from belote_env.game.history import UNSAID, Knowledge, replayed
from belote_env.game.notation import ActionLike, DeckLike, listed, names, parse_card, read_action
from belote_env.game.position import Position
from belote_env.game.rules import Rules, RulesLike, game_for


class View(Position):
    """One seat's knowledge of a deal, frozen when it was taken. Get one from `deal.view(seat)` or `from_history`.

    Views are equal when their seat knows the same things, and can be hashed.
    """

    __slots__ = ("_seat",)

    def __init__(self, states: Array, seat: int) -> None:
        self._seat = whole_number("The seat", seat, 0, 3)
        self._adopt(copy_states(states))
        conceal(self._state, self._seat)

    @classmethod
    def from_history(
        cls,
        hand: DeckLike,
        seat: int = 0,
        dealer: int = 3,
        *,
        turned: ActionLike | None = None,
        actions: DeckLike = "",
        rules: RulesLike = "standard",
        belote_caller: int | str | None = UNSAID,
        totals: tuple[int, int] = (0, 0),
        carried: int = 0,
        belote_callers: Sequence[int | None] | None = None,
        announced: BySeat | None = None,
        shown: BySeat | None = None,
    ) -> "View":
        """The view that a real deal would give, from what one player knows.

        An impossible history raises `IllegalActionError`, which names the first wrong action and the reason.

        Args:
            hand: Every card dealt to the seat so far, played or not. In the classic game, the first five are
                those that it bid on. It may be written suit by suit, as in `"♠ A 10 9 ♥ K J"` or `"AT9.KJ.."`.
            seat: Whose hand that is.
            dealer: The dealer's seat. The next seat bids and leads first.
            turned: The card turned up for the bidding, in the classic game.
            actions: Everyone's bids and cards, in order.
            rules: A `Rules`, a preset's name or a mapping of switches.
            belote_caller: Under `belote_called`, the seat that called Belote, or `None` if nobody has. It is needed
                only when the cards leave that open.
            totals: The match totals before this deal.
            carried: Points held by earlier litiges.
            belote_callers: In place of `belote_caller` under all-trump: for each suit, its caller or `None`.
            announced: With declarations, the kinds that each seat announced, as in `{1: "tierce", 2: "none"}` or a
                list of four. Every other seat that has played a card is needed.
            shown: With declarations, from the second trick, the cards that each seat showed, as in `{1: "7S 8S 9S"}`.
        """
        seat, dealer = whole_number("The seat", seat, 0, 3), whole_number("The dealer", dealer, 0, 3)
        rules, face_up = Rules.of(rules), None if turned is None else parse_card(turned)
        cards = read_hand(hand, opening_comes_first=game_for(rules).turns_a_card)
        history = [read_action(action, game_for(rules)) for action in listed(actions, "The actions are text or a list")]
        # Declarations change no legal action, so they are laid over the deal that is played without them.
        plain = replace(rules, declarations=False) if rules.declarations else rules
        known = Knowledge(cards, seat, dealer, face_up, plain, totals, carried)
        states = replayed(known, history, belote_caller, belote_callers)
        if rules.declarations:
            return cls(with_declarations(states, seat, announced, shown), seat)
        refuse_declarations(announced, shown)
        return cls(states, seat)

    def __getstate__(self) -> Any:
        return self._seat, super().__getstate__()

    def __setstate__(self, stored: Any) -> None:
        self._seat, record = stored
        super().__setstate__(record)

    @property
    def seat(self) -> int:
        """The seat that sees this."""
        return self._seat

    @property
    def hand(self) -> tuple[int, ...]:
        """The seat's cards, in order of id."""
        return tuple(members(self._state["hands"][self._seat]))

    @property
    def opening_hand(self) -> tuple[int, ...]:
        """The cards that the seat held during the bidding."""
        return tuple(members(self._state["opening"][self._seat]))

    @property
    def held(self) -> int:
        """All the points that litiges now hold: `carried`, plus this deal's if it ended in one."""
        return self.carried + int(self._state["held"])

    def legal_actions(self) -> list[int]:
        """The seat's legal actions in order of id; none when it is not to act."""
        return action_ids(legal_actions(self._state)) if self.to_act == self._seat else []

    def possible_cards(self, seat: int) -> tuple[int, ...]:
        """The cards that `seat` may hold, given the turned card and what the rules made each player show."""
        seat = whole_number("The seat", seat, 0, 3)
        if seat == self._seat:
            return self.hand
        if int(self._state["played"][seat]).bit_count() == 8:
            return ()
        return tuple(members(possible_cards(self._state, self._seat, seat)))

    def observation(self, encoding: Encoding | None = None) -> Array:
        """The `int8` observation that an environment would give this seat."""
        return np.asarray(observe(self._states, np.full(1, self._seat), encoding or encoding_for(self._game))[0][0])

    @property
    def key(self) -> bytes:
        """The information state: equal for two views exactly when they are equal. Not a storage format."""
        return bytes([self._seat]) + self._states.tobytes()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __str__(self) -> str:
        return self._describe({self._seat: self.hand})

    def __repr__(self) -> str:
        return f"<View of seat {self._seat}: hand {names(self.hand)!r}, actions {names(self.actions, self._game)!r}>"


class Views(Sequence[View]):
    """The views of the seats to act in many games: what an agent's `act_batch` receives."""

    def __init__(self, views: Sequence[View]) -> None:
        if not isinstance(views, Iterable):
            raise ValueError(f"Views takes a list of views, not a {type(views).__name__}. Write [view] for one.")
        views = list(views)  # They are read twice.
        for view in views:
            if not isinstance(view, View):
                raise ValueError(
                    f"An agent acts on a View, not a {type(view).__name__}. Use deal.view(deal.to_act) or env.view()."
                )
            if view.to_act != view.seat:
                reason = "the deal is over" if view.is_over else f"it is seat {view.to_act}'s turn"
                raise ValueError(f"Seat {view.seat} has no action to choose: {reason}. Use deal.view(deal.to_act).")
            if view._game is not views[0]._game:
                raise ValueError(f"Views must be of one game, not of both {views[0].rules} and {view.rules}.")
        records = bytearray().join(as_bytes(view._states).data for view in views)
        self._states: Array = np.frombuffer(records, (views[0]._game if views else GAMES[0]).record)

    @property
    def _game(self) -> Game:
        return game_of(self._states)

    @classmethod
    def _of_games(cls, states: Array, games: Array | None = None) -> "Views":
        games = np.arange(len(states)) if games is None else games
        views = cls.__new__(cls)
        views._states = np.empty(len(games), states.dtype)
        view_games(0, len(games), states, games, views._states)
        return views

    def __len__(self) -> int:
        return len(self._states)

    @overload
    def __getitem__(self, index: int) -> View: ...
    @overload
    def __getitem__(self, index: slice | Array) -> "Views": ...
    def __getitem__(self, index: int | slice | Array) -> "View | Views":
        if isinstance(index, slice | np.ndarray):
            return Views._of_games(self._states, np.arange(len(self))[index])
        state = take_states(self._states, index)
        return View(state, state["to_act"][0])

    def __iter__(self) -> Iterator[View]:
        """Quicker than indexing, since the hidden cards are already gone."""
        content, record = self._states.tobytes(), self._states.dtype
        for start, seat in zip(count(0, record.itemsize), self._states["to_act"].tolist()):
            view = View.__new__(View)
            view._seat = seat
            view._adopt(np.frombuffer(bytearray(content[start : start + record.itemsize]), record))
            yield view

    @property
    def to_act(self) -> Array:
        """The seat of each view."""
        return self._states["to_act"].astype(np.int64)

    def action_mask(self) -> Array:
        """The `(N, actions)` masks, by absolute action id."""
        return np.asarray(action_masks(legal_sets(self._states), self._game.num_actions))

    def encode(self, encoding: Encoding) -> tuple[Array, Array]:
        """The observations and the action masks, both in the encoding's suit order."""
        return observe(self._states, self.to_act, encoding)

    def absolute(self, actions: ArrayLike, encoding: Encoding) -> Array:
        """Turn actions chosen in the encoding's suit order into absolute ids."""
        return absolute_actions(self._states, actions, encoding)

    def encode_actions(self, actions: ArrayLike, encoding: Encoding) -> Array:
        """The reverse of `absolute`: turn absolute ids into the encoding's suit order."""
        return np.asarray(encoded_actions(self._states, checked_ids(actions, self._states), encoding))


def checked_view(view: object, user: str) -> View:
    if not isinstance(view, View):
        raise ValueError(f"{user} needs a View, not a {type(view).__name__}. Pass deal.view(seat).")
    return view


def as_views(views: Sequence[View]) -> Views:
    return views if isinstance(views, Views) else Views(views)
