"""Walks over the deals that the tested seats could not tell from the true one.

A walk swaps two cards of the deck, and keeps the swap if the history still replays: every move is legal, the same
belotes and declarations are shown, and the other players make their moves again. A policy that samples is asked with
fresh noise, and `random` is weighed by Metropolis's rule, so each deal is visited as often as it explains the history.

A walk starts from the true deal, which is itself a fair sample, so one of any length is unbiased. That holds for
judging a move. A bot that chooses a move must never start from the true deal.
"""

from collections.abc import Sequence

import numpy as np

from belote_agents.baselines.kernels import RANDOM, baseline_action
from belote_agents.luck.known import Known
from belote_agents.table.kernels import ENDED, FIRST_COMPILED, LEARNER, baseline_code
from belote_env.engine.actions import allows
from belote_env.engine.cards import ALL_CARDS, NUM_CARDS, count
from belote_env.engine.deal import apply_action, legal_actions, start_deal
from belote_env.engine.episode import Slot
from belote_env.engine.jit import inline, jit
from belote_env.engine.moves import moves_made, nth_move
from belote_env.engine.random import below, draw, random_member
from belote_env.engine.state import (
    BIDDING,
    PLAYING,
    Array,
    State,
    as_bytes,
    conceal,
    copy_state,
    copy_states,
    dealt_cards,
    mover,
    played_cards,
    take_states,
)
from belote_env.game.raw import views_from

TESTED = LEARNER
"""A seat's code is this, a `baseline_code`, or the index of a policy."""

_WALK = np.dtype(
    [
        ("key", "i8"),
        ("free", "i8"),  # The cards that may move.
        ("first", "i8"),  # The row of its first sample, and of the one after its last.
        ("stop", "i8"),
        ("step", "i8"),
        ("chance", "f8"),  # That `random` makes its moves in the walk's deal, and in the one on trial.
        ("trial_chance", "f8"),
        ("changed", "i8"),  # A bit for each seat and phase whose view the trial changes. Zero between trials.
        ("asked", "i8"),  # The policy that the trial waits for, or `ENDED`.
        ("noise", "i8"),
        ("answer", "i8"),
    ]
)


@inline
def _views_changed(world: State, pair: int) -> int:
    """Those that swapping a pair of cards changes. None if it would take a played card from its player."""
    changed = 0
    for seat in range(4):
        gets_another = count(dealt_cards(world, seat) & pair) == 1
        if gets_another and world.played[seat] & pair:
            return 0
        bids_on_another = count(world.opening[seat] & pair) == 1
        changed |= bids_on_another << (2 * seat + BIDDING) | (gets_another or bids_on_another) << (2 * seat + PLAYING)
    return changed


@jit
def _deal_swapped(trial: State, world: State, first: int, second: int) -> None:
    copy_state(trial, world)
    for position in range(NUM_CARDS):
        card = world.deck[position]
        trial.deck[position] = second if card == first else first if card == second else card
    start_deal(trial, world.dealer)


@jit
def _replay(trial: State, world: State, codes: Array) -> float:
    """Make the world's moves in a trial that was just dealt, and give the chance that the baselines make theirs."""
    chance = 1.0
    for index in range(moves_made(world)):
        action, legal, code = nth_move(world, index), legal_actions(trial), codes[mover(trial), trial.phase]
        if not allows(legal, action):
            return 0.0
        if code == baseline_code(RANDOM):
            chance /= count(legal)
        elif code <= FIRST_COMPILED and count(legal) > 1 and baseline_action(trial, baseline_code(code), 0) != action:
            return 0.0
        apply_action(trial, action)
    return chance


@inline
def _look_alike(trial: State, world: State, spares: Array, words: Array) -> bool:
    """Whether the seat to act has the same view of both. `words` are the bytes of the two `spares`."""
    copy_state(spares[0], trial)
    copy_state(spares[1], world)
    conceal(spares[0], world.to_act)
    conceal(spares[1], world.to_act)
    alike = True
    for word in range(words.shape[1]):
        alike &= words[0, word] == words[1, word]
    return alike


