"""Card, action and deck names, read as people type them and written one way."""

import re
from collections import Counter
from collections.abc import Iterable, Set
from functools import cache
from typing import Any, SupportsIndex, TypeAlias

from belote_env.checks import as_integer
from belote_env.engine.classic.game import CLASSIC
from belote_env.engine.deal import GAMES_BY_NAME
from belote_env.engine.game import CARD_NAMES, Game
from belote_env.errors import IllegalActionError, NotationError
from belote_env.game.rules import Rules, RulesLike, game_for
from belote_env.game.words import actions_by_words, plain

SUIT_SYMBOLS = "♠♥♦♣"
SUIT_WORDS = ("spades", "hearts", "diamonds", "clubs")
STRAIN_WORDS = (*SUIT_WORDS, "no-trump", "all-trump")
_VALUED_BID = r"(?:[89]0|1[0-6]0|(?i:capot)) +(?:(?:[àa]|in|en|de) +)?(?:(?i:sans|tout|no|all) +)?[^\s,;]+"
_ALL_IDS = list(range(len(CARD_NAMES)))

ActionLike: TypeAlias = SupportsIndex | str
DeckLike: TypeAlias = str | Iterable[ActionLike]


@cache
def _standard_names(game: Game) -> dict[str, int]:
    return {name: action for action, name in enumerate(game.action_names)}


def standard_ids(text: str, game: Game) -> list[int]:
    """A quick way to read names as `names` writes them. Text in any other form gives no ids."""
    try:
        return list(map(_standard_names(game).__getitem__, text.split(" ")))
    except KeyError:
        return []


def read_action(action: ActionLike, game: Game) -> int:
    if isinstance(action, str):
        if (found := _standard_names(game).get(action)) is None:
            found = actions_by_words(game).get(plain(action))
        if found is None:
            raise NotationError(f"Cannot read {action[:40]!r} as a card or bid. {_how_to_write(action, game)}")
        return found
    if (number := as_integer(action)) is None:
        raise NotationError(f"An action is a whole number or a name such as 'JH', not {action!r}.")
    if not 0 <= number < game.num_actions:
        raise IllegalActionError(f"Action {number} is out of range: ids run from 0 to {game.num_actions - 1}.")
    return number


def _how_to_write(typed: str, game: Game) -> str:
    owners = [name for name, other in GAMES_BY_NAME.items() if plain(typed) in actions_by_words(other)]
    elsewhere = f"It is a bid of the game {owners[0]}, but these rules are of {game.name}. " if owners else ""
    cards = "Write a rank (7 8 9 10 J Q K A) and a suit (S H D C or ♠ ♥ ♦ ♣) as in JH"
    return f"{elsewhere}{cards}, or pass, or {game.how_to_bid}."


def parse_action(action: ActionLike, rules: RulesLike = "standard") -> int:
    """The id of an action given by id or name: `12`, `"jh"`, `"V♥"`, `"roi de pique"`, `"pass"` or a bid.

    Each game numbers its own bids, so `"90H"` or `"coinche"` needs the `rules` of contrée.
    """
    return read_action(action, game_for(Rules.of(rules)))


def parse_card(card: ActionLike) -> int:
    """The id of a card given by id or name."""
    try:
        number = read_action(card, CLASSIC)
    except IllegalActionError:
        number = len(CARD_NAMES)
    if number >= len(CARD_NAMES):
        raise NotationError(f"{card!r} is not a card: cards have ids 0 to 31, and names such as JH.")
    return number


def action_name(action: ActionLike, rules: RulesLike = "standard") -> str:
    """The standard name of a card or bid: `"JH"`, `"pass"`, a suit letter for a take, or under contrée `"90H"`."""
    game = game_for(Rules.of(rules))
    return game.action_names[read_action(action, game)]


def names(actions: Iterable[int], game: Game = CLASSIC) -> str:
    """Only bids need the game."""
    return " ".join(game.action_names[action] for action in actions)


def split_names(text: str) -> list[str]:
    """A space divides names too, except in `90 coeur` and in a list such as `7 of spades, 8 of spades`."""
    parts = re.split(r"[,;\n]", text.strip())
    in_words = re.search(r" (of|de) ", text) and any(
        all(plain(part) in actions_by_words(game) for part in parts) for game in GAMES_BY_NAME.values()
    )
    return parts if in_words else re.findall(rf"{_VALUED_BID}|[^\s,;]+", text)


def listed(items: DeckLike, what: str) -> list[ActionLike]:
    """The cards or actions in some text or a list. A set of names is refused, since their order counts."""
    found: Any = split_names(items) if isinstance(items, str) else items
    if not isinstance(found, Iterable) or (isinstance(found, Set) and any(isinstance(item, str) for item in found)):
        raise NotationError(f"{what}, in order, not {items!r}.")
    return list(found)


def parse_deck(deck: DeckLike) -> list[int]:
    """The ids of a full deck, top card first."""
    ids: Any = standard_ids(deck, CLASSIC) if isinstance(deck, str) else deck
    if isinstance(ids, list | tuple) and set(map(type, ids)) == {int} and sorted(ids) == _ALL_IDS:
        return list(ids)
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
