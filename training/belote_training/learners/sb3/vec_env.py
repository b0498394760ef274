"""A Stable-Baselines3 `VecEnv` that steps all its games in one batch."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from belote_agents.gym.envs import SeatEnv, checked_render_mode, rendered, spaces
from belote_agents.gym.games import SeatedGames
from belote_agents.table.instances import Instances
from belote_agents.table.players import Player
from belote_env.encoding.raw import encoded_actions
from belote_env.engine.state import BIDDING, PLAYING, Array
from belote_env.seeding import checked_seed


class SeatVecEnv(VecEnv):
    """Games for MaskablePPO, in which the learner holds one seat or one side and agents hold the rest.

    Args:
        num_envs: How many games run side by side.
        seed: Names every deck and seeds the agents. `None` draws a fresh one.
        **options: Those of the Gymnasium environment, such as `opponents`, `partner`, `learn` and `episode`.
    """

    def __init__(self, num_envs: int, seed: int | None = None, **options: Any) -> None:
        self.render_mode = checked_render_mode(options.pop("render_mode", None))
        self._games = SeatedGames(num_envs, seed, **options)
        self.task = self._games.task
        self._actions: Array | None = None
        super().__init__(self._games.num_games, *spaces(self._games))
        self.metadata = dict(SeatEnv.metadata)
        self._returns, self._lengths, self._began = np.zeros(self.num_envs), np.zeros(self.num_envs, int), time.time()

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Store a seed for the next `reset`. The first game's seed names the decks of all."""
        return super().seed(checked_seed(seed))

    def reset(self) -> Array:
        if any(options != self._options[0] for options in self._options):
            raise ValueError("Reset options apply to every game: give set_options() one dict, not a list.")
        observations = self._games.reset(self._seeds[0], self._options[0])
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        reward, terminated, truncated, illegal = self._games.step(self._actions)
        dones = terminated | truncated
        ended = np.flatnonzero(dones)
        self._returns += reward
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(ended):
            returns, lengths, seconds = self._returns.tolist(), self._lengths.tolist(), time.time() - self._began
            for game, observation in zip(ended.tolist(), self._games.observe(ended), strict=True):
                infos[game] = {
                    "terminal_observation": observation,
                    "TimeLimit.truncated": bool(truncated[game]),
                    "illegal": bool(illegal[game]),
                    "episode": {"r": returns[game], "l": lengths[game], "t": seconds},
                }
            self._returns[ended] = self._lengths[ended] = 0
            self._games.restart_ended()
        return self._games.observe(), reward, dones, infos

    def action_masks(self) -> Array:
        """The legal actions as `(N, actions)` booleans."""
        return self._games.masks().view(bool)

    def state(self) -> Array:
        """For critics only: each observation, followed by the cards hidden from the learner."""
        return self._games.observe(hidden=True)

    def get_images(self) -> Sequence[Array | None]:
        return [np.asarray(rendered(self._games.view(game), "rgb_array")) for game in range(self.num_envs)]

    def render(self, mode: str | None = None) -> Any:
        """The learner's view of every game: one picture with a tile for each, or text under `render_mode="ansi"`."""
        if (mode or self.render_mode) == "ansi":
            return "\n\n".join(str(self._games.view(game)) for game in range(self.num_envs))
        return super().render(mode)

    def close(self) -> None:
        self._games.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise ValueError(f"Cannot set {attr_name!r}: the games share one batch. Pass options to SeatVecEnv instead.")

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> Any:
        """The rows of `action_masks` or `state`, as one array."""
        if method_name not in ("action_masks", "state"):
            raise AttributeError(f"The games have no method {method_name!r}, only action_masks and state.")
        rows = getattr(self, method_name)()
        return rows if indices is None else rows[list(self._get_indices(indices))]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


class TrainingVecEnv(SeatVecEnv):
    """The sb3 learner also saves the games, and shows them to a teacher."""

    def __init__(self, num_envs: int, seed: int, teacher: Player, **options: Any) -> None:
        super().__init__(num_envs, seed, **options)
        self.games = self._games
        self._teachers = [Instances(part, one_game_at_a_time=False) for part in teacher.parts]

    def teachers_actions(self) -> Array:
        """What the teacher would do in each of the learner's positions, in the suit order of its observations."""
        table, actions = self.games.table, np.empty(self.num_envs, np.int64)
        for phase, teacher in ((BIDDING, self._teachers[0]), (PLAYING, self._teachers[-1])):
            if len(games := np.flatnonzero(table.states["phase"] == phase)):
                with table.asking(games[0], teacher):
                    actions[games] = table.consult(teacher, games)
        return np.asarray(encoded_actions(table.states, actions, self.games.encoding))
