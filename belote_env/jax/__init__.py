"""Belote as a pure JAX environment with Pgx's conventions. It needs the `jax` extra."""

from belote_env.extras import import_extra

import_extra("jax", "jax", "belote_env.jax")

from belote_env.jax.env import Env, State, make  # noqa: E402

__all__ = ["Env", "State", "make"]
