"""Kernels for one game, so that a turn-by-turn environment makes one compiled call to act and one to observe."""

from belote_env.backends.cpu_kernels import write_mask, write_observation
from belote_env.engine.actions import allows
from belote_env.engine.batch import real_action
from belote_env.engine.deal import legal_actions
from belote_env.engine.episode import advance
from belote_env.engine.jit import jit
from belote_env.engine.observing.packing import Packing, pack_observation
from belote_env.engine.state import Array

REFUSED = -1


@jit
def step_game(states: Array, slots: Array, layout: int, action: int) -> tuple[int, int, float]:
    """Apply an action id. Returns the status, the seat to act and side 0's reward, or `REFUSED` with no change."""
    state, slot = states[0], slots[0]
    action = real_action(state, layout, action)
    if not allows(legal_actions(state), action):
        return REFUSED, state.to_act, 0.0
    gain = advance(state, slot, action)
    return slot.status, state.to_act, gain


@jit
def observe_game(states: Array, seat: int, packing: Packing, words: Array, observation: Array, mask: Array) -> None:
    legal = pack_observation(states[0], seat, packing, words)
    write_observation(words, observation)
    write_mask(legal, mask)
