"""The PyTorch side of the policy architectures, and moving weights to and from policy files."""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from belote_agents.custom_network import build_custom
from belote_agents.policy import NORM_EPSILON
from belote_agents.policy_file import Architecture, PolicyFile
from belote_agents.specs import built_in_spec
from belote_env.engine.cards import NUM_ACTIONS
from belote_training.config import TrainConfig


class Network(nn.Module):
    """A built-in architecture. `belote_agents.policy.NumpyNetwork` computes the same function."""

    def __init__(self, architecture: Architecture, inputs: int, outputs: int) -> None:
        super().__init__()
        self.residual = architecture.kind == "residual"
        layers = [nn.Linear(*widths) for widths in pairwise((inputs, *architecture.hidden, outputs))]
        with torch.no_grad():
            layers[-1].weight *= 0.01  # Start from a uniform policy and a zero value.
            layers[-1].bias.zero_()
        self.layers = nn.ModuleList(layers)

    def forward(self, stream: Tensor) -> Tensor:
        *body, head = self.layers
        if self.residual:
            stream = body[0](stream)
            for inner, outer in zip(body[1::2], body[2::2], strict=True):
                stream = stream + outer(inner(_normalised(stream)).relu())
            stream = _normalised(stream)
        else:
            for layer in body:
                stream = layer(stream).relu_()
        outputs: Tensor = head(stream)
        return outputs


def _normalised(stream: Tensor) -> Tensor:
    return functional.rms_norm(stream, stream.shape[-1:], eps=NORM_EPSILON)


def build_network(architecture: Architecture, inputs: int, outputs: int) -> nn.Module:
    build: Any = build_custom if architecture.is_custom else Network
    network: nn.Module = build(architecture, inputs, outputs)
    return network


def build_actor(config: TrainConfig) -> nn.Module:
    """Float observations in, one logit for each action out."""
    return build_network(config.architecture, config.encoding.size, NUM_ACTIONS)


def build_critic(config: TrainConfig, outputs: int = 1) -> nn.Module:
    """A state with every hand in, the value for the side to act out."""
    return build_network(config.critic_architecture, config.encoding.state_size, outputs)


def load_weights(actor: nn.Module, policy: PolicyFile) -> None:
    """Copy a policy into an actor. If the actor also sees the match score, that starts with no effect."""
    weights = {name: torch.tensor(weight) for name, weight in policy.weights.items()}
    if isinstance(actor, Network):
        extra = actor.get_parameter("layers.0.weight").shape[1] - policy.encoding.size
        weights["layers.0.weight"] = functional.pad(weights["layers.0.weight"], (0, extra))
    try:
        actor.load_state_dict(weights)
    except RuntimeError as error:
        raise ValueError(f"The starting policy does not fit the network: {error}") from error


def export_policy(actor: nn.Module, config: TrainConfig, notes: dict[str, Any]) -> PolicyFile:
    """The actor as a policy. The built-in architectures are rounded to half precision."""
    weights = {name: tensor.cpu().numpy().copy() for name, tensor in actor.state_dict().items()}
    if not config.architecture.is_custom:
        weights = {name: weight.astype(np.float16) for name, weight in weights.items()}
    # A policy file may name only a built-in bot for the part that it did not learn.
    fallback = None if config.learn == "both" else built_in_spec(config.fixed_part) or built_in_spec("heuristic")
    return PolicyFile(weights, config.architecture, config.encoding, config.game_rules, config.learn, fallback, notes)
