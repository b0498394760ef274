"""Refusing settings that cannot fit in memory, by a low estimate. What fails it could never have run."""

from contextlib import suppress

import torch

from belote_agents.networks.policy_file import Architecture
from belote_env import Encoding
from belote_env.memory import require_memory
from belote_training.models.networks import build_player
from belote_training.run.config import TrainConfig

_FEWEST_ROWS = 512  # The iteration learner puts at least this many decisions through a network at once.


def _weight_bytes(architecture: Architecture, encoding: Encoding) -> int:
    with suppress(Exception), torch.device("meta"):  # A custom network may need real tensors, and is then let through.
        return 4 * sum(weight.numel() for weight in build_player(architecture, encoding).parameters())
    return 0


def check_memory(config: TrainConfig) -> None:
    on_host, encoding = config.device == "cpu", config.encoding
    if config.learner == "iteration":
        table, games, horizon = "iteration", config.iteration.games, config.iteration.horizon
        rows = min(config.iteration.batch, _FEWEST_ROWS)
        second = {"iteration.copy_hidden": Architecture("mlp", tuple(config.iteration.copy_hidden))}
    else:
        table, games, horizon, rows = "ppo", config.ppo.games, config.ppo.horizon, config.ppo.batch
        second = {"network.critic_hidden": config.critic_architecture}
    needs: dict[str, float] = {
        f"{table}.games or {table}.horizon": games * (horizon * encoding.state_size * on_host + 512)
    }
    for name, architecture in ({"network.hidden": config.architecture} | second).items():
        weights = _weight_bytes(architecture, encoding)
        needs[name] = (6 if on_host else 2) * weights
        if on_host and not architecture.is_custom:
            needs[f"{name} or {table}.batch"] = 4 * min(rows, games * horizon) * sum(architecture.hidden)
        if name == "network.hidden" and config.snapshots_from < 1:
            needs["network.hidden or pool.size"] = min(config.pool.size, 1 / config.pool.every) * weights
    require_memory(needs)
