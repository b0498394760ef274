"""The `suits` network in NumPy. Its three plain suits share their weights, so what one learns holds for all.

docs/formats.md describes the layers. `belote_training.models.suits` computes the same function in PyTorch.
"""

from collections.abc import Mapping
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


class NumpySuitNetwork:
    """Observations in, logits out."""

    def __init__(self, weights: Mapping[str, Array], encoding: Encoding, dtype: type = np.float32) -> None:
        self._weights: dict[str, Array] = {
            name: np.ascontiguousarray(weight.T, dtype) for name, weight in weights.items()
        }
        self._residuals, self._plan = sum(name.startswith("residual") for name in weights) // 2, suit_plan(encoding)

    def _linear(self, layer: str, *inputs: Array) -> Array:
        joined = np.concatenate(inputs, -1) if len(inputs) > 1 else inputs[0]
        outputs = joined.reshape(-1, joined.shape[-1]) @ self._weights[f"{layer}.weight"]
        outputs += self._weights[f"{layer}.bias"]
        return np.asarray(outputs.reshape(*joined.shape[:-1], -1))

    def _units(self, observations: Array) -> tuple[Array, Array]:
        """The trunk's units, and each plain suit's."""
        words = observations.reshape(len(observations), -1, 32)
        by_suit = words.take(self._plan.suit_words, 1).view(np.int64)  # Eight bytes move as one.
        suits = np.ascontiguousarray(by_suit.transpose(2, 0, 1)).view(np.int8).astype(np.float32)
        table = words.take(self._plan.table_words, 1).reshape(len(words), -1).astype(np.float32)
        trump = _relu(self._linear("trump", suits[0], table))
        plain = _relu(self._linear("plain", suits[1:]) + self._linear("context", trump, table))
        led = (plain * suits[1:, :, IS_LED, None]).sum(0)
        trunk = _relu(self._linear("trunk", trump, plain.sum(0), led, table))
        for number in range(self._residuals):
            trunk += _relu(self._linear(f"residual{number}", trunk))
        shift, gate = np.split(self._linear("shared", trunk), 2, -1)
        return trunk, _relu(self._linear("own", plain) + shift) * gate

    def _places(self, observations: Array) -> Array:
        """For each suit and rank, how many live cards are stronger."""
        words = observations.reshape(len(observations), -1, 4, 8)
        live = 1 - words[:, PLAYED_WORDS].sum(1, np.float32).transpose(1, 0, 2)
        places = live @ STRONGER
        if (at := self._plan.trumpless) is not None:
            places = np.where(observations[:, at, None], live @ STRONGER[1], places)
            places = np.where(observations[:, at + 1, None], live @ STRONGER[0], places)
        return np.asarray(places, np.intp)

    def __call__(self, observations: Array) -> Array:
        (trunk, plain), width = self._units(observations), 16 + self._plan.suit_bids
        trump = self._linear("trump_actions", trunk)
        outputs = np.concatenate([trump[None, :, :width], self._linear("plain_actions", plain)])
        cards = outputs[..., :8] + np.take_along_axis(outputs[..., 8:16], self._places(observations), -1)
        logits = np.hstack([*cards, trump[:, width:], *outputs[..., 16:]])
        return np.asarray(LOGIT_SCALE * logits.take(self._plan.actions, 1))

    def holder_logits(self, observations: Array) -> Array:
        """`(N, 3, 32)`: the odds that the next seat, the partner or the seat before holds each hidden card."""
        trunk, plain = self._units(observations)
        outputs = [self._linear("trump_holders", trunk), *self._linear("plain_holders", plain)]
        return np.concatenate([suit.reshape(-1, 3, 8) for suit in outputs], -1)


def _relu(values: Array) -> Array:
    return np.maximum(values, 0, out=values)
