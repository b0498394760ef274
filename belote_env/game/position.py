"""What everyone at the table knows: the part that `Deal` and `View` share."""

from collections.abc import Sized
from typing import Any, NamedTuple

import numpy as np

from belote_env.checks import whole_number
from belote_env.engine.actions import PASS, action_ids
from belote_env.engine.cards import ALL_TRUMP, cards_beating, contains, members
from belote_env.engine.deal import GAMES, game_of, legal_actions, redeal
from belote_env.engine.declarations.hands import kind_names
from belote_env.engine.game import Contract, Game
from belote_env.engine.scores import side_points
from belote_env.engine.state import NOBODY, OVER, Array
from belote_env.errors import RuleError
from belote_env.game.notation import STRAIN_WORDS, SUIT_WORDS, DeckLike, names, parse_deck
from belote_env.game.rules import MAX_TARGET, Rules, RulesLike, blank_states, rules_in

RESULT_NAMES = (None, "made", "failed", "litige", "thrown_in")
_PHASE_NAMES = ("bidding", "playing", "over")


class Trick(NamedTuple):
    """A trick's leader, its cards in order, and the seat that won it or is winning it so far."""

    leader: int
    cards: tuple[int, ...]
    winner: int


class Position:
    """The public facts of a deal. Seats, suits and cards are ids."""

    __slots__ = ("_game", "_state", "_states")

    def _adopt(self, states: Array) -> None:
        self._states = states  # An array of one engine record.
        self._state = states[0]
        self._game: Game = game_of(states)

    def _deal_out(self, deck: DeckLike, dealer: int, rules: RulesLike, totals: tuple[int, int], carried: int) -> None:
        self._adopt(blank_states(1, Rules.of(rules)))
        if not isinstance(totals, Sized) or len(totals) != 2:
            raise ValueError(f"The totals are two numbers, one for each side, not {totals!r}.")
        self._state["deck"] = parse_deck(deck)
        self._state["totals"] = [whole_number("A match total", total, 0, 2 * MAX_TARGET) for total in totals]
        self._state["carried"] = whole_number("The carried points", carried, 0, MAX_TARGET)
        if carried and self.rules.tie is None:
            raise ValueError(f"The game {self.rules.game} has no litige, so no points are carried.")
        redeal(self._state, whole_number("The dealer", dealer, 0, 3))

    def __getstate__(self) -> Any:
        return self._game, self._states.tobytes()

    def __setstate__(self, stored: Any) -> None:
        game, record = (GAMES[0], stored) if isinstance(stored, bytes) else stored  # The first release had one game.
        self._adopt(np.frombuffer(bytearray(record), game.record))

    def _optional(self, field: str) -> int | None:
        value = int(self._state[field])
        return None if value == NOBODY else value

    def _listed(self, field: str, otherwise: list[int]) -> list[int]:
        """A field that only some games have."""
        return list(self._state[field].tolist()) if field in (self._game.record.names or ()) else otherwise

    def _by_side(self, field: str) -> tuple[int, int]:
        first, second = self._state[field].tolist()
        return first, second

    @property
    def rules(self) -> Rules:
        """The rules in force."""
        return rules_in(self._state)

    @property
    def phase(self) -> str:
        """`"bidding"`, `"playing"` or `"over"`."""
        return _PHASE_NAMES[int(self._state["phase"])]

    @property
    def is_over(self) -> bool:
        """Whether the deal is scored or thrown in."""
        return int(self._state["phase"]) == OVER

    @property
    def to_act(self) -> int:
        """The seat to act, or -1 once the deal is over."""
        return int(self._state["to_act"])

    @property
    def dealer(self) -> int:
        """The dealer's seat."""
        return int(self._state["dealer"])

    @property
    def turned(self) -> int | None:
        """The card turned up for the bidding. Contrée has none."""
        return self._optional("turned")

    @property
    def trump(self) -> int | None:
        """Once the bidding is over: the trump suit, or 4 for no-trump and 5 for all-trump."""
        return self._optional("trump")

    @property
    def taker(self) -> int | None:
        """The seat that took, once the bidding is over."""
        return self._optional("taker")

    @property
    def contract(self) -> Contract | None:
        """The contract. During an auction of contrée, it is the one that stands so far."""
        return self._game.contract(self._state)

    @property
    def belote_caller(self) -> int | None:
        """The seat that has called Belote, under the `belote_called` rule. Under all-trump, the last to do so."""
        return self._optional("belote_caller")

    @property
    def belote_callers(self) -> tuple[int | None, ...]:
        """For each suit, the seat that has called Belote in it. Only all-trump can have several."""
        lone = [int(self._state["belote_caller"]) if suit == self.trump else NOBODY for suit in range(4)]
        return tuple(None if seat == NOBODY else seat for seat in self._listed("belote_callers", lone))

    @property
    def announced(self) -> tuple[tuple[str, ...] | None, ...]:
        """By seat, the kinds of declaration that it has announced, best first; `None` until it has spoken."""
        return tuple(
            None if kinds == NOBODY else kind_names(kinds) for kinds in self._listed("announced", [NOBODY] * 4)
        )

    @property
    def shown(self) -> tuple[tuple[int, ...], ...]:
        """By seat, the cards of the declarations that it has shown."""
        return tuple(tuple(members(cards)) for cards in self._listed("shown", [0] * 4))

    @property
    def declared(self) -> tuple[int, int]:
        """By side, the points of the declarations that it has shown."""
        first, second = self._listed("declared", [0, 0])
        return first, second

    @property
    def bids(self) -> tuple[int, ...]:
        """The bids so far, starting after the dealer."""
        kernels = self._game.kernels
        return tuple(kernels.nth_bid(self._state, index) for index in range(kernels.count_bids(self._state)))

    @property
    def plays(self) -> tuple[int, ...]:
        """The cards played so far, in order."""
        return tuple(self._state["plays"][: self._state["num_played"]].tolist())

    @property
    def actions(self) -> tuple[int, ...]:
        """Every action so far: the bids, then the cards."""
        return self.bids + self.plays

    @property
    def tricks(self) -> tuple[Trick, ...]:
        """The tricks so far. The last may be unfinished."""
        plays, trump, leader = self.plays, int(self._state["trump"]), (self.dealer + 1) % 4
        tricks = []
        for start in range(0, len(plays), 4):
            cards, best = plays[start : start + 4], 0
            for position, card in enumerate(cards):
                if contains(cards_beating(cards[best], trump), card):
                    best = position
            tricks.append(Trick(leader, cards, (leader + best) % 4))
            leader = tricks[-1].winner
        return tuple(tricks)

    @property
    def current_trick(self) -> tuple[int, ...]:
        """The cards on the table, lead first."""
        plays = self.plays
        return plays[len(plays) // 4 * 4 :]

    @property
    def points(self) -> tuple[int, int]:
        """Card points by side, with the last trick and capot, without Belote."""
        return side_points(self._state, 0), side_points(self._state, 1)

    @property
    def result(self) -> str | None:
        """`"made"`, `"failed"`, `"litige"` or `"thrown_in"`; `None` until the deal is over."""
        return RESULT_NAMES[int(self._state["result"])]

    @property
    def scores(self) -> tuple[int, int]:
        """What each side scores for this deal, without points released from an earlier litige."""
        return self._by_side("scores")

    @property
    def totals(self) -> tuple[int, int]:
        """The match totals before this deal."""
        return self._by_side("totals")

    @property
    def carried(self) -> int:
        """Points that earlier litiges hold for the winner of this deal."""
        return int(self._state["carried"])

    def _repr_svg_(self: Any) -> str:
        from belote_env.rendering import svg

        return svg(self)

    def _describe(self, hands: dict[int, tuple[int, ...]]) -> str:
        turned = "" if self.turned is None else f" Turned: {names([self.turned])}."
        lines = [f"Dealer: seat {self.dealer}.{turned} Bids: {names(self.bids, self._game) or 'none'}."]
        if any(self.totals) or self.carried:
            held = f", {self.carried} held" if self.carried else ""
            lines.insert(0, f"Match: {self.totals[0]} to {self.totals[1]}{held}.")
        if self.trump is not None and self.contract:
            lines.append(f"Seat {self.taker} took {contract_words(self.contract)}.")
        for suit, caller in enumerate(self.belote_callers):
            where = f" in {SUIT_WORDS[suit]}" if self.trump == ALL_TRUMP else ""
            lines += [] if caller is None else [f"Seat {caller} called Belote{where}."]
        for seat, (kinds, cards) in enumerate(zip(self.announced, self.shown, strict=True)):
            showing = f", and showed {names(cards)}" if cards else ""
            lines += [] if kinds is None else [f"Seat {seat} announced {' and '.join(kinds) or 'nothing'}{showing}."]
        for number, trick in enumerate(self.tricks, 1):
            ending = f", won by seat {trick.winner}" if len(trick.cards) == 4 else ""
            lines.append(f"Trick {number}: seat {trick.leader} led {names(trick.cards)}{ending}")
        lines += [f"Seat {seat}: {names(hand)}" for seat, hand in hands.items() if hand]
        status = f"Points: {self.points[0]} to {self.points[1]}. " if self.plays else ""
        if self.result is None:
            status += f"Seat {self.to_act} to act."
        else:
            status += f"Result: {self.result.replace('_', ' ')}. Scores: {self.scores[0]} to {self.scores[1]}."
        return "\n".join([*lines, status])


def contract_words(contract: Contract) -> str:
    """`in hearts`, or `90 in hearts, coinched`."""
    value = "" if contract.value is None else "capot " if contract.value > 160 else f"{contract.value} "
    return f"{value}in {STRAIN_WORDS[contract.strain]}{('', ', coinched', ', surcoinched')[contract.doubled]}"


def rule_error(deal: Position, action: int) -> RuleError:
    """The error that says why an action is illegal. The hand of the seat to act must be in sight."""
    game = deal._game
    if deal.is_over:
        return RuleError(f"Cannot apply {game.action_names[action]}: the deal is over.")
    legal = action_ids(legal_actions(deal._state))
    if deal.trump is None:
        reason = "the bidding is not over" if action < PASS else game.refusal(deal._state, action)
    elif action >= PASS:
        reason = "the bidding is over"
    elif not contains(deal._state["hands"][deal.to_act], action):
        reason = "{it} {does} not hold that card"
    elif any(card // 8 == action // 8 for card in legal):
        reason = "{it} must play a higher trump"
    else:
        led = deal.current_trick[0] // 8
        reason = "{it} must " + (f"follow {SUIT_WORDS[led]}" if legal[0] // 8 == led else "trump")
    verb = "play " if action < PASS else "" if action > PASS and game.bids[action - PASS - 1].strain is None else "bid "
    attempt = verb + game.action_names[action]
    message = f"Seat {deal.to_act} cannot {attempt}: {reason.format(it='it', does='does')}."
    return RuleError(f"{message} Legal actions: {names(legal, game)}.", attempt=attempt, reason=reason)
