"""The batched core beneath the Gymnasium and SB3 environments."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from belote_agents.driver.driver import Conduct, Driver
from belote_agents.driver.kernels import ENDED, LEARNER, STOP_AFTER_EPISODE
from belote_agents.driver.mixes import Mix
from belote_agents.driver.roster import ROLES, Roster
from belote_agents.gym.kernels import (
    PAUSED,
    PLACE,
    START,
    STUCK,
    Tables,
    observe_for_learner,
    offer_actions,
    pay_learner,
    play_rounds,
)
from belote_env import Encoding, View, Views
from belote_env.backends.cpu import CPU
from belote_env.encoding.raw import action_masks, are_illegal, expanded, layout_of, observe, packing_of
from belote_env.engine.episode import RUNNING, TERMINATED, TRUNCATED
from belote_env.engine.state import BIDDING, PLAYING, Array, as_bytes, take_states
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
        self._on_illegal, self._critic_state = on_illegal, critic_state
        self.task = Task(self.encoding, self.options.rules, learn)
        self._seed, self._was_seeded = checked_seed(seed), seed is not None
        mixes = {"opponents": opponents, "partner": partner, "fallback": None if learn == "both" else fallback}
        if opponents is None or (fallback is None and learn != "both"):
            raise ValueError("opponents and fallback must name agents, such as 'heuristic'. Only partner may be None.")
        seated = {role: mix for role, mix in mixes.items() if mix is not None}
        self.roster = Roster(
            seated, self._seed, self.encoding.game, allow_code=allow_code, allow_cheating=allow_cheating
        )
        self.roster.check_programs(self.num_games)
        self._packing, self._layout = packing_of(self.encoding, hidden=bool(critic_state)), layout_of(self.encoding)
        conduct = Conduct(ending=STOP_AFTER_EPISODE, forced="unbatched", learner_forced=not skip_forced)
        dealt = self.options.begin(self.num_games, self._seed, episode=-1)
        self._driver = driver = Driver(*dealt, self.roster.members, conduct, layout=self._layout)
        self._places, self._actions = np.zeros(self.num_games, PLACE), driver.no_actions.copy()
        self._places["seating_key"] = derive_seed(self._seed, "seating")
        roles, shared = _roles(self.seat, learn, holds_side=partner is None), vars(driver).keys() & Tables._fields
        seating = {"places": self._places, "actions": self._actions, "roles": roles, "odds": self.roster.odds}
        self._tables = Tables(**{name: getattr(driver, name) for name in shared}, **seating)
        self._remembering = [index for index, member in enumerate(self.roster.members) if member.traits.remembers]
        self.seats = np.zeros(self.num_games, np.int64)  # The learner's that is to move, or that moved last.
        self._words = np.zeros((self.num_games, self.observation_size // 32), np.int32)
        self._legal = np.zeros(self.num_games, np.int64)
        self._ready = False

    @property
    def observation_size(self) -> int:
        return self.encoding.state_size if self._critic_state else self.encoding.size

    @property
    def ended(self) -> Array:
        return np.asarray(self._driver.slots["status"] != RUNNING)

    @property
    def skipped(self) -> Array:
        """How many episodes had no decision for the learner, just before each game's current one."""
        return self._places["skipped"]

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
        self._places["plan"] = START
        self._run(options)
        return self.observe()

    def _deal_from(self, seed: int | Sequence[int | None], episode: int | Array = -1) -> None:
        given: Any = seed
        listed = isinstance(given, list | tuple) or np.ndim(given) == 1
        seeds = [checked_seed(each) for each in given] if listed else [checked_seed(given)]
        if listed and len(seeds) != self.num_games:
            raise ValueError(f"Give one seed, or one for each of the {self.num_games} games, not {len(seeds)}.")
        self._seed = derive_seed(*seeds) if len(seeds) > 1 else seeds[0]
        slots = self._driver.slots
        slots["seed"], slots["episode"] = list(map(signed, seeds)), episode
        slots["index"] = 0 if listed else self._driver.games
        self._places["seating_key"] = [derive_seed(each, "seating") for each in seeds]

    def step(self, actions: Any) -> Outcome:
        """Apply the learner's actions and let the agents answer. A game that had ended starts anew instead."""
        self._require_reset()
        count, slots, places = self.num_games, self._driver.slots, self._places
        actions, illegal = CPU.actions(actions, count), np.zeros(count, bool)
        if not offer_actions(actions, self._legal, slots, places, self._actions):
            illegal = are_illegal(actions, self._legal) & ~self.ended
            self._refuse_or_forfeit(actions, illegal)
        self._run()
        reward, terminated, truncated = np.empty(count, np.float32), np.empty(count, bool), np.empty(count, bool)
        pay_learner(slots, places, self._driver.earned, self.seat % 2, reward, terminated, truncated)
        return Outcome(reward, terminated, truncated, illegal)

    def truncate(self, games: Array) -> None:
        self._driver.slots["status"][games], self._driver.movers[games], self._legal[games] = TRUNCATED, ENDED, 0

    def restart_ended(self) -> None:
        offer_actions(self._driver.no_actions, self._legal, self._driver.slots, self._places, self._actions)
        self._run()

    def observe(self, games: Array | None = None, *, hidden: bool = False) -> Array:
        """New arrays of the learner's observations. With `hidden` or `critic_state`, the hidden cards follow."""
        self._require_reset()
        if hidden and not self._critic_state:
            observations = observe(self._driver.states, self.seats, self.encoding, hidden=True)[0]
        else:
            observations = expanded(self._words, self._legal, self.encoding.num_actions)[0]
        return np.asarray(observations if games is None else observations[games], self.dtype)

    def masks(self) -> Array:
        """New `int8` action masks. That of a game that has ended is all zeros."""
        self._require_reset()
        masks: Array = action_masks(self._legal, self.encoding.num_actions)
        return masks

    def view(self, game: int) -> View:
        self._require_reset()
        return View(self._driver.states[game : game + 1], self.seats[game])

    def views(self) -> Views:
        """The learner's views, when no game has ended."""
        return views_from(self._driver.states)

    def records(self) -> dict[str, Array]:
        """The games as plain bytes, for a checkpoint. The agents' own state is not included."""
        driver = self._driver
        seatings = np.rec.fromarrays([driver.earned, driver.holders, self.seats, self._places["decisions"]], _SEATING)
        arrays = {"states": driver.states, "slots": driver.slots, "seatings": np.asarray(seatings)}
        return {name: as_bytes(array).copy() for name, array in arrays.items()}

    def restore(self, records: Mapping[str, Array]) -> None:
        """Go back to the `records` of games with the same options."""
        if any(records[name].shape != array.shape for name, array in self.records().items()):
            raise ValueError(f"The records do not hold {self.num_games} games.")
        driver, seatings = self._driver, records["seatings"].view(_SEATING).reshape(-1)
        as_bytes(driver.states)[:], as_bytes(driver.slots)[:] = records["states"], records["slots"]
        driver.earned[:], driver.holders[:] = seatings["earned"], seatings["holders"]
        self.seats[:], self._places["decisions"] = seatings["seat"], seatings["decisions"]
        self._ready_agents(driver.games)
        driver.advance(driver.games)
        self._await_learner()

    def _run(self, opening: Mapping[str, Any] | None = None) -> None:
        """Play the planned round, and then on until every game has ended or waits for the learner."""
        self._ready = False  # An agent that raises leaves the games between decisions.
        driver, roster, watching = self._driver, self.roster, bool(opening or self._remembering)
        given = opening is not None and opening.get("deck") is not None
        conditions = roster.bots, self._layout, 1 if given else MAX_SKIPPED, watching
        while (verdict := play_rounds(self._tables, *conditions)) == PAUSED:
            if watching:
                self._open_episodes(opening)
            for holder in roster.asked:
                if len(games := (driver.movers == holder).nonzero()[0]):
                    self._actions[games] = driver.ask(holder, games)
        if verdict == STUCK:
            raise _no_decision(self.task.learn, given_deck=given)
        self._await_learner()

    def _await_learner(self) -> None:
        driver = self._driver
        observe_for_learner(driver.states, driver.slots, self._packing, self.seats, self._words, self._legal)
        self._ready = True

    def _open_episodes(self, opening: Mapping[str, Any] | None) -> None:
        """Finish setting up the games that have just started."""
        driver, games = self._driver, np.flatnonzero(self._places["started"])
        self._places["started"] = False
        for game in games.tolist() if opening else ():
            apply_reset_options(driver.states[game : game + 1], opening or {})
            driver.movers[game] = driver.holders[game, driver.states["to_act"][game], BIDDING]
        self._ready_agents(games)

    def _ready_agents(self, games: Array) -> None:
        for index in self._remembering:
            for row, seat in np.argwhere((self._driver.holders[games] == index).any(axis=2)).tolist():
                self.roster.members[index].sit(int(games[row]), seat)

    def _refuse_or_forfeit(self, actions: Array, illegal: Array) -> None:
        """A forfeit ends the episode with a result that no legal play could fall below."""
        driver, out_of_range = self._driver, (actions < 0) | (actions >= self.encoding.num_actions)
        for game in np.flatnonzero(illegal & (out_of_range | (self._on_illegal == "raise")))[:1].tolist():
            index = game if self.num_games > 1 else None
            raise mask_error(deal_from(driver.states, game), int(actions[game]), self.encoding, index)
        if isinstance(self._on_illegal, _Unchosen):
            warnings.warn(_DROPPED_MASK, stacklevel=4)
            self._on_illegal = "forfeit"
        driver.earned[illegal] += forfeit_rewards(self.options, take_states(driver.states, illegal), self.seat % 2)
        driver.slots["status"][illegal] = TERMINATED

    def _require_reset(self) -> None:
        if not self._ready:
            raise RuntimeError("Call reset() first. It is also needed after an agent has raised an error.")


def _roles(seat: int, learn: str, *, holds_side: bool) -> Array:
    roles = np.full((4, 2), ROLES.index("opponents"))
    roles[seat] = ROLES.index("fallback")
    roles[seat, LEARNED_PHASES[learn]] = LEARNER
    roles[seat ^ 2] = roles[seat] if holds_side else ROLES.index("partner")
    return roles


def _no_decision(learn: str, *, given_deck: bool) -> ValueError:
    if given_deck:
        return ValueError(
            f"With this deck and dealer the episode ends before the learner (learn={learn!r}) has a decision. "
            "Choose another deck, dealer or seat, or other agents."
        )
    return ValueError(
        f"The learner (learn={learn!r}) had no decision in {MAX_SKIPPED} episodes in a row. "
        "Choose a fallback or opponents that take on some hands and pass on others."
    )


def _checked_dtype(dtype: Any) -> np.dtype[Any]:
    name = dtype if isinstance(dtype, str) else getattr(dtype, "__name__", str(dtype))
    return np.dtype(_DTYPES[choice_index("dtype", name, _DTYPES)])
