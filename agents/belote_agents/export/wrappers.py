"""What stood between an environment and a Stable-Baselines3 model: only a `VecNormalize` goes into the file."""

from typing import Any

import numpy as np
from gymnasium import ActionWrapper, ObservationWrapper
from stable_baselines3.common.vec_env import VecNormalize

from belote_agents.export.tasks import last_observations
from belote_env.engine.state import Array

_HARMLESS = ("VecCheckNan", "VecMonitor", "VecVideoRecorder")
_DRIFT = 0.05  # How far observations may be from 0 or 1, on average, when later statistics undo their normalising.
_GIVE_IT = (
    "Pass the one that it learned under, as in normalizer=VecNormalize.load('statistics.pkl', env), "
    "from the file that its save() wrote."
)
_OWN_MODULE = "Do its work in a module and save that, or use from_function."


def normalizer_of(source: Any, policy: Any, given: Any) -> VecNormalize | None:
    """The `VecNormalize` of observations that the model learned under. `given` is `save_policy`'s argument."""
    if not (given is None or given is False or isinstance(given, VecNormalize)):
        raise ValueError(f"normalizer takes a VecNormalize or False, not {given!r}. {_GIVE_IT}")
    if source is policy and given is None:
        raise ValueError(
            "A model's policy does not show whether its observations were normalised. Pass the model itself, "
            "or pass normalizer= with its VecNormalize, or False if it had none."
        )
    if (env := getattr(source, "env", None)) is not None:
        _refuse_wrappers(env)
    space = policy.observation_space
    if np.any(space.low != 0) or np.any(space.high != 1):
        raise ValueError(f"The model reads {space}, so it learned under a wrapper of observations. {_OWN_MODULE}")
    found = source.get_vec_normalize_env() if given is None else given or None
    normalizer = found if found is not None and found.norm_obs else None
    if normalizer is not None and _statistics(normalizer).mean.shape != space.shape:
        raise ValueError(f"The normalizer is for other observations than the model's. {_GIVE_IT}")
    if (shown := last_observations(source)) is not None:
        _require_explained(np.asarray(shown), normalizer, had_one=_had_normalizer(source))
    elif getattr(source, "num_timesteps", 0):
        _require_plausible(source, normalizer, is_stated=found is not None or given is False)
    return normalizer


def _statistics(normalizer: VecNormalize) -> Any:
    return normalizer.obs_rms


def _had_normalizer(source: Any) -> bool:
    return getattr(source, "_last_original_obs", None) is not None


def _require_explained(shown: Array, normalizer: VecNormalize | None, *, had_one: bool) -> None:
    """Every observation is made of zeros and ones, so the last that the model saw show what was done to them."""
    if normalizer is None:
        if np.isin(shown, (0, 1)).all():
            return
        if had_one:
            raise ValueError(f"The model learned under a VecNormalize, which its .zip does not hold. {_GIVE_IT}")
        raise ValueError(f"The model learned under a wrapper of observations, which it does not hold. {_OWN_MODULE}")
    if not had_one:
        raise ValueError("The model learned without a VecNormalize. Pass normalizer=False.")
    restored = np.asarray(normalizer.unnormalize_obs(shown))[abs(shown) < normalizer.clip_obs]
    if np.minimum(abs(restored), abs(restored - 1)).mean() > _DRIFT:
        raise ValueError(f"This VecNormalize does not give the observations that the model last saw. {_GIVE_IT}")


def _require_plausible(source: Any, normalizer: VecNormalize | None, *, is_stated: bool) -> None:
    """For a model that has been given an environment since it last learned."""
    if normalizer is None:
        if _had_normalizer(source) and not is_stated:
            raise ValueError(f"The model learned under a VecNormalize, but its environment now has none. {_GIVE_IT}")
    elif not _had_normalizer(source):
        raise ValueError("The model learned without a VecNormalize. Pass normalizer=False.")
    elif (seen := int(_statistics(normalizer).count)) < source.num_timesteps / 2:
        raise ValueError(
            f"This VecNormalize has seen {seen:,} observations, and the model {source.num_timesteps:,}. {_GIVE_IT} "
            "If it was frozen early in training, load the model without env=."
        )


def _refuse_wrappers(env: Any) -> None:
    """Neither the file nor its check would see what they do."""
    found = [kind.__name__ for kind in (ObservationWrapper, ActionWrapper) if any(env.env_is_wrapped(kind))]
    while "venv" in vars(env):
        found, env = [*found, type(env).__name__], env.venv
    if "VecNormalize" in found:
        found.remove("VecNormalize")
    if found := [name for name in found if name not in _HARMLESS]:
        raise ValueError(
            f"The model's environment has a wrapper ({found[0]}) that the file would leave out. {_OWN_MODULE} "
            "If it changes no observation or action, first call model.set_env with an environment that lacks it."
        )
