"""Contests between bots, on duplicate deals and with intervals."""

from belote_agents.arena.contests import head_to_head, tournament
from belote_agents.arena.results.figures import BotReport, Rating, Score
from belote_agents.arena.results.kinds import HeadToHeadResult, SuiteResult, TournamentResult
from belote_agents.arena.results.stored import load_result
from belote_agents.arena.suite import run_suite

__all__ = [
    "BotReport",
    "HeadToHeadResult",
    "Rating",
    "Score",
    "SuiteResult",
    "TournamentResult",
    "head_to_head",
    "load_result",
    "run_suite",
    "tournament",
]
