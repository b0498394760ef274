"""A whole deal of any game: bidding, then card play, then scoring.

A record's type says which game it is of, so Numba compiles each function here once for each game that a program plays.
"""

import copyreg
from collections.abc import Callable
from typing import Any

import numba
from numba.extending import intrinsic

from belote_env.engine.actions import allows
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.classic.game import CLASSIC
from belote_env.engine.contree.game import CONTREE
from belote_env.engine.declarations.game import DECLARING
from belote_env.engine.game import Game, Kernels
from belote_env.engine.jit import F, by_record, inline, jit, template
from belote_env.engine.play import legal_cards
from belote_env.engine.scores import side_points
from belote_env.engine.state import BIDDING, NOBODY, OVER, PLAYING, State, copy_state, side_of

GAMES = (CLASSIC, DECLARING, CONTREE)
DEFAULT_GAME = CLASSIC  # Rules, encodings and files that name no game are of this one.
GAMES_BY_NAME = {game.name: next(first for first in GAMES if first.name == game.name) for game in GAMES}
_GAMES_BY_RECORD = {game.record: game for game in GAMES}


def game_of(records: Any) -> Game:
    """The game of a record, or of an array of them on any device."""
    return _GAMES_BY_RECORD[records.dtype]


def _numbered_game(number: int) -> Game:
    return GAMES[number]


copyreg.pickle(Game, lambda game: (_numbered_game, (GAMES.index(game),)))  # So that a copy is the same object.


def by_game(**functions: F) -> F:
    """For compiled callers only: of functions by the name of a game, the one for the record that comes first."""
    return by_record({game.record: functions[game.name] for game in GAMES})


# Compiled code calls these. Python takes them from a game's `kernels`.
_ANY = Kernels(*(by_record({game.record: getattr(game.kernels, name) for game in GAMES}) for name in Kernels._fields))
start_deal, stack_deck, cards_to_come = _ANY.start_deal, _ANY.stack_deck, _ANY.cards_to_come
legal_bids, bid, count_bids, nth_bid, stakes = _ANY.legal_bids, _ANY.bid, _ANY.count_bids, _ANY.nth_bid, _ANY.stakes
auction_gist, play_card, outcome = _ANY.auction_gist, _ANY.play_card, _ANY.outcome
first_suit, reorder_bids, absolute_bid = _ANY.first_suit, _ANY.reorder_bids, _ANY.absolute_bid
auction_facts, pack_own_words, switch_bits = _ANY.auction_facts, _ANY.pack_own_words, _ANY.switch_bits
_SCALES = {numba.from_dtype(game.record): game.scale for game in GAMES}


@intrinsic  # type: ignore[untyped-decorator]
def scale_of(_context: Any, state: Any) -> Any:
    """For compiled callers only: the `Scale` of the record's game, as constants."""
    scale = _SCALES[state]
    kind = numba.types.UniTuple(numba.int64, len(scale))

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        return context.make_tuple(builder, kind, [context.get_constant(numba.int64, size) for size in scale])

    return kind(state), generate


@inline
def legal_actions(state: State) -> int:
    """The action set of the seat to act. Works on that seat's view too."""
    if state.phase == PLAYING:
        return legal_cards(state)
    return legal_bids(state) if state.phase == BIDDING else 0


@jit
def score_deal(state: State) -> None:
    takers = side_of(state.taker)
    result, ours, theirs, held = outcome(state, side_points(state, takers), side_points(state, 1 - takers))
    state.result, state.scores[takers], state.scores[1 - takers], state.held = result, ours, theirs, held
    state.phase, state.to_act = OVER, NOBODY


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
    legal = allows(legal_actions(state), action)
    if legal:
        apply_action(state, action)
    return legal


@jit
def redeal(state: State, dealer: int) -> None:
    """Start again from the record's own deck."""
    start_deal(state, dealer)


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
