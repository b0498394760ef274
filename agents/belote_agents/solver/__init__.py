"""An exact solver for card play with all hands in sight."""

from belote_agents.solver.api import best_line, card_values, nodes_searched, solve, solve_batch
from belote_agents.solver.values import ILLEGAL

__all__ = ["ILLEGAL", "best_line", "card_values", "nodes_searched", "solve", "solve_batch"]
