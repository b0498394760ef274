"""Reading a move from a reply. Prose is never read: a move counts only where the reply declares it."""

import json
import re
from collections.abc import Sequence

from belote_env.engine.game import Game
from belote_env.game.words import actions_by_words, plain

READER = "reader 2"
"""Scores depend on what is read as a move, so results name this, and any change raises it."""

_REASONING = "(?:think|thinking|thought|thoughts|reasoning|analysis|reflection|scratchpad)"
_END_OF_REASONING = re.compile(rf"</{_REASONING}>|\[/{_REASONING}\]", re.IGNORECASE)
_TAG = re.compile(r"<[/|]?[A-Za-z][^<>\n]{0,80}>|\[/?[A-Z_]{5,}\]|◁")
_EMPHASIS = re.compile(r"[*_`\"“”\ufe0f]")
_LABEL = re.compile(
    r"(?:^|(?<=[.!?] ))[ \t#]{0,8}(?:my )?(?:final )?(?P<label>move|answer|action|choice) ?:(?=\s{0,8}(?P<said>.*))",
    re.IGNORECASE | re.MULTILINE,
)
_BOXED = re.compile(r"\\boxed\{(?:\\text(?:bf)?\{(?P<text>[^{}]*)\}|(?P<said>[^{}]*))\}(?:[\s$.]|\\[\])])*")
_FENCE = re.compile(r"\A```(?:json)?|```\Z", re.IGNORECASE)
_ARTICLE = re.compile(r"\ba\s+[^\W\d]{3}", re.IGNORECASE)  # "A heart" is not the ace.


def move_in(reply: str, legal: Sequence[int], game: Game) -> int | None:
    """The legal move that a reply declares beyond doubt, if any.

    That is a reply which is nothing but a move, or a JSON object with a `move`, or which ends in a `Move:` line or a
    boxed answer. Reasoning that has been closed by its tag is skipped, and everything else that it declares must agree.
    """
    answer = _END_OF_REASONING.split(reply)[-1].strip()
    declared = _in_json(answer)
    if declared is None:
        declared = [] if _TAG.search(answer) else _in_text(_EMPHASIS.sub("", answer).strip(), game)
    moves = {_action(said, game) for said in declared}
    return move if len(moves) == 1 and (move := moves.pop()) in legal else None


def _in_json(answer: str) -> list[str] | None:
    """Every `move` of the object that the answer is, or `None` if it is no object."""
    try:
        fields = json.loads(_FENCE.sub("", answer), object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        return None
    return [str(value) for key, value in fields if key.lower() == "move"] if isinstance(fields, tuple) else None


def _in_text(answer: str, game: Game) -> list[str]:
    """What its labels and boxes hold, if it ends in one. Otherwise the whole answer, which may be a bare move."""
    boxes, labels = list(_BOXED.finditer(answer)), list(_LABEL.finditer(answer))
    moves = [label for label in labels if label["label"].lower() == "move"]
    if len(answer) not in [*(box.end() for box in boxes), *(move.end("said") for move in moves)]:
        return [answer]
    # "Answer:" may open a paragraph of prose, so it counts only if a move follows it.
    rivals = [label["said"] for label in labels if _action(label["said"], game) is not None]
    unboxed = [move["said"] for move in moves if not _BOXED.fullmatch(move["said"].lstrip("$"))]
    return [*(box["text"] or box["said"] or "" for box in boxes), *unboxed, *rivals]


def _action(said: str, game: Game) -> int | None:
    return None if _ARTICLE.search(said) else actions_by_words(game).get(plain(said))
