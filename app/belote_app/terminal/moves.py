"""Reading a move as a person types it: any name of an action, or as little as tells the legal ones apart."""

import re

from belote_env.engine.actions import PASS
from belote_env.engine.cards import NO_TRUMP
from belote_env.engine.game import Game
from belote_env.errors import NotationError
from belote_env.game import words
from belote_env.game.notation import SUIT_SYMBOLS
from belote_env.game.raw import game_in
from belote_env.game.view import View
from belote_env.rendering.wording import action_label

_MOST_LISTED = 10
_DOUBTS = {"q": "quit, or a queen as in qs or queen", "h": "help, hint, or hearts"}


def read_move(typed: str, view: View) -> int:
    """The action meant. One that is named in full may be illegal: the rules then say why."""
    text, legal, bidding = words.plain(typed), view.legal_actions(), view.phase == "bidding"
    game = game_in(view)
    if doubt := _DOUBTS.get(typed.strip(" .!?").lower()):
        raise NotationError(f"Which one: {doubt}? Type the whole word.")
    if view.trump is not None:
        text = re.sub(r"d?(atout|trumps?)$", SUIT_SYMBOLS[view.trump], text) if view.trump < NO_TRUMP else text
    elif len(text) > 3 and text.removeprefix("a") in words.SUITS_BY_WORD:  # "à pique", typed without its accent.
        text = text.removeprefix("a")
    if not text:
        meant = [] if typed.strip() else legal
    else:
        meant = _bids_meant(text, legal, game) if bidding else _cards_meant(text, legal, game)
    if len(meant) == 1:
        return meant[0]
    if meant:
        raise NotationError(f"Which one: {choices_in_brief(meant, game)}?")
    if (action := words.actions_by_words(game).get(text)) is not None and (action <= PASS or bidding):
        return action
    choices = choices_in_brief(legal, game)
    raise NotationError(f"{typed.strip()[:40]!r} is none of your choices: {choices}. Type help to see how to answer.")


def choices_in_brief(actions: list[int], game: Game) -> str:
    """A long run of bids is given by its ends."""
    labels = [action_label(action, game) for action in actions]
    run = list(game.strains_named(actions))
    if len(run) > _MOST_LISTED:
        labels[run[0] : run[-1] + 1] = [f"{labels[run[0]]} to {labels[run[-1]]}"]
    return ", ".join(labels)


def _bids_meant(text: str, legal: list[int], game: Game) -> list[int]:
    """The legal bids that fit a yes, a value alone or a strain alone."""
    if text in words.NO_WORDS:
        return [PASS]
    bids = {action: game.bid(action) for action in legal if action != PASS}
    if text in (*words.YES_WORDS, *words.TAKE_WORDS):
        return [action for action, bid in bids.items() if not bid.value]
    strain = words.STRAINS_BY_WORD.get(text, -1)
    return [action for action, bid in bids.items() if bid.value and (text == bid.value or strain == bid.strain)]


def _cards_meant(text: str, legal: list[int], game: Game) -> list[int]:
    """The legal cards that fit a suit alone or a rank alone."""
    if text in words.SUITS_BY_WORD:
        return [card for card in legal if card // 8 == words.SUITS_BY_WORD[text]]
    if text in words.actions_by_words(game):  # "as" is the ace of spades before it is any ace.
        return []
    return [card for card in legal if card % 8 == words.RANKS_BY_WORD.get(text)]
