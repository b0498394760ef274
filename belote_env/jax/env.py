"""The environment and its state."""

import dataclasses
import inspect
from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

import jax
import jax.numpy as jnp
import numpy as np

from belote_env.encoding.layouts import Encoding
from belote_env.engine.jit import F
from belote_env.envs.batch import raw_snapshot
from belote_env.envs.episodes import MAX_THROW_INS, EpisodeOptions
from belote_env.envs.snapshots import Snapshot
from belote_env.game.rules import Rules, RulesLike
from belote_env.jax.callbacks import on_host
from belote_env.jax.host import host_for
from belote_env.jax.kernels import STAY, Shown

_SEATS = 4


@dataclass(frozen=True)
class State:
    """One game, or under `vmap` many. Its private fields hold every card, so give a policy only the public ones.

    Attributes:
        current_player: The seat to act, as an `int32`. Its side is `current_player % 2`.
        observation: What that seat sees, as booleans.
        rewards: Each of the four seats' reward for the last action, as `float32`. It is NaN if that was illegal.
        terminated: The episode ended, by the rules or by an illegal action.
        truncated: A match was stopped after too many thrown-in deals in a row.
        legal_action_mask: What the seat may do. It is all true in an ended game, where no action has any effect.
    """

    current_player: jax.Array
    observation: jax.Array
    rewards: jax.Array
    terminated: jax.Array
    truncated: jax.Array
    legal_action_mask: jax.Array
    _step_count: jax.Array
    _game: jax.Array = field(repr=False)
    _options: EpisodeOptions = field(repr=False, metadata={"static": True})

    def replace(self, **changes: Any) -> "State":
        """A copy with some fields changed, as Pgx's wrappers make. The game itself stays as it was."""
        return dataclasses.replace(self, **changes)


jax.tree_util.register_dataclass(State)


@dataclass(frozen=True)
class Env:
    """Pure functions of one game, for `jax.jit`, `jax.vmap` and `jax.lax.scan`. Get one from `make`."""

    _options: EpisodeOptions

    @property
    def id(self) -> str:
        """The name that Pgx's tools ask for."""
        return "belote"

    @property
    def version(self) -> str:
        """It is that of `belote-v0`, whose decks, observations and rewards these are."""
        return "v0"

    @property
    def rules(self) -> Rules:
        """The rules of every game."""
        return self._options.rules

    @property
    def encoding(self) -> Encoding:
        """The layout of the observations."""
        return self._options.encoding

    @property
    def num_players(self) -> int:
        """Four. Seats 0 and 2 play against seats 1 and 3."""
        return _SEATS

    @property
    def num_actions(self) -> int:
        """The length of a mask."""
        return self.encoding.num_actions

    @property
    def observation_shape(self) -> tuple[int]:
        """The shape of one game's observation."""
        return (self.encoding.size,)

    def init(self, key: jax.Array) -> State:
        """A new episode. The key chooses its dealer, its decks, and the episodes that `step_and_reset` deals next."""
        return _init(self._options, key)

    def step(self, state: State, action: Any, key: jax.Array | None = None) -> State:
        """Apply one action. An ended game stays as it is, with rewards of zero. The key is not used."""
        return _step(self._options, self._own(state), _index("action", action, self.num_actions), restart=False)

    def step_and_reset(self, state: State, action: Any, key: jax.Array | None = None) -> State:
        """The same, but an episode that ends is followed at once by the next, as under Pgx's `auto_reset`.

        The rewards and the two flags are then those of the ended episode, and the rest belongs to the new one.
        """
        return _step(self._options, self._own(state), _index("action", action, self.num_actions), restart=True)

    def observe(self, state: State, player_id: Any = None) -> jax.Array:
        """What a seat sees, which by default is the seat to act."""
        if player_id is None:
            return self._own(state).observation
        return _observe(self._options, self._own(state), _index("player_id", player_id, _SEATS), hidden=False)

    def critic_state(self, state: State) -> jax.Array:
        """For critics only: the mover's observation, followed by the cards hidden from it."""
        return _observe(self._options, self._own(state), state.current_player, hidden=True)

    def restore(self, snapshot: Snapshot) -> State:
        """The games of a `BatchEnv` with the same options, as a state with a first axis. Call it outside `jit`."""
        if not isinstance(snapshot, Snapshot):
            raise ValueError(f"restore takes a Snapshot, not a {type(snapshot).__name__}. Use batch.snapshot().")
        options, states, slots = raw_snapshot(snapshot)
        self._require_same("snapshot", options)
        return _show_all(options, host_for(options).rows_of(states, slots))

    def snapshot(self, state: State) -> Snapshot:
        """The reverse of `restore`, for unfinished games. Any batch axes are flattened. Call it outside `jit`."""
        host = host_for(self._options)
        rows = np.array(self._own(state, batched=True)._game, order="C").reshape(-1, host.row_length)
        return Snapshot(self._options, *host.records_of(rows))

    def _own(self, state: State, *, batched: bool = False) -> State:
        """Shapes and types are known while tracing, so these faults can still raise."""
        if not isinstance(state, State):
            raise ValueError(f"Expected a State from env.init or env.step, not a {type(state).__name__}.")
        self._require_same("state", state._options)
        game = state._game
        if game.shape[-1:] != (host_for(self._options).row_length,) or game.dtype != np.uint32:
            raise ValueError("The state's private arrays have changed their shape or type. Pass a state on as it is.")
        if game.ndim > 1 and not batched:
            raise ValueError(f"This state has the batch shape {game.shape[:-1]}. Wrap the call in jax.vmap.")
        return state

    def _require_same(self, thing: str, options: EpisodeOptions) -> None:
        if options != self._options:
            raise ValueError(
                f"The {thing} has {options}, but this environment has {self._options}. Give both the same options."
            )


