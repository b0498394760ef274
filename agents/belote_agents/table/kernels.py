"""The compiled half of the table, on the CPU or a GPU: drawing the seats, and moving a game on."""

from typing import TypeAlias

from belote_agents.baselines.kernels import BASELINES, baseline_action
from belote_env.engine.actions import first_action
from belote_env.engine.batch import real_action
from belote_env.engine.cards import count
from belote_env.engine.deal import apply_action, count_bids, legal_actions
from belote_env.engine.episode import RUNNING, Slot, advance, next_episode
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import below, draw
from belote_env.engine.state import OVER, Array, State

# A seat's code says who decides there: an index among the table's players, or one of these.
LEARNER = -1  # The caller, who answers in the suit order of its observations.
ENDED = -2  # Nobody is to move.
SNAPSHOT = -3  # The caller too, with an earlier network.
FIRST_COMPILED = -4  # From here down, the baselines that the kernel plays by itself.
SPECIAL_CODES = 3 + len(BASELINES)
NO_ACTION = -1

# What happens when a deal is over.
STOP_AFTER_DEAL = 0  # The caller looks at it, then closes it. Nothing is earned.
STOP_AFTER_EPISODE = 1  # Rewards add up until the caller pays them.
RESTART = 2  # The next episode begins, and what it earns before its first decision is dropped.

SeatDraw: TypeAlias = tuple[Array, Array, Array, Array]
"""`roles`, `odds`, `codes` and `streams`, as `Seating` describes them."""
TableArrays: TypeAlias = tuple[Array, Array, Array, Array, Array, Array, Array]
"""`states`, `slots`, `keys`, `seats`, `movers`, `earned` and `restarted`, as `Table` describes them."""
TableOptions: TypeAlias = tuple[Array, int, int]
"""Who is asked for forced moves, by code; the layout of the caller's actions; and what happens when a deal is over."""


@inline
def baseline_code(kind: int) -> int:
    """The code for a kind of baseline. The same function gives the kind of such a code."""
    return FIRST_COMPILED - kind


@inline
def _episode_key(key: int, slot: Slot) -> int:
    return draw(draw(key, slot.index), slot.episode)


@inline
def _move_key(key: int, slot: Slot, state: State, streams: Array) -> int:
    """Seeds a bot's next move. It depends neither on the other games at the table nor on the order of asking."""
    seat_key = draw(~_episode_key(key, slot), streams[state.to_act & 3, state.phase & 1])  # An ended game has one too.
    return draw(draw(seat_key, slot.deal), count_bids(state) + state.num_played)


@inline
def draw_seats(seats: Array, key: int, slot: Slot, seat_draw: SeatDraw) -> None:
    """One draw for each role, so that the seats that share a role get the same player."""
    roles, odds, codes, _ = seat_draw
    for seat in range(4):
        for phase in range(2):
            role, choice = roles[seat, phase], 0
            drawn = below(draw(_episode_key(key, slot), role), 2**30) / 2**30
            while choice < odds.shape[1] - 1 and drawn >= odds[role, choice]:
                choice += 1
            seats[seat, phase] = codes[choice, seat, phase]


@jit
def seat_games(start: int, stop: int, slots: Array, keys: Array, seat_draw: SeatDraw, seats: Array) -> None:
    for game in range(start, stop):
        draw_seats(seats[game], keys[game], slots[game], seat_draw)


@jit
def find_move_keys(
    start: int, stop: int, games: Array, states: Array, slots: Array, keys: Array, streams: Array, found: Array
) -> None:
    for row in range(start, stop):
        found[row] = _move_key(keys[games[row]], slots[games[row]], states[games[row]], streams)


@inline
def advance_game(game: int, action: int, games: TableArrays, seat_draw: SeatDraw, options: TableOptions) -> None:
    """Apply an action, if there is one, then every move that needs no asking, and write who moves next."""
    states, slots, keys, seats, movers, earned, restarted = games
    asks_forced, layout, ending = options
    state, slot = states[game], slots[game]
    movers[game], restarted[game] = ENDED, False
    while state.phase != OVER and slot.status == RUNNING:
        code = seats[game, state.to_act, state.phase]
        if action != NO_ACTION:
            action = real_action(state, layout, action) if code < 0 else action
        elif code <= FIRST_COMPILED:
            action = baseline_action(state, baseline_code(code), _move_key(keys[game], slot, state, seat_draw[3]))
        elif asks_forced[code] or count(legal_actions(state)) > 1:
            movers[game] = code
            break
        else:
            action = first_action(legal_actions(state))
        if ending == STOP_AFTER_DEAL:
            apply_action(state, action)
        else:
            gain = advance(state, slot, action)
            earned[game] += 0.0 if restarted[game] else gain
            if ending == RESTART and slot.status != RUNNING:
                restarted[game] = True
                next_episode(state, slot)
                draw_seats(seats[game], keys[game], slot, seat_draw)
        action = NO_ACTION


@jit
def advance_games(
    start: int, stop: int, chosen: Array, actions: Array, games: TableArrays, seat_draw: SeatDraw, options: TableOptions
) -> None:
    for row in range(start, stop):
        advance_game(chosen[row], actions[row], games, seat_draw, options)
