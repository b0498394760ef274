"""Valuing cards by letting the player model finish the deal, with each seat seeing only its own hand."""

import numpy as np

from belote_agents.networks.player_model import PlayerModel, likeliest_action, sampled_action
from belote_env.engine.cards import without_lowest
from belote_env.engine.deal import legal_actions, try_action
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import draw
from belote_env.engine.scores import margin
from belote_env.engine.state import Array, State, side_of


@inline
def _move(state: State, table: tuple[PlayerModel, int, tuple[float, float], int]) -> int:
    model, side, temperatures, key = table
    temperature = temperatures[side_of(state.to_act) ^ side]
    if temperature and without_lowest(legal_actions(state)):
        return sampled_action(state, model, temperature, draw(key, state.num_played))
    return likeliest_action(state, model)


@jit
def _play_out(
    model: PlayerModel,
    worlds: Array,
    cards: Array,
    temperatures: tuple[float, float],
    key: int,
    scratch: Array,
    margins: Array,
) -> None:
    for row in range(len(worlds)):
        side = side_of(worlds[row].to_act)
        for index in range(len(cards)):  # The cards share the world's luck, which cancels between them.
            try_action(scratch[0], worlds[row], cards[index], _move, (model, side, temperatures, draw(key, row)))
            margins[row, index] = margin(scratch[0], side)


def played_margins(
    model: PlayerModel, worlds: Array, cards: Array, temperatures: tuple[float, float] = (0.0, 0.0), key: int = 0
) -> Array:
    """The margin of the side to act after each of the legal `cards`, with a row for each world.

    `temperatures` are that side's and the other's. At zero, a seat plays the model's likeliest card.
    """
    margins = np.empty((len(worlds), len(cards)))
    _play_out(model, worlds, cards, temperatures, key, np.empty(1, worlds.dtype), margins)
    return margins
