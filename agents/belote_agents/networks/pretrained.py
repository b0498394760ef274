"""The policy that ships with the package."""

import copy
from functools import cache
from pathlib import Path

from belote_agents.networks.policy import PolicyAgent
from belote_agents.networks.policy_file import PolicyFile

PRETRAINED_FILE = Path(__file__).parents[1] / "weights" / "pretrained-v1.safetensors"


@cache
def _loaded() -> PolicyAgent:
    return PolicyAgent(PolicyFile.load(PRETRAINED_FILE))


def pretrained(seed: int = 0, temperature: float = 0.0) -> PolicyAgent:
    """A new agent over weights that are read once in each process."""
    agent = copy.copy(_loaded())
    agent.sample_with(seed, temperature)
    return agent
