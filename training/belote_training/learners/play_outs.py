"""Valuing each legal action by playing the deal out after it."""

from belote_agents.baselines.kernels import play_out_action
from belote_agents.driver.kernels import FIRST_COMPILED, compiled_holder
from belote_env.engine.batch import real_action
from belote_env.engine.cards import NUM_ACTIONS, contains
from belote_env.engine.classic.deal import try_action
from belote_env.engine.classic.scoring import DEAL_POINTS, margin, outcome
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import draw
from belote_env.engine.state import THROWN_IN, Array, State, side_of

_WIDEST_BLUR = 26  # In card points. It narrows by one with each card played, so endgames are scored exactly.


@inline
def _seated_or_teacher(state: State, table: tuple[Array, int, int]) -> int:
    """The baselines keep their own seats, and the teacher stands in for everyone else."""
    holders, teacher, key = table
    holder = holders[state.to_act, state.phase]
    return play_out_action(state, (compiled_holder(holder) if holder <= FIRST_COMPILED else teacher, key))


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
    holders: Array,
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
                table = holders[game], teacher, draw(key, game)
                try_action(trial, state, real_action(states, game, layout, action), _seated_or_teacher, table)
                values[game, action] = _blurred_margin(trial, side_of(state.to_act), blur)
