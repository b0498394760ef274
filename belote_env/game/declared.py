"""Adding what a player says was announced and shown to a position that was rebuilt from its history."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from belote_env.checks import unknown, whole_number
from belote_env.engine.deal import score_deal
from belote_env.engine.declarations.hands import KINDS, declarations_in, kind_names
from belote_env.engine.declarations.play import RECORD, SHOWN_WITH, held_by, show
from belote_env.engine.state import NOBODY, Array, State, as_bytes, conceal
from belote_env.game.hands import read_hand
from belote_env.game.notation import listed, names
from belote_env.game.words import RANKS_BY_WORD, plain
from belote_env.sharing.declarations import can_be_dealt

BySeat: TypeAlias = Mapping[int, Any] | Sequence[Any]

_NOTHING = ("none", "nothing", "rien")
_KINDS_BY_WORD = {kind: index for index, kind in enumerate(KINDS)} | {"quarte": 1, "50": 1, "quinte": 2, "100": 2}


def with_declarations(plain_states: Array, seat: int, announced: BySeat | None, shown: BySeat | None) -> Array:
    """The record under the switch `declarations`. Whatever is not public yet is ignored."""
    states = np.zeros(1, RECORD)
    as_bytes(states)[:, -plain_states.itemsize :] = as_bytes(plain_states)
    state = states[0]
    conceal(state, seat)
    state["announced"] = NOBODY
    if not state["num_played"]:
        return states
    _announce(state, seat, _by_seat("announced", announced))
    if state["num_played"] > SHOWN_WITH:
        _show(state, seat, None if shown is None else _by_seat("shown", shown))
    if not can_be_dealt(state, seat):
        raise ValueError(
            "No deal fits these declarations with this hand and these cards played. Check what was announced, and "
            "that the side with the best declaration showed the cards of all of its own."
        )
    if state["num_played"] == len(state["plays"]):
        score_deal(state)
    return states


def refuse_declarations(announced: BySeat | None, shown: BySeat | None) -> None:
    if any([*_by_seat("announced", announced).values(), *_by_seat("shown", shown).values()]):
        raise ValueError("Under these rules nobody declares. Leave that out, or choose the ffb-declarations rules.")


def _by_seat(name: str, given: BySeat | None) -> dict[int, Any]:
    if isinstance(given, list | tuple) and len(given) == 4:
        given = dict(enumerate(given))
    if not isinstance(given, Mapping | None):
        raise ValueError(
            f"{name} is a list with an entry for each of the four seats, or a dict by seat, not {given!r}."
        )
    return {
        whole_number(f"A seat in {name}", seat, 0, 3): said for seat, said in (given or {}).items() if said is not None
    }


def _kinds(said: Any) -> int:
    """Heights, as in `carré de valets`, are not public, and are dropped."""
    text = said if isinstance(said, str) else " ".join(map(str, listed(said, "Kinds are text or a list")))
    words = [
        word for word in map(plain, re.split(r"[\s,;+&]+", text)) if word not in ("", *_NOTHING, "and", "et", "au")
    ]
    words = [word for word in words if word in _KINDS_BY_WORD or not {word, word[:-1]} & RANKS_BY_WORD.keys()]
    for word in words:
        if word not in _KINDS_BY_WORD:
            raise unknown("kind of declaration", word, (*KINDS, "none"))
    if len(words) > 2:
        raise ValueError(f"Eight cards hold at most two declarations, not {said!r}.")
    return sum(1 << 2 * _KINDS_BY_WORD[word] for word in words)


def _announce(state: State, seat: int, announced: dict[int, Any]) -> None:
    own = held_by(state, seat).kinds
    for speaker in np.flatnonzero(state["played"]).tolist():
        if speaker != seat and speaker not in announced:
            raise ValueError(
                f"Under these rules everyone heard what seat {speaker} announced with its first card. Say so, as in "
                f"announced={{{speaker}: 'tierce'}} or {{{speaker}: 'none'}} (--announced {speaker}=none)."
            )
        state["announced"][speaker] = kinds = _kinds(announced[speaker]) if speaker in announced else own
        if speaker == seat and kinds != own:
            held = " and ".join(kind_names(own)) or "nothing"
            raise ValueError(f"Every seat declares all that it holds, and the hand of seat {seat} holds {held}.")


def _show(state: State, seat: int, shown: dict[int, Any] | None) -> None:
    if shown is None and np.delete(state["announced"], seat).any():
        raise ValueError(
            "Under these rules everyone saw the winning declarations with the first card of the second trick. Say "
            "which, as in shown={1: '7S 8S 9S'} (--shown '1=7S 8S 9S'), or shown={} (--shown none) after an exact tie."
        )
    cards = {seat: held_by(state, seat).cards} if shown is None else {}
    for holder, said in (shown or {}).items():
        ids = set(read_hand(said))
        cards[holder] = sum(1 << card for card in ids)
        found = declarations_in(cards[holder], state["trump"])
        if ids and (found.cards != cards[holder] or found.kinds != state["announced"][holder]):
            kinds = " and ".join(kind_names(state["announced"][holder])) or "nothing"
            raise ValueError(f"Seat {holder} announced {kinds}, so it cannot have shown {names(sorted(ids))}.")
    if cards.get(seat ^ 2):
        cards.setdefault(seat, held_by(state, seat).cards)
    if len({holder % 2 for holder in cards if cards[holder]}) > 1:
        raise ValueError("Only the side with the best declaration shows its cards, but these are of both sides.")
    for holder, its_cards in cards.items():
        show(state, holder, its_cards)
