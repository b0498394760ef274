"""A position as `templates/felt.js` draws it. Made from a `View`, a scene holds only what that seat knows."""

from collections.abc import Iterable
from typing import Any

from belote_env import Deal, View
from belote_env.engine.actions import FIRST_BID
from belote_env.engine.declarations.hands import declarations_in
from belote_env.game.position import Position
from belote_env.game.raw import game_in
from belote_env.rendering.wording import in_hand_order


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
        "belotes": position.belote_callers,
        "declarations": declarations(position),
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


def declarations(position: Position) -> list[dict[str, Any]]:
    """What has been announced, in the order spoken. Only declarations that were shown have cards and points."""
    announced, shown = position.announced, position.shown
    return [
        {
            "seat": seat,
            "kinds": announced[seat],
            "cards": shown[seat],
            "points": _value(shown[seat], position.trump) if shown[seat] else 0,
        }
        for seat in ((position.dealer + turn) % 4 for turn in range(1, 5))
        if announced[seat]
    ]


def _value(cards: tuple[int, ...], trump: int | None) -> int:
    return int(declarations_in(sum(1 << card for card in cards), trump or 0).points)


def _hands(position: Deal | View) -> list[list[int] | int]:
    if isinstance(position, Deal):
        return [in_hand_order(hand, position.trump) for hand in position.hands]
    sizes = [len(position.opening_hand) if position.trump is None else 8] * 4
    for trick in position.tricks:
        for turn in range(len(trick.cards)):
            sizes[(trick.leader + turn) % 4] -= 1
    return [in_hand_order(position.hand, position.trump) if seat == position.seat else sizes[seat] for seat in range(4)]
