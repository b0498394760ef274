"""Ways to read a hand that serve in every game."""

from belote_env.engine.cards import ACE, TEN, belote_cards, by_rank, look_up, lowest, suit_of, without_lowest
from belote_env.engine.jit import inline

ACES, TENS = 0x01010101 << ACE, 0x01010101 << TEN
_TRUMP_WORTH = by_rank((6, 6, 15, 8, 24, 6, 6, 9))
_PLAIN_WORTH = by_rank((0, 0, 0, 2, 0, 0, 0, 8))
_BELOTE_WORTH = 12


@inline
def basic_worth(cards: int, trump: int) -> int:
    """What `basic` counts in a hand, with this suit as trumps."""
    worth = _BELOTE_WORTH if cards & belote_cards(trump) == belote_cards(trump) else 0
    while cards:
        card = lowest(cards)
        worth += look_up(_TRUMP_WORTH if suit_of(card) == trump else _PLAIN_WORTH, card)
        cards = without_lowest(cards)
    return worth


@inline
def tens_under(cards: int) -> int:
    """The tens of the suits in which `cards` has the ace."""
    return (cards & ACES) >> (ACE - TEN)
