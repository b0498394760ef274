"""Reading a move as a person types it: any name of an action, or as little as tells the legal ones apart."""

import re

from belote_env.engine.cards import PASS
from belote_env.errors import NotationError
from belote_env.game import words
from belote_env.game.notation import SUIT_SYMBOLS
from belote_env.game.view import View
from belote_env.rendering.wording import action_label

_DOUBTS = {"q": "quit, or a queen as in qs or queen", "h": "help, hint, or hearts"}


def read_move(typed: str, view: View) -> int:
    """The action meant. One that is named in full may be illegal: the rules then say why."""
    text, legal, bidding = words.plain(typed), view.legal_actions(), view.phase == "bidding"
    if doubt := _DOUBTS.get(typed.strip(" .!?").lower()):
        raise NotationError(f"Which one: {doubt}? Type the whole word.")
    if view.trump is not None:
        text = re.sub(r"d?(atout|trumps?)$", SUIT_SYMBOLS[view.trump], text)
    elif len(text) > 3 and text.removeprefix("a") in words.SUITS_BY_WORD:  # "à pique", typed without its accent.
        text = text.removeprefix("a")
    if not text:
        meant = [] if typed.strip() else legal
    else:
        meant = _bids_meant(text, legal) if bidding else _cards_meant(text, legal)
    if len(meant) == 1:
        return meant[0]
    if meant:
        raise NotationError(f"Which one: {', '.join(map(action_label, meant))}?")
    if (action := words.ACTIONS_BY_WORDS.get(text)) is not None and (action <= PASS or bidding):
        return action
    choices = ", ".join(map(action_label, legal))
    raise NotationError(f"{typed.strip()[:40]!r} is none of your choices: {choices}. Type help to see how to answer.")


def _bids_meant(text: str, legal: list[int]) -> list[int]:
    if text in words.NO_WORDS:
        return [PASS]
    return [bid for bid in legal if bid != PASS and text in (*words.YES_WORDS, *words.TAKE_WORDS)]


def _cards_meant(text: str, legal: list[int]) -> list[int]:
    """The legal cards that fit a suit alone or a rank alone."""
    if text in words.SUITS_BY_WORD:
        return [card for card in legal if card // 8 == words.SUITS_BY_WORD[text]]
    if text in words.ACTIONS_BY_WORDS:  # "as" is the ace of spades before it is any ace.
        return []
    return [card for card in legal if card % 8 == words.RANKS_BY_WORD.get(text)]
