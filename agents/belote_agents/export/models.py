"""A PyTorch module or a MaskablePPO, seen as one thing: a module from observations to scores."""

import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical, OneHotCategorical

from belote_agents.export.tasks import Learned, Stated, learned_by_module, learned_by_sb3
from belote_env.engine.state import Array

_SMALLEST = float(np.finfo(np.float32).tiny)


class Model(NamedTuple):
    """`live` is the user's own way to ask it: scores from critics' states, which begin with the observation."""

    learned: Learned
    module: nn.Module
    live: Callable[[Array], Any]


def _as_input(values: Tensor, module: nn.Module) -> Tensor:
    weight = next((weight for weight in module.parameters() if weight.is_floating_point()), values)
    return values.to(weight.device, weight.dtype)


def _logarithm(chances: Tensor) -> Tensor:
    return chances.float().clamp(min=_SMALLEST).log()


def _scores_in(output: Any) -> Any:
    if isinstance(output, Categorical) and "probs" in vars(output) and "logits" not in vars(output):
        return _logarithm(output.probs)  # Its own logits tie all unlikely actions, and those may be the legal ones.
    if hasattr(output, "logits"):
        return output.logits
    if isinstance(output, Mapping):
        distributions = [value for value in output.values() if isinstance(value, Categorical | OneHotCategorical)]
        return _scores_in(distributions[0]) if len(distributions) == 1 else output.get("logits")
    return _scores_in(output[0]) if isinstance(output, tuple | list) and output else output


class _Scores(nn.Module):
    def __init__(self, inner: nn.Module) -> None:
        super().__init__()
        self.inner = inner

    def forward(self, observations: Tensor) -> Any:
        output = self.inner(_as_input(observations, self.inner))
        if not isinstance(scores := _scores_in(output), Tensor):
            raise ValueError(f"The model returns a {type(output).__name__}. Have it return its logits, alone or first.")
        return scores


class Logits(nn.Module):
    """For a module that gives probabilities. Sampling and advice read a file's scores as logits."""

    def __init__(self, inner: nn.Module) -> None:
        super().__init__()
        self.inner = inner

    def forward(self, observations: Tensor) -> Tensor:
        return _logarithm(self.inner(observations))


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


def model_of(source: Any, stated: Stated, normalizer: Any) -> Model:
    policy = getattr(source, "policy", source)
    if hasattr(policy, "mlp_extractor") and hasattr(policy, "get_distribution"):
        return _sb3_model(source, policy, stated, normalizer)
    if not isinstance(source, nn.Module):
        is_stored = isinstance(source, dict | str | os.PathLike)
        hint = " Load it first, with load_state_dict or MaskablePPO.load." if is_stored else ""
        raise ValueError(
            f"save_policy takes a PyTorch module or a MaskablePPO, not a {type(source).__name__}.{hint} "
            "For any other model, use from_function."
        )
    if normalizer:
        raise ValueError("normalizer is for a Stable-Baselines3 model. Have a module normalise its own input.")
    learned, module = learned_by_module(stated), _Scores(source)
    return Model(learned, module, lambda states: module(torch.from_numpy(states[:, : learned.encoding.size].copy())))


def _sb3_model(source: Any, policy: Any, stated: Stated, given_normalizer: Any) -> Model:
    from belote_agents.export.wrappers import normalizer_of  # A plain module needs no Stable-Baselines3.

    if (shape := policy.observation_space.shape) is None:
        raise ValueError(f"The model reads {policy.observation_space}, not one array. Use from_function.")
    normalizer = normalizer_of(source, policy, given_normalizer)
    learned = learned_by_sb3(source, policy, stated)
    if shape not in ((learned.encoding.size,), (learned.encoding.state_size,)):
        raise ValueError(
            f"The model reads the shape {shape}, but {learned.encoding} has {learned.encoding.size} entries."
        )

    def live(states: Array) -> Any:
        observations = states[:, : shape[0]].copy()
        inputs = normalizer.normalize_obs(observations) if normalizer else observations
        return policy.get_distribution(policy.obs_to_tensor(inputs)[0]).distribution.logits

    return Model(learned, _Actor(policy, shape[0], normalizer), live)
