"""Bidding in the classic game by simulation: `basic` finishes many sampled deals after each possible bid."""

import numpy as np

from belote_agents.baselines.kernels import BASIC, play_out_action
from belote_agents.games.classic import basic_bid
from belote_env.engine.actions import PASS
from belote_env.engine.deal import try_action
from belote_env.engine.jit import inline, jit
from belote_env.engine.scores import margin
from belote_env.engine.state import Array, State, seat_after, side_of
from belote_env.game.sampler import sample_worlds
from belote_env.game.view import View

_WORLDS = 1000


@inline
def _explains_passes(world: State, seat: int) -> bool:
    """Whether `basic` would have passed wherever the other seats did. This rewinds `world`."""
    for passes in range(world.passes):
        world.passes, world.to_act = passes, seat_after(world.dealer, passes + 1)
        if world.to_act != seat and basic_bid(world) != PASS:
            return False
    return True


@jit
def _add_margins(worlds: Array, bids: Array, scratch: Array, margins: Array) -> None:
    for row in range(len(worlds)):
        seat = worlds[row].to_act
        scratch[0] = worlds[row]
        if not _explains_passes(scratch[0], seat):
            continue
        for index in range(len(bids)):
            try_action(scratch[0], worlds[row], bids[index], play_out_action, (BASIC, 0))
            margins[index] += margin(scratch[0], side_of(seat))


def simulated_bid(view: View, key: int) -> int:
    """The bid with the best mean margin. A pass is played out too, since a later seat may take. Ties go to passing."""
    bids = np.array(view.legal_actions())
    margins = np.zeros(len(bids), np.int64)
    worlds = sample_worlds(view, key, range(_WORLDS))
    _add_margins(worlds, bids, np.empty(1, worlds.dtype), margins)
    return int(bids[margins.argmax()])
