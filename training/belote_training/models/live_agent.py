"""A network that is still learning, as an agent."""

from collections.abc import Sequence
from typing import Any, Self

import torch
from torch import nn

from belote_agents.protocol.agent import BatchedAgent
from belote_env.encoding.layouts import Encoding
from belote_env.engine.state import Array
from belote_env.game.view import View, as_views
from belote_training.models import losses


class NetworkAgent(BatchedAgent):
    """Samples from a live actor, with PyTorch's global generator."""

    def __init__(self, actor: nn.Module, encoding: Encoding, device: torch.device) -> None:
        self._actor, self._encoding, self._device = actor, encoding, device

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Paired with an agent that is copied for each seat, it must still follow the one actor."""
        return self

    @torch.no_grad()
    def act_batch(self, views: Sequence[View]) -> Array:
        views = as_views(views)
        device = self._device
        observations, masks = (torch.from_numpy(array).to(device) for array in views.encode(self._encoding))
        # Full precision, because bfloat16 builds a new kernel for each of these ever-changing batch sizes.
        log_chances = losses.log_chances(self._actor.eval()(observations.float()), masks)
        actions, _ = losses.sample(log_chances, masks, torch.rand(len(views), device=device))
        return views.absolute(actions.cpu().numpy(), self._encoding)
