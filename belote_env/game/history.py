"""Rebuilding a position from what one player knows: their own cards, and what everyone has done."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from belote_env.checks import whole_number
from belote_env.engine.actions import PASS
from belote_env.engine.cards import ALL_TRUMP, NUM_CARDS, contains, members
from belote_env.engine.deal import apply_action, apply_if_legal
from belote_env.engine.dealing import HAND_SIZE
from belote_env.engine.game import CARD_NAMES
from belote_env.engine.play import rebelote_card
from belote_env.engine.state import Array, possible_cards
from belote_env.errors import IllegalActionError, RuleError, WithFields
from belote_env.game.notation import names
from belote_env.game.position import Position, rule_error
from belote_env.game.rules import Rules, game_for

UNSAID = "unsaid"


class HistoryError(WithFields, IllegalActionError):
    """A history that no deal could have. It is possible up to its action `number`, counted from 1."""

    number: int


@dataclass(frozen=True)
class Knowledge:
    """What a seat knows before anyone acts. `hand` has its cards in the order in which they came."""

    hand: Sequence[int]
    seat: int
    dealer: int
    turned: int | None
    rules: Rules
    totals: tuple[int, int]
    carried: int

    def check_hand(self, actions: Sequence[int]) -> None:
        if repeated := [card for card in dict.fromkeys(self.hand) if self.hand.count(card) > 1]:
            raise ValueError(f"The hand holds {names(repeated)} more than once.")
        if (self.turned is None) != (self._layout().turned is None):
            fault = (
                "turns a card up: give it as turned (--turned)"
                if self.turned is None
                else "turns no card up: leave out turned"
            )
            raise ValueError(f"The game {self.rules.game} {fault}.")
        if self.turned is None:
            if len(self.hand) != HAND_SIZE:
                raise ValueError(f"The hand has {len(self.hand)} cards. Give all eight, played or not.")
            return
        if len(self.hand) not in (5, 8) or (len(self.hand) == 8 and set(actions) <= {PASS}):
            raise ValueError(
                f"The hand has {len(self.hand)} cards. Give the five that the seat bid on and, once someone has taken, "
                "its other three after them, played or not."
            )
        if self.turned in self.hand[:5]:
            raise ValueError(
                f"The turned card, {CARD_NAMES[self.turned]}, cannot be among the five that the seat bid on. "
                "If the seat took it, list it after those."
            )

    def _layout(self) -> Position:
        """The deal in which each card's id is its place in the deck."""
        (table := Position())._deal_out(range(NUM_CARDS), self.dealer, self.rules, (0, 0), 0)
        return table

    def some_deck(self) -> list[int]:
        """A deck that deals the seat the cards that it bid on, and turns the right one."""
        layout = self._layout()
        known = dict(zip(members(layout._state["opening"][self.seat]), self.hand, strict=False))
        if layout.turned is not None and self.turned is not None:
            known[layout.turned] = self.turned
        rest = (card for card in range(NUM_CARDS) if card not in known.values())
        return [known[place] if place in known else next(rest) for place in range(NUM_CARDS)]


class _Replay(Position):
    """Another seat is handed each card as it plays it, and the engine notes what that shows about its hand."""

    def __init__(self, known: Knowledge, actions: Sequence[int], called: Collection[int]) -> None:
        """`called` are the suits in which another seat calls Belote, if it plays the first of the pair."""
        self._deal_out(known.some_deck(), known.dealer, known.rules, known.totals, known.carried)
        self._known, self._called = known, called
        self._others = [seat for seat in range(4) if seat != known.seat]
        self._proofs: dict[tuple[int, int], str] = {}  # By seat and card: the action that ruled the card out.
        for number, action in enumerate(actions, 1):
            label = f"{number} ({self._game.action_names[action]})"
            try:
                self._apply(action)
            except RuleError as error:
                raise HistoryError(f"Action {label} is impossible. {error}", number=number) from None
            for seat in self._others:
                for card in members(self._state["excluded"][seat]):
                    self._proofs.setdefault((seat, card), label)

    def _apply(self, action: int) -> None:
        if self.phase == "playing" and action < PASS and self.to_act in self._others:
            self._play_unseen(action)
        elif self.phase == "playing" and action >= PASS:  # The usual message would list a hand that we do not know.
            raise RuleError(f"The bidding is over: seat {self.taker} has taken.")
        elif not apply_if_legal(self._state, action):
            raise rule_error(self, action)
        elif action > PASS and self.turned is not None:
            self._complete_hand(self.turned)
        if self.phase == "playing":
            self._check_room()

    def _complete_hand(self, turned: int) -> None:
        hand, seat = self._known.hand, self._known.seat
        if len(hand) < 8:
            raise RuleError("After a take every seat has eight cards. Add the last three to the hand.")
        if (turned in hand) != (self.taker == seat):
            fault = "lacks it" if self.taker == seat else f"of seat {seat} holds it"
            raise RuleError(
                f"Seat {self.taker} takes, and so gets the turned {CARD_NAMES[turned]}, but the hand {fault}."
            )
        self._state["hands"][seat] = sum(1 << card for card in hand)

    def _play_unseen(self, card: int) -> None:
        seat, possible = self.to_act, self._possible(self.to_act)
        if not contains(possible, card):
            raise RuleError(f"It is seat {seat}'s turn, and {self._why_not_held(seat, card)}.")
        rebelote = rebelote_card(self._state, card) if card // 8 in self._called else 0
        if rebelote & ~possible:
            other = members(rebelote)[0]
            raise RuleError(
                f"Seat {seat} cannot call Belote, which needs {CARD_NAMES[other]}: {self._why_not_held(seat, other)}."
            )
        self._state["hands"][seat] = 1 << card | rebelote
        apply_action(self._state, card)

    def _possible(self, seat: int) -> int:
        return possible_cards(self._state, self._known.seat, seat)

    def _why_not_held(self, seat: int, card: int) -> str:
        if card in self.plays:
            return "that card has already been played"
        if card in self._known.hand:
            return f"that card is in the hand of seat {self._known.seat}"
        if card == self.turned and seat != self.taker:
            return f"the turned card went to the taker, seat {self.taker}"
        return f"action {self._proofs[seat, card]} showed that it does not hold that card"

    def _check_room(self) -> None:
        """The unseen cards can be dealt exactly if no group of seats needs more than it may hold (Hall's theorem)."""
        for group in (group for size in (1, 2, 3) for group in itertools.combinations(self._others, size)):
            needed = sum(8 - int(self._state["played"][seat]).bit_count() for seat in group)
            cards = members(reduce(or_, map(self._possible, group)))
            if len(cards) < needed:
                seats = f"seat{'s' * (len(group) > 1)} {', '.join(map(str, group))}"
                raise RuleError(
                    f"It leaves {seats} with {needed} cards to hold, but by the rules of play only "
                    f"{len(cards)} can be there: {names(cards) or 'none'}."
                )


