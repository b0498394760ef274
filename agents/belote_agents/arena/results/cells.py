"""Figures as the cells of a table."""

from typing import Any

from belote_agents.arena.results.figures import BotReport, Interval, Score


def span(interval: Interval, style: str = "+.1f") -> str:
    return f"{interval[0]:{style}} to {interval[1]:{style}}"


def _shown(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)


def score_cell(score: Score | None) -> str:
    if score is None:
        return "-"
    wins = f", won {score.win_rate:.0%}" if score.win_rate is not None else ""
    return f"{score.margin:+.1f} ± {(score.ci95[1] - score.ci95[0]) / 2:.1f}{wins}"


def bot_cells(bot: BotReport) -> dict[str, str]:
    return {
        "Takes, round 1": _shown(bot.take_rate_round_one, ".1%"),
        "Takes, round 2": _shown(bot.take_rate_round_two, ".1%"),
        "Contracts": f"{bot.contracts:,}",
        "Made": _shown(bot.made_rate, ".1%"),
        "Thrown in": _shown(bot.thrown_in_rate, ".1%"),
        "Capots": f"{bot.capots:,}",
        **({} if bot.points_lost_per_deal is None else {"Lost to solver": f"{bot.points_lost_per_deal:.1f}"}),
        "ms a move": _shown(bot.ms_per_decision, ".3g" if (bot.ms_per_decision or 0) > 0.001 else ".5f"),
        "Faults": f"{sum(bot.faults.values()):,}",
    }


def estimate_cells(name: str, value: float | None, interval: Interval | None) -> dict[str, Any]:
    low, high = interval or (None, None)
    return {} if value is None else {name: value, f"{name}_low": low, f"{name}_high": high}
