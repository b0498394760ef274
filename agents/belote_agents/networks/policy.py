"""Playing a trained policy with NumPy alone."""

from collections.abc import Callable

import numpy as np

from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.suits import NumpySuitNetwork
from belote_agents.protocol.agent import BatchedAgent
from belote_env import Views
from belote_env.engine.cards import NUM_ACTIONS
from belote_env.engine.state import Array

NORM_EPSILON = 1e-6


class NumpyNetwork:
    """An `mlp` or a `residual` network: observations in, logits out."""

    def __init__(self, policy: PolicyFile) -> None:
        self._residual = policy.architecture.kind == "residual"
        self._layers = [
            (
                np.ascontiguousarray(policy.weights[f"layers.{layer}.weight"].T, np.float32),
                policy.weights[f"layers.{layer}.bias"].astype(np.float32),
            )
            for layer in range(len(policy.architecture.hidden) + 1)
        ]

    def _linear(self, layer: int, inputs: Array) -> Array:
        weight, bias = self._layers[layer]
        outputs: Array = inputs @ weight
        outputs += bias
        return outputs

    def __call__(self, observations: Array) -> Array:
        last = len(self._layers) - 1
        stream = observations.astype(np.float32)
        if not self._residual:
            for layer in range(last):
                stream = np.maximum(self._linear(layer, stream), 0)
            return self._linear(last, stream)
        stream = self._linear(0, stream)
        for layer in range(1, last, 2):
            stream += self._linear(layer + 1, np.maximum(self._linear(layer, _normalised(stream)), 0))
        return self._linear(last, _normalised(stream))


def _normalised(stream: Array) -> Array:
    mean_square = np.einsum("ij,ij->i", stream, stream)[:, None] / stream.shape[1]
    return np.asarray(stream / np.sqrt(mean_square + NORM_EPSILON))


def _network(policy: PolicyFile, allow_code: bool) -> Callable[[Array], Array]:
    if policy.architecture.kind == "suits":
        return NumpySuitNetwork(policy.weights)
    if not policy.architecture.is_custom:
        return NumpyNetwork(policy)
    if not allow_code:
        raise ValueError(
            f"This policy uses the custom network {policy.architecture.kind!r}, and loading it runs that code. "
            "If you trust it, pass --allow-code (allow_code=True in Python)."
        )
    from belote_agents.networks.custom import CustomNetwork

    return CustomNetwork(policy)


class PolicyAgent(BatchedAgent):
    """Plays a policy's most likely action, or samples one if `temperature` is above zero."""

    def __init__(
        self, policy: PolicyFile, seed: int = 0, *, temperature: float = 0.0, allow_code: bool = False
    ) -> None:
        self.encoding = policy.encoding
        self._network = _network(policy, allow_code)
        self.sample_with(seed, temperature)

    def sample_with(self, seed: int, temperature: float) -> None:
        if not 0 <= temperature < np.inf:
            raise ValueError(f"The temperature must be zero or more, not {temperature}.")
        self._temperature = temperature
        self._random = np.random.default_rng(seed) if temperature else None

    def _logits(self, views: Views) -> Array:
        """In the encoding's suit order, with minus infinity for illegal actions. Forced moves skip the network."""
        observations, masks = views.encode(self.encoding)
        logits = np.where(masks, np.float32(0), -np.float32(np.inf))
        choices = np.flatnonzero(masks.sum(axis=1) > 1)
        if len(choices):
            logits[choices] += self._network(observations[choices])
        return logits

    def act_batch(self, views: Views) -> Array:
        logits = self._logits(views)
        if self._random is not None:
            logits = logits + self._temperature * self._random.gumbel(size=logits.shape)
        return views.absolute(logits.argmax(axis=1), self.encoding)

    def probabilities(self, views: Views) -> Array:
        """The network's preferences, by absolute action id, at the agent's temperature or else at 1."""
        logits = self._logits(views) / (self._temperature or 1.0)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances, rows = np.empty_like(odds), np.arange(len(views))
        for action in range(NUM_ACTIONS):
            chances[rows, views.absolute(np.full(len(views), action), self.encoding)] = odds[:, action]
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))
