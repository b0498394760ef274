"""What the built-in bots need to know about each game, in one module a game."""

from belote_agents.games import classic, contree

TACTICS = {"classic": classic.TACTICS, "contree": contree.TACTICS}
"""By the name of the game."""
