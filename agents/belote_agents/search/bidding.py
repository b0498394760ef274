"""Bidding by simulation: `basic` finishes many sampled deals after each possible bid."""

import numpy as np

from belote_agents.baselines.agents import Baseline
from belote_agents.baselines.kernels import BASIC, baseline_action
from belote_agents.values.play_outs import play_out_values
from belote_env.engine.deal import apply_action, count_bids, nth_bid, start_deal
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import Array, State, copy_state, take_states
from belote_env.game.sampler import worlds_of_view
from belote_env.game.view import View

_WORLDS = 1000


@inline
def _explains_bids(world: State, past: State) -> bool:
    """Whether `basic` would have bid as the other seats did."""
    copy_state(past, world)
    start_deal(past, world.dealer)
    for index in range(count_bids(world)):
        if past.to_act != world.to_act and baseline_action(past, BASIC, 0) != nth_bid(world, index):
            return False
        apply_action(past, nth_bid(world, index))
    return True


@jit
def _find_plausible(worlds: Array, scratch: Array, plausible: Array) -> None:
    for row in range(len(worlds)):
        plausible[row] = _explains_bids(worlds[row], scratch[0])


def simulated_bid(view: View, key: int) -> int:
    """The bid with the best mean margin. A pass is played out too, since a later seat may take. Ties go to passing."""
    bids, worlds = np.array(view.legal_actions()), worlds_of_view(view, key, range(_WORLDS))
    plausible = np.empty(_WORLDS, np.bool_)
    _find_plausible(worlds, np.empty(1, worlds.dtype), plausible)
    return int(bids[play_out_values(take_states(worlds, plausible), bids, [Baseline("basic")]).sum(axis=0).argmax()])
