"""Agents that give an opinion without holding a seat: hints, and preferences in a replay."""

from belote_agents.protocol.agent import Agent
from belote_agents.protocol.traits import traits_of
from belote_agents.registry.making import make


def make_adviser(spec: str, seed: int, *, allow_code: bool) -> Agent:
    agent = make(spec, seed, allow_code=allow_code, allow_cheating=True)
    if traits_of(agent).cheats:
        raise ValueError(f"{spec} needs to see every hand, but advice is given from one seat's view. Choose another.")
    return agent
