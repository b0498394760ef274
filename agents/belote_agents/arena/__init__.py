"""Contests between bots, on duplicate deals and with intervals."""

from belote_agents.arena.comparison import compare
from belote_agents.arena.contests import head_to_head, tournament
from belote_agents.arena.partners import cross_play
from belote_agents.arena.recorded import RecordedMargin, remove_luck
from belote_agents.arena.results.figures import BotReport, Estimate, LuckFree, Rating, Score, Stop
from belote_agents.arena.results.kinds import HeadToHeadResult, TournamentResult
from belote_agents.arena.results.partners import CrossPlayResult
from belote_agents.arena.results.stored import load_result
from belote_agents.arena.results.studies import ComparisonResult, SplitResult
from belote_agents.arena.results.suites import SuiteResult
from belote_agents.arena.splitting import split_margin
from belote_agents.arena.suite import run_suite

__all__ = [
    "BotReport",
    "ComparisonResult",
    "CrossPlayResult",
    "Estimate",
    "HeadToHeadResult",
    "LuckFree",
    "Rating",
    "RecordedMargin",
    "Score",
    "SplitResult",
    "Stop",
    "SuiteResult",
    "TournamentResult",
    "compare",
    "cross_play",
    "head_to_head",
    "load_result",
    "remove_luck",
    "run_suite",
    "split_margin",
    "tournament",
]
