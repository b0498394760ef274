"""The faces and the back of the cards."""

from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.game import RANKS
from belote_env.game.notation import SUIT_WORDS
from belote_env.rendering.shapes import Box, Emblem, Shape, Text

WIDTH, HEIGHT = 72, 100
BACK = NUM_CARDS
"""Stands for a card that is face down."""
SUIT_COLOURS = ("#1b2430", "#c62835", "#c62835", "#1b2430")
PAPER, _DIMMED_PAPER, _EDGE = "#fffdf7", "#b4c2b8", "#56655d"
_COURT_EMBLEMS = {"J": "shield", "Q": "tiara", "K": "crown"}
_CORNERS = [(x, y) for x in (-1, 1) for y in (-1.0, 1.0)]
_SIX = [*_CORNERS, (-1, 0.0), (1, 0.0)]
_EIGHT = [*_CORNERS, *((x, y / 3) for x, y in _CORNERS)]
_PIPS = {
    "7": [*_SIX, (0, -0.5)],
    "8": [*_SIX, (0, -0.5), (0, 0.5)],
    "9": [*_EIGHT, (0, 0.0)],
    "T": [*_EIGHT, (0, -2 / 3), (0, 2 / 3)],
}


def rank_label(card: int) -> str:
    return RANKS[card % 8].replace("T", "10")


def card_shapes(card: int, x: float, y: float, *, dimmed: bool = False) -> list[Shape]:
    """A card centred on a point. Its index fits in the strip that shows when cards are fanned."""
    blank: list[Shape] = [
        Box(x, y, WIDTH, HEIGHT, 7, _EDGE),
        Box(x, y, WIDTH - 2, HEIGHT - 2, 6, _DIMMED_PAPER if dimmed else PAPER),
    ]
    if card == BACK:
        return blank + _back(x, y)
    suit, colour = SUIT_WORDS[card // 8], SUIT_COLOURS[card // 8]
    index: list[Shape] = [
        Text(x - 22, y - 35, rank_label(card), 19, colour, bold=True),
        Emblem(x - 22, y - 15, suit, 16, colour),
    ]
    return blank + index + _centre(RANKS[card % 8], suit, colour, x + 12, y)


def _centre(rank: str, suit: str, colour: str, x: float, y: float) -> list[Shape]:
    if rank in _PIPS:
        return [Emblem(x + 11 * across, y + 33 * down, suit, 13, colour, down > 0) for across, down in _PIPS[rank]]
    if rank in _COURT_EMBLEMS:
        return [
            Box(x, y, 36, 84, 4, "#f3e4bb"),
            Emblem(x, y - 18, _COURT_EMBLEMS[rank], 30, "#b98516"),
            Emblem(x, y + 17, suit, 26, colour),
        ]
    return [Emblem(x, y + 10, suit, 38, colour)]


def _back(x: float, y: float) -> list[Shape]:
    lattice = [Emblem(x + 19 * a, y + 21 * (d - 1.5), "diamonds", 19, "#4a6fae") for a in (-1, 0, 1) for d in range(4)]
    return [Box(x, y, WIDTH - 8, HEIGHT - 8, 4, "#28477f"), *lattice]