def replayed(
    known: Knowledge, actions: Sequence[int], caller: int | str | None, callers: Sequence[int | None] | None
) -> Array:
    """The engine record after the actions. What it holds for the other seats' hands means nothing."""
    known.check_hand(actions)
    if callers is not None and (not isinstance(callers, list | tuple) or len(callers) != 4):
        raise ValueError(f"belote_callers has a seat or None for each of the four suits, not {callers!r}.")
    for seat in (None if caller == UNSAID else caller, *(callers or ())):
        if seat is not None:
            whole_number("belote_caller", seat, 0, 3)
            if not known.rules.belote_called:
                raise ValueError(
                    "Under these rules nobody calls Belote. Leave the caller out, or choose the ffb rules."
                )
    replays = _possible_replays(known, actions, _ways_to_call(known, actions, caller, callers))
    fitting = [
        replay
        for replay in replays
        if caller in (UNSAID, replay.belote_caller) and tuple(callers or replay.belote_callers) == replay.belote_callers
    ]
    if not fitting:
        found = "nobody" if replays[0].belote_caller is None else f"seat {replays[0].belote_caller}"
        fault = (
            f"callers here are {replays[0].belote_callers}, not {callers}"
            if callers
            else f"caller here is {found}, not {caller}"
        )
        raise ValueError(
            f"The Belote {fault}: it is called with the first of the king and queen of trumps to be played, "
            "by a seat that holds both."
        )
    if len({replay.belote_callers for replay in fitting}) > 1:
        raise ValueError(_ask_about_calls(fitting[-1]))
    return fitting[0]._states


def _ways_to_call(
    known: Knowledge, actions: Sequence[int], caller: int | str | None, callers: Sequence[int | None] | None
) -> list[Collection[int]]:
    """The sets of suits in which the other seats may have called Belote, the largest last."""
    if callers is not None:
        return [[suit for suit, seat in enumerate(callers) if seat is not None]]
    if known.rules.belote_called and [*game_for(known.rules).strains_named(actions).values()][-1:] == [ALL_TRUMP]:
        return [suits for size in range(5) for suits in itertools.combinations(range(4), size)]
    if caller != UNSAID:
        return [() if caller in (None, known.seat) else range(4)]
    return [(), range(4)] if known.rules.belote_called else [()]


def _possible_replays(known: Knowledge, actions: Sequence[int], ways: list[Collection[int]]) -> list[Position]:
    replays: list[Position] = []
    errors = []
    for called in ways:
        try:
            replays.append(_Replay(known, actions, called))
        except HistoryError as error:
            errors.append(error)
    if not replays:
        raise max(errors, key=lambda error: error.number)
    return replays


def _ask_about_calls(with_most: Position) -> str:
    if with_most.trump == ALL_TRUMP:
        return (
            "Under these rules everyone heard who called Belote in each suit. Say so with belote_callers, a seat or "
            f"None for each suit, such as {with_most.belote_callers} (--belote-caller, with commas between the four)."
        )
    caller = with_most.belote_caller
    return (
        f"Under these rules everyone heard whether seat {caller} called Belote with its king or queen of trumps. "
        f"Say so with belote_caller={caller} or belote_caller=None (--belote-caller {caller} or none)."
    )
