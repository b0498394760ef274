"""A `suits` policy's second head: who holds each hidden card."""

from collections.abc import Mapping

import numpy as np

from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.suits import IS_LED, suit_plan
from belote_agents.protocol.traits import require_game
from belote_env import Encoding, View, split_observation
from belote_env.encoding.raw import encoded_actions, observe
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.deal import game_of
from belote_env.engine.state import Array, take_states
from belote_env.game.raw import records_of


class _HolderNetwork:
    """Processors round single precision differently enough to change a sampled deal, so this runs in double."""

    def __init__(self, weights: Mapping[str, Array], encoding: Encoding) -> None:
        self._weights: dict[str, Array] = {
            name: np.ascontiguousarray(weight.T, np.float64) for name, weight in weights.items()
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

    def holder_logits(self, observations: Array) -> Array:
        """`(N, 3, 32)`: the odds that the next seat, the partner or the seat before holds each hidden card."""
        trunk, plain = self._units(observations)
        outputs = [self._linear("trump_holders", trunk), *self._linear("plain_holders", plain)]
        return np.concatenate([suit.reshape(-1, 3, 8) for suit in outputs], -1)


def _relu(values: Array) -> Array:
    return np.maximum(values, 0, out=values)


class HolderHead:
    def __init__(self, policy: PolicyFile) -> None:
        if policy.architecture.kind != "suits":
            raise ValueError(f"Only a suits network predicts the hidden cards, and this is {policy.architecture.kind}.")
        self._network, self._encoding = _HolderNetwork(policy.weights, policy.encoding), policy.encoding

    def chances(self, view: View) -> Array:
        """`(3, 32)`: the chance that the next seat, the partner or the seat before has each card.

        Where the rules exclude a holder, and for the cards that the seat has seen, it is zero.
        """
        return np.asarray(self.chances_in(records_of(view), np.full(1, view.seat))[0])

    def chances_in(self, views: Array, seats: Array) -> Array:
        """The same for the records of many views."""
        require_game("This policy", self._encoding.game, game_of(views).name)
        observations, _ = observe(views, seats, self._encoding)
        logits = self._network.holder_logits(observations)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True)) * split_observation(observations)["possible"]
        shares = np.divide(odds, odds.sum(axis=1, keepdims=True), out=odds, where=odds > 0)
        positions = take_states(views, np.arange(len(views)).repeat(NUM_CARDS))
        positions["to_act"] = seats.repeat(NUM_CARDS)  # Whose suit order it is.
        cards = encoded_actions(positions, np.tile(np.arange(NUM_CARDS), len(views)), self._encoding)
        return np.take_along_axis(shares, cards.reshape(-1, 1, NUM_CARDS), axis=2)
