"""The compiled half of policy iteration: moving for the learner, and playing out each of its options."""

import math
from typing import NamedTuple

from belote_agents.baselines.kernels import RANDOM, baseline_action
from belote_agents.driver.kernels import FIRST_COMPILED, LEARNER
from belote_agents.networks.player_model import PlayerModel, likeliest_action, predict, sampled_action
from belote_env.engine.actions import PASS, WIDE_PASS, first_action, is_wide
from belote_env.engine.cards import card_points, contains, rank_of, without_lowest
from belote_env.engine.deal import count_bids, legal_actions, nth_bid, try_action
from belote_env.engine.jit import inline, jit
from belote_env.engine.observing.packing import ordered_action, suit_order
from belote_env.engine.random import below, draw
from belote_env.engine.state import NOBODY, PLAYING, Array, State, copy_state, side_of
from belote_training.learners.play_outs import SHARP_FROM, blurred_worth, seated_or_teacher, unit_of

NO_TEACHER = -1
_STRAYING = 10  # A teacher plays one move in this many at random, so that the learner sees what follows a mistake.
# Of the dozens of bids in an auction with values, only a few are played out: the copy's favourites, and any others.
_LIKELY_BIDS, _CHANCE_BIDS = 4, 1


class Players(NamedTuple):
    """Who finishes a deal in a play-out, where no compiled baseline sits."""

    copies: tuple[PlayerModel, ...]  # The learner's, then one for each guest.
    teacher: int  # A baseline that stands in for them all, or `NO_TEACHER`.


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
    """The learner's action in each game that waits for it: its copy's, or the teacher's if there is one."""
    for game in range(len(states)):
        state, noise = states[game], draw(key, game)
        if movers[game] == LEARNER and teacher == NO_TEACHER:
            actions[game] = sampled_action(state, model, temperature, noise)
        elif movers[game] == LEARNER:
            actions[game] = baseline_action(state, teacher if below(noise, _STRAYING) else RANDOM, draw(noise, 0))


@inline
def _play_out_move(state: State, table: tuple[Array, Players, int]) -> int:
    holders, players, key = table
    holder = holders[state.to_act, state.phase]
    if holder <= FIRST_COMPILED or players.teacher != NO_TEACHER:
        return seated_or_teacher(state, (holders, players.teacher, key))
    return likeliest_action(state, players.copies[max(holder + 1, 0)])


@inline
def _lowest_equal(state: State, legal: int, action: int) -> int:
    """Neighbouring cards with no points are the same choice. This is the lowest of those that equal `action`."""
    while action < PASS and rank_of(action) and not card_points(action, state.trump) and contains(legal, action - 1):
        action -= 1
    return action


@inline
def _passes_through(line: State, state: State) -> bool:
    """Whether a finished deal was once in this position of card play."""
    same = state.phase == PLAYING and line.taker == state.taker and line.trump == state.trump
    same &= count_bids(line) == count_bids(state)
    for index in range(count_bids(state)):
        same &= nth_bid(line, index) == nth_bid(state, index)
    for seat in range(4):
        same &= line.hands[seat] | line.played[seat] == state.hands[seat] | state.played[seat]
    for position in range(state.num_played):
        same &= line.plays[position] == state.plays[position]
    return bool(same)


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
def value_actions(
    positions: Array,
    movers: Array,
    played: Array,
    holders: Array,
    players: Players,
    layout: int,
    blur_a_card: float,
    is_match: bool,
    key: int,
    scratch: Array,
    values: Array,
) -> None:
    """What each legal action of the learner is worth, by playing the same deal out after it.

    The first three arrays and `values` are indexed by game and tick. `values` follows the layout's suit order,
    and has NaN for a legal bid that was not tried.
    The play-out of the action that was really played often passes through the next decision, and serves there again.
    """
    trial, line, next_line = scratch[0], scratch[1], scratch[2]
    for game in range(len(positions)):
        line.taker = NOBODY
        for tick in range(positions.shape[1]):
            state, worth = positions[game, tick], values[game, tick]
            if movers[game, tick] != LEARNER:
                continue
            table = holders[game], players, draw(draw(key, game), tick)
            legal, order = legal_actions(state), suit_order(state, state.to_act, layout)
            known = _lowest_equal(state, legal, line.plays[state.num_played]) if _passes_through(line, state) else -1
            chosen = _lowest_equal(state, legal, played[game, tick])
            blur = int(blur_a_card * max(0, SHARP_FROM - state.num_played))
            untried, value = legal, 0.0
            if is_wide(legal):
                while untried:
                    worth[ordered_action(state, first_action(untried), order)] = math.nan
                    untried = without_lowest(untried)
                untried = _bids_to_try(state, players.copies[0], chosen, table[2])
            while untried:
                action, untried = first_action(untried), without_lowest(untried)
                if action == _lowest_equal(state, legal, action):
                    if action == known:
                        copy_state(trial, line)
                    else:
                        tried = played[game, tick] if action == chosen else action
                        try_action(trial, state, tried, _play_out_move, table)
                    if action == chosen:
                        copy_state(next_line, trial)
                    value = blurred_worth(trial, side_of(state.to_act), blur, is_match) / unit_of(state)
                worth[ordered_action(state, action, order)] = value
            copy_state(line, next_line)
