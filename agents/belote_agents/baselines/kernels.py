"""Choosing a baseline by number inside compiled code, on the CPU or a GPU."""

from belote_agents.baselines.basic import basic_play
from belote_agents.baselines.heuristic import heuristic_play
from belote_agents.games import TACTICS
from belote_env.engine.actions import random_action
from belote_env.engine.deal import by_game, count_bids, legal_actions, play_out
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import draw
from belote_env.engine.state import BIDDING, Array, State

BASELINES = ("random", "basic", "heuristic")
RANDOM, BASIC, HEURISTIC = range(3)
_basic_bid = by_game(**{game: tactics.basic_bid for game, tactics in TACTICS.items()})
_heuristic_bid = by_game(**{game: tactics.heuristic_bid for game, tactics in TACTICS.items()})


@inline
def baseline_action(view: State, kind: int, noise: int) -> int:
    """A baseline's action for the seat to act. Only `random` uses the noise."""
    if kind == BASIC:
        return _basic_bid(view) if view.phase == BIDDING else basic_play(view)
    if kind == HEURISTIC:
        return _heuristic_bid(view) if view.phase == BIDDING else heuristic_play(view)
    return random_action(legal_actions(view), noise)


@jit
def act_on_views(start: int, stop: int, views: Array, kind: int, key: int, drawn: int, actions: Array) -> None:
    for row in range(start, stop):
        actions[row] = baseline_action(views[row], kind, draw(key, drawn + row))


@inline
def play_out_action(state: State, player: tuple[int, int]) -> int:
    """The action of a baseline in a play-out, given its kind and the play-out's key."""
    kind, key = player
    moves = count_bids(state) - (state.phase != BIDDING) + state.num_played
    return baseline_action(state, kind, draw(key, moves))


@jit
def play_out_baseline(state: State, kind: int, key: int) -> None:
    """Finish a deal with one baseline at every seat."""
    play_out(state, play_out_action, (kind, key))
