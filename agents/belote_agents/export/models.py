"""A PyTorch module or a MaskablePPO, seen as one thing: a module from observations and memory to the same outputs."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical, OneHotCategorical

from belote_agents.export.checking import Live
from belote_agents.export.tasks import Learned, Stated, learned_by_module, learned_by_sb3
from belote_agents.networks.outputs import Memory, logits_of, memory_in
from belote_env.engine.state import Array


class Model(NamedTuple):
    learned: Learned
    module: "_Scores | _Actor"
    live: Live


def _as_input(values: Tensor, module: nn.Module) -> Tensor:
    weight = next((weight for weight in module.parameters() if weight.is_floating_point()), values)
    return values.to(weight.device, weight.dtype if values.is_floating_point() else None)


def _scores_in(output: Any) -> Any:
    if (logits := logits_of(output)) is not None:
        return logits
    if isinstance(output, Mapping):
        distributions = [value for value in output.values() if isinstance(value, Categorical | OneHotCategorical)]
        return _scores_in(distributions[0]) if len(distributions) == 1 else output.get("logits")
    return _scores_in(output[0]) if isinstance(output, tuple | list) and output else output


class _Scores(nn.Module):
    """`gives_logits` is set once the module has returned a distribution, or scores under that name."""

    def __init__(self, inner: nn.Module, takes_tuple: bool) -> None:
        super().__init__()
        self.inner, self._takes_tuple, self.gives_logits = inner, takes_tuple, False

    def _output(self, observations: Tensor, memory: list[Tensor]) -> Any:
        given = tuple(_as_input(part, self.inner) for part in memory)
        return self.inner(_as_input(observations, self.inner), *([given] if self._takes_tuple else given))

    def forward(self, observations: Tensor, memory: list[Tensor]) -> tuple[Tensor, ...]:
        output = self._output(observations, memory)
        return _scores_in(output), *(memory_in(output, "The model") if memory else ())

    def live(self, observations: Array, memory: Memory) -> tuple[Tensor, Any]:
        output = self._output(torch.tensor(observations), [torch.tensor(part) for part in memory])
        if not isinstance(scores := _scores_in(output), Tensor):
            raise ValueError(f"The model returns a {type(output).__name__}. Have it return its scores, alone or first.")
        if not memory and self._remembers(observations, output, scores):
            raise ValueError("The model scores differently when its last output is passed back, so it needs memory=.")
        self.gives_logits = not isinstance(output[0] if isinstance(output, tuple | list) else output, Tensor)
        return scores, memory_in(output, "The model") if memory else ()

    def _remembers(self, observations: Array, output: Any, scores: Tensor) -> bool:
        """A recurrent model often makes its own first memory when it is given none, and would then never keep any."""
        last = output[-1] if isinstance(output, tuple) and len(output) > 1 else None
        if isinstance(last, tuple) or (isinstance(last, Tensor) and last.numel() > len(scores)):
            with suppress(Exception):  # Most models take no second argument.
                again = self.inner(_as_input(torch.tensor(observations), self.inner), last)
                return not torch.allclose(_scores_in(again), scores, equal_nan=True)
        return False


class _Actor(nn.Module):
    """The actor of a Stable-Baselines3 policy, behind any `VecNormalize`. Hidden cards in its input stay empty."""

    gives_logits = True

    def __init__(self, policy: Any, size: int, normalizer: Any) -> None:
        super().__init__()
        self.policy, self._size, self._normalizer = policy, size, normalizer

    def forward(self, observations: Tensor, _memory: list[Tensor]) -> Any:
        inputs = _as_input(nn.functional.pad(observations, (0, self._size - observations.shape[1])), self.policy)
        if normalizer := self._normalizer:
            mean, spread = normalizer.obs_rms.mean, np.sqrt(normalizer.obs_rms.var + normalizer.epsilon)
            inputs = (inputs - inputs.new_tensor(mean.tolist())) / inputs.new_tensor(spread.tolist())
            inputs = inputs.clamp(-normalizer.clip_obs, normalizer.clip_obs)
        features = self.policy.extract_features(inputs)
        features = features[0] if isinstance(features, tuple) else features
        return self.policy.action_net(self.policy.mlp_extractor.forward_actor(features))


def model_of(source: Any, stated: Stated, normalizer: Any, memory: Any = None) -> Model:
    policy = getattr(source, "policy", source)
    if hasattr(policy, "mlp_extractor") and hasattr(policy, "get_distribution"):
        if memory is not None or hasattr(policy, "lstm_actor"):
            raise ValueError("For memory, save a module of (observations, memory) that calls the model's layers.")
        return _sb3_model(source, policy, stated, normalizer)
    if not isinstance(source, nn.Module):
        is_stored = isinstance(source, dict | str | os.PathLike)
        hint = " Load it first, with load_state_dict or MaskablePPO.load." if is_stored else ""
        raise ValueError(
            f"save_policy takes a PyTorch module, a MaskablePPO or an .onnx file, not a {type(source).__name__}.{hint} "
            "For any other model, use from_function."
        )
    if normalizer:
        raise ValueError("normalizer is for a Stable-Baselines3 model. Have a module normalise its own input.")
    learned, module = learned_by_module(stated), _Scores(source, isinstance(memory, tuple))
    return Model(learned, module, lambda states, given: module.live(states[:, : learned.encoding.size], given))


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

    def live(states: Array, _memory: Memory) -> tuple[Any, Memory]:
        observations = states[:, : shape[0]].copy()
        inputs = normalizer.normalize_obs(observations) if normalizer else observations
        return policy.get_distribution(policy.obs_to_tensor(inputs)[0]).distribution.logits, ()

    return Model(learned, _Actor(policy, shape[0], normalizer), live)
