"""Belote: the rules, and environments for reinforcement learning."""

import importlib
from typing import TYPE_CHECKING

from belote_env.encoding.layouts import Encoding, split_observation
from belote_env.engine.game import Contract
from belote_env.envs.aec import BeloteEnv, env
from belote_env.envs.batch import BatchEnv
from belote_env.envs.snapshots import Snapshot
from belote_env.envs.steps import Step
from belote_env.errors import IllegalActionError, NotationError, RecordError
from belote_env.game.deal import Deal, seeded_deck
from belote_env.game.match import Match
from belote_env.game.notation import action_name, parse_action
from belote_env.game.position import Trick
from belote_env.game.rules import Rules
from belote_env.game.view import View, Views
from belote_env.storage.imitation import record_arrays
from belote_env.storage.records import GameRecord, read_records, write_records

__version__ = "0.1.0"

__all__ = [
    "BatchEnv",
    "BeloteEnv",
    "Contract",
    "Deal",
    "Encoding",
    "GameRecord",
    "IllegalActionError",
    "Match",
    "NotationError",
    "RecordError",
    "Rules",
    "Snapshot",
    "Step",
    "Trick",
    "View",
    "Views",
    "action_name",
    "env",
    "parse_action",
    "read_records",
    "record_arrays",
    "seeded_deck",
    "split_observation",
    "write_records",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """`belote_env.jax` is imported on first use, because it needs an extra."""
        if name == "jax":
            return importlib.import_module("belote_env.jax")
        raise AttributeError(f"module 'belote_env' has no attribute {name!r}")
