"""What a bot would do in the person's place."""

import numpy as np

from belote_agents.table.advisers import Adviser
from belote_env import View

_MOST_SHOWN, _LEAST_CHANCE = 3, 0.01


def hint(adviser: Adviser, view: View) -> list[tuple[int, float]]:
    """Its favourite actions with their chances, best first."""
    chances = adviser.probabilities([view])[0]
    best = np.argsort(-chances, kind="stable")[:_MOST_SHOWN].tolist()
    return [(action, float(chances[action])) for action in best if chances[action] >= _LEAST_CHANCE]
