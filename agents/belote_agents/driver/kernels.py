"""The one kernel that moves seated games on, on the CPU or a GPU."""

from belote_agents.baselines.kernels import BASELINES, baseline_action
from belote_env.engine.actions import first_action
from belote_env.engine.batch import real_action
from belote_env.engine.cards import count
from belote_env.engine.deal import apply_action, legal_actions
from belote_env.engine.episode import RUNNING, advance, next_episode
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import draw
from belote_env.engine.state import OVER, Array

# Who holds a seat: an agent's index among the driver's players, or one of these. Checkpoints store these numbers.
LEARNER = -1  # The caller, who answers in the suit order of its observations.
ENDED = -2  # Nobody is to move.
SNAPSHOT = -3  # The caller too, with an earlier network.
FIRST_COMPILED = -4  # From here down, the baselines that the kernel plays by itself.
SPECIAL_HOLDERS = 3 + len(BASELINES)
NO_ACTION = -1

# What happens when a deal is over.
STOP_AFTER_DEAL = 0  # The caller looks at it, then closes it. Nothing is earned.
STOP_AFTER_EPISODE = 1  # Rewards add up until the caller pays them.
RESTART = 2  # The next episode begins, and what it earns before its first decision is dropped.


@inline
def compiled_holder(kind: int) -> int:
    """The holder for a kind of baseline. The same function gives the kind of such a holder."""
    return FIRST_COMPILED - kind


@jit
def advance_games(
    start: int,
    stop: int,
    games: Array,
    actions: Array,
    states: Array,
    slots: Array,
    holders: Array,
    asks_forced: Array,
    layout: int,
    ending: int,
    key: int | None,
    movers: Array,
    earned: Array | None,
    restarted: Array,
) -> None:
    """Apply each game's action, if it has one, then every move that needs no asking, and write who moves next.

    `holders[game, seat, phase]` is the seating table. `earned` adds up side 0's rewards. `key` seeds the compiled
    baselines; with `None` there are none, and they need not be compiled. In the same way, `earned` is `None` under
    `STOP_AFTER_DEAL`, which leaves episodes out of the loop.
    """
    for row in range(start, stop):
        game, action, moves = games[row], actions[row], 0
        state, slot = states[game], slots[game]
        movers[game], restarted[game] = ENDED, False
        while state.phase != OVER and (earned is None or slot.status == RUNNING):
            holder = holders[game, state.to_act, state.phase]
            if action != NO_ACTION:
                action = real_action(state, layout, action) if holder < 0 else action
            elif not asks_forced[holder] and count(legal_actions(state)) == 1:
                action = first_action(legal_actions(state))
            elif holder > FIRST_COMPILED:
                movers[game] = holder
                break
            elif key is not None:
                action = baseline_action(state, compiled_holder(holder), draw(draw(key, game), moves))
            if earned is None:
                apply_action(state, action)
            else:
                gain = advance(state, slot, action)
                earned[game] += 0.0 if restarted[game] else gain
                if ending == RESTART and slot.status != RUNNING:
                    restarted[game] = True
                    next_episode(state, slot)
            action, moves = NO_ACTION, moves + 1
