"""How cards, bids and results are put to a person, in pictures, pages and the terminal alike."""

from collections.abc import Iterable

from belote_env.engine.actions import PASS
from belote_env.engine.cards import NO_TRUMP, STRAINS, card_power
from belote_env.engine.game import Game
from belote_env.game.notation import STRAIN_WORDS, SUIT_SYMBOLS
from belote_env.game.position import Position, contract_words
from belote_env.game.raw import game_in
from belote_env.rendering.cards import rank_label

RESULT_WORDS = {"made": "Contract made", "failed": "Contract failed", "litige": "Litige", "thrown_in": "Thrown in"}
_SUIT_PLACES = (0, 1, 3, 2)  # Black and red in turn.


def strain_label(strain: int) -> str:
    return SUIT_SYMBOLS[strain] if strain < NO_TRUMP else STRAINS[strain]


def action_label(action: int, game: Game) -> str:
    """`10♥`, `pass`, `take ♥`, `90 ♥` or `coinche`."""
    if action < PASS:
        return rank_label(action) + SUIT_SYMBOLS[action // 8]
    if action == PASS:
        return "pass"
    bid = game.bid(action)
    return bid.label if bid.strain is None else f"{bid.label} {strain_label(bid.strain)}"


def in_hand_order(cards: Iterable[int], trump: int | None) -> list[int]:
    """Cards as a player holds them: trumps first, and each suit from its strongest card down."""
    first = _SUIT_PLACES[0 if trump is None or trump >= NO_TRUMP else trump]
    ranking = NO_TRUMP if trump is None else trump
    return sorted(cards, key=lambda card: ((_SUIT_PLACES[card // 8] - first) % 4, -card_power(card, ranking)))


def last_bid(table: Position, seat: int) -> str:
    """What a seat last said in the bidding. Once that is over, only what made the contract is left."""
    own = table.bids[(seat - table.dealer - 1) % 4 :: 4]
    said = [game_in(table).bid(action) for action in own if action != PASS]
    if table.taker is not None:
        said = [bid for bid in said if seat == table.taker or bid.strain is None]
    elif own and own[-1] == PASS:
        return "passed twice" if table.turned is not None and len(own) > 1 else "passed"
    if not said:
        return ""
    value, strain = said[-1]
    return f"{value}d" if strain is None else f"{value or 'took'} {STRAIN_WORDS[strain]}"


def declaration_note(table: Position, seat: int) -> str:
    """What a seat has announced, and whether it has shown the cards."""
    return " and ".join(table.announced[seat] or ()) + " shown" * bool(table.shown[seat])


def contract_heading(table: Position) -> tuple[int | None, str, str]:
    """The strain to draw, if any, then a title and a line of detail."""
    contract, turned = table.contract, table.turned
    strain = contract.strain if contract else None if turned is None else turned // 8
    if table.trump is None:
        title = "Bidding"
    else:
        title = STRAIN_WORDS[table.trump].capitalize() + " are trumps" * (table.trump < NO_TRUMP)
    if turned is None:
        return strain, title, f"Seat {contract.seat}: {contract_words(contract)}" if contract else "No bid yet"
    if table.trump is None:
        return strain, title, "Round one" if len(table.bids) < 4 else "Round two: another suit"
    return strain, title, f"Turned: {rank_label(turned)} of {STRAIN_WORDS[turned // 8]}"
