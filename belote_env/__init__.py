"""Belote: the rules, and environments for reinforcement learning."""

from belote_env.aec import BeloteEnv, env
from belote_env.batch import BatchEnv, Snapshot, Step
from belote_env.deal import Deal
from belote_env.encoding import Encoding, split_observation
from belote_env.errors import IllegalActionError, NotationError
from belote_env.imitation import record_arrays
from belote_env.match import Match
from belote_env.notation import action_name, parse_action
from belote_env.records import GameRecord, RecordError, read_records, write_records
from belote_env.rules import Rules
from belote_env.seeding import seeded_deck
from belote_env.table import Trick
from belote_env.view import View, Views

__version__ = "0.1.0"

__all__ = [
    "BatchEnv",
    "BeloteEnv",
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
