"""The learner's range kernels. They play every move that needs no network, so each tick is a real decision."""

from belote_agents.baselines.kernels import BASELINES, baseline_action, play_out
from belote_env.engine.batch import real_action
from belote_env.engine.cards import NUM_ACTIONS, contains, lowest, without_lowest
from belote_env.engine.episode import RUNNING, Slot, advance, next_episode
from belote_env.engine.game import apply_action, legal_actions
from belote_env.engine.jit import jit
from belote_env.engine.random import draw
from belote_env.engine.scoring import margin
from belote_env.engine.state import Array, State, copy_state, side_of

# Who controls a seat. The compiled baselines come first, under their own numbers.
LEARNER = len(BASELINES)
SNAPSHOT = LEARNER + 1
FIRST_GUEST = SNAPSHOT + 1  # Other agents, which act from Python.
NO_ACTION = -1


@jit
def _play_to_decision(state: State, slot: Slot, control: Array, action: int, key: int) -> tuple[float, bool]:
    """Apply `action`, then forced and baseline moves. Returns side 0's reward, and whether the episode ended."""
    reward, ended, moves = 0.0, False, 0
    while True:
        if action == NO_ACTION:
            legal, controller = legal_actions(state), control[state.phase, state.to_act]
            if not without_lowest(legal):
                action = lowest(legal)
            elif controller < LEARNER:
                action = baseline_action(state, controller, draw(key, moves))
            else:
                return reward, ended
        gain = advance(state, slot, action)
        reward += 0.0 if ended else gain
        action, moves = NO_ACTION, moves + 1
        if slot.status != RUNNING:
            ended = True
            next_episode(state, slot)


@jit
def play_tick(
    start: int,
    stop: int,
    states: Array,
    slots: Array,
    control: Array,
    layout: int,
    key: int,
    actions: Array,
    reward: Array,
    ended: Array,
    mover: Array,
    controller: Array,
) -> None:
    """Actions from networks are in the layout's suit order; guests' are absolute."""
    for game in range(start, stop):
        state, action = states[game], actions[game]
        if action != NO_ACTION and control[game, state.phase, state.to_act] < FIRST_GUEST:
            action = real_action(states, game, layout, action)
        reward[game], ended[game] = _play_to_decision(state, slots[game], control[game], action, draw(key, game))
        mover[game] = state.to_act
        controller[game] = control[game, state.phase, state.to_act]


@jit
def roll_out_actions(
    start: int,
    stop: int,
    states: Array,
    legal: Array,
    layout: int,
    teacher: int,
    key: int,
    scratch: Array,
    values: Array,
) -> None:
    """The mover's final margin after each legal action, if the teacher then plays every seat of the same deal."""
    for game in range(start, stop):
        for action in range(NUM_ACTIONS):
            values[game, action] = 0
            if contains(legal[game], action):
                trial = scratch[game]
                copy_state(trial, states[game])
                apply_action(trial, real_action(states, game, layout, action))
                play_out(trial, teacher, draw(key, game))
                values[game, action] = margin(trial, side_of(states[game].to_act))
