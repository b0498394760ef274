"""Refusing settings that cannot fit in memory, by a low estimate. What fails it could never have run."""

from contextlib import suppress

import torch

from belote_agents.networks.policy_file import Architecture
from belote_env import Encoding
from belote_env.memory import require_memory
from belote_training.learners.config import TrainConfig
from belote_training.models.networks import build_player


def _weight_bytes(architecture: Architecture, encoding: Encoding) -> int:
    with suppress(Exception), torch.device("meta"):  # A custom network may need real tensors, and is then let through.
        return 4 * sum(weight.numel() for weight in build_player(architecture, encoding).parameters())
    return 0


def check_memory(config: TrainConfig) -> None:
    on_host, encoding = config.device == "cpu", config.encoding
    table, rows = config.round_table, config.rows_at_once
    games, horizon = getattr(config, table).games, getattr(config, table).horizon
    needs: dict[str, float] = {
        f"{table}.games or {table}.horizon": games * (horizon * encoding.state_size * on_host + 512)
    }
    for name, architecture in ({"network.hidden": config.architecture} | config.other_networks()).items():
        weights = _weight_bytes(architecture, encoding)
        needs[name] = (6 if on_host else 2) * weights
        if on_host and not architecture.is_custom:
            needs[f"{name} or {table}.batch"] = 4 * min(rows, games * horizon) * sum(architecture.hidden)
        if name == "network.hidden" and config.snapshots_from < 1:
            needs["network.hidden or pool.size"] = min(config.pool.size, 1 / config.pool.every) * weights
    require_memory(needs)
