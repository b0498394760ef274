"""Any network's gradient for a loss on its outputs, by PyTorch and on any device."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from belote_env import Encoding
from belote_env.encoding.raw import expanded_words
from belote_env.engine.state import Array
from belote_training.models.hardware import Hardware
from belote_training.models.suits import SuitNetwork

Loss = Callable[[slice, Array], Array]
"""From some rows of a batch and the network's outputs for them, to the loss's gradient for those outputs."""

_ROW_BLOCK = 128  # PyTorch holds on to memory for every shape that it meets, so batches come in few sizes.


class Gradients(Protocol):
    def read_weights(self) -> None:
        """Follow the network, whose weights have changed."""

    def gradient(self, words: Array, loss: Loss, *, learning: bool = True) -> Tensor | None:
        """For packed observations, the gradients of the trained weights, end to end. Without `learning`, only `loss`.

        A `suits` network's outputs include the holders.
        """


class TorchGradients:
    def __init__(self, network: nn.Module, encoding: Encoding, hardware: Hardware) -> None:
        self._network, self._size, self._hardware = network, encoding.size, hardware
        self._weights = [weight for weight in network.parameters() if weight.requires_grad]
        self._options = {"with_holders": True} if isinstance(network, SuitNetwork) else {}

    def read_weights(self) -> None:
        pass

    def gradient(self, words: Array, loss: Loss, *, learning: bool = True) -> Tensor | None:
        count, device = len(words), self._hardware.device
        repeated = np.resize(words[:, : self._size // 32], (count + -count % _ROW_BLOCK, self._size // 32))
        with torch.set_grad_enabled(learning):
            inputs = torch.from_numpy(expanded_words(repeated)).to(device)
            outputs = self._hardware.forward(self._network, inputs, **self._options)[:count]
        slopes = loss(slice(0, count), np.ascontiguousarray(outputs.numpy(force=True)))
        if not learning:
            return None
        found = torch.autograd.grad(outputs, self._weights, torch.from_numpy(slopes).to(device), materialize_grads=True)
        return torch.cat([each.flatten() for each in found])
