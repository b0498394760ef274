"""Two different bots as partners."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from belote_agents.outside.python_bots import instantiate
from belote_agents.protocol.agent import Agent, refuse_bare_model
from belote_agents.protocol.lineup import Lineup, team_holders
from belote_agents.registry.making import make
from belote_agents.table.players import Bot, is_factory
from belote_env.seeding import checked_seed, derive_seed


class _TeamOfBots(Lineup):
    """Its agents are built only if it is itself asked to act. A table builds its own, with what its caller allows."""

    def __init__(self, lower: Any, upper: Any, seed: int) -> None:
        super().__init__((lower, upper), team_holders())
        self._seed = seed

    @cached_property
    def agents(self) -> Sequence[Agent]:
        return [_built(bot, derive_seed(self._seed, "member", at)) for at, bot in enumerate(self.parts)]


def _built(bot: Any, seed: int) -> Agent:
    if isinstance(bot, str | os.PathLike):
        return make(bot, seed)
    agent: Agent = instantiate(bot, seed) if is_factory(bot) else bot
    return agent


def team(a: Bot, b: Bot, seed: int = 0) -> Agent:
    """Two bots as partners, for use wherever one bot is. Its spec is `team:A,B`.

    Args:
        a: The bot at a side's lower seat, 0 or 1: a spec, a class or function that builds an agent, or an agent.
        b: The bot at its upper seat, 2 or 3.
        seed: Seeds their choices if you call the team's `act` yourself. A contest or an environment seeds its own.
    """
    for bot in (a, b):
        refuse_bare_model(bot)
        if not (isinstance(bot, str | os.PathLike | Agent) or callable(bot)):
            raise ValueError(f"A team's member is a spec, an agent or a function that builds one, not {bot!r}.")
    return _TeamOfBots(a, b, checked_seed(seed))
