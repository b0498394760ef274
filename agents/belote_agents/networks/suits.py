"""The `suits` network in NumPy. Its three plain suits share their weights, so what one learns holds for all.

docs/formats.md describes the layers. `belote_training.models.suits` computes the same function in PyTorch.
"""

from collections.abc import Mapping

import numpy as np

from belote_env.engine.cards import PLAIN_ORDER, TRUMP_ORDER
from belote_env.engine.state import Array

# Where things are in a `per_suit` observation, in words of 32 bits. Every other word has a byte for each suit.
PLAYED_WORDS, TABLE_WORDS, SUIT_WORDS_END = slice(2, 6), slice(13, 16), 32
SUIT_INPUTS = 8 * (SUIT_WORDS_END - 3)
IS_LED = SUIT_INPUTS - 8  # Within a suit's inputs.
LOGIT_SCALE = 3.0  # Logits span tens of units, which small weights would take long to reach.

# `STRONGER[suit, a, b]`: whether rank a beats rank b, with trumps first.
STRONGER = np.array(
    [
        [[order.index(a) > order.index(b) for b in range(8)] for a in range(8)]
        for order in (TRUMP_ORDER, *[PLAIN_ORDER] * 3)
    ],
    np.float32,
)


def suit_layers(inputs: int, hidden: tuple[int, ...]) -> dict[str, tuple[int, int]]:
    """Each layer's number of inputs and outputs."""
    (suit, *trunk, head), table = hidden, inputs - 4 * SUIT_INPUTS
    return {
        "trump": (SUIT_INPUTS + table, suit),
        "plain": (SUIT_INPUTS, suit),
        "context": (suit + table, suit),
        "trunk": (3 * suit + table, trunk[0]),
        **{f"residual{number}": (width, width) for number, width in enumerate(trunk[1:])},
        "own": (suit, head),
        "shared": (trunk[0], 2 * head),
        "trump_actions": (trunk[0], 18),  # By rank, by place among the live cards, the take, and the pass.
        "plain_actions": (head, 17),
        "trump_holders": (trunk[0], 24),  # By seat and rank.
        "plain_holders": (head, 24),
    }


class NumpySuitNetwork:
    """Observations in, logits out."""

    def __init__(self, weights: Mapping[str, Array], dtype: type = np.float32) -> None:
        self._weights: dict[str, Array] = {
            name: np.ascontiguousarray(weight.T, dtype) for name, weight in weights.items()
        }
        self._residuals = sum(name.startswith("residual") for name in weights) // 2

    def _linear(self, layer: str, *inputs: Array) -> Array:
        joined = np.concatenate(inputs, -1) if len(inputs) > 1 else inputs[0]
        outputs = joined.reshape(-1, joined.shape[-1]) @ self._weights[f"{layer}.weight"]
        outputs += self._weights[f"{layer}.bias"]
        return np.asarray(outputs.reshape(*joined.shape[:-1], -1))

    def _units(self, observations: Array) -> tuple[Array, Array]:
        """The trunk's units, and each plain suit's."""
        words = observations.reshape(len(observations), -1, 32)
        by_suit = np.delete(words[:, :SUIT_WORDS_END], TABLE_WORDS, 1).view(np.int64)  # Eight bytes move as one.
        suits = np.ascontiguousarray(by_suit.transpose(2, 0, 1)).view(np.int8).astype(np.float32)
        table = np.hstack([words[:, TABLE_WORDS], words[:, SUIT_WORDS_END:]]).reshape(len(words), -1).astype(np.float32)
        trump = _relu(self._linear("trump", suits[0], table))
        plain = _relu(self._linear("plain", suits[1:]) + self._linear("context", trump, table))
        led = (plain * suits[1:, :, IS_LED, None]).sum(0)
        trunk = _relu(self._linear("trunk", trump, plain.sum(0), led, table))
        for number in range(self._residuals):
            trunk += _relu(self._linear(f"residual{number}", trunk))
        shift, gate = np.split(self._linear("shared", trunk), 2, -1)
        return trunk, _relu(self._linear("own", plain) + shift) * gate

    def __call__(self, observations: Array) -> Array:
        trunk, plain = self._units(observations)
        trump = self._linear("trump_actions", trunk)
        outputs = np.concatenate([trump[None, :, :17], self._linear("plain_actions", plain)])
        live = 1 - observations.reshape(len(trunk), -1, 4, 8)[:, PLAYED_WORDS].sum(1, np.float32).transpose(1, 0, 2)
        cards = outputs[..., :8] + np.take_along_axis(outputs[..., 8:16], (live @ STRONGER).astype(np.intp), -1)
        return np.asarray(LOGIT_SCALE * np.hstack([*cards, trump[:, 17:], outputs[..., 16].T]))

    def holder_logits(self, observations: Array) -> Array:
        """`(N, 3, 32)`: the odds that the next seat, the partner or the seat before holds each hidden card."""
        trunk, plain = self._units(observations)
        outputs = [self._linear("trump_holders", trunk), *self._linear("plain_holders", plain)]
        return np.concatenate([suit.reshape(-1, 3, 8) for suit in outputs], -1)


def _relu(values: Array) -> Array:
    return np.maximum(values, 0, out=values)
