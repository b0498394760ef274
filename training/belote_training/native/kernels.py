"""The learner's range kernels. They play every move that needs no network, so each tick is a real decision."""

from belote_agents.baselines.kernels import BASELINES, baseline_action
from belote_env.engine.batch import real_action
from belote_env.engine.cards import NUM_ACTIONS, contains, lowest, without_lowest
from belote_env.engine.episode import RUNNING, Slot, advance, next_episode
from belote_env.engine.game import apply_action, legal_actions
from belote_env.engine.jit import jit
from belote_env.engine.random import draw
from belote_env.engine.scoring import DEAL_POINTS, margin, outcome
from belote_env.engine.state import OVER, THROWN_IN, Array, State, copy_state, side_of

# Who controls a seat. The compiled baselines come first, under their own numbers.
LEARNER = len(BASELINES)
SNAPSHOT = LEARNER + 1
FIRST_GUEST = SNAPSHOT + 1  # Other agents, which act from Python.
NO_ACTION = -1

_WIDEST_BLUR = 26  # In card points. It narrows by one with each card played, so endgames are scored exactly.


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
def _roll_out(state: State, control: Array, teacher: int, key: int) -> None:
    """Finish a deal. The baselines keep their own seats, and the teacher stands in for everyone else."""
    while state.phase != OVER:
        controller = control[state.phase, state.to_act]
        noise = draw(key, state.passes + state.num_played)
        apply_action(state, baseline_action(state, controller if controller < LEARNER else teacher, noise))


@jit
def _blurred_margin(state: State, side: int, blur: int) -> float:
    """The margin, averaged over nearby splits of the card points. A point either side of the contract is luck."""
    if state.result == THROWN_IN or state.tricks[0] == 0 or state.tricks[1] == 0:
        return float(margin(state, side))
    takers, total = side_of(state.taker), 0
    for step in range(-3, 4):
        shift = int(step * blur / 3)
        points = min(max(state.points[takers] + shift, 0), DEAL_POINTS)
        _, taker_score, defender_score = outcome(state, points, DEAL_POINTS - points)
        total += taker_score - defender_score
    return (total if side == takers else -total) / 7


@jit
def roll_out_actions(
    start: int,
    stop: int,
    states: Array,
    control: Array,
    legal: Array,
    layout: int,
    teacher: int,
    key: int,
    scratch: Array,
    values: Array,
) -> None:
    """The mover's final margin after each legal action, on the same deal."""
    for game in range(start, stop):
        state, trial = states[game], scratch[game]
        blur = max(0, _WIDEST_BLUR - state.num_played)
        for action in range(NUM_ACTIONS):
            values[game, action] = 0
            if contains(legal[game], action):
                copy_state(trial, state)
                apply_action(trial, real_action(states, game, layout, action))
                _roll_out(trial, control[game], teacher, draw(key, game))
                values[game, action] = _blurred_margin(trial, side_of(state.to_act), blur)
