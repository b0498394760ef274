"""Reading a move from a free-form reply."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from belote_env.engine.actions import PASS
from belote_env.engine.game import Game
from belote_env.game.words import actions_by_words, plain

_LONGEST = 20_000  # Characters. A longer reply is read from its end.
_SUIT = r"(?:spades?|hearts?|diamonds?|clubs?|piques?|c(?:oe|œ)urs?|carreaux?|tr[eè]fles?)"
_SYMBOL = "[♠♥♦♣♤♡♢♧]"
_RANK = r"(?:10|[789TJQKA])"
_RANK_WORD = r"(?:seven|eight|nine|ten|jack|queen|king|ace|sept|huit|neuf|dix|valet|dame|roi|as)"
_STRAIN = rf"(?:{_SUIT}|{_SYMBOL}|no[- ]?trumps?|all[- ]?trumps?|(?:sans|tout)[- ]atout|NT|AT|[SHDC])"
# The vocabulary for typed moves is too wide for prose, in which "as", "has", "takes" and "a heart" are no moves.
_MENTION = re.compile(
    rf"(?<![\w'\u2019])(?:(?:[89]0|1[0-6]0|capot) ?(?:in |of |à |en )?{_STRAIN}"
    rf"|(?:{_RANK_WORD}|{_RANK}) (?:of|de) {_SUIT}|(?:{_RANK_WORD}|10|[789]|(?-i:[TJQKA])) {_SUIT}"
    rf"|{_RANK} ?{_SYMBOL}|{_SYMBOL} ?{_RANK}|(?-i:{_RANK}[SHDC]|[789jqk][hdc]|10[hdc]|[SHDC])"
    rf"|passe?|(?:sur)?coinche|{_SUIT}|{_SYMBOL}|take(?= *(?:it *)?(?:[.!\n]|$)))(?!\w)",
    re.IGNORECASE,
)
_LABEL = re.compile(r"\b(?:move|answer|action|choice)(?: is)? *[:=]\s*([^\n]*)", re.IGNORECASE)
_CHOSEN = re.compile(
    r"\b(?:play|lead|choose|pick|select|bid|take|go with|joue|prends|(?:move|answer|choice) is|I|I'll|will|je)"
    r"(?: (?:the|my|with|in|to|le|la|à))* $",
    re.IGNORECASE,
)
_REFUSED = re.compile(
    r"(?:\bnot|n['\u2019]t|\bcannot|\bnever|\binstead of|\brather than)(?: \w+){0,2} $", re.IGNORECASE
)
_BETWEEN_LISTED = re.compile(r"[\s,/-]*(?:(?:or|and) )?")
_AFTER_OPENING = re.compile(r" *(?:[.,:;!(\n–—-]|because|since)", re.IGNORECASE)
_CONTEXT = 40  # The characters before a mention that can say whether it is chosen.


class _Mention(NamedTuple):
    action: int
    start: int
    end: int


def move_in(reply: str, legal: Sequence[int], game: Game) -> int | None:
    """The legal move that a reply chooses, if any. A choice that is illegal is never replaced by another mention.

    The last label such as "Move:" decides, or else the last words such as "I play", or else a move that opens the
    reply, or else the last legal one that it names. Lists, and moves after "not", do not count.
    """
    text = reply.rpartition("</think>")[2][-_LONGEST:]
    text = re.sub(r"[ \t]+", " ", re.sub(r"[*_`\"“”\[\]{}<>\ufe0f]", " ", text)).strip()
    for said in [*reversed(_LABEL.findall(text)), text]:
        if (whole := actions_by_words(game).get(plain(said))) is not None:
            return whole if whole in legal else None
        if mentions := _outside_lists(said, list(_mentions(said, legal, game))):
            chosen = [mentions[0].action] if said is not text else _choices(text, mentions)
            return next((action for action in reversed(chosen) if action in legal), None)
    return None


def _mentions(text: str, legal: Sequence[int], game: Game) -> Iterator[_Mention]:
    """Bids in the bidding, and cards in the play."""
    bids = [action for action in legal if action > PASS]
    for found in _MENTION.finditer(text):
        only_take = bids[0] if found[0].lower() == "take" and len(bids) == 1 and not game.has_values else None
        action = actions_by_words(game).get(plain(found[0]), only_take)
        is_refused = _REFUSED.search(text, max(found.start() - _CONTEXT, 0), found.start())
        if action is not None and (action >= PASS) == (PASS in legal) and not is_refused:
            yield _Mention(action, *found.span())


def _outside_lists(text: str, mentions: list[_Mention]) -> list[_Mention]:
    """A reply that repeats its hand or its legal moves has not chosen one."""
    listed = {
        mention
        for first, second in pairwise(mentions)
        if first.action != second.action and _BETWEEN_LISTED.fullmatch(text, first.end, second.start)
        for mention in (first, second)
    }
    return [mention for mention in mentions if mention not in listed]


def _choices(text: str, mentions: list[_Mention]) -> list[int]:
    chosen = [each for each in mentions if _CHOSEN.search(text, max(each.start - _CONTEXT, 0), each.start)]
    opening = [each for each in mentions[:1] if each.start == 0 and _AFTER_OPENING.match(text, each.end)]
    return [each.action for each in chosen or opening or mentions]
