"""A whole deal: bidding, then card play, then scoring."""

from collections.abc import Callable
from typing import Any

from belote_env.engine.cards import NUM_CARDS, contains
from belote_env.engine.classic.bidding import bid, legal_bids
from belote_env.engine.classic.scoring import score_deal
from belote_env.engine.jit import inline, jit, template
from belote_env.engine.play import legal_cards, play_card
from belote_env.engine.state import BIDDING, OVER, PLAYING, State, copy_state


@inline
def legal_actions(state: State) -> int:
    """The action set of the seat to act. Works on that seat's view too."""
    if state.phase == PLAYING:
        return legal_cards(state)
    return legal_bids(state) if state.phase == BIDDING else 0


@inline
def apply_action(state: State, action: int) -> None:
    """Apply a legal action. Nothing is checked."""
    if action >= NUM_CARDS:
        bid(state, action)
        return
    play_card(state, action)
    if state.num_played == NUM_CARDS:
        score_deal(state)


@jit
def apply_if_legal(state: State, action: int) -> bool:
    """Apply an action id if the rules allow it, and say whether they did."""
    legal = contains(legal_actions(state), action)
    if legal:
        apply_action(state, action)
    return legal


@template
def play_out(state: State, choose: Callable[[State, Any], int], players: Any) -> None:
    """Finish a deal with the actions that `choose(state, players)` gives."""
    while state.phase != OVER:
        apply_action(state, choose(state, players))


@template
def try_action(trial: State, state: State, action: int, choose: Callable[[State, Any], int], players: Any) -> None:
    """Make `trial` the finished deal that follows from an action in `state`."""
    copy_state(trial, state)
    apply_action(trial, action)
    play_out(trial, choose, players)
