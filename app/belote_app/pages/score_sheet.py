"""A finished deal's score, in the lines that its game gives. `templates/felt-scores.js` puts them into words."""

from dataclasses import asdict
from typing import Any

from belote_app.pages.felt import contract_of, declarations
from belote_env import Rules
from belote_env.engine.score_lines import Line, ScoreLines, belote_holders
from belote_env.engine.scores import match_winner, settle
from belote_env.engine.state import NOBODY, copy_states
from belote_env.game.position import Position
from belote_env.game.raw import game_in, records_of
from belote_env.game.rules import PRESETS


def deal_score(deal: Position) -> dict[str, Any]:
    """How a finished deal, or any seat's view of it, was scored. Every pair of numbers is by side.

    Returns:
        `count`, the lines that decided the contract, and `lines`, which add up to `gains`: the deal's `scores`, and any
        points that a litige had held. `before` and `after` are the match's totals, `held` is what stays on hold, and
        `winner` is the side that `after` would make the winner of a match to `target`.
    """
    if not deal.is_over:
        raise ValueError("A deal has no score until it is over.")
    state, settled = records_of(deal)[0], copy_states(records_of(deal))[0]
    count, lines = game_in(deal).score_lines(state) if deal.plays else ScoreLines([], [])
    settle(settled)
    after, winner = tuple(settled["totals"].tolist()), match_winner(settled)
    return {
        "rules": rules_name(deal.rules),
        "result": deal.result,
        "contract": contract_of(deal),
        "count": _listed(count),
        "lines": _listed(lines),
        "belotes": belote_holders(state),
        "declarations": declarations(deal),
        "scores": deal.scores,
        "gains": (after[0] - deal.totals[0], after[1] - deal.totals[1]),
        "before": deal.totals,
        "after": after,
        "held": int(settled["carried"]),
        "target": deal.rules.target,
        "winner": None if winner == NOBODY else winner,
    }


def rules_name(rules: Rules) -> str:
    """The nearest preset and the switches that differ from it, as `--rules` takes them. The target is left out."""
    switches = asdict(rules)
    spellings = (
        [name, *(f"{key}={_typed(value)}" for key, value in switches.items() if _differs(preset, key, value))]
        for name, preset in PRESETS.items()
        if preset.game == rules.game
    )
    shortest = min(spellings, key=len)
    return ",".join(shortest)


def _differs(preset: Rules, switch: str, value: object) -> bool:
    return switch != "target" and value != getattr(preset, switch)


def _typed(value: object) -> str:
    return ("no", "yes")[value] if isinstance(value, bool) else str(value)


def _listed(lines: list[Line]) -> list[dict[str, Any]]:
    return [line._asdict() for line in lines if any(line.points)]
