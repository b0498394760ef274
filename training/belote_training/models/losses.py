"""The learner's mathematics, as pure functions of tensors."""

import torch
from torch import Tensor

_ILLEGAL_LOGIT = -1e4  # Finite, so that an illegal action's zero chance times its logarithm is zero.
POINTS_PER_LOGIT = 2.0  # An action that is two points worse is taken e times less often.
POINTS_OF_INTEREST = 20.0


def log_chances(logits: Tensor, mask: Tensor) -> Tensor:
    return torch.where(mask != 0, logits.float(), _ILLEGAL_LOGIT).log_softmax(-1)


def chances(log_chance: Tensor) -> Tensor:
    return log_chance.softmax(-1)  # The same as exp, which takes a slow path on the CPU when it underflows.


def entropy(log_chance: Tensor) -> Tensor:
    return -(chances(log_chance) * log_chance).sum(-1)


def sample(log_chance: Tensor, mask: Tensor, uniform: Tensor) -> tuple[Tensor, Tensor]:
    """Draw legal actions, even from a network that has gone to NaN, with one uniform number for each row."""
    cumulative = (chances(log_chance).nan_to_num(1.0).clamp(min=1e-30) * mask).cumsum(-1)
    passed = cumulative >= uniform[:, None] * cumulative[:, -1:] * (1 - 1e-6)
    action = (mask * (1 + passed)).argmax(-1)
    return action, log_chance.gather(-1, action[:, None])[:, 0]


def advantages(value: Tensor, reward: Tensor, ended: Tensor, mover: Tensor, gae_lambda: float) -> Tensor:
    """Undiscounted GAE for the side that moves at each tick.

    `value` and `mover` have one more row than the rest. The game is zero-sum, so the sum runs from side 0's point of
    view across all four seats' turns, and changes sign for side 1.
    """
    sign = 1 - 2 * (mover & 1)
    side_0_value, going = value * sign, 1 - ended.float()
    advantage = reward + going * side_0_value[1:] - side_0_value[:-1]
    for tick in reversed(range(len(reward) - 1)):
        advantage[tick] += gae_lambda * going[tick] * advantage[tick + 1]
    return advantage * sign[:-1]


def play_out_error(log_chance: Tensor, action_value: Tensor) -> Tensor:
    """Regress logits on rolled-out margins. Centring across the actions of one deal cancels the card luck.

    Actions that look far worse than the best count for less: their exact value never changes a choice.
    """
    weight = (log_chance.detach() * (POINTS_PER_LOGIT / POINTS_OF_INTEREST)).softmax(-1)
    error = POINTS_PER_LOGIT * log_chance - action_value
    centred = error - (weight * error).sum(-1, keepdim=True)
    return (weight * centred.square()).sum(-1) / POINTS_OF_INTEREST**2


def clipped_gain(log_ratio: Tensor, advantage: Tensor, clip: float) -> Tensor:
    """PPO's objective."""
    ratio = log_ratio.clamp(max=10).exp()
    return torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)
