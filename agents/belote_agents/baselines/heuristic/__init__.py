"""`heuristic`, a club player. Each rule adds to or takes from the merit of a choice, and the most merit wins.

The weights were fitted together, by playing out every choice in games against this bot and `basic`. In card play, a
card point in a trick that is won weighs about 150. A released version is frozen: any change needs a new one.
Its bidding is in each game's module of `belote_agents.games`.
"""

from belote_agents.baselines.heuristic.play import heuristic_play

__all__ = ["heuristic_play"]
