"""Playing a trained policy with no PyTorch."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
import safetensors.numpy

from belote_agents.networks.fallback import Carried, LeftOut
from belote_agents.networks.onnx_policy import Behaviour, OnnxPolicy
from belote_agents.networks.outputs import Memory, checked_scores
from belote_agents.networks.player_model import for_another_thread, player_model, score_views
from belote_agents.networks.policy_file import PolicyFile, is_onnx
from belote_agents.networks.scoring import ScoringAgent
from belote_agents.protocol.traits import require_game
from belote_env import Views
from belote_env.engine.actions import FIRST_BID
from belote_env.engine.cards import NO_TRUMP
from belote_env.engine.state import Array
from belote_env.game.raw import game_in, records_of
from belote_env.game.rules import game_for

NORM_EPSILON = 1e-6
Policy: TypeAlias = PolicyFile | OnnxPolicy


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
    if not policy.architecture.is_custom:
        return NumpyNetwork(policy)
    if not allow_code:
        raise ValueError(
            f"This policy uses the custom network {policy.architecture.kind!r}, and loading it runs that code. "
            "If you trust it, pass --allow-code (allow_code=True in Python)."
        )
    from belote_agents.networks.custom import CustomNetwork

    return CustomNetwork(policy)


def knows_no_trump(policy: Policy) -> bool:
    return any(rules.no_trump for rules in (policy.rules, *(policy.variants if isinstance(policy, PolicyFile) else ())))


class PolicyAgent(ScoringAgent):
    def __init__(
        self, policy: Policy, seed: int = 0, *, temperature: float | None = None, allow_code: bool = False
    ) -> None:
        """With no `temperature`, it takes the one in its file."""
        self._graph = policy if isinstance(policy, OnnxPolicy) else None
        behaviour = self._graph.behaviour if self._graph else Behaviour("logits")
        self.output, stored, self.first_memory, self.memory_lasts = behaviour
        super().__init__(policy.encoding, seed, stored if temperature is None else temperature)
        if self.temperature:
            self.require_output()
        self._model = None
        if isinstance(policy, PolicyFile) and policy.architecture.kind == "suits":
            self._model = player_model(policy)
        elif isinstance(policy, PolicyFile):
            self._network, self._may_give_nan = _network(policy, allow_code), policy.architecture.is_custom
        self.learned_game = policy.encoding.game
        # Its scores for strains that it never met mean nothing.
        strains = enumerate((bid.strain or 0 for bid in game_for(policy.rules).bids), FIRST_BID)
        knows_all = knows_no_trump(policy)
        self._unlearned = np.array([bid for bid, strain in strains if strain >= NO_TRUMP and not knows_all], int)

    def _logits(self, views: Views) -> Array:
        require_game("This policy", self.learned_game, game_in(views).name)
        if self._model is None:
            return super()._logits(views)
        logits = np.empty((len(views), len(self._model.logits)), np.float32)
        score_views(records_of(views), for_another_thread(self._model), logits)  # Threads may share this agent.
        if len(self._unlearned):
            logits[:, self._unlearned] = -np.inf
        return logits

    def _encode(self, views: Views) -> tuple[Array, Array]:
        observations, masks = super()._encode(views)
        if len(self._unlearned):
            masks[:, self._unlearned] = 0
        return observations, masks

    def step(self, views: Views, memory: Memory) -> tuple[Array, Memory]:
        require_game("This policy", self.learned_game, game_in(views).name)
        return super().step(views, memory)

    def _scores(self, observations: Array, masks: Array, memory: Memory) -> tuple[Array, Memory]:
        if self._graph:
            scores, memory = self._graph.step(observations, memory)
            return checked_scores(scores, masks, self.__name__, self.output), memory
        scores = self._network(observations)
        return checked_scores(scores, masks, self.__name__) if self._may_give_nan else scores, ()


def read_policy(path: Path) -> Policy:
    return OnnxPolicy.load(path) if is_onnx(path) else PolicyFile.load(path)


def carry(policy: Policy, options: str) -> Carried:
    """A policy as another's fallback. It will never need its own, which is dropped."""
    fallback = None if policy.fallback is None else LeftOut()
    if isinstance(policy, OnnxPolicy):
        alone = OnnxPolicy.of(policy.content, policy.encoding, policy.rules, policy.learned, fallback, policy.behaviour)
        return Carried(alone.content, None, options)
    header, tensors = replace(policy, fallback=fallback).parts()
    return Carried(safetensors.numpy.save(tensors), header, options)


@lru_cache(maxsize=8)  # A contest builds a bot anew for each seat.
def read_carried(carried: Carried) -> Policy:
    if carried.header is None:
        return OnnxPolicy.from_bytes(carried.content)
    return PolicyFile.from_parts(carried.header, safetensors.numpy.load(carried.content))


def custom_networks(policy: Policy) -> list[str]:
    """The classes that playing a policy imports, for its own network and for one that it carries."""
    policies = [policy, *([read_carried(policy.fallback)] if isinstance(policy.fallback, Carried) else [])]
    return [each.architecture.kind for each in policies if isinstance(each, PolicyFile) and each.architecture.is_custom]
