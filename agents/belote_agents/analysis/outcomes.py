"""How a play-out ended, in the game's terms. A review's reasons are averages of these."""

import numpy as np

from belote_env.engine.deal import apply_action
from belote_env.engine.jit import jit
from belote_env.engine.play import play_card
from belote_env.engine.state import FAILED, LITIGE, MADE, PLAYING, THROWN_IN, Array, copy_states

OUTCOME = np.dtype(
    [
        ("margin", "f8"),  # For the side that chose. Whatever begins with "other" is its opponents'.
        ("score", "f8"),
        ("other_score", "f8"),
        ("made", "f8"),  # One of these six is 1, by who took and how the deal ended.
        ("failed", "f8"),
        ("other_made", "f8"),
        ("other_failed", "f8"),
        ("litige", "f8"),
        ("thrown_in", "f8"),
        ("capot", "f8"),
        ("other_capot", "f8"),
        ("points", "f8"),  # Card points.
        ("trick_points", "f8"),  # Those of the trick that the card was played to.
        ("other_trick_points", "f8"),
    ]
)


@jit
def _apply_to_all(states: Array, action: int) -> None:
    for row in range(len(states)):
        apply_action(states[row], action)


def after(deals: Array, action: int) -> Array:
    """A copy of the deals, with the action applied."""
    _apply_to_all(states := copy_states(deals), action)
    return states


@jit
def _finish_tricks(states: Array, ends: Array) -> None:
    for row in range(len(states)):
        state = states[row]
        if state.phase == PLAYING:
            for turn in range(state.num_played, (state.num_played | 3) + 1):
                play_card(state, ends[row].plays[turn])


def outcomes_of(deals: Array, ends: Array) -> Array:
    """An `OUTCOME` for each of `ends`, which finishes the same row of `deals`. One seat is to act in them all."""
    ours = int(deals["to_act"][0]) % 2
    _finish_tricks(after_trick := copy_states(deals), ends)
    outcomes, result = np.empty(len(ends), OUTCOME), ends["result"]
    for whose, side in ("", ours), ("other_", 1 - ours):
        has_taken = ends["taker"] % 2 == side
        outcomes[whose + "score"] = ends["scores"][:, side]
        outcomes[whose + "made"] = has_taken & (result == MADE)
        outcomes[whose + "failed"] = has_taken & (result == FAILED)
        outcomes[whose + "capot"] = ends["tricks"][:, side] == 8
        outcomes[whose + "trick_points"] = after_trick["points"][:, side] - deals["points"][:, side]
    outcomes["margin"], outcomes["points"] = outcomes["score"] - outcomes["other_score"], ends["points"][:, ours]
    outcomes["litige"], outcomes["thrown_in"] = result == LITIGE, result == THROWN_IN
    return outcomes


def from_margins(margins: Array) -> Array:
    """Outcomes of which nothing else is known, since the solver plays no deal to its end."""
    outcomes = np.full(margins.shape, np.nan, OUTCOME)
    outcomes["margin"] = margins
    return outcomes


def averages(outcomes: Array, weights: Array) -> dict[str, float]:
    """The mean of each field that is known."""
    means = {name: float(np.average(outcomes[name], weights=weights)) for name in OUTCOME.names or ()}
    return {name: mean for name, mean in means.items() if not np.isnan(mean)}


def main_reason(worse: Array, better: Array, weights: Array) -> str | None:
    """Where most of one card's lead over another is won: in the deals where it turns the contract, or a capot, or
    in the rest, by its card points."""
    if np.isnan(worse["made"]).any():
        return None
    contract = (worse["made"] != better["made"]) | (worse["other_made"] != better["other_made"])
    capot = ~contract & ((worse["capot"] != better["capot"]) | (worse["other_capot"] != better["other_capot"]))
    deals = {"contract": contract, "capot": capot, "points": ~contract & ~capot}
    gains = weights * (better["margin"] - worse["margin"])
    return max(deals, key=lambda reason: gains[deals[reason]].sum())
