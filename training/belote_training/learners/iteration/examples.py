"""What the iteration learner learns from."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

_LEAST_NOISE = 5.0  # In points.


class Examples(NamedTuple):
    """Decisions, with every action in the actor's suit order."""

    state: Tensor  # The observation, then the hidden cards.
    compact: Tensor  # What a rollout policy sees.
    mask: Tensor
    code: Tensor  # Who decided, as the table numbers them.
    played: Tensor
    worth: Tensor  # By action, for the learner's decisions.
    valued: Tensor  # The legal actions whose worth was found, if any was.
    stage: Tensor  # 0 for a bid, and from 1 the number of the trick.

    def to(self, device: torch.device) -> "Examples":
        return Examples(*(tensor.to(device) for tensor in self))

    def weights(self) -> Tensor:
        """Luck swamps a bid's worth and barely touches a late card's, so the noisy stages of a deal count for less."""
        own, choices = self.valued.sum(-1) > 1, self.valued.sum(-1).clamp(min=1)
        variance = self.worth.square().sum(-1) / choices - (self.worth.sum(-1) / choices).square()
        in_stage = (functional.one_hot(self.stage, 9) * own[:, None]).float()
        noise = (variance.clamp(min=0) @ in_stage / in_stage.sum(0).clamp(min=1)).sqrt()
        return in_stage @ (1 / (_LEAST_NOISE + noise))
