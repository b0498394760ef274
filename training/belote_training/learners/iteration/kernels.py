"""The compiled half of policy iteration: moving for the learner, and picking the actions to play out."""

import math

from belote_agents.baselines.kernels import RANDOM, baseline_action
from belote_agents.networks.player_model import PlayerModel, predict, sampled_action
from belote_agents.table.kernels import LEARNER
from belote_agents.values.along_games import lowest_equal
from belote_env.engine.actions import PASS, WIDE_PASS, first_action, is_wide, random_action
from belote_env.engine.cards import ALL_TRUMP, NO_TRUMP, count, without_lowest
from belote_env.engine.contree.auction import CAPOT_LEVEL, COINCHE, EVERY_LEVEL, bid_of, strain_of
from belote_env.engine.deal import legal_actions
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import below, draw
from belote_env.engine.state import BIDDING, Array, State

NO_TEACHER = -1
_STRAYING = 10  # A teacher plays one move in this many at random, so that the learner sees what follows a mistake.
# An action that trails the favourite by more logits than these is played out only one time in `_SECOND_LOOK`.
_CALL_REACH, _TAKE_REACH, _CARD_REACH, _SECOND_LOOK = 3.0, 8.0, 5.0, 4
_LIKELY_BIDS = 3
_BOLD_CALLS = 6  # One call in this many favours no-trump, and one all-trump.


@inline
def _wide(action: int) -> int:
    return WIDE_PASS if action == PASS else 1 << action - PASS - 1


@inline
def _best(actions: int, logits: Array) -> int:
    """Of a wide set's calls other than the pass, the one with the highest logit. With none, it is the pass."""
    best, best_score = PASS, -math.inf
    while without_lowest(actions):
        if logits[first_action(actions)] > best_score:
            best, best_score = first_action(actions), logits[first_action(actions)]
        actions = without_lowest(actions)
    return best


@inline
def capot_to_try(legal: int, logits: Array) -> int:
    """As a wide set, the capot in the strain of the likeliest bid, if there is a bid."""
    best = _best(legal & (_wide(COINCHE) - 1) | WIDE_PASS, logits)
    return _wide(PASS if best == PASS else bid_of(CAPOT_LEVEL, strain_of(best)))


@inline
def _bids_to_try(legal: int, logits: Array, played: int, bar: float, key: int) -> int:
    """Of the dozens in an auction with values: the pass, the played call, the likeliest, and at times a rare one."""
    chosen = WIDE_PASS | _wide(played)
    for _ in range(_LIKELY_BIDS):
        best = _best(legal & ~chosen | WIDE_PASS, logits)
        chosen |= _wide(best) if logits[best] >= bar else 0
    rare = below(draw(key, 0), 8)  # A capot, a coinche or a surcoinche, any call at all, or none.
    if rare == 0:
        return chosen | capot_to_try(legal, logits)
    if rare == 1:
        return chosen | legal & (_wide(COINCHE) | _wide(COINCHE + 1))
    return chosen | _wide(random_action(legal, draw(key, 1))) if rare < 5 else chosen


@jit
def actions_to_try(state: State, logits: Array, played: int, key: int) -> int:
    """The set worth playing out, or none if it would hold one choice. Nothing that the seat cannot see picks it."""
    legal = rest = legal_actions(state)
    top = -math.inf
    while rest:
        top, rest = max(top, logits[first_action(rest)]), without_lowest(rest)
    reach = _CALL_REACH if is_wide(legal) else _TAKE_REACH if state.phase == BIDDING else _CARD_REACH
    bar = top - reach if below(key, _SECOND_LOOK) else -math.inf
    if is_wide(legal):
        chosen = _bids_to_try(legal, logits, played, bar, key)
        return chosen if count(chosen) > 1 else 0
    chosen, choices, rest = 0, 0, legal
    while rest:
        action, rest = first_action(rest), without_lowest(rest)
        if action == played or logits[action] >= bar:
            chosen, choices = chosen | 1 << action, choices | 1 << lowest_equal(state, legal, action)
    return chosen if count(choices) > 1 else 0


@inline
def _bolder(state: State, logits: Array, action: int, optimism: float, key: int) -> int:
    """At times, a no-trump or all-trump bid that is nearly as good. A strain that is never bid is never learned."""
    legal, strain = legal_actions(state), NO_TRUMP + below(key, _BOLD_CALLS)
    if not is_wide(legal) or strain > ALL_TRUMP:
        return action
    bid = _best(legal & EVERY_LEVEL << strain | WIDE_PASS, logits)
    return bid if bid != PASS and logits[bid] + optimism > logits[action] else action


@jit
def choose_moves(
    games: Array,
    states: Array,
    movers: Array,
    model: PlayerModel,
    teacher: int,
    temperature: float,
    optimism: float,
    key: int,
    actions: Array,
    to_try: Array,
) -> None:
    """In each of these games that waits for the learner: its action, or the teacher's, and those to play out."""
    for game in games:
        state, noise = states[game], draw(key, game)
        if movers[game] != LEARNER:
            continue
        if teacher == NO_TEACHER:
            action = sampled_action(state, model, temperature, noise)
            actions[game] = _bolder(state, model.logits, action, optimism, draw(noise, -2))
        else:
            predict(model, state)
            actions[game] = baseline_action(state, teacher if below(noise, _STRAYING) else RANDOM, draw(noise, 0))
        to_try[game] = actions_to_try(state, model.logits, actions[game], draw(~key, game))
