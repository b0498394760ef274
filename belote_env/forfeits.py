"""What an illegal action costs in the environments that end the episode instead of raising."""

import numpy as np

from belote_env.engine.scoring import BELOTE_POINTS, CAPOT_POINTS, DEAL_POINTS
from belote_env.engine.state import Array
from belote_env.episodes import EpisodeOptions


def forfeit_rewards(options: EpisodeOptions, states: Array, offenders: int) -> Array:
    """Side 0's reward in each game if a side forfeits. No way of playing on is worse for that side."""
    loss = np.full(len(states), CAPOT_POINTS + BELOTE_POINTS)
    if options.episode == "match":
        loss += np.maximum(states["target"] - states["totals"][:, 1 - offenders], 0)
    if options.reward == "trick":
        loss += states["points"][:, offenders] - states["points"][:, 1 - offenders]  # Paid already, so taken back.
    penalty: Array = np.ones(len(states)) if options.reward == "win" else loss / DEAL_POINTS
    return penalty if offenders else -penalty
