"""Card, action and deck names, read as people type them and written one way."""

import re
from collections import Counter
from collections.abc import Iterable, Set
from typing import Any, SupportsIndex, TypeAlias

from belote_env.errors import IllegalActionError, NotationError, as_integer
from belote_env.game.words import ACTIONS_BY_WORDS, plain

SUITS = "SHDC"
RANKS = "789TJQKA"
SUIT_SYMBOLS = "♠♥♦♣"
SUIT_WORDS = ("spades", "hearts", "diamonds", "clubs")
CARD_NAMES = tuple(rank + suit for suit in SUITS for rank in RANKS)
ACTION_NAMES = (*CARD_NAMES, "pass", *SUITS)

ActionLike: TypeAlias = SupportsIndex | str
DeckLike: TypeAlias = str | Iterable[ActionLike]


_STANDARD = {name: action for action, name in enumerate(ACTION_NAMES)}


def parse_action(action: ActionLike) -> int:
    """The id of an action given by id or name: `12`, `"jh"`, `"V♥"`, `"roi de pique"`, `"pass"` or a suit."""
    if isinstance(action, str):
        found = _STANDARD[action] if action in _STANDARD else ACTIONS_BY_WORDS.get(plain(action))
        if found is None:
            raise NotationError(
                f"Cannot read {action[:40]!r} as a card or bid. Write a rank (7 8 9 10 J Q K A) and a suit "
                "(S H D C or ♠ ♥ ♦ ♣) as in JH, or pass, or a suit alone to take."
            )
        return found
    if (number := as_integer(action)) is None:
        raise NotationError(f"An action is a whole number or a name such as 'JH', not {action!r}.")
    if not 0 <= number < len(ACTION_NAMES):
        raise IllegalActionError(f"Action {number} is out of range: ids run from 0 to {len(ACTION_NAMES) - 1}.")
    return number


def parse_card(card: ActionLike) -> int:
    """The id of a card given by id or name."""
    try:
        number = parse_action(card)
    except IllegalActionError:
        number = len(CARD_NAMES)
    if number >= len(CARD_NAMES):
        raise NotationError(f"{card!r} is not a card: cards have ids 0 to 31, and names such as JH.")
    return number


def action_name(action: ActionLike) -> str:
    """The standard name of a card or bid: `"JH"`, `"pass"`, or a suit letter for a take."""
    return ACTION_NAMES[parse_action(action)]


def names(actions: Iterable[int]) -> str:
    return " ".join(ACTION_NAMES[action] for action in actions)


def split_names(text: str) -> list[str]:
    """A space divides names too, except in a list of names in words, such as `7 of spades, 8 of spades`."""
    parts = re.split(r"[,;\n]", text.strip())
    in_words = re.search(r" (of|de) ", text) and all(plain(part) in ACTIONS_BY_WORDS for part in parts)
    return parts if in_words else re.findall(r"[^\s,;]+", text)


def listed(items: DeckLike, what: str) -> list[ActionLike]:
    """The cards or actions in some text or a list. A set of names is refused, since their order counts."""
    found: Any = split_names(items) if isinstance(items, str) else items
    if not isinstance(found, Iterable) or (isinstance(found, Set) and any(isinstance(item, str) for item in found)):
        raise NotationError(f"{what}, in order, not {items!r}.")
    return list(found)


def parse_deck(deck: DeckLike) -> list[int]:
    """The ids of a full deck, top card first."""
    cards = [parse_card(card) for card in listed(deck, "A deck is text or a list of 32 cards")]
    counts = Counter(cards)
    repeated = [card for card in sorted(counts) if counts[card] > 1]
    missing = [card for card in range(len(CARD_NAMES)) if card not in counts]
    if repeated or missing:
        faults = [
            f"{label}: {names(found)}" for label, found in (("repeated", repeated), ("missing", missing)) if found
        ]
        raise NotationError(f"A deck needs each of the 32 cards once; this one has {len(cards)} ({'; '.join(faults)}).")
    return cards
