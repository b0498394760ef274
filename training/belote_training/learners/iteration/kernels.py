"""The compiled half of policy iteration: moving for the learner, and picking the actions to play out."""

import math

from belote_agents.baselines.kernels import RANDOM, baseline_action
from belote_agents.networks.player_model import PlayerModel, predict, sampled_action
from belote_agents.table.kernels import LEARNER
from belote_env.engine.actions import WIDE_PASS, first_action, is_wide
from belote_env.engine.cards import without_lowest
from belote_env.engine.deal import legal_actions
from belote_env.engine.jit import jit
from belote_env.engine.random import below, draw
from belote_env.engine.state import Array, State

NO_TEACHER = -1
_STRAYING = 10  # A teacher plays one move in this many at random, so that the learner sees what follows a mistake.
# Of the dozens of bids in an auction with values, only the likeliest are played out, and others by chance.
_LIKELY_BIDS, _CHANCE_BIDS = 4, 1


@jit
def choose_moves(
    states: Array,
    movers: Array,
    model: PlayerModel,
    teacher: int,
    temperature: float,
    key: int,
    actions: Array,
) -> None:
    """The learner's action in each game that waits for it: the model's, or the teacher's if there is one."""
    for game in range(len(states)):
        state, noise = states[game], draw(key, game)
        if movers[game] == LEARNER and teacher == NO_TEACHER:
            actions[game] = sampled_action(state, model, temperature, noise)
        elif movers[game] == LEARNER:
            actions[game] = baseline_action(state, teacher if below(noise, _STRAYING) else RANDOM, draw(noise, 0))


@jit
def _bids_to_try(state: State, model: PlayerModel, played: int, key: int) -> int:
    """A wide set with the pass, the played call and a few more. Nothing that the seat cannot see picks them."""
    predict(model, state)
    left = legal_actions(state)
    for turn in range(1 + _LIKELY_BIDS + _CHANCE_BIDS):
        rest, best, best_score = left, 0, -math.inf
        while without_lowest(rest):  # The pass comes last.
            action = first_action(rest)
            score = model.logits[action] if turn <= _LIKELY_BIDS else below(draw(draw(key, turn), action), 1 << 30)
            if action == played or (score > best_score and turn > 0):
                best, best_score = rest & -rest, math.inf if action == played else score
            rest = without_lowest(rest)
        left ^= best
    return legal_actions(state) & ~left | WIDE_PASS


@jit
def pick_actions(positions: Array, movers: Array, played: Array, model: PlayerModel, key: int, actions: Array) -> None:
    """The set of actions to play out in each position. It is empty where the decision was not the learner's."""
    for row in range(len(positions)):
        legal = legal_actions(positions[row]) if movers[row] == LEARNER else 0
        actions[row] = _bids_to_try(positions[row], model, played[row], draw(key, row)) if is_wide(legal) else legal
