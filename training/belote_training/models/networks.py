"""The PyTorch side of the policy architectures, and loading a policy's weights into one."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from belote_agents.networks.custom import build_custom
from belote_agents.networks.policy import NORM_EPSILON
from belote_agents.networks.policy_file import Architecture, PolicyFile
from belote_training.models.suits import SuitNetwork, near_zero


class Network(nn.Module):
    """An `mlp` or a `residual` network. `belote_agents.networks.policy.NumpyNetwork` computes the same function."""

    def __init__(self, architecture: Architecture, inputs: int, outputs: int) -> None:
        super().__init__()
        self.residual = architecture.kind == "residual"
        layers = [nn.Linear(*widths) for widths in pairwise((inputs, *architecture.hidden, outputs))]
        near_zero(layers[-1])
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
    if architecture.kind == "suits":
        return SuitNetwork(inputs, architecture.hidden)
    build: Any = build_custom if architecture.is_custom else Network
    network: nn.Module = build(architecture, inputs, outputs)
    return network


def load_weights(actor: nn.Module, policy: PolicyFile) -> None:
    """Copy a policy into an actor. If the actor also sees the match score, that starts with no effect."""
    weights = {name: torch.tensor(weight) for name, weight in policy.weights.items()}
    for name, parameter in actor.named_parameters() if not policy.architecture.is_custom else ():
        weights[name] = functional.pad(weights[name], (0, parameter.shape[-1] - weights[name].shape[-1]))
    try:
        actor.load_state_dict(weights)
    except RuntimeError as error:
        raise ValueError(f"The starting policy does not fit the network: {error}") from error