@jit
def _begin_trial(walk: Slot, trial: State, world: State, codes: Array, spares: Array, words: Array) -> None:
    """Draw a swap. If only the policies can still refuse it, set `walk.changed` and deal it to `trial`."""
    key = draw(walk.key, walk.step)
    # A played card can still move between the cards that its seat bid on and those that came later.
    pool = walk.free if walk.step & 3 == 3 else walk.free & ~played_cards(world)
    if not pool:
        return
    first, second = random_member(pool, draw(key, 0)), random_member(pool, draw(key, 1))
    changed = _views_changed(world, 1 << first | 1 << second) if first != second else 0
    if not changed:
        return
    _deal_swapped(trial, world, first, second)
    walk.trial_chance = _replay(trial, world, codes)
    if walk.trial_chance * 2**30 > walk.chance * below(draw(key, 2), 2**30) and _look_alike(
        trial, world, spares, words
    ):
        walk.changed = changed
        start_deal(trial, trial.dealer)


@jit
def _go_on_with_trial(walk: Slot, trial: State, world: State, codes: Array) -> None:
    """Replay up to the next question for a policy. With none left, the walk moves to the trial's deal."""
    for index in range(moves_made(trial), moves_made(world)):
        action, code = nth_move(world, index), codes[mover(trial), trial.phase]
        if walk.asked != ENDED:
            walk.asked = ENDED
            if walk.answer != action:
                walk.changed = 0
                return
        elif code >= 0 and walk.changed >> (2 * mover(trial) + trial.phase) & 1 and count(legal_actions(trial)) > 1:
            walk.asked, walk.noise = code, draw(draw(walk.key, walk.step), 3 + index)
            return
        apply_action(trial, action)
    copy_state(world, trial)
    walk.chance, walk.changed = walk.trial_chance, 0


@jit
def _advance(
    walks: Array, worlds: Array, trials: Array, codes: Array, swaps: int, spares: Array, words: Array, samples: Array
) -> None:
    """Take each walk to its end, or to its next question. It leaves a sample after every so many `swaps`."""
    for row in range(len(walks)):
        walk, world, trial = walks[row], worlds[row], trials[row]
        if walk.chance == 0:
            _deal_swapped(trial, world, 0, 0)
            walk.chance = _replay(trial, world, codes)
        while walk.step < (walk.stop - walk.first) * swaps:
            if walk.asked == ENDED:
                _begin_trial(walk, trial, world, codes, spares, words)
            if walk.changed:
                _go_on_with_trial(walk, trial, world, codes)
            if walk.asked != ENDED:
                break
            walk.step += 1
            if walk.step % swaps == 0:
                copy_state(samples[walk.first + walk.step // swaps - 1], world)


def other_worlds(
    positions: Array, pinned: Array, counts: Array, keys: Array, codes: Array, policies: Sequence[Known], swaps: int
) -> Array:
    """For each position in turn, `counts` deals in the same position, with the `pinned` cards where they are.

    `codes[seat, phase]` says who chose each move. `swaps` are tried between one deal and the next.
    """
    walks = np.zeros(len(positions), _WALK)
    walks["key"], walks["free"], walks["asked"] = keys, ALL_CARDS & ~pinned, ENDED
    walks["stop"] = counts.cumsum()
    walks["first"] = walks["stop"] - counts
    worlds, trials, spares = copy_states(positions), copy_states(positions), take_states(positions, [0, 0])
    samples, words = np.empty(counts.sum(), positions.dtype), as_bytes(spares).view(np.int64)
    asked, noise, answers = walks["asked"], walks["noise"], walks["answer"]
    while True:
        _advance(walks, worlds, trials, codes, swaps, spares, words, samples)
        if asked.max() == ENDED:
            return samples
        for code, policy in enumerate(policies):
            if len(rows := np.flatnonzero(asked == code)):
                answers[rows] = policy.act_with_keys(views_from(trials, rows), noise[rows])
