"""The Gymnasium environments, single and vector."""

import math
import traceback
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from belote_agents.gym.games import SeatedGames
from belote_agents.gym.labels import labelled
from belote_env import View
from belote_env.checks import choice_index, unknown, whole_number
from belote_env.engine.state import Array
from belote_env.game.notation import read_action
from belote_env.game.rules import game_for

RENDER_MODES = ("ansi", "rgb_array")
_AUTORESET_MODES = {mode.value.lower(): mode for mode in AutoresetMode}


def spaces(games: SeatedGames) -> tuple[Box, "Discrete[Any]"]:
    """One game's observation space and action space."""
    observations = Box(0, 1, (games.observation_size,), games.dtype.type)
    return labelled(observations, games.task), Discrete(games.encoding.num_actions)


def checked_render_mode(render_mode: str | None) -> str | None:
    return None if render_mode is None else RENDER_MODES[choice_index("render mode", render_mode, RENDER_MODES)]


def rendered(view: View, render_mode: str) -> str | Array:
    if render_mode == "ansi":
        return str(view)
    from belote_env.rendering import picture

    return picture(view)


def _is_a_slot_of_make_vec() -> bool:
    """In its sync and async modes, `make_vec` builds every slot with the same arguments, and tells none which it is."""
    return any(frame.f_code.co_name == "create_single_env" for frame, _ in traceback.walk_stack(None))


class SeatEnv(gymnasium.Env[Array, Any]):
    """One game."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 1}  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, **options: Any) -> None:
        if "autoreset_mode" in options:
            raise ValueError(
                "A single environment has no autoreset_mode. In make_vec's sync and async modes, "
                f"pass vector_kwargs={{'autoreset_mode': {options['autoreset_mode']!r}}}."
            )
        self.render_mode = checked_render_mode(render_mode)
        self._games = SeatedGames(1, **options)
        self.observation_space, self.action_space = spaces(self._games)
        self.task = self._games.task
        self._game = game_for(self.task.rules)
        self._seed_of_every_slot = options.get("seed") if _is_a_slot_of_make_vec() else None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        if seed is None and (shared := self._seed_of_every_slot) is not None:
            raise ValueError(
                f"In its sync and async modes, make_vec gives seed={shared} to every slot, so all would deal the same "
                f"games. Call reset(seed={shared}) instead, or use make_vec's default vectorization_mode."
            )
        self._seed_of_every_slot = None
        observations = self._games.reset(seed, options)
        super().reset(seed=None if seed is None else int(seed))
        return observations[0], self._info(illegal=False)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._games.ended[0]:
            raise RuntimeError("The episode is over. Call reset() to start the next.")
        if isinstance(action, str):
            raise ValueError(
                f"An action is an id from 0 to {self._game.num_actions - 1}, as in the mask, not {action!r}."
            )
        reward, terminated, truncated, illegal = self._games.step(np.array([read_action(action, self._game)]))
        observation, info = self._games.observe()[0], self._info(illegal=illegal.item())
        return observation, reward.item(), terminated.item(), truncated.item(), info

    def _info(self, *, illegal: bool) -> dict[str, Any]:
        games = self._games
        seat, skipped = games.seats.item(), games.skipped.item()
        return {"action_mask": games.masks()[0], "seat": seat, "skipped": skipped, "illegal": illegal}

    def action_masks(self) -> Array:
        """The legal actions as booleans, where MaskablePPO looks for them."""
        return np.asarray(self._games.masks()[0], bool)

    def state(self) -> Array:
        """For critics only: the observation, followed by the cards hidden from the learner."""
        return np.asarray(self._games.observe(hidden=True)[0])

    def render(self) -> Any:
        return self.render_mode and rendered(self._games.view(0), self.render_mode)

    def close(self) -> None:
        self._games.close()


class SeatVectorEnv(VectorEnv[Array, Array, Array]):
    """Many games in one batch. By default, the step after an ending ignores that game's action and starts anew."""

    metadata = SeatEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        *,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        spelled = getattr(autoreset_mode, "value", str(autoreset_mode)).replace("_", "").lower()
        if (mode := _AUTORESET_MODES.get(spelled)) is None:
            raise unknown("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        self.metadata = self.metadata | {"autoreset_mode": mode}
        unlimited = max_episode_steps in (None, -1)
        self._most_steps = math.inf if unlimited else whole_number("max_episode_steps", max_episode_steps, 1)
        self.render_mode = checked_render_mode(render_mode)
        self._games = SeatedGames(num_envs, **options)
        self.num_envs = self._games.num_games
        self._every_game, self._steps = np.ones(self.num_envs, bool), np.zeros(self.num_envs, np.int64)
        self.single_observation_space, self.single_action_space = spaces(self._games)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        """With `options={"reset_mask": flags}`, only the flagged games start anew."""
        others, chosen = dict(options or {}), self._every_game
        if is_partial := "reset_mask" in others:
            chosen = np.asarray(others.pop("reset_mask"))
            if chosen.dtype != bool or chosen.shape != (self.num_envs,) or not chosen.any():
                raise ValueError(f"reset_mask needs a boolean for each of the {self.num_envs} games, and one True.")
        games = np.flatnonzero(chosen) if is_partial and not chosen.all() else None
        observations = self._games.reset(seed, others, games)
        first_seed = np.ravel(np.array(seed, object))[0]
        super().reset(seed=None if first_seed is None else int(first_seed))
        self._steps[chosen] = 0
        return observations, self._infos(np.zeros(self.num_envs, bool))

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        games, restarting = self._games, self._games.ended
        if self.metadata["autoreset_mode"] is AutoresetMode.DISABLED and restarting.any():
            raise RuntimeError(
                f"Game {restarting.argmax()} is over, and autoreset is disabled. "
                "Call reset(options={'reset_mask': terminated | truncated}) first."
            )
        reward, terminated, truncated, illegal = games.step(actions)
        if self._most_steps < math.inf:
            self._steps += ~restarting
            truncated |= self._steps >= self._most_steps
            games.truncate(truncated & ~terminated)
            self._steps[terminated | truncated] = 0
        observations, infos, ended = games.observe(), self._infos(illegal), terminated | truncated
        if self.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP and ended.any():
            last = np.full(self.num_envs, None)
            for game in np.flatnonzero(ended):
                last[game] = observations[game]
            last_infos = {key: ended.copy() if key.startswith("_") else value for key, value in infos.items()}
            games.restart_ended()
            observations, infos = games.observe(), self._infos(np.zeros(self.num_envs, bool))
            infos |= {"final_obs": last, "_final_obs": ended, "final_info": last_infos, "_final_info": ended.copy()}
        return observations, reward, terminated, truncated, infos

    def _infos(self, illegal: Array) -> dict[str, Any]:
        games = self._games
        infos = {
            "action_mask": games.masks(),
            "seat": games.seats.copy(),
            "skipped": games.skipped.copy(),
            "illegal": illegal,
        }
        return infos | {f"_{key}": self._every_game.copy() for key in infos}

    def action_masks(self) -> Array:
        """The legal actions as `(N, actions)` booleans."""
        return self._games.masks().view(bool)

    def state(self) -> Array:
        """For critics only: each observation, followed by the cards hidden from the learner."""
        return self._games.observe(hidden=True)

    def render(self) -> Any:
        mode = self.render_mode
        return mode and tuple(rendered(self._games.view(game), mode) for game in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._games.close()
