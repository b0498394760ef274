"""The `suits` network's plan. Its three plain suits share their weights, so what one learns holds for all.

docs/formats.md describes the layers. `suit_model` computes them in compiled code, and training in PyTorch.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from belote_env import Encoding, split_observation
from belote_env.encoding.layouts import suit_words
from belote_env.engine.actions import FIRST_BID, PASS
from belote_env.engine.cards import NO_TRUMP, PLAIN_ORDER, TRUMP_ORDER
from belote_env.engine.deal import GAMES_BY_NAME
from belote_env.engine.state import Array

PLAYED_WORDS = slice(2, 6)  # Of an observation's words of 32 bits.
IS_LED = -8  # Within a suit's inputs.
LOGIT_SCALE = 3.0  # Logits span tens of units, which small weights would take long to reach.

# `STRONGER[suit, a, b]`: whether rank a beats rank b, with trumps first.
STRONGER = np.array(
    [
        [[order.index(a) > order.index(b) for b in range(8)] for a in range(8)]
        for order in (TRUMP_ORDER, *[PLAIN_ORDER] * 3)
    ],
    np.float32,
)


class SuitPlan(NamedTuple):
    """Where a `per_suit` encoding has what belongs to a suit, and what belongs to the whole table."""

    suit_words: Array
    table_words: Array
    suit_bids: int  # How many each suit has.
    actions: Array  # For each action, its place among: the cards, the calls that name no suit, and each suit's bids.
    trumpless: int | None  # The entry that says no-trump, if there is one. The next says all-trump.


@cache
def suit_plan(encoding: Encoding) -> SuitPlan:
    by_suit, bids = np.array(suit_words(encoding)), GAMES_BY_NAME[encoding.game].bids
    suits = np.array([-1 if bid.strain is None or bid.strain >= NO_TRUMP else bid.strain for bid in bids])
    places = np.concatenate([np.arange(FIRST_BID), FIRST_BID + np.argsort(suits, kind="stable")])
    trumpless = split_observation(np.arange(encoding.size)).get("trumpless", [None])[0]
    return SuitPlan(
        np.flatnonzero(by_suit), np.flatnonzero(~by_suit), int(sum(suits == 0)), np.argsort(places), trumpless
    )


def suit_layers(encoding: Encoding, hidden: tuple[int, ...]) -> dict[str, tuple[int, int]]:
    """Each layer's number of inputs and outputs."""
    (suit, *trunk, head), plan = hidden, suit_plan(encoding)
    inputs, table = 8 * len(plan.suit_words), 32 * len(plan.table_words)
    outputs = 16 + plan.suit_bids  # By rank, by place among the live cards, and the suit's bids.
    return {
        "trump": (inputs + table, suit),
        "plain": (inputs, suit),
        "context": (suit + table, suit),
        "trunk": (3 * suit + table, trunk[0]),
        **{f"residual{number}": (width, width) for number, width in enumerate(trunk[1:])},
        "own": (suit, head),
        "shared": (trunk[0], 2 * head),
        "trump_actions": (
            trunk[0],
            outputs + encoding.num_actions - PASS - 4 * plan.suit_bids,
        ),  # Then the other calls.
        "plain_actions": (head, outputs),
        "trump_holders": (trunk[0], 24),  # By seat and rank.
        "plain_holders": (head, 24),
    }
