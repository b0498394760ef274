"""Reading a hand, which people also write suit by suit."""

import re

from belote_env.errors import NotationError
from belote_env.game.notation import DeckLike, listed, parse_card
from belote_env.game.words import RANKS_BY_WORD, SUITS_BY_WORD, plain

_VOID = "–—−"
_OPENING_SIZE = 5


def read_hand(hand: DeckLike, *, opening_comes_first: bool = False) -> list[int]:
    """Cards one by one, after their suits as in `♠ A 10 ♥ K`, or by suit with dots as in `AT.K..`.

    A `+` joins two such lists. It is needed where the first five cards count apart, and the suits would mix them up.
    """
    if not isinstance(hand, str):
        return _one_by_one(hand)
    cards = []
    for text in hand.split("+"):
        try:
            cards += _one_by_one(text)
        except NotationError:
            if (by_suit := _by_suit(text)) is None:
                raise
            if opening_comes_first and len(cards) < _OPENING_SIZE < len(cards) + len(by_suit):
                raise NotationError(
                    "Written suit by suit, this hand does not say which five cards the seat bid on. "
                    "Write those five, then a +, then the other three."
                ) from None
            cards += by_suit
    return cards


def _one_by_one(hand: DeckLike) -> list[int]:
    return [parse_card(card) for card in listed(hand, "A hand is text or a list of cards")]


def _by_suit(text: str) -> list[int] | None:
    """`None` unless the whole text is in one of the two forms."""
    groups = dict(enumerate(map(_words, dotted))) if len(dotted := text.split(".")) == 4 else _after_suits(text)
    ranks = {suit: [_ranks(word) for word in words] for suit, words in groups.items()}
    if not ranks or not all(found for each in ranks.values() for found in each):
        return None
    return [8 * suit + rank for suit, each in ranks.items() for found in each for rank in found]


def _words(text: str) -> list[str]:
    return [word for found in re.findall(rf"[♠♤♥♡♦♢♣♧]|[^\s♠♤♥♡♦♢♣♧,;:/|{_VOID}-]+", text) if (word := plain(found))]


def _after_suits(text: str) -> dict[int, list[str]]:
    words, groups = _words(text), dict[int, list[str]]()
    # D is diamonds where suits are letters, and otherwise the French queen.
    are_letters = bool(words) and words[0] in "shdc"
    for word in words:
        if word in SUITS_BY_WORD and (word in "shdc") == are_letters:
            if (suit := SUITS_BY_WORD[word]) in groups:
                return {}
            groups[suit] = []
        elif groups:
            groups[suit].append(word)
        else:
            return {}
    return groups


def _ranks(word: str) -> list[int]:
    """One rank, or several that run together. The list is empty if any cannot be read."""
    names = [word] if word in RANKS_BY_WORD else re.findall(r"10|.", word)
    return [RANKS_BY_WORD[name] for name in names] if all(name in RANKS_BY_WORD for name in names) else []
