"""Learning the chance of winning a match from the deals that a player plays against itself."""

from contextlib import closing

import numpy as np

from belote_agents.protocol.agent import Agent
from belote_agents.table.kernels import NO_ACTION
from belote_agents.values.finishing import finish_with_agents, seat_players
from belote_agents.values.kernels import finish_deals
from belote_agents.values.players import compiled_players
from belote_env import Rules
from belote_env.engine.match_chances import chances_from_scores
from belote_env.engine.state import Array
from belote_env.envs.episodes import EpisodeOptions

_DEALS = 2000


def match_chances(player: Agent, rules: Rules, key: int = 0) -> Array:
    """The table that `play_out_values` takes."""
    deals, _ = EpisodeOptions(rules).begin(_DEALS, key)
    if compiled := compiled_players([player]):
        finish_deals(deals, np.full((4, 2), compiled[0][0]), compiled[1], key)
    else:
        with closing(seat_players([player], rules)) as seated:
            finish_with_agents(deals, np.full(_DEALS, NO_ACTION), seated, np.zeros((_DEALS, 4, 2), np.intp), key)
    return chances_from_scores(deals["scores"], rules.target)
