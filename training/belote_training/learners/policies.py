"""A run's networks, and the policy file that its actor becomes."""

from typing import Any

import numpy as np
from torch import nn

from belote_agents.networks.policy_file import PolicyFile
from belote_agents.registry.halves import fallback_for
from belote_training.learners.config import TrainConfig
from belote_training.learners.ppo_settings import PpoConfig
from belote_training.models.networks import build_network, build_player


def build_actor(config: TrainConfig) -> nn.Module:
    """Float observations in, one logit for each action out."""
    return build_player(config.architecture, config.encoding)


def build_critic(config: PpoConfig, outputs: int = 1) -> nn.Module:
    """A state with every hand in, the value for the side to act out."""
    return build_network(config.critic_architecture, config.encoding.state_size, outputs)


def export_policy(actor: nn.Module, config: TrainConfig, notes: dict[str, Any]) -> PolicyFile:
    """The actor as a policy. The built-in architectures are rounded to half precision."""
    weights = {name: tensor.cpu().numpy().copy() for name, tensor in actor.state_dict().items()}
    if not config.architecture.is_custom:
        weights = {name: weight.astype(np.float16) for name, weight in weights.items()}
    fallback = fallback_for(config.fixed, config.learn)
    rules, *variants = config.rule_shares
    if config.encoding.is_situated and config.episode == "match" and not config.single_deals:
        notes = notes | {"episode": "match"}  # Other encodings show it by their scores.
    return PolicyFile(
        weights, config.architecture, config.encoding, rules, config.learn, fallback, notes, tuple(variants)
    )
