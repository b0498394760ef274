"""Stable-Baselines3: a natively batched `VecEnv`, and the MaskablePPO learner."""

from belote_env.extras import import_extra

import_extra("sb3_contrib", "train", "Stable-Baselines3 support")