def make(
    rules: RulesLike = "standard",
    *,
    episode: str = "deal",
    reward: str = "margin",
    encoding: str = "compact",
    suit_order: str = "absolute",
    max_throw_ins: int = MAX_THROW_INS,
) -> Env:
    """An environment with the options of `BatchEnv`."""
    return Env(EpisodeOptions(Rules.of(rules), episode, reward, encoding, suit_order, max_throw_ins))


def _index(name: str, value: Any, count: int) -> Any:
    """One integer as an `int32`. Any that is out of range becomes `count`, so that none wraps round into range."""
    if not isinstance(value, jax.Array):
        value = np.asarray(value)
    if value.shape != () or not jnp.issubdtype(value.dtype, jnp.integer):
        raise ValueError(
            f"{name} must be one integer, not {value.dtype} of shape {value.shape}. For many games, use jax.vmap."
        )
    if isinstance(value, np.ndarray):
        return np.int32(value if 0 <= value < count else count)
    return jnp.where((value >= 0) & (value < count), value, count).astype(jnp.int32)


def _next_state(options: EpisodeOptions, work: Any, *arguments: Any, in_place: bool = False) -> State:
    encoding, kind = options.encoding, jax.ShapeDtypeStruct
    shown = Shown(
        current_player=kind((), np.int32),
        observation=kind((encoding.size,), bool),
        rewards=kind((_SEATS,), np.float32),
        terminated=kind((), bool),
        truncated=kind((), bool),
        legal_action_mask=kind((encoding.num_actions,), bool),
        step_count=kind((), np.int32),
    )
    game = kind((host_for(options).row_length,), np.uint32)
    game, shown = on_host(work, (game, shown), *arguments, in_place=in_place)
    return State(*cast(Shown, shown), game, options)


def _jitted(function: F) -> F:
    """So that a call outside `jit` does not compile a new callback each time. The options and keywords are static."""
    return cast(F, jax.jit(function, static_argnums=0, static_argnames=inspect.getfullargspec(function).kwonlyargs))


@_jitted
def _init(options: EpisodeOptions, key: jax.Array) -> State:
    return _next_state(options, host_for(options).deal, jax.random.bits(key, (3,), jnp.uint32))


@_jitted
def _step(options: EpisodeOptions, state: State, action: jax.Array, *, restart: bool) -> State:
    work = partial(host_for(options).step, restart=restart)
    if restart:
        return _next_state(options, work, state._game, action, in_place=True)
    # A wrapper may stop a game by its flags. But on a game that has just been dealt, they are the last episode's.
    stopped = (state.terminated | state.truncated) & (state._step_count > 0)
    after = _next_state(options, work, state._game, jnp.where(stopped, STAY, action), in_place=True)
    return after.replace(
        terminated=after.terminated | stopped & state.terminated, truncated=after.truncated | stopped & state.truncated
    )


@_jitted
def _show_all(options: EpisodeOptions, games: jax.Array) -> State:
    work = partial(host_for(options).step, restart=False)
    return cast(State, jax.vmap(lambda game: _next_state(options, work, game, jnp.int32(STAY)))(games))


@_jitted
def _observe(options: EpisodeOptions, state: State, seat: jax.Array, *, hidden: bool) -> jax.Array:
    size = options.encoding.state_size if hidden else options.encoding.size
    work = partial(host_for(options).observe, hidden=hidden)
    return on_host(work, jax.ShapeDtypeStruct((size,), bool), state._game, seat)
