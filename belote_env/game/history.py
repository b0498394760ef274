"""Rebuilding a position from what one player knows: their own cards, and what everyone has done."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from belote_env.engine.cards import NUM_CARDS, PASS, belote_cards, contains, members
from belote_env.engine.classic.deal import apply_action, apply_if_legal
from belote_env.engine.classic.dealing import TURNED_POSITION
from belote_env.engine.state import Array, played_cards, possible_cards
from belote_env.errors import IllegalActionError, RuleError, WithFields, whole_number
from belote_env.game.notation import ACTION_NAMES, names
from belote_env.game.rules import Rules
from belote_env.game.table import Table, rule_error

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
    turned: int
    rules: Rules
    totals: tuple[int, int]
    carried: int

    def check_hand(self, actions: Sequence[int]) -> None:
        if repeated := [card for card in dict.fromkeys(self.hand) if self.hand.count(card) > 1]:
            raise ValueError(f"The hand holds {names(repeated)} more than once.")
        if len(self.hand) not in (5, 8) or (len(self.hand) == 8 and set(actions) <= {PASS}):
            raise ValueError(
                f"The hand has {len(self.hand)} cards. Give the five that the seat bid on and, once someone has taken, "
                "its other three after them, played or not."
            )
        if self.turned in self.hand[:5]:
            raise ValueError(
                f"The turned card, {ACTION_NAMES[self.turned]}, cannot be among the five that the seat bid on. "
                "If the seat took it, list it after those."
            )

    def some_deck(self) -> list[int]:
        """A deck that deals the seat its first five cards, and turns the right one."""
        turn = (self.seat - self.dealer - 1) % 4
        places = [*range(3 * turn, 3 * turn + 3), 12 + 2 * turn, 13 + 2 * turn, TURNED_POSITION]
        known = dict(zip(places, [*self.hand[:5], self.turned], strict=True))
        rest = (card for card in range(NUM_CARDS) if card not in known.values())
        return [known[place] if place in known else next(rest) for place in range(NUM_CARDS)]


class _Replay(Table):
    """Another seat is handed each card as it plays it, and the engine notes what that shows about its hand."""

    def __init__(self, known: Knowledge, actions: Sequence[int], others_call: bool) -> None:
        self._deal_out(known.some_deck(), known.dealer, known.rules, known.totals, known.carried)
        self._known, self._others_call = known, others_call
        self._others = [seat for seat in range(4) if seat != known.seat]
        self._proofs: dict[tuple[int, int], str] = {}  # By seat and card: the action that ruled the card out.
        for number, action in enumerate(actions, 1):
            label = f"{number} ({ACTION_NAMES[action]})"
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
        elif action > PASS:
            self._complete_hand()
        if self.phase == "playing":
            self._check_room()

    def _complete_hand(self) -> None:
        hand, seat, turned = self._known.hand, self._known.seat, ACTION_NAMES[self.turned]
        if len(hand) < 8:
            raise RuleError("After a take every seat has eight cards. Add the last three to the hand.")
        if (self.turned in hand) != (self.taker == seat):
            fault = "lacks it" if self.taker == seat else f"of seat {seat} holds it"
            raise RuleError(f"Seat {self.taker} takes, and so gets the turned {turned}, but the hand {fault}.")
        self._state["hands"][seat] = sum(1 << card for card in hand)

    def _play_unseen(self, card: int) -> None:
        seat, possible = self.to_act, self._possible(self.to_act)
        if not contains(possible, card):
            raise RuleError(f"It is seat {seat}'s turn, and {self._why_not_held(seat, card)}.")
        pair = belote_cards(self._state["trump"])
        calls = self._others_call and contains(pair, card) and not played_cards(self._state) & pair
        if calls and pair & ~possible:
            other = members(pair & ~possible)[0]
            raise RuleError(
                f"Seat {seat} cannot call Belote, which needs {ACTION_NAMES[other]}: {self._why_not_held(seat, other)}."
            )
        self._state["hands"][seat] = pair if calls else 1 << card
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


def replayed(known: Knowledge, actions: Sequence[int], belote_caller: int | str | None) -> Array:
    """The engine record after the actions. What it holds for the other seats' hands means nothing."""
    known.check_hand(actions)
    if belote_caller == UNSAID:
        return _with_the_only_possible_call(known, actions)._states
    if belote_caller is not None:
        whole_number("belote_caller", belote_caller, 0, 3)
        if not known.rules.belote_called:
            raise ValueError("Under these rules nobody calls Belote. Leave the caller out, or choose the ffb rules.")
    replay = _Replay(known, actions, others_call=belote_caller not in (None, known.seat))
    if replay.belote_caller != belote_caller:
        found = "nobody" if replay.belote_caller is None else f"seat {replay.belote_caller}"
        raise ValueError(
            f"The Belote caller here is {found}, not {belote_caller}: it is called with the first of the king and "
            "queen of trumps to be played, by a seat that holds both."
        )
    return replay._states


def _with_the_only_possible_call(known: Knowledge, actions: Sequence[int]) -> Table:
    replays, errors = [], []
    for others_call in (False, True)[: 1 + known.rules.belote_called]:
        try:
            replays.append(_Replay(known, actions, others_call))
        except HistoryError as error:
            errors.append(error)
    if not replays:
        raise max(errors, key=lambda error: error.number)
    if (caller := replays[-1].belote_caller) != replays[0].belote_caller:
        raise ValueError(
            f"Under these rules everyone heard whether seat {caller} called Belote with its king or queen of trumps. "
            f"Say so with belote_caller={caller} or belote_caller=None (--belote-caller {caller} or none)."
        )
    return replays[0]
