"""A position as `templates/felt-table.js` draws it. Made from a `View`, a scene holds only what that seat knows."""

from collections.abc import Iterable
from typing import Any

from belote_env import Deal, View
from belote_env.engine.actions import FIRST_BID
from belote_env.engine.cards import ACE, JACK, KING, NINE, QUEEN, TEN, suit_cards
from belote_env.engine.declarations.hands import declarations_in
from belote_env.engine.scores import belote_points_in
from belote_env.game.position import Position
from belote_env.game.raw import game_in
from belote_env.rendering.wording import in_hand_order

# The cards of every possible declaration of each kind, best first, and each from its top card down.
_DECLARATIONS = {
    "carre": [range(rank, 32, 8) for rank in (JACK, NINE, ACE, TEN, KING, QUEEN)],
    **{
        kind: [range(top, top - length, -1) for rank in range(ACE, length - 2, -1) for top in range(rank, 32, 8)]
        for kind, length in (("tierce", 3), ("cinquante", 4), ("cent", 5))
    },
}


def scene(position: Deal | View) -> dict[str, Any]:
    """Seats, cards and bids are ids. A hand is a list of cards, or only their number if it is hidden."""
    return {
        "game": position.rules.game,
        "dealer": position.dealer,
        "toAct": None if position.is_over else position.to_act,
        "turned": position.turned,
        "trump": position.trump,
        "contract": contract_of(position),
        "hands": _hands(position),
        "bids": position.bids,
        "tricks": [trick._asdict() for trick in position.tricks],
        "belotes": _belotes(position),
        "declarations": declarations(position, with_own=True),
        "points": position.points,
        "totals": position.totals,
        "carried": position.carried,
        "target": position.rules.target,
    }


def bids_by_game(positions: Iterable[Position]) -> dict[str, list[dict[str, Any]]]:
    """The bids of these positions' games. A page knows no others."""
    return {
        game.name: [
            {"action": action, "label": bid.label, "strain": bid.strain, "hasValue": bool(bid.value)}
            for action, bid in enumerate(game.bids, FIRST_BID)
        ]
        for game in dict.fromkeys(map(game_in, positions))
    }


def contract_of(position: Position) -> dict[str, Any] | None:
    """The contract, with its value as it was bid: `"90"`, `"capot"`, or nothing for a take."""
    if (contract := position.contract) is None:
        return None
    bids = (game_in(position).bid(action) for action in reversed(position.bids) if action >= FIRST_BID)
    return contract._asdict() | {"label": next(bid.value for bid in bids if bid.strain is not None)}


def declarations(position: Position, with_own: bool = False) -> list[dict[str, Any]]:
    """What has been announced, in the order spoken. Only declarations that were shown have cards and points.

    `tops` has the top card of each, if it was shown, or is the view's own and `with_own` is set.
    """
    announced, shown = position.announced, position.shown
    own = {position.seat: _dealt(position)} if with_own and isinstance(position, View) else {}
    return [
        {
            "seat": seat,
            "kinds": kinds,
            "tops": _tops(kinds, cards) if (cards := own.get(seat, shown[seat])) else [],
            "cards": shown[seat],
            "points": _value(shown[seat], position.trump) if shown[seat] else 0,
        }
        for seat in ((position.dealer + turn) % 4 for turn in range(1, 5))
        if (kinds := announced[seat])
    ]


def _tops(kinds: tuple[str, ...], cards: Iterable[int]) -> list[int]:
    left, tops = set(cards), []
    for kind in kinds:
        found = next(each for each in _DECLARATIONS[kind] if left.issuperset(each))
        left.difference_update(found)
        tops.append(found[0])
    return tops


def _dealt(view: View) -> tuple[int, ...]:
    """The seat's cards, played or not."""
    turns = ((trick.cards, (view.seat - trick.leader) % 4) for trick in view.tricks)
    return (*view.hand, *(cards[turn] for cards, turn in turns if turn < len(cards)))


def _belotes(position: Deal | View) -> list[int | None]:
    """By suit, who has called one. A seat sees its own from its first card, even where the rules have no call."""
    callers = list(position.belote_callers)
    if isinstance(position, View) and position.trump is not None:
        dealt = _bits(_dealt(position))
        for card in position.plays:
            if card % 8 in (QUEEN, KING) and belote_points_in(dealt & suit_cards(card // 8), position.trump):
                callers[card // 8] = position.seat
    return callers


def _bits(cards: Iterable[int]) -> int:
    return sum(1 << card for card in cards)


def _value(cards: tuple[int, ...], trump: int | None) -> int:
    return int(declarations_in(_bits(cards), trump or 0).points)


def _hands(position: Deal | View) -> list[list[int] | int]:
    trump = position.trump
    if trump is None and position.turned is not None and len(position.bids) < 4:
        trump = position.turned // 8  # In the first round, a hand is judged with that suit as trumps.
    if isinstance(position, Deal):
        return [in_hand_order(hand, trump) for hand in position.hands]
    sizes = [len(position.opening_hand) if position.trump is None else 8] * 4
    for trick in position.tricks:
        for turn in range(len(trick.cards)):
            sizes[(trick.leader + turn) % 4] -= 1
    return [in_hand_order(position.hand, trump) if seat == position.seat else sizes[seat] for seat in range(4)]
