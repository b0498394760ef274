"""The batched core beneath the Gymnasium and SB3 environments."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from belote_agents.driver.driver import Conduct, Driver
from belote_agents.driver.kernels import ENDED, LEARNER, STOP_AFTER_EPISODE
from belote_agents.driver.mixes import Mix
from belote_agents.driver.roster import Roster, draw_lots
from belote_env import Encoding, View, Views
from belote_env.backends.cpu import CPU
from belote_env.encoding.raw import action_masks, are_illegal, observe, packing_of
from belote_env.engine.batch import begin_games, observe_games
from belote_env.engine.cards import NUM_ACTIONS
from belote_env.engine.episode import RUNNING, TERMINATED, TRUNCATED
from belote_env.engine.state import BIDDING, PLAYING, Array, as_bytes, side_of, take_states
from belote_env.envs.episodes import MAX_THROW_INS, EpisodeOptions, apply_reset_options
from belote_env.envs.illegal import forfeit_rewards, mask_error
from belote_env.errors import choice_index, whole_number
from belote_env.game.raw import deal_from, views_from
from belote_env.game.rules import Rules, RulesLike
from belote_env.seeding import checked_seed, derive_seed, signed

LEARNED_PHASES = {"both": [BIDDING, PLAYING], "bidding": [BIDDING], "play": [PLAYING]}
ON_ILLEGAL = ("raise", "forfeit")
_DTYPES = ("int8", "float32")
MAX_SKIPPED = 1000
DEFAULT_BOT = "heuristic-v1"  # Versioned, so that a newer bot never changes a registered environment.
_DROPPED_MASK = (
    "An action that the mask forbids forfeited its episode, for the worst possible score. Is the mask being dropped? "
    "With Stable-Baselines3, use MaskablePPO and MaskableEvalCallback, not PPO and EvalCallback. "
    "Pass on_illegal='forfeit' to silence this, or on_illegal='raise' to stop at once."
)


class _Unchosen(str):
    """A default that can be told from the same value given on purpose, in a copy too."""


DEFAULT_FORFEIT: str = _Unchosen("forfeit")

# A game's place in a checkpoint, beside its state and its slot.
_SEATING = np.dtype([("earned", "f8"), ("holders", "i4", (4, 2)), ("seat", "i4"), ("decisions", "i4")])


class Task(NamedTuple):
    """What a learner in these games learns on. `save_policy` reads it from a model's environment."""

    encoding: Encoding
    rules: Rules
    learn: str


class Outcome(NamedTuple):
    """What one step did in each game."""

    reward: Array
    terminated: Array
    truncated: Array
    illegal: Array


