"""The JSON of a game record's deals, written for many at once so that recording does not slow a contest."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.deal import count_bids, game_of, nth_bid
from belote_env.engine.game import CARD_NAMES
from belote_env.engine.jit import jit
from belote_env.engine.state import Array
from belote_env.game.position import RESULT_NAMES

_SPACED_CARDS = np.array([f"{name} " for name in CARD_NAMES], "S3")
_WIDTH = _SPACED_CARDS.itemsize


def entries(fields: Mapping[str, Any], **options: Any) -> str:
    """A JSON object without its braces."""
    return json.dumps(fields, **options)[1:-1]


def whole(*parts: str) -> str:
    """The object that has these `entries`."""
    return f"{{{', '.join(filter(None, parts))}}}"


def match_entries(seed: int, slot: int, episode: int, deals: Iterable[str]) -> str:
    return f'"seed": {seed}, "slot": {slot}, "episode": {episode}, "deals": [{", ".join(map(whole, deals))}]'


@jit
def _list_bids(states: Array, bids: Array, counts: Array) -> None:
    written = 0
    for row in range(len(states)):
        counts[row] = count_bids(states[row])
        for number in range(counts[row]):
            bids[written + number] = nth_bid(states[row], number)
        written += counts[row]


def deal_entries(states: Array) -> list[str]:
    """The `entries` of each engine record's deal."""
    game, texts, first_bid = game_of(states), [], 0
    bids, counts = np.empty(len(states) * game.most_bids, np.int8), np.empty(len(states), np.int64)
    _list_bids(states, bids, counts)
    bid_names = [game.action_names[bid] for bid in bids[: counts.sum()].tolist()]
    decks, plays = (_SPACED_CARDS.take(states[field], mode="clip").tobytes().decode() for field in ("deck", "plays"))
    columns = [states[field].tolist() for field in ("dealer", "num_played", "totals", "carried", "result", "scores")]
    for row, (said, dealer, played, totals, carried, result, scores) in enumerate(
        zip(counts.tolist(), *columns, strict=True)
    ):
        start = row * NUM_CARDS * _WIDTH
        actions = f"{' '.join(bid_names[first_bid : first_bid + said])} {plays[start : start + played * _WIDTH]}"
        before = f'"totals": {totals}, "carried": {carried}, ' if any(totals) or carried else ""
        after = f', "result": "{RESULT_NAMES[result]}", "scores": {scores}' if RESULT_NAMES[result] else ""
        deck = decks[start : start + NUM_CARDS * _WIDTH - 1]
        texts.append(f'"dealer": {dealer}, "deck": "{deck}", {before}"actions": "{actions.rstrip()}"{after}')
        first_bid += said
    return texts
