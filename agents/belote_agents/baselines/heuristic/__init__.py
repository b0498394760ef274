"""`heuristic`, a club player. Released versions are frozen: a change of weight or rule needs a new version."""

from belote_agents.baselines.heuristic.bidding import heuristic_bid
from belote_agents.baselines.heuristic.play import heuristic_play

__all__ = ["heuristic_bid", "heuristic_play"]
