"""Reading a move as a person types it: any spelling of a card, or as little as tells the legal ones apart."""

import re
from contextlib import suppress

from belote_env import NotationError, View, parse_action
from belote_env.engine.cards import PASS, TAKE
from belote_env.rendering.wording import action_label

_PASSES = ("p", "n", "no", "non")
_TAKES = ("t", "take", "y", "yes", "oui")
_WORDS = {"seven": "7", "eight": "8", "nine": "9", "ten": "10", "jack": "j", "queen": "q", "king": "k", "ace": "a"}
_FILLERS = ("play", "the", "of")


def read_move(typed: str, view: View) -> int:
    """The action meant. One that is named in full may be illegal: the rules then say why."""
    words = [_WORDS.get(word, word) for word in re.findall(r"[^\s.,!]+", typed.lower()) if word not in _FILLERS]
    text, legal = "".join(words), view.legal_actions()
    meant = _bids_meant(text, legal) if view.phase == "bidding" else _cards_meant(text, legal)
    if len(meant) == 1:
        return meant[0]
    if meant:
        raise NotationError(f"Which one: {', '.join(map(action_label, meant))}?")
    for spelling in (text, text[1:] + text[:1], "".join(reversed(words))):
        if (action := _action_named(spelling)) is not None and (action <= PASS or view.phase == "bidding"):
            return action
    choices = ", ".join(map(action_label, legal))
    raise NotationError(f"{typed.strip()[:40]!r} is none of your choices: {choices}. Type help to see how to answer.")


def _action_named(text: str) -> int | None:
    with suppress(NotationError):
        return parse_action(text)
    return None


def _bids_meant(text: str, legal: list[int]) -> list[int]:
    if text in _PASSES:
        return [PASS]
    if text in _TAKES:
        return [bid for bid in legal if bid != PASS]
    return [] if text else legal


def _cards_meant(text: str, legal: list[int]) -> list[int]:
    """The legal cards that fit a suit alone, a rank alone, or an empty line."""
    if not text:
        return legal
    if (take := _action_named(text)) is not None:
        return [card for card in legal if TAKE + card // 8 == take]
    spade = _action_named(text + "♠")
    return [card for card in legal if card % 8 == spade]
