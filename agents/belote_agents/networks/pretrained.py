"""The policies that ship with the package. One name may have a file for each game."""

import copy
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from belote_agents.networks.policy import PolicyAgent
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.protocol.agent import BatchedAgent
from belote_agents.protocol.traits import require_game
from belote_env import View, Views
from belote_env.engine.deal import GAMES_BY_NAME
from belote_env.engine.state import Array
from belote_env.game.raw import game_in
from belote_env.game.view import as_views

_WEIGHTS = Path(__file__).parents[1] / "weights"
_FIRST_GAME = "classic"


def _path(name: str, game: str) -> Path:
    return _WEIGHTS / f"{name if game == _FIRST_GAME else f'{game}-{name}'}.safetensors"


@cache
def only_game_of(name: str) -> str | None:
    """The one game that a shipped policy has learned, or `None` if it has files for several."""
    return None if sum(_path(name, game).is_file() for game in GAMES_BY_NAME) > 1 else _FIRST_GAME


def shipped_file(name: str, game: str = _FIRST_GAME) -> Path:
    require_game(name, only_game_of(name), game)
    return _path(name, game)


@cache
def _loaded(name: str, game: str) -> PolicyAgent:
    return PolicyAgent(PolicyFile.load(shipped_file(name, game)))


class Pretrained(BatchedAgent):
    """Plays with its weights for the game of the views. They are read once in each process."""

    def __init__(self, name: str, seed: int = 0, temperature: float = 0.0) -> None:
        self._name, self._seed, self.temperature, self._agents = name, seed, temperature, dict[str, PolicyAgent]()
        self.learned_game = only_game_of(name)
        self.encoding = self._agent(_FIRST_GAME).encoding

    def _agent(self, game: str) -> PolicyAgent:
        if game not in self._agents:
            self._agents[game] = copy.copy(_loaded(self._name, game))
            self._agents[game].sample_with(self._seed, self.temperature)
        return self._agents[game]

    def seed(self, seed: int) -> None:
        self._seed = seed
        for agent in self._agents.values():
            agent.seed(seed)

    def _for(self, views: Views) -> PolicyAgent:
        return self._agent(game_in(views).name)

    def act_batch(self, views: Sequence[View]) -> Array:
        return self._for(views := as_views(views)).act_batch(views)

    def act_with_keys(self, views: Views, keys: Array) -> Array:
        return self._for(views).act_with_keys(views, keys)

    def probabilities(self, views: Sequence[View]) -> Array:
        return self._for(views := as_views(views)).probabilities(views)
