"""Who plays the deals out in compiled code: small networks that imitate the players, or their own networks."""

from dataclasses import replace

import numpy as np

from belote_agents.networks.player_model import PlayerModel, player_model
from belote_agents.networks.policy_file import Architecture, PolicyFile
from belote_training.models.hardware import Hardware
from belote_training.models.muon import Muon
from belote_training.models.networks import build_player
from belote_training.models.tensors import Tensors, prefixed, section
from belote_training.run.config import TrainConfig


def compiled(policy: PolicyFile) -> PlayerModel:
    """In half precision, as a run saves it. The models of one play-out must all be of one type."""
    return player_model(
        replace(policy, weights={name: each.astype(np.float16) for name, each in policy.weights.items()})
    )


class RolloutPolicy:
    def __init__(self, config: TrainConfig, hardware: Hardware) -> None:
        self._architecture, self._rules = Architecture("mlp", tuple(config.iteration.copy_hidden)), config.game_rules
        self.encoding = config.copy_encoding
        self.network = build_player(self._architecture, self.encoding).to(hardware.device)
        self.optimizer = Muon(self.network.parameters(), hardware.dtype)

    def compiled(self) -> PlayerModel:
        weights = {name: tensor.numpy(force=True) for name, tensor in self.network.state_dict().items()}
        if not all(np.isfinite(weight).all() for weight in weights.values()):
            raise FloatingPointError("the rollout policy's weights are not finite")
        return player_model(PolicyFile(weights, self._architecture, self.encoding, self._rules))

    def state(self) -> Tensors:
        return prefixed("network", self.network.state_dict()) | prefixed("optimizer", self.optimizer.state())

    def load_state(self, state: Tensors) -> None:
        self.network.load_state_dict(section("network", state))
        self.optimizer.load_state(section("optimizer", state))
