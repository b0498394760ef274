"""The optimiser: Muon for hidden weight matrices, Adam for the rest.

PyTorch's own Muon computes in bfloat16 only, which crawls on CPUs without it, and takes one matrix at a time.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from belote_training.models.tensors import Tensors

LARGEST_NORM = 1.0  # Of a gradient.
_MOMENTUM = 0.9
_WEIGHT_DECAY = 0.1
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # Coefficients from Jordan et al., "Muon" (2024).
_SMALLEST_MATRIX = 64  # Narrower ones are output heads.
_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.99, "eps": 1e-8, "weight_decay": 0.0, "amsgrad": False}
_ADAM_STEP_SIZE = 0.2  # The typical size of an Adam update, which lets both share one learning rate.
# A dead unit's momentum decays for ever. Its products would be subnormal, which some CPUs compute many times slower.
_NEGLIGIBLE = 1e-12


def orthogonalised(matrices: Tensor) -> Tensor:
    """Push the singular values of a stack of matrices towards 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    a, b, c = _NEWTON_SCHULZ
    x: Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon:
    def __init__(self, parameters: Iterable[nn.Parameter], dtype: torch.dtype) -> None:
        self.parameters = [parameter for parameter in parameters if parameter.requires_grad]
        self._dtype = dtype
        matrices = [p for p in self.parameters if p.ndim == 2 and min(p.shape) >= _SMALLEST_MATRIX]
        self._stacks = [list(same) for _, same in groupby(sorted(matrices, key=Tensor.size), Tensor.size)]
        self._momenta = [torch.zeros_like(torch.stack(list(stack))) for stack in self._stacks]
        self._others: list[Tensor] = [p for p in self.parameters if not any(p is matrix for matrix in matrices)]
        # Kept here, because making any of PyTorch's optimisers imports its compiler, which takes seconds.
        self._moments = [
            {
                "exp_avg": torch.zeros_like(p),
                "exp_avg_sq": torch.zeros_like(p),
                "step": torch.zeros((), device=p.device),
            }
            for p in self._others
        ]

    def step(self, learning_rate: float) -> None:
        """Apply the gradients and clear them."""
        nn.utils.clip_grad_norm_(self.parameters, LARGEST_NORM)
        for update in self.updates(learning_rate):
            update()

    def updates(self, learning_rate: float) -> list[Callable[[], None]]:
        """A step for gradients that are already clipped, as jobs that threads may share. The longest comes first."""
        stacks = sorted(zip(self._stacks, self._momenta, strict=True), key=lambda each: -each[1].numel())
        return [
            *(partial(self._update_stack, *each, learning_rate) for each in stacks),
            partial(self._update_others, learning_rate),
        ]

    @torch.no_grad()
    def _update_stack(self, stack: list[nn.Parameter], momentum: Tensor, learning_rate: float) -> None:
        gradient = torch.stack([torch.zeros_like(p) if p.grad is None else p.grad for p in stack])
        torch.hardshrink(momentum.lerp_(gradient, 1 - _MOMENTUM), _NEGLIGIBLE, out=momentum)
        updates = orthogonalised(gradient.lerp_(momentum, _MOMENTUM).to(self._dtype))
        rate = learning_rate * _ADAM_STEP_SIZE * max(updates.shape[1:]) ** 0.5
        for parameter, update in zip(stack, updates, strict=True):
            parameter.mul_(1 - learning_rate * _WEIGHT_DECAY).add_(update.contiguous(), alpha=-rate)
            parameter.grad = None

    @torch.no_grad()
    def _update_others(self, learning_rate: float) -> None:
        rows = zip(self._others, self._moments, strict=True)
        if used := [(p, p.grad, *moments.values()) for p, moments in rows if p.grad is not None]:
            weights, gradients, means, squares, steps = map(list, zip(*used, strict=True))
            adam(weights, gradients, means, squares, [], steps, fused=True, lr=learning_rate, maximize=False, **_ADAM)
        for parameter in self._others:
            parameter.grad = None

    def state(self) -> Tensors:
        momenta = {f"momentum/{index}": momentum for index, momentum in enumerate(self._momenta)}
        return momenta | {f"adam/{at}/{name}": each[name] for at, each in enumerate(self._moments) for name in each}

    def load_state(self, state: Tensors) -> None:
        for name, tensor in self.state().items():
            if name.startswith("adam/") and name not in state:  # A checkpoint may lack the moments that are still zero.
                tensor.zero_()
            else:
                tensor.copy_(state[name])
