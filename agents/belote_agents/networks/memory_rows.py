"""A model's memory in many games: a row for each seat of each, which takes in each of that seat's turns once.

A row knows the last turn that it saw. If it has missed some turns of a deal, as when a game is joined half-way or a
move is taken back, the deal is replayed to find them.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from belote_agents.networks.outputs import Memory, Span
from belote_env import Views
from belote_env.engine.deal import apply_action, start_deal
from belote_env.engine.jit import jit
from belote_env.engine.moves import moves_made, nth_move
from belote_env.engine.random import draw
from belote_env.engine.state import Array, State, copy_state, mover
from belote_env.game.raw import views_from

Step: TypeAlias = Callable[[Views, Memory], tuple[Array, Memory]]
"""From the views at some turns and the memory before them, to logits and the memory after them."""

_SEEN = np.dtype([("episode", "i8"), ("deal", "i8"), ("turn", "i8")])  # The first and the last are hashes.
_NONE = 0
_NEW_EPISODE, _NEW_DEAL, _DEAL_AGAIN, _NEXT_TURN = range(4)


@jit
def _replay_past(last: int, state: State, phases: Array, position: State) -> int:
    """Replay the deal to the mover's first turn after `last`, and return that turn. `_NONE` if `last` is not in it."""
    seat, is_past = mover(state), last == _NONE
    copy_state(position, state)
    start_deal(position, state.dealer)
    history = draw(draw(state.opening[seat], state.dealer), state.turned)
    for move in range(moves_made(state)):
        if mover(position) == seat and phases[position.phase]:
            if is_past:
                break
            is_past = last == draw(history, position.hands[seat]) | 1
        history = draw(history, nth_move(state, move))
        apply_action(position, nth_move(state, move))
    return draw(history, position.hands[seat]) | 1 if is_past else _NONE


@jit
def _find_next_turns(
    states: Array, slots: Array, games: Array, phases: Array, seen: Array, positions: Array, kinds: Array, due: Array
) -> None:
    """For each game, the first position that the mover's row has not `seen`, and whether that is the present one."""
    for row in range(len(games)):
        state, slot, last = states[games[row]], slots[games[row]], seen[row]
        episode, turn = draw(draw(slot.seed, slot.index), slot.episode) | 1, _NONE
        if episode != last.episode or slot.deal < last.deal:
            kinds[row] = _NEW_EPISODE
        elif slot.deal > last.deal:
            kinds[row] = _NEW_DEAL
        else:
            turn = _replay_past(last.turn, state, phases, positions[row])
            kinds[row] = _DEAL_AGAIN if turn == _NONE else _NEXT_TURN
        if turn == _NONE:
            turn = _replay_past(turn, state, phases, positions[row])
        last.episode, last.deal, last.turn = episode, slot.deal, turn
        due[row] = moves_made(positions[row]) == moves_made(state)


class MemoryRows:
    """`first` is a row at the start of each `span`. The model sees only the turns of its `phases`."""

    def __init__(self, first: Memory, phases: Sequence[int], span: Span) -> None:
        self._span = span
        self._first, self._phases, self._seen = first, np.isin(np.arange(2), phases), np.zeros(0, _SEEN)
        self._now, self._before_deal = ([np.zeros((0, *part.shape), part.dtype) for part in first] for _ in range(2))

    def forget(self, games: Array) -> None:
        by_game = self._seen.reshape(-1, 4)
        by_game["episode"][games[games < len(by_game)]] = _NONE

    def logits(self, step: Step, states: Array, slots: Array, games: Array) -> Array:
        """Those of the seat to act in each of `states[games]`. If `step` raises, the games can be asked again."""
        self._make_room(4 * len(states))
        rows, positions, due = 4 * games + states["to_act"][games], np.empty(len(games), states.dtype), games < 0
        seen, kinds = self._seen.take(rows), np.empty(len(games), np.int8)
        _find_next_turns(states, slots, games, self._phases, seen, positions, kinds, due)
        logits, memory = step(views_from(positions), self._recall(rows, kinds))
        self._seen.put(rows, seen)
        for now, part in zip(self._now, memory, strict=True):
            now[rows] = part
        if not due.all():
            logits[~due] = self.logits(step, states, slots, games[~due])
        return logits

    def _recall(self, rows: Array, kinds: Array) -> Memory:
        memory = tuple(now.take(rows, axis=0) for now in self._now)
        if (opens := kinds != _NEXT_TURN).any():
            goes_on = (kinds == _NEW_DEAL) & (self._span == "episode")
            fresh, carried = rows[(kinds <= _NEW_DEAL) & ~goes_on], rows[goes_on]
            for part, first, now, before in zip(memory, self._first, self._now, self._before_deal, strict=True):
                before[fresh], before[carried] = first, now[carried]
                part[opens] = before[rows[opens]]
        return memory

    def _make_room(self, count: int) -> None:
        def longer(rows: Array) -> Array:
            return np.concatenate([rows, np.zeros((count - len(rows), *rows.shape[1:]), rows.dtype)])

        if count > len(self._seen):
            self._now, self._before_deal = list(map(longer, self._now)), list(map(longer, self._before_deal))
            self._seen = longer(self._seen)
