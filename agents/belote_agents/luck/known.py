"""The bots whose choices are known: quick ones with no memory, which can be asked about any position."""

from typing import TypeAlias

from belote_agents.baselines.agents import Baseline
from belote_agents.networks.functions import FunctionAgent
from belote_agents.networks.policy import PolicyAgent
from belote_agents.networks.pretrained import Pretrained
from belote_agents.protocol.agent import is_ours
from belote_agents.protocol.lineup import halves_of
from belote_agents.protocol.traits import Pace
from belote_agents.table.players import Player
from belote_env import Views
from belote_env.engine.state import BIDDING, Array

Known: TypeAlias = Baseline | PolicyAgent | Pretrained | FunctionAgent


class UnknownChoicesError(ValueError):
    """Luck cannot be removed, because a bot that is not being tested is slow or a black box."""


def known_agent(player: Player, phase: int) -> Known:
    """The agent that bids or plays for this bot."""
    part = player.part_at(0, phase)
    if part.kind != "outside" and part.traits.pace <= Pace.BATCHED and not part.traits.remembers:
        agent = halves_of(part.build(0))[0 if phase == BIDDING else -1]
        if isinstance(agent, Known) and is_ours(agent):
            return agent
    if part.traits.has_memory:
        raise UnknownChoicesError(
            f"Luck cannot be removed, because {player.label} has memory, which would have to be replayed in thousands "
            "of other deals. It can only be the tested bot, among bots that have none."
        )
    reason = "searches, which is too slow" if part.traits.pace is Pace.SEARCH else "is a black box"
    raise UnknownChoicesError(
        f"Luck cannot be removed, because {player.label} {reason}. Every bot but the tested one is asked about "
        "thousands of other deals, so it must be random, basic, heuristic, a pretrained bot, a policy file or "
        "from_function's agent."
    )


def preferences(agent: Known, views: Views) -> Array:
    """Its probabilities. For a model that does not state its output, and so never samples, they only rank its moves."""
    return agent.preferences(views) if isinstance(agent, PolicyAgent | FunctionAgent) else agent.probabilities(views)
