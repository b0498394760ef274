"""Valuing cards by letting the player model finish the deal, with each seat seeing only its own hand."""

import numpy as np

from belote_agents.networks.player_model import PlayerModel, likeliest_action
from belote_env.engine.classic.deal import try_action
from belote_env.engine.classic.scoring import margin
from belote_env.engine.jit import jit
from belote_env.engine.state import STATE, Array, side_of


@jit
def _play_out(model: PlayerModel, worlds: Array, cards: Array, scratch: Array, margins: Array) -> None:
    for row in range(len(worlds)):
        for index in range(len(cards)):
            try_action(scratch[0], worlds[row], cards[index], likeliest_action, model)
            margins[row, index] = margin(scratch[0], side_of(worlds[row].to_act))


def played_margins(model: PlayerModel, worlds: Array, cards: Array) -> Array:
    """The margin of the side to act after each of the legal `cards`, with a row for each world."""
    margins = np.empty((len(worlds), len(cards)))
    _play_out(model, worlds, cards, np.empty(1, STATE), margins)
    return margins
