"""Where everything lies on the table. Both the SVG and the raster picture draw this one list of shapes."""

from belote_env.engine.cards import NO_TRUMP, STRAINS
from belote_env.game.deal import Deal
from belote_env.game.notation import SUIT_WORDS, names
from belote_env.game.raw import game_in
from belote_env.game.view import View
from belote_env.rendering import cards
from belote_env.rendering.cards import BACK, PAPER, SUIT_COLOURS, card_shapes
from belote_env.rendering.shapes import Box, Emblem, Shape, Text
from belote_env.rendering.wording import RESULT_WORDS, contract_heading, declaration_note, in_hand_order, last_bid

WIDTH, HEIGHT = 896, 608  # Video encoders want multiples of 16.
_X, _Y = WIDTH // 2, HEIGHT // 2
_RIM, _FELT, _INSET, _GOLD, _SOFT, _INK = "#0f3325", "#1d6046", "#174e39", "#f4c95d", "#b5d6c6", "#1b2430"
_FAN_STEP = 28
_AUCTION_ROWS = 7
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
    return shapes + _middle(table, bottom) + _contract(table) + _score(table) + _status(table) + _shown(table)


def _held(table: Deal | View, seat: int) -> list[int]:
    if isinstance(table, Deal):
        return in_hand_order(table.hands[seat], table.trump)
    if seat == table.seat:
        return in_hand_order(table.hand, table.trump)
    played = sum((seat - trick.leader) % 4 < len(trick.cards) for trick in table.tricks)
    return [BACK] * (game_in(table).opening_size if table.trump is None else 8 - played)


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
        last_bid(table, seat),
        "Belote" if seat in table.belote_callers else "",
        declaration_note(table, seat),
    ]
    label = ", ".join(filter(None, [f"Seat {seat}", *notes]))
    fill, ink = (_GOLD, _INK) if seat == table.to_act else (_RIM, PAPER)
    width = 32 + 7 * len(label)
    x = min(max(x, 12 + width // 2), WIDTH - 12 - width // 2)
    return [Box(x, y, width, 28, 14, fill), Text(x, y, label, 15, ink)]


def _middle(table: Deal | View, bottom: int) -> list[Shape]:
    if table.trump is None:
        if table.turned is None:
            return _auction(table)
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


def _auction(table: Deal | View) -> list[Shape]:
    """The latest rounds of calls, in a column for each seat."""
    calls = [f"Seat {(table.dealer + 1 + turn) % 4}" for turn in range(4)]
    calls += names(table.bids[4 * max(0, -(-len(table.bids) // 4) - _AUCTION_ROWS) :], game_in(table)).split()
    return [
        Text(
            _X + 66 * (place % 4) - 99,
            _Y - 92 + 26 * (place // 4),
            call,
            13,
            _SOFT if place < 4 or call == "pass" else PAPER,
        )
        for place, call in enumerate(calls)
    ]


def _contract(table: Deal | View) -> list[Shape]:
    strain, title, detail = contract_heading(table)
    if strain is None or strain >= NO_TRUMP:
        sign: Shape = Text(54, 54, "?" if strain is None else STRAINS[strain], 19, _INK, bold=True)
    else:
        sign = Emblem(54, 54, SUIT_WORDS[strain], 28, SUIT_COLOURS[strain])
    first_line, _, second_line = detail.partition(", ")
    return [
        Box(54, 54, 48, 48, 24, PAPER),
        sign,
        Text(90, 44, title, 19, PAPER, "start", bold=True),
        Text(90, 67, first_line, 15, _SOFT, "start"),
        *[Text(90, 88, second_line, 15, _GOLD, "start")] * bool(second_line),
    ]


def _shown(table: Deal | View) -> list[Shape]:
    lines = [f"Seat {seat} showed {names(shown)}" for seat, shown in enumerate(table.shown) if shown]
    return [
        Text(WIDTH - 24, HEIGHT - 38 - 20 * row, line, 13, _SOFT, "end") for row, line in enumerate(reversed(lines))
    ]


def _score(table: Deal | View) -> list[Shape]:
    others = [("Declared", table.declared), ("Match", table.totals)]
    columns = [("Points", table.points), *(column for column in others if any(column[1]))]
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
