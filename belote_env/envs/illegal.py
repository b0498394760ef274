"""What an illegal action brings: an error that explains it, or a forfeit."""

from typing import Any

import numpy as np

from belote_env.encoding.layouts import Encoding
from belote_env.engine.scores import DEAL_POINTS
from belote_env.engine.state import Array
from belote_env.envs.episodes import EpisodeOptions
from belote_env.errors import MaskError
from belote_env.game.deal import Deal
from belote_env.game.position import rule_error
from belote_env.game.rules import worst_margin
from belote_env.game.view import Views


def mask_error(deal: Deal, action: int, encoding: Encoding, game: int | None = None) -> MaskError:
    """The error for an id, in the encoding's suit order, that the mask forbids. `game` is its index in a batch."""
    view, reason = Views([deal.view(deal.to_act)]), "It is out of range."
    if 0 <= action < encoding.num_actions:
        reason = str(rule_error(deal, int(view.absolute([action], encoding)[0])))
    allowed = np.flatnonzero(view.encode(encoding)[1]).tolist()
    verdict = "is illegal" if game is None else f"at index {game} is illegal, so no game was stepped"
    message = f"Action {action} {verdict}. {reason} The mask allows {allowed}."
    return MaskError(message, action=action, game=game or 0, allowed=allowed)


def worst_loss(options: EpisodeOptions, winners_total: Any = 0) -> Any:
    """What a forfeit costs in points, when the other side has this match total. No way of playing on loses more."""
    return worst_margin(options.rules) + np.maximum(options.rules.target - winners_total, 0) * (
        options.episode == "match"
    )


def forfeit_rewards(options: EpisodeOptions, states: Array, offenders: int) -> Array:
    """Side 0's reward in each game if a side forfeits."""
    loss = worst_loss(options, states["totals"][:, 1 - offenders])
    if options.reward == "trick":
        loss += states["points"][:, offenders] - states["points"][:, 1 - offenders]  # Paid already, so taken back.
    penalty: Array = np.ones(len(states)) if options.reward == "win" else loss / DEAL_POINTS
    return penalty if offenders else -penalty
