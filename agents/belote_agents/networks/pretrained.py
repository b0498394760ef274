"""The policies that ship with the package."""

import copy
from functools import cache
from pathlib import Path

from belote_agents.networks.policy import PolicyAgent
from belote_agents.networks.policy_file import PolicyFile


def shipped_file(name: str) -> Path:
    return Path(__file__).parents[1] / "weights" / f"{name}.safetensors"


@cache
def _loaded(name: str) -> PolicyAgent:
    return PolicyAgent(PolicyFile.load(shipped_file(name)))


def pretrained(name: str, seed: int = 0, temperature: float = 0.0) -> PolicyAgent:
    """A new agent over weights that are read once in each process."""
    agent = copy.copy(_loaded(name))
    agent.sample_with(seed, temperature)
    return agent
