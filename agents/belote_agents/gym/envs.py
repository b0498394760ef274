"""The Gymnasium environments, single and vector."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from belote_agents.gym.games import SeatedGames
from belote_env import View, parse_action
from belote_env.engine.cards import NUM_ACTIONS
from belote_env.engine.state import Array
from belote_env.errors import choice_index

RENDER_MODES = ("ansi", "rgb_array")


def spaces(games: SeatedGames) -> tuple[Box, "Discrete[Any]"]:
    """One game's observation space and action space."""
    return Box(0, 1, (games.observation_size,), np.int8), Discrete(NUM_ACTIONS)


def checked_render_mode(render_mode: str | None) -> str | None:
    return None if render_mode is None else RENDER_MODES[choice_index("render mode", render_mode, RENDER_MODES)]


def _rendered(view: View, render_mode: str) -> str | Array:
    if render_mode == "ansi":
        return str(view)
    from belote_env.rendering import picture

    return picture(view)


class SeatEnv(gymnasium.Env[Array, Any]):
    """One game. `on_illegal` defaults to `"forfeit"`, because environment checkers ignore masks."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 1}  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, on_illegal: str = "forfeit", **options: Any) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self._games = SeatedGames(1, on_illegal=on_illegal, **options)
        self.observation_space, self.action_space = spaces(self._games)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        observations = self._games.reset(seed, options)
        super().reset(seed=None if seed is None else int(seed))
        return observations[0], self._info(illegal=False)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._games.ended[0]:
            raise RuntimeError("The episode is over. Call reset() to start the next.")
        if isinstance(action, str):
            raise ValueError(f"An action is an id from 0 to {NUM_ACTIONS - 1}, as in the mask, not {action!r}.")
        reward, terminated, truncated, illegal = (part.item() for part in self._games.step([parse_action(action)]))
        return self._games.observe()[0], reward, terminated, truncated, self._info(illegal=illegal)

    def _info(self, *, illegal: bool) -> dict[str, Any]:
        games = self._games
        seat, skipped = int(games.seats[0]), int(games.skipped[0])
        return {"action_mask": games.masks()[0], "seat": seat, "skipped": skipped, "illegal": illegal}

    def action_masks(self) -> Array:
        """The legal actions as booleans, where MaskablePPO looks for them."""
        return np.asarray(self._games.masks()[0], bool)

    def state(self) -> Array:
        """For critics only: the observation, followed by the cards hidden from the learner."""
        return np.asarray(self._games.observe(hidden=True)[0])

    def render(self) -> Any:
        return self.render_mode and _rendered(self._games.view(0), self.render_mode)

    def close(self) -> None:
        self._games.roster.close()


class SeatVectorEnv(VectorEnv[Array, Array, Array]):
    """Many games in one batch. The step after an ending ignores that game's action and starts its next episode."""

    metadata = SeatEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self, num_envs: int = 1, *, render_mode: str | None = None, on_illegal: str = "forfeit", **options: Any
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self._games = SeatedGames(num_envs, on_illegal=on_illegal, **options)
        self.num_envs = self._games.num_games
        self.single_observation_space, self.single_action_space = spaces(self._games)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise ValueError("reset_mask is not supported: games that end restart themselves on the next step.")
        observations = self._games.reset(seed, options)
        super().reset(seed=None if seed is None else int(seed))
        return observations, self._infos(np.zeros(self.num_envs, bool))

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        reward, terminated, truncated, illegal = self._games.step(actions)
        return self._games.observe(), reward, terminated, truncated, self._infos(illegal)

    def _infos(self, illegal: Array) -> dict[str, Any]:
        games = self._games
        infos = {
            "action_mask": games.masks(),
            "seat": games.seats.copy(),
            "skipped": games.skipped.copy(),
            "illegal": illegal,
        }
        return infos | {f"_{key}": np.ones(self.num_envs, bool) for key in infos}

    def action_masks(self) -> Array:
        """The legal actions as `(N, 37)` booleans."""
        return self._games.masks().view(bool)

    def state(self) -> Array:
        """For critics only: each observation, followed by the cards hidden from the learner."""
        return self._games.observe(hidden=True)

    def render(self) -> Any:
        mode = self.render_mode
        return mode and tuple(_rendered(self._games.view(game), mode) for game in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._games.roster.close()
