"""The PyTorch side of the policy architectures, and loading a policy's weights into one."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from belote_agents.networks.custom import build_custom
from belote_agents.networks.policy import NORM_EPSILON
from belote_agents.networks.policy_file import Architecture, PolicyFile
from belote_agents.networks.suits import suit_plan
from belote_env import Encoding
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
    """Any kind but `suits`."""
    build: Any = build_custom if architecture.is_custom else Network
    network: nn.Module = build(architecture, inputs, outputs)
    return network


def build_player(architecture: Architecture, encoding: Encoding) -> nn.Module:
    """Observations in, one logit for each action out."""
    if architecture.kind == "suits":
        return SuitNetwork(encoding, architecture.hidden)
    return build_network(architecture, encoding.size, encoding.num_actions)


def load_weights(actor: nn.Module, policy: PolicyFile, encoding: Encoding) -> None:
    """Copy a policy into an actor that reads `encoding`. What only the actor sees starts with no effect."""
    weights = {name: torch.tensor(weight) for name, weight in policy.weights.items()}
    if not policy.architecture.is_custom and encoding != policy.encoding:
        ours, theirs = (_inputs_by_layer(policy.architecture, each) for each in (encoding, policy.encoding))
        for layer, inputs in ours.items():
            columns = {label: column for column, label in enumerate(theirs[layer])}
            padded = functional.pad(weights[f"{layer}.weight"], (0, 1))
            weights[f"{layer}.weight"] = padded[:, [columns.get(label, -1) for label in inputs]]
    try:
        actor.load_state_dict(weights)
    except RuntimeError as error:
        raise ValueError(f"The starting policy does not fit the network: {error}") from error


def _inputs_by_layer(architecture: Architecture, encoding: Encoding) -> dict[str, list[str]]:
    """A label for each input of the layers that read the observation."""
    entries = np.array([f"{name} {at}" for name, shape in encoding.parts.items() for at in range(math.prod(shape))])
    if architecture.kind != "suits":
        return {"layers.0": entries.tolist()}
    words, plan, width = entries.reshape(-1, 32), suit_plan(encoding), architecture.hidden[0]
    suit, table = words[plan.suit_words, :8].ravel().tolist(), words[plan.table_words].ravel().tolist()
    units = list(map(str, range(3 * width)))
    return {"trump": suit + table, "plain": suit, "context": units[:width] + table, "trunk": units + table}