class SeatedGames:
    """Games that each wait for the learner's decision, or have ended. The manual describes the options."""

    def __init__(
        self,
        num_games: int,
        seed: int | None = None,
        rules: RulesLike = "standard",
        *,
        opponents: Mix = DEFAULT_BOT,
        partner: Mix | None = DEFAULT_BOT,
        learn: str = "both",
        fallback: Mix = DEFAULT_BOT,
        seat: int = 0,
        episode: str = "deal",
        reward: str = "margin",
        encoding: str = "compact",
        suit_order: str = "absolute",
        max_throw_ins: int = MAX_THROW_INS,
        skip_forced: bool = False,
        critic_state: bool = False,
        dtype: Any = "int8",
        on_illegal: str = "raise",
        allow_code: bool = False,
        allow_cheating: bool = False,
    ) -> None:
        self.options = EpisodeOptions(Rules.of(rules), episode, reward, encoding, suit_order, max_throw_ins)
        self.encoding = self.options.encoding
        self.dtype = _checked_dtype(dtype)
        self.num_games = self.options.checked_count(num_games, "num_envs", 3 * (1 + self.dtype.itemsize))
        self.seat = whole_number("The seat", seat, 0, 3)
        choice_index("part to learn", learn, tuple(LEARNED_PHASES))
        choice_index("on_illegal option", on_illegal, ON_ILLEGAL)
        self._learn, self._on_illegal, self._critic_state = learn, on_illegal, critic_state
        self.task = Task(self.encoding, self.options.rules, learn)
        self._holds_side = partner is None
        self._seed, self._was_seeded = checked_seed(seed), seed is not None
        mixes = {"opponents": opponents, "partner": partner, "fallback": None if learn == "both" else fallback}
        if opponents is None or (fallback is None and learn != "both"):
            raise ValueError("opponents and fallback must name agents, such as 'heuristic'. Only partner may be None.")
        seated = {role: mix for role, mix in mixes.items() if mix is not None}
        self.roster = Roster(seated, self._seed, allow_code=allow_code, allow_cheating=allow_cheating)
        self.roster.check_programs(self.num_games)
        self._packing = packing_of(self.encoding)
        self._driver = Driver(
            *self.options.begin(self.num_games, self._seed, episode=-1),
            self.roster.members,
            Conduct(ending=STOP_AFTER_EPISODE, forced="unbatched", learner_forced=not skip_forced),
            layout=self._packing[0],
        )
        self.seats = np.zeros(self.num_games, np.int64)  # The learner's that is to move, or that moved last.
        self._decisions = np.zeros(self.num_games, np.int64)  # How many it has been offered in this episode.
        self._legal = np.zeros(self.num_games, np.int64)
        self._seating_keys = np.full(self.num_games, derive_seed(self._seed, "seating"))
        self._ready = False
        self.skipped = np.zeros(self.num_games, np.int64)

    @property
    def observation_size(self) -> int:
        return self.encoding.state_size if self._critic_state else self.encoding.size

    @property
    def ended(self) -> Array:
        return np.asarray(self._driver.slots["status"] != RUNNING)

    def reset(self, seed: int | Sequence[int | None] | None = None, options: Mapping[str, Any] | None = None) -> Array:
        """Start every game on the first episode of `seed`, or else on its next. Returns the observations.

        With a seed for each game, each deals what a single environment would. `options` may hold a
        `deck` and a `dealer` for this first deal.
        """
        if options:
            apply_reset_options(self._driver.states[:1].copy(), options)  # Refuses a bad one before anything changes.
        if seed is not None:
            self._deal_from(seed)
            self.roster.reseed(self._seed)
            self._was_seeded = True
        elif not self._was_seeded:  # Fresh decks each time, so that copies of the environment part ways.
            self._deal_from(checked_seed(None), episode=self._driver.slots["episode"])
            if not self._ready:
                self.roster.reseed(self._seed)
        self._run(np.ones(self.num_games, bool), options)
        return self.observe()

    def _deal_from(self, seed: int | Sequence[int | None], episode: int | Array = -1) -> None:
        given: Any = seed
        listed = isinstance(given, list | tuple) or np.ndim(given) == 1
        seeds = [checked_seed(each) for each in given] if listed else [checked_seed(given)]
        if listed and len(seeds) != self.num_games:
            raise ValueError(f"Give one seed, or one for each of the {self.num_games} games, not {len(seeds)}.")
        self._seed = derive_seed(*seeds) if len(seeds) > 1 else seeds[0]
        self._driver.states, slots = self.options.begin(self.num_games, self._seed, episode=episode)
        if listed:
            slots["seed"], slots["index"] = list(map(signed, seeds)), 0
        self._driver.slots, self._seating_keys[:] = slots, [derive_seed(each, "seating") for each in seeds]

    def step(self, actions: Any) -> Outcome:
        """Apply the learner's actions and let the agents answer. A game that had ended starts anew instead."""
        self._require_reset()
        actions, restarting = CPU.actions(actions, self.num_games), self.ended
        illegal = are_illegal(actions, self._legal) & ~restarting
        out_of_range, driver = (actions < 0) | (actions >= NUM_ACTIONS), self._driver
        for game in np.flatnonzero(illegal & (out_of_range | (self._on_illegal == "raise")))[:1].tolist():
            index = game if self.num_games > 1 else None
            raise mask_error(deal_from(driver.states, game), int(actions[game]), self.encoding, index)
        if illegal.any():
            if isinstance(self._on_illegal, _Unchosen):
                warnings.warn(_DROPPED_MASK, stacklevel=3)
                self._on_illegal = "forfeit"
            self._forfeit(illegal)
        driver.advance(driver.games, actions)
        self._run(restarting)
        # What a new episode earned before the learner's first decision is paid with that decision.
        earned = np.where(restarting, 0.0, driver.earned)
        driver.earned -= earned
        reward = (0.0 - earned if side_of(self.seat) else earned).astype(np.float32)
        status = self._driver.slots["status"]
        return Outcome(reward, status == TERMINATED, status == TRUNCATED, illegal)

    def truncate(self, games: Array) -> None:
        self._driver.slots["status"][games], self._driver.movers[games], self._legal[games] = TRUNCATED, ENDED, 0

    def restart_ended(self) -> None:
        self._run(self.ended)

    def observe(self, games: Array | None = None, *, hidden: bool = False) -> Array:
        """New arrays of the learner's observations. With `hidden` or `critic_state`, the hidden cards follow."""
        self._require_reset()
        states = self._driver.states if games is None else take_states(self._driver.states, games)
        seats = self.seats if games is None else self.seats[games]
        observations: Array = observe(states, seats, self.encoding, hidden=hidden or self._critic_state)[0]
        return observations.astype(self.dtype, copy=False)

    def masks(self) -> Array:
        """New `int8` action masks. That of a game that has ended is all zeros."""
        self._require_reset()
        return action_masks(self._legal)

    def view(self, game: int) -> View:
        self._require_reset()
        return View(self._driver.states[game : game + 1], self.seats[game])

    def views(self) -> Views:
        """The learner's views, when no game has ended."""
        return views_from(self._driver.states)

    def records(self) -> dict[str, Array]:
        """The games as plain bytes, for a checkpoint. The agents' own state is not included."""
        driver = self._driver
        seatings = np.rec.fromarrays([driver.earned, driver.holders, self.seats, self._decisions], _SEATING)
        arrays = {"states": driver.states, "slots": driver.slots, "seatings": np.asarray(seatings)}
        return {name: as_bytes(array).copy() for name, array in arrays.items()}

    def restore(self, records: Mapping[str, Array]) -> None:
        """Go back to the `records` of games with the same options."""
        if any(records[name].shape != array.shape for name, array in self.records().items()):
            raise ValueError(f"The records do not hold {self.num_games} games.")
        driver, seatings = self._driver, records["seatings"].view(_SEATING).reshape(-1)
        as_bytes(driver.states)[:], as_bytes(driver.slots)[:] = records["states"], records["slots"]
        driver.earned[:], driver.holders[:] = seatings["earned"], seatings["holders"]
        self.seats[:], self._decisions[:] = seatings["seat"], seatings["decisions"]
        self._ready_agents(driver.games)
        driver.advance(driver.games)
        self._await_learner()

    def _run(self, restarting: Array, opening: Mapping[str, Any] | None = None) -> None:
        """Restart some games, then play on until every game has ended or waits for the learner."""
        self._ready = False  # An agent that raises leaves the games between decisions.
        self.skipped[restarting] = 0
        driver, fresh, opening = self._driver, np.flatnonzero(restarting), opening or {}
        while True:
            if len(fresh):
                self._begin_next(fresh, opening)
            fresh = np.flatnonzero((driver.movers == ENDED) & (self._decisions == 0))
            if len(fresh):
                self._skip(fresh, given=opening.get("deck") is not None)
            elif not driver.waits_for_players:
                break
            for holder, games in driver.round():
                driver.advance(games, driver.ask(holder, games))
        self._decisions += driver.movers == LEARNER
        self._await_learner()

    def _await_learner(self) -> None:
        ended = self.ended
        self.seats = np.where(ended, self.seats, self._driver.states["to_act"])
        words = np.empty((self.num_games, self.encoding.size // 32), np.int32)
        observe_games(0, self.num_games, self._driver.states, self.seats, self._packing, words, self._legal)
        self._legal[ended] = 0
        self._ready = True

    def _skip(self, games: Array, *, given: bool) -> None:
        """Count episodes that ended without a decision for the learner."""
        self.skipped[games] += 1
        if given:
            raise ValueError(
                f"With this deck and dealer the episode ends before the learner (learn={self._learn!r}) has a "
                "decision. Choose another deck, dealer or seat, or other agents."
            )
        if self.skipped.max() >= MAX_SKIPPED:
            raise ValueError(
                f"The learner (learn={self._learn!r}) had no decision in {MAX_SKIPPED} episodes in a row. "
                "Choose a fallback or opponents that take on some hands and pass on others."
            )

    def _begin_next(self, games: Array, opening: Mapping[str, Any]) -> None:
        states, slots = take_states(self._driver.states, games), take_states(self._driver.slots, games)
        slots["episode"] += 1
        begin_games(0, len(games), states, slots)
        for row in range(len(games) if opening else 0):
            apply_reset_options(states[row : row + 1], opening)
        as_bytes(self._driver.states)[games], as_bytes(self._driver.slots)[games] = as_bytes(states), as_bytes(slots)
        self._driver.holders[games] = self._draw_seats(slots, self._seating_keys[games])
        self._driver.earned[games] = self._decisions[games] = 0
        self._ready_agents(games)
        self._driver.advance(games)

    def _draw_seats(self, slots: Array, keys: Array) -> Array:
        lots = np.empty((len(slots), 3))
        draw_lots(slots, keys, lots)
        holders, opposite = np.empty((len(slots), 4, 2), np.int32), self.seat ^ 2
        holders[:] = self.roster.draw("opponents", lots[:, 0])[:, None, None]
        if self._learn != "both":
            holders[:, self.seat] = self.roster.draw("fallback", lots[:, 1])[:, None]
        holders[:, self.seat, LEARNED_PHASES[self._learn]] = LEARNER
        holders[:, opposite] = (
            holders[:, self.seat] if self._holds_side else self.roster.draw("partner", lots[:, 2])[:, None]
        )
        return holders

    def _ready_agents(self, games: Array) -> None:
        for index, member in enumerate(self.roster.members):
            if member.traits.remembers:
                for row, seat in np.argwhere((self._driver.holders[games] == index).any(axis=2)).tolist():
                    member.sit(int(games[row]), seat)

    def _forfeit(self, games: Array) -> None:
        """End these episodes with a result that no legal play could fall below."""
        states = take_states(self._driver.states, games)
        self._driver.earned[games] += forfeit_rewards(self.options, states, side_of(self.seat))
        self._driver.slots["status"][games] = TERMINATED

    def _require_reset(self) -> None:
        if not self._ready:
            raise RuntimeError("Call reset() first. It is also needed after an agent has raised an error.")


def _checked_dtype(dtype: Any) -> np.dtype[Any]:
    name = dtype if isinstance(dtype, str) else getattr(dtype, "__name__", str(dtype))
    return np.dtype(_DTYPES[choice_index("dtype", name, _DTYPES)])
