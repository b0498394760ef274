"""Reading many lone deals at once, from lines that are exactly as the package writes them.

Each deal is replayed from its line and written out again, and counts only if that gives the same text. Any other line
is left to `record_fields`, which knows every way to write a record and explains every fault.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from belote_env.game.deal import Deal
from belote_env.game.notation import parse_deck, standard_ids
from belote_env.game.raw import deal_from
from belote_env.game.replaying import played_deals
from belote_env.game.rules import Rules, game_for
from belote_env.storage.parsing import parse_object
from belote_env.storage.record_text import deal_entries

_LONGEST_LINE = 4096
_REST_OF_LINE = re.compile(
    r'(?P<entries>"dealer": (?P<dealer>[0-3]), "deck": "(?P<deck>[^"]*)", "actions": "(?P<actions>[^"]*)"[^{}]*)'
    r'(?:, (?P<info>"info": \{.*\}))?\}\n?'
)


class Opening(NamedTuple):
    """What a line says before its deal."""

    rules: Rules
    players: tuple[str, ...]


def quick_records(
    lines: Sequence[bytes], read_opening: Callable[[str], Opening | None]
) -> Iterator[tuple[int, tuple[Deal, tuple[str, ...], dict[str, Any]]]]:
    """For each line that can be read in this way: its index, with its deal, its players and its info."""
    by_opening = defaultdict(list)
    for index, line in enumerate(lines):
        text = line.decode() if len(line) < _LONGEST_LINE and line.isascii() else ""
        if (end := text.find(', "dealer": ')) > 0 and (rest := _REST_OF_LINE.fullmatch(text, end + 2)):
            with suppress(ValueError):
                deck, info = parse_deck(rest["deck"]), _info(rest["info"])
                by_opening[text[:end]].append((index, rest, deck, info))
    for text, alike in by_opening.items():
        if opening := read_opening(text):
            indices, rests, decks, infos = zip(*alike, strict=True)
            game, dealers = game_for(opening.rules), [int(rest["dealer"]) for rest in rests]
            actions = [standard_ids(rest["actions"], game) for rest in rests]
            states = played_deals(opening.rules, decks, dealers, actions)
            for row, entries in enumerate(deal_entries(states)):
                if entries == rests[row]["entries"]:
                    yield indices[row], (deal_from(states, row), opening.players, infos[row])


def _info(entry: str | None) -> Any:
    (info,) = parse_object(f"{{{entry}}}".encode()).values() if entry else [{}]  # A further key is a ValueError.
    return info
