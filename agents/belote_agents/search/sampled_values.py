"""What an expert's candidate cards are worth in a batch of plausible deals."""

import numpy as np

from belote_agents.networks.player_model import PlayerModel
from belote_agents.protocol.agent import Agent
from belote_agents.search.beliefs import Beliefs
from belote_agents.values.play_outs import by_side, play_out_values
from belote_agents.values.players import CompiledPolicy
from belote_agents.values.solved import solved_values
from belote_env.engine.state import Array, take_states
from belote_env.engine.utility import MARGIN, Utility

# Versioned bots play by these, so they never change.
_TEMPERATURES = 0.5, 1.5  # The seat's own side's in play-outs, and the other's.
_SAMPLES_PER_PLAY_OUT = 4


def sampled_values(
    beliefs: Beliefs,
    numbers: range,
    cards: Array,
    model: PlayerModel | Agent,
    *,
    seat: int,
    solved: float,
    key: int,
    utility: Utility = MARGIN,
    chances: Array | None = None,
) -> tuple[Array, Array]:
    """A row of values for each play-out by `model`, and its weight. The solver has the share `solved` of a value."""
    players = [
        model if isinstance(model, Agent) else CompiledPolicy(model, temperature) for temperature in _TEMPERATURES
    ]
    wanted = 1 + len(numbers) // _SAMPLES_PER_PLAY_OUT
    worlds, weights = beliefs.draw(numbers, wanted=wanted)
    # Compiled play-outs vary, so a likely deal gets several.
    repeats = np.rint(wanted * weights / weights.sum()).clip(1, 1 if isinstance(model, Agent) else None)
    rows = np.repeat(np.arange(len(worlds)), repeats.astype(np.intp))
    deals = take_states(worlds, rows)
    values = play_out_values(deals, cards, players, by_side(seat), utility=utility, chances=chances, key=key)
    if solved:
        values += solved * (solved_values(worlds, chances=chances)[0][np.ix_(rows, cards)] - values)
    return values, (weights / repeats)[rows]
