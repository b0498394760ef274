"""Building and running a user's own PyTorch network."""

from typing import Any

from belote_agents.networks.policy_file import Architecture, PolicyFile, PolicyFileError
from belote_agents.protocol.loading import load_object
from belote_env.engine.state import Array
from belote_env.extras import import_extra


def build_custom(architecture: Architecture, inputs: int, outputs: int) -> Any:
    """Call the user's class as `Class(inputs, outputs, hidden)`."""
    torch = import_extra("torch", "train", "A custom network")
    factory = load_object(architecture.kind)
    try:
        network = factory(inputs, outputs, architecture.hidden)
    except TypeError as error:
        raise ValueError(f"{architecture.kind} must accept (inputs, outputs, hidden): {error}") from error
    if not isinstance(network, torch.nn.Module):
        raise ValueError(f"{architecture.kind} must be a torch.nn.Module, not {type(network).__name__}.")
    try:
        with torch.no_grad():
            shape = tuple(network.eval()(torch.zeros(2, inputs)).shape)
    except (RuntimeError, TypeError, AttributeError) as error:
        raise ValueError(
            f"{architecture.kind} must map a float batch of {inputs} inputs to a tensor: {error}"
        ) from error
    if shape != (2, outputs):
        raise ValueError(f"{architecture.kind} must give {outputs} outputs a row, but two rows gave the shape {shape}.")
    return network.train()


class CustomNetwork:
    """A policy's custom network: observations in, logits out."""

    def __init__(self, policy: PolicyFile) -> None:
        self._module = build_custom(policy.architecture, policy.encoding.size, policy.encoding.num_actions).eval()
        import torch

        try:
            self._module.load_state_dict({name: torch.tensor(weight) for name, weight in policy.weights.items()})
        except RuntimeError as error:
            raise PolicyFileError(f"The weights do not fit {policy.architecture.kind}: {error}") from error

    def __call__(self, observations: Array) -> Array:
        import torch

        with torch.no_grad():
            logits: Array = self._module(torch.from_numpy(observations).float()).numpy()
        return logits
