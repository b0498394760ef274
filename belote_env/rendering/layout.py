"""Where everything lies on the table. Both the SVG and the raster picture draw this one list of shapes."""

from belote_env.game.deal import Deal
from belote_env.game.notation import SUIT_WORDS
from belote_env.game.view import View
from belote_env.rendering import cards
from belote_env.rendering.cards import BACK, PAPER, SUIT_COLOURS, card_shapes
from belote_env.rendering.shapes import Box, Emblem, Shape, Text
from belote_env.rendering.wording import RESULT_WORDS, in_hand_order, last_bid

WIDTH, HEIGHT = 896, 608  # Video encoders want multiples of 16.
_X, _Y = WIDTH // 2, HEIGHT // 2
_RIM, _FELT, _INSET, _GOLD, _SOFT, _INK = "#0f3325", "#1d6046", "#174e39", "#f4c95d", "#b5d6c6", "#1b2430"
_FAN_STEP = 28
# By place at the table: bottom, right, top, left. Play runs anticlockwise.
_HANDS = ((_X, HEIGHT - 72), (WIDTH - 156, _Y + 18), (_X, 72), (156, _Y + 18))
_PLATES = ((_X, HEIGHT - 146), (WIDTH - 156, _Y - 56), (_X, 146), (156, _Y - 56))
_TRICK = ((_X, _Y + 56), (_X + 82, _Y), (_X, _Y - 56), (_X - 82, _Y))


def table_shapes(table: Deal | View) -> list[Shape]:
    """A deal has seat 0 at the bottom and every hand face up; a view has its own seat there, and sees only that."""
    bottom = table.seat if isinstance(table, View) else 0
    shapes: list[Shape] = [
        Box(_X, _Y, WIDTH, HEIGHT, 0, _RIM),
        Box(_X, _Y, WIDTH - 16, HEIGHT - 16, 20, _FELT),
        Box(_X, _Y, 280, 256, 64, _INSET),
    ]
    for seat in range(4):
        place = (seat - bottom) % 4
        shapes += _hand(table, seat, *_HANDS[place]) + _plate(table, seat, *_PLATES[place])
    return shapes + _middle(table, bottom) + _contract(table) + _score(table) + _status(table)


def _held(table: Deal | View, seat: int) -> list[int]:
    if isinstance(table, Deal):
        return in_hand_order(table.hands[seat], table.trump)
    if seat == table.seat:
        return in_hand_order(table.hand, table.trump)
    played = sum((seat - trick.leader) % 4 < len(trick.cards) for trick in table.tricks)
    return [BACK] * (5 if table.trump is None else 8 - played)


def _hand(table: Deal | View, seat: int, x: int, y: int) -> list[Shape]:
    held = _held(table, seat)
    legal = table.legal_actions() if table.phase == "playing" and seat == table.to_act else held
    left = x - _FAN_STEP * (len(held) - 1) // 2
    return [
        shape
        for position, card in enumerate(held)
        for shape in card_shapes(card, left + _FAN_STEP * position, y, dimmed=card not in legal)
    ]


def _plate(table: Deal | View, seat: int, x: int, y: int) -> list[Shape]:
    notes = [
        "dealer" if seat == table.dealer else "",
        last_bid(table, seat) if table.taker in (None, seat) else "",
        "Belote" if seat == table.belote_caller else "",
    ]
    label = ", ".join(filter(None, [f"Seat {seat}", *notes]))
    fill, ink = (_GOLD, _INK) if seat == table.to_act else (_RIM, PAPER)
    return [Box(x, y, 32 + 7 * len(label), 28, 14, fill), Text(x, y, label, 15, ink)]


def _middle(table: Deal | View, bottom: int) -> list[Shape]:
    if table.trump is None:
        return [*card_shapes(table.turned, _X, _Y - 10), Text(_X, _Y + 62, "Turned card", 15, _SOFT)]
    shapes: list[Shape] = []
    for trick in table.tricks[-1:]:  # A finished trick stays until the next lead, so that its fourth card is seen.
        for position, card in enumerate(trick.cards):
            seat = (trick.leader + position) % 4
            x, y = _TRICK[(seat - bottom) % 4]
            if seat == trick.winner:
                shapes.append(Box(x, y, cards.WIDTH + 8, cards.HEIGHT + 8, 11, _GOLD))
            shapes += card_shapes(card, x, y)
    return shapes


def _contract(table: Deal | View) -> list[Shape]:
    suit = table.turned // 8 if table.trump is None else table.trump
    if table.trump is None:
        title, detail = "Bidding", "Round one" if len(table.bids) < 4 else "Round two: another suit"
    else:
        title = f"{SUIT_WORDS[suit].capitalize()} are trumps"
        detail = f"Turned: {cards.rank_label(table.turned)} of {SUIT_WORDS[table.turned // 8]}"
    return [
        Box(54, 54, 48, 48, 24, PAPER),
        Emblem(54, 54, SUIT_WORDS[suit], 28, SUIT_COLOURS[suit]),
        Text(90, 44, title, 19, PAPER, "start", bold=True),
        Text(90, 67, detail, 15, _SOFT, "start"),
    ]


def _score(table: Deal | View) -> list[Shape]:
    columns = [("Points", table.points), *([("Match", table.totals)] if any(table.totals) else [])]
    right = WIDTH - 32
    left = right - 60 * len(columns) - 96
    shapes: list[Shape] = [Text(left, 60 + 24 * s, f"Seats {s} and {s + 2}", 15, _SOFT, "start") for s in range(2)]
    for column, (title, numbers) in enumerate(reversed(columns)):
        x = right - 60 * column
        shapes.append(Text(x, 36, title, 13, _SOFT, "end"))
        shapes += [Text(x, 60 + 24 * side, str(numbers[side]), 19, PAPER, "end", bold=True) for side in range(2)]
    if table.carried:
        shapes.append(Text(right, 108, f"{table.carried} held", 13, _SOFT, "end"))
    return shapes


def _status(table: Deal | View) -> list[Shape]:
    if table.result is not None:
        text = f"{RESULT_WORDS[table.result]}: {table.scores[0]} to {table.scores[1]}"
        return [Text(32, HEIGHT - 38, text, 19, _GOLD, "start", bold=True)]
    if not table.plays:
        return []
    trick = table.tricks[-1]
    ending = f", won by seat {trick.winner}" if len(trick.cards) == 4 else " of 8"
    return [Text(32, HEIGHT - 38, f"Trick {len(table.tricks)}{ending}", 15, _SOFT, "start")]
