"""A PyTorch module or a MaskablePPO, seen as one thing: a module from observations to scores."""

import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import ActionWrapper, ObservationWrapper
from torch import Tensor, nn

from belote_agents.gym.games import Task
from belote_agents.networks.scoring import checked_encoding
from belote_env import Encoding, Rules
from belote_env.encoding.layouts import in_game
from belote_env.engine.deal import GAMES_BY_NAME
from belote_env.engine.state import Array
from belote_env.game.rules import RulesLike, game_for

_UNDERSTOOD_WRAPPERS = ("VecCheckNan", "VecMonitor", "VecNormalize", "VecVideoRecorder")


class Model(NamedTuple):
    """`live` is the user's own way to ask it: scores from critics' states, which begin with the observation."""

    task: Task
    module: nn.Module
    live: Callable[[Array], Any]


def _as_input(values: Tensor, module: nn.Module) -> Tensor:
    weight = next((weight for weight in module.parameters() if weight.is_floating_point()), values)
    return values.to(weight.device, weight.dtype)


class _Scores(nn.Module):
    def __init__(self, inner: nn.Module) -> None:
        super().__init__()
        self.inner = inner

    def forward(self, observations: Tensor) -> Any:
        output = self.inner(_as_input(observations, self.inner))
        output = output[0] if isinstance(output, tuple | list) else output
        scores = output.get("logits") if isinstance(output, Mapping) else getattr(output, "logits", output)
        if not isinstance(scores, Tensor):
            raise ValueError(f"The model returns a {type(output).__name__}. Have it return its logits, alone or first.")
        return scores


class _Actor(nn.Module):
    """The actor of a Stable-Baselines3 policy, behind any `VecNormalize`. Hidden cards in its input stay empty."""

    def __init__(self, policy: Any, size: int, normalizer: Any) -> None:
        super().__init__()
        self.policy, self._size, self._normalizer = policy, size, normalizer

    def forward(self, observations: Tensor) -> Any:
        inputs = _as_input(nn.functional.pad(observations, (0, self._size - observations.shape[1])), self.policy)
        if normalizer := self._normalizer:
            mean, spread = normalizer.obs_rms.mean, np.sqrt(normalizer.obs_rms.var + normalizer.epsilon)
            inputs = (inputs - inputs.new_tensor(mean.tolist())) / inputs.new_tensor(spread.tolist())
            inputs = inputs.clamp(-normalizer.clip_obs, normalizer.clip_obs)
        features = self.policy.extract_features(inputs)
        features = features[0] if isinstance(features, tuple) else features
        return self.policy.action_net(self.policy.mlp_extractor.forward_actor(features))


def _task(encoding: Encoding | None, rules: RulesLike | None, learn: str = "both") -> Task:
    """Either the encoding or the rules may name the game. With no rules, no bid is kept from the model."""
    encoding = checked_encoding(encoding)
    widest = {"declarations": encoding.declarations, "no_trump": True}
    own = {name: value for name, value in widest.items() if name in GAMES_BY_NAME[encoding.game].switches}
    rules = Rules.of(rules or {"game": encoding.game, **own})
    return Task(in_game(encoding, game_for(rules)), rules, learn)


def model_of(source: Any, encoding: Encoding | None, rules: RulesLike | None) -> Model:
    policy = getattr(source, "policy", source)
    if hasattr(policy, "mlp_extractor") and hasattr(policy, "get_distribution"):
        return _sb3_model(source, policy, encoding, rules)
    if not isinstance(source, nn.Module):
        is_stored = isinstance(source, dict | str | os.PathLike)
        hint = " Load it first, with load_state_dict or MaskablePPO.load." if is_stored else ""
        raise ValueError(
            f"save_policy takes a PyTorch module or a MaskablePPO, not a {type(source).__name__}.{hint} "
            "For any other model, use from_function."
        )
    task, module = _task(encoding, rules), _Scores(source)
    return Model(task, module, lambda states: module(torch.from_numpy(states[:, : task.encoding.size].copy())))


def _sb3_model(source: Any, policy: Any, encoding: Encoding | None, rules: RulesLike | None) -> Model:
    env = getattr(source, "env", None)
    if env is not None:
        _refuse_wrappers(env)
    known: Task | None = env.get_attr("task")[0] if env is not None and env.has_attr("task") else None
    if known and encoding is not None and _task(encoding, known.rules).encoding != known.encoding:
        raise ValueError(f"The model's environment uses {known.encoding}, not {encoding}. Leave the encoding out.")
    task = _task(known.encoding, rules or known.rules, known.learn) if known else _task(encoding, rules)
    if (shape := policy.observation_space.shape) not in ((task.encoding.size,), (task.encoding.state_size,)):
        raise ValueError(f"The model reads the shape {shape}, but {task.encoding} has {task.encoding.size} entries.")
    normalizer = source.get_vec_normalize_env() if env is not None else None
    normalizer = normalizer if normalizer is not None and normalizer.norm_obs else None

    def live(states: Array) -> Any:
        observations = states[:, : shape[0]].copy()
        observations = normalizer.normalize_obs(observations) if normalizer else observations
        return policy.get_distribution(policy.obs_to_tensor(observations)[0]).distribution.logits

    return Model(task, _Actor(policy, shape[0], normalizer), live)


def _refuse_wrappers(env: Any) -> None:
    """Neither the file nor its check would see what they do."""
    found = [kind.__name__ for kind in (ObservationWrapper, ActionWrapper) if any(env.env_is_wrapped(kind))]
    while "venv" in vars(env):
        found, env = found + [type(env).__name__] * (type(env).__name__ not in _UNDERSTOOD_WRAPPERS), env.venv
    if found:
        raise ValueError(
            f"The model's environment has a wrapper ({found[0]}) that the file would leave out. Do its work in a "
            "module and save that, or use from_function. If it changes nothing, save model.policy with the encoding."
        )
