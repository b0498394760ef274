"""The other half of a policy that learns one part: what its file stores, and what happens if that is left out."""

from collections.abc import Sequence
from itertools import product

from belote_agents.networks.fallback import OTHER_PART, Fallback, LeftOut
from belote_agents.networks.policy import carry, read_policy
from belote_agents.networks.policy_file import PolicyFileError
from belote_agents.protocol.agent import Agent, BatchedAgent
from belote_agents.protocol.lineup import LEARNED_PHASES, agent_at
from belote_agents.registry.built_ins import BUILT_INS, built_in_name
from belote_agents.registry.specs import built_in_spec, is_team, policy_spec, searched_policy, split_spec
from belote_env import View
from belote_env.engine.state import Array


def other_half(spec: str, learned: str) -> str:
    """The spec itself, or the half of a pair that does what is not learned."""
    if is_team(spec):
        raise ValueError(f"{spec} cannot do the part that a policy does not learn. Name one bot.")
    return split_spec(spec)[-1 if learned == "bidding" else 0]


def fallback_for(spec: str | None, learned: str) -> Fallback | None:
    """What a policy that learned beside `spec` stores, so that it plays the same wherever its file goes."""
    if learned == "both":
        return None
    if spec is None:
        return LeftOut()
    half = other_half(spec, learned)
    if named := policy_spec(half):
        policy = read_policy(named.path)
        options = ",".join(f"{name}={value}" for name, value in named.options.items())
        # One that learned the same part leaves the rest to its own fallback, so no chain of policies grows.
        return policy.fallback if policy.learned == learned else carry(policy, options)
    name = None if searched_policy(half) else built_in_name(half)  # A file never leads to another.
    return (name and not BUILT_INS[name].cheats and built_in_spec(half)) or LeftOut(half)


class MissingHalf(BatchedAgent):
    """Stands where a file left its other half out. It never moves, so the policy can only be half of a pair."""

    def __init__(self, spec: str, learned: str, left_out: LeftOut) -> None:
        other = left_out.spec or "BOT"
        pair = f"{spec}+{other}" if learned == "bidding" else f"{other}+{spec}"
        self.refusal = (
            f"{spec} learned only the {learned}. The {OTHER_PART[learned]} was left to "
            f"{left_out.spec or 'an object or a mix of agents'}, which its file cannot carry. Use the spec {pair}"
        )

    def act_batch(self, views: Sequence[View]) -> Array:
        raise PolicyFileError(self.refusal)


def require_whole(agent: Agent, part: str = "both") -> None:
    """Refuse an agent that has nobody for `part`: `"bidding"`, `"play"` or `"both"`."""
    for seat, phase in product(range(4), LEARNED_PHASES[part]):
        if isinstance(holder := agent_at(agent, seat, phase), MissingHalf):
            raise PolicyFileError(holder.refusal)
