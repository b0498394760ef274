"""A run's networks, and the policy file that its actor becomes."""

from typing import Any

import numpy as np
from torch import nn

from belote_agents.networks.policy_file import PolicyFile
from belote_agents.registry.specs import built_in_spec
from belote_training.models.networks import build_network, build_player
from belote_training.run.config import TrainConfig


def build_actor(config: TrainConfig) -> nn.Module:
    """Float observations in, one logit for each action out."""
    return build_player(config.architecture, config.encoding)


def build_critic(config: TrainConfig, outputs: int = 1) -> nn.Module:
    """A state with every hand in, the value for the side to act out."""
    return build_network(config.critic_architecture, config.encoding.state_size, outputs)


def export_policy(actor: nn.Module, config: TrainConfig, notes: dict[str, Any]) -> PolicyFile:
    """The actor as a policy. The built-in architectures are rounded to half precision."""
    weights = {name: tensor.cpu().numpy().copy() for name, tensor in actor.state_dict().items()}
    if not config.architecture.is_custom:
        weights = {name: weight.astype(np.float16) for name, weight in weights.items()}
    # A policy file may name only a built-in bot for the part that it did not learn.
    fallback = None if config.learn == "both" else built_in_spec(config.fixed_part) or built_in_spec("heuristic")
    return PolicyFile(weights, config.architecture, config.encoding, config.game_rules, config.learn, fallback, notes)
