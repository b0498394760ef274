"""Named tensors, as checkpoints hold them."""

from collections.abc import Mapping

import torch
from torch import Tensor

Tensors = dict[str, Tensor]


def prefixed(prefix: str, tensors: Mapping[str, Tensor]) -> Tensors:
    return {f"{prefix}/{name}": tensor for name, tensor in tensors.items()}


def section(prefix: str, tensors: Mapping[str, Tensor]) -> Tensors:
    """The reverse of `prefixed`."""
    return {name.removeprefix(f"{prefix}/"): value for name, value in tensors.items() if name.startswith(f"{prefix}/")}


def optimizer_state(optimizer: torch.optim.Optimizer) -> Tensors:
    moments = optimizer.state_dict()["state"]
    return {f"{index}/{name}": tensor for index, entry in moments.items() for name, tensor in entry.items()}


def load_optimizer_state(optimizer: torch.optim.Optimizer, tensors: Tensors) -> None:
    indices = {int(name.partition("/")[0]) for name in tensors}
    moments = {index: section(str(index), tensors) for index in indices}
    optimizer.load_state_dict({"state": moments, "param_groups": optimizer.state_dict()["param_groups"]})
