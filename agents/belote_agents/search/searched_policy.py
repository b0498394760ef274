"""What search needs from a policy: its preferences, a fast player, its beliefs and its chances of winning a match."""

from functools import cache

from belote_agents.networks.holders import HolderHead
from belote_agents.networks.player_model import PlayerModel, can_compile, for_another_thread, player_model
from belote_agents.networks.policy import Policy, knows_no_trump
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.pretrained import Pretrained, shipped_file
from belote_agents.protocol.agent import Agent
from belote_agents.values.matches import match_chances
from belote_agents.values.players import CompiledPolicy
from belote_env import Rules, View
from belote_env.engine.state import Array
from belote_env.game.raw import records_of
from belote_env.game.sampler import hands_are_whole


class SearchedPolicy:
    """`agent` plays the policy. It can be shared, as long as each thread has a `model` of its own."""

    def __init__(self, policy: Policy, agent: Agent) -> None:
        self.agent, self._policy, self._chances = agent, policy, dict[Rules, Array]()
        file = policy if isinstance(policy, PolicyFile) else None
        self._compiled = (
            player_model(file) if file and file.learned == "both" and can_compile(file.architecture) else None
        )
        self._holders = HolderHead(file) if file and file.architecture.kind == "suits" else None

    def model(self, rules: Rules) -> PlayerModel | Agent:
        """Compiled code cannot keep a policy from the strains that it never learned, so there the agent plays."""
        if self._compiled is None or (rules.no_trump and not knows_no_trump(self._policy)):
            return self.agent
        return for_another_thread(self._compiled)

    def player(self, rules: Rules) -> Agent:
        return model if isinstance(model := self.model(rules), Agent) else CompiledPolicy(model)

    def predicted_holders(self, view: View) -> Array | None:
        return self._holders.chances(view) if self._holders and hands_are_whole(view) else None

    def chances(self, view: View) -> Array | None:
        """Until a side has scored, a deal is played for its margin."""
        if not records_of(view)["totals"].any():
            return None
        if (rules := view.rules) not in self._chances:
            self._chances[rules] = match_chances(self.player(rules), rules)
        return self._chances[rules]


@cache
def shipped(name: str, game: str) -> SearchedPolicy:
    return SearchedPolicy(PolicyFile.load(shipped_file(name, game)), Pretrained(name))
