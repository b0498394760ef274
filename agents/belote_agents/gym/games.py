"""The batched core beneath the Gymnasium and SB3 environments."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from belote_agents.gym.kernels import (
    NEW_EPISODE,
    PLACE,
    STUCK,
    WAITING,
    Opening,
    observe_for_learner,
    offer_actions,
    pay_learner,
    play_to_learner,
)
from belote_agents.networks.fallback import OTHER_PART
from belote_agents.protocol.lineup import LEARNED_PHASES
from belote_agents.table.games import Table, table_key
from belote_agents.table.kernels import ENDED, STOP_AFTER_EPISODE
from belote_agents.table.players import Player, enter
from belote_agents.table.seating import FALLBACK, OPPONENTS, PARTNER, Mix, Seating, read_mix
from belote_env import Encoding, View
from belote_env.backends.cpu import CPU
from belote_env.checks import choice_index, whole_number
from belote_env.encoding.raw import action_masks, are_illegal, expanded, layout_of, observe, packing_of
from belote_env.engine.episode import RUNNING, TERMINATED, TRUNCATED
from belote_env.engine.state import NOBODY, Array, as_bytes, take_states
from belote_env.envs.episodes import MAX_THROW_INS, EpisodeOptions, apply_reset_options
from belote_env.envs.illegal import forfeit_rewards, mask_error
from belote_env.game.raw import deal_from
from belote_env.game.rules import Rules, RulesLike
from belote_env.seeding import checked_seed, signed

ON_ILLEGAL = ("raise", "forfeit")
_DTYPES = ("int8", "float32")
MAX_SKIPPED = 1000
DEFAULT_BOT = "heuristic-v1"  # Versioned, so that a newer bot never changes a registered environment.
_DROPPED_MASK = (
    "Is the mask being dropped? With Stable-Baselines3, use MaskablePPO and MaskableEvalCallback, not PPO and "
    "EvalCallback. An environment checker, which ignores masks, needs on_illegal='forfeit'."
)
_NO_DECK = np.empty(0, np.int8)

# A game's place in a checkpoint, beside its state and its slot. The bytes between the fields are spare.
_PROGRESS = np.dtype({"names": ["earned", "seat", "decisions"], "formats": ["f8", "i4", "i4"], "offsets": [0, 40, 44]})

Seeds = int | Sequence[int | None] | None


class Task(NamedTuple):
    """What a learner in these games learns on. `save_policy` reads it from a model's environment."""

    encoding: Encoding
    rules: Rules
    learn: str
    fallback: str | None = None  # The spec of whoever does the other part, if one spec does.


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
        dtype: Any = "float32",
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
        self._seed, self._was_seeded = checked_seed(seed), seed is not None
        if opponents is None or (fallback is None and learn != "both"):
            raise ValueError("opponents and fallback must name agents, such as 'heuristic'. Only partner may be None.")

        def entered(role: str, mix: Mix, duty: str = "both") -> list[tuple[Player, float]]:
            allowed: dict[str, Any] = {"duty": duty, "allow_code": allow_code, "allow_cheating": allow_cheating}
            return [(enter(bot, self.options.rules, **allowed), weight) for bot, weight in read_mix(role, mix)]

        mixes = {OPPONENTS: entered("opponents", opponents)}
        mixes |= {} if partner is None else {PARTNER: entered("partner", partner)}
        mixes |= {} if learn == "both" else {FALLBACK: entered("fallback", fallback, OTHER_PART[learn])}
        self.task = Task(self.encoding, self.options.rules, learn, _only_spec(mixes.get(FALLBACK, [])))
        self._packing = packing_of(self.encoding, hidden=bool(critic_state))
        self.table = Table(
            *self.options.begin(self.num_games, self._seed, episode=-1),
            Seating.around_learner(self.seat, learn, mixes),
            self._seed,
            ending=STOP_AFTER_EPISODE,
            asks_forced=not skip_forced,
            layout=layout_of(self.encoding),
        )
        self._places, self._actions = np.zeros(self.num_games, PLACE), self.table.no_actions.copy()
        self.seats = np.zeros(self.num_games, np.int64)  # The learner's that is to move, or that moved last.
        self._words = np.zeros((self.num_games, self.observation_size // 32), np.int32)
        self._legal = np.zeros(self.num_games, np.int64)
        self._ready = False

    @property
    def observation_size(self) -> int:
        return self.encoding.state_size if self._critic_state else self.encoding.size

    @property
    def ended(self) -> Array:
        return np.asarray(self.table.slots["status"] != RUNNING)

    @property
    def skipped(self) -> Array:
        """How many episodes had no decision for the learner, just before each game's current one."""
        return self._places["skipped"]

    def reset(self, seed: Seeds = None, options: Mapping[str, Any] | None = None, games: Array | None = None) -> Array:
        """Start every game, or those listed, on the first episode of `seed`, or else on its next.

        With a seed for each game, each deals what a single environment would. `options` may hold a
        `deck` and a `dealer` for this first deal. Returns all the observations.
        """
        table, opening = self.table, self._opening(options)
        if games is not None:
            self._require_reset()
        games = table.games if games is None else games
        if seed is not None:
            self._deal_from(seed, games)
            self._was_seeded = True
            if len(games) == self.num_games:
                table.seating.close()  # So that the bots start anew too.
        elif not self._was_seeded:  # Fresh decks each time, so that copies of the environment part ways.
            self._deal_from(checked_seed(None), games, episode=table.slots["episode"][games])
        table.forget(games)
        self._run(games, np.full(len(games), NEW_EPISODE), opening)
        return self.observe()

    def _opening(self, options: Mapping[str, Any] | None) -> Opening:
        """Refuses bad options before anything changes."""
        if not options:
            return _NO_DECK, NOBODY, MAX_SKIPPED
        apply_reset_options(dealt := self.table.states[:1].copy(), options)
        dealer = NOBODY if options.get("dealer") is None else int(dealt["dealer"][0])
        return (_NO_DECK, dealer, MAX_SKIPPED) if options.get("deck") is None else (dealt["deck"][0].copy(), dealer, 1)

    def _deal_from(self, seed: Any, games: Array, episode: int | Array = -1) -> None:
        listed = isinstance(seed, list | tuple) or np.ndim(seed) == 1
        if listed and len(seed) != self.num_games:
            raise ValueError(f"Give one seed, or one for each of the {self.num_games} games, not {len(seed)}.")
        seeds, slots = (
            [checked_seed(seed[game]) for game in games] if listed else [checked_seed(seed)],
            self.table.slots,
        )
        slots["seed"][games], slots["episode"][games] = list(map(signed, seeds)), episode
        slots["index"][games], self.table.keys[games] = 0 if listed else games, list(map(table_key, seeds))

    def step(self, actions: Any) -> Outcome:
        """Apply the learner's actions and let the agents answer. A game that had ended starts anew instead."""
        self._require_reset()
        count, slots, places = self.num_games, self.table.slots, self._places
        actions, illegal = CPU.actions(actions, count), np.zeros(count, bool)
        if not offer_actions(actions, self._legal, slots, places, self._actions):
            illegal = are_illegal(actions, self._legal) & ~self.ended
            self._refuse_or_forfeit(actions, illegal)
        self._run(self.table.games, self._actions)
        reward, terminated, truncated = np.empty(count, np.float32), np.empty(count, bool), np.empty(count, bool)
        pay_learner(slots, places, self.table.earned, self.seat % 2, reward, terminated, truncated)
        return Outcome(reward, terminated, truncated, illegal)

    def truncate(self, games: Array) -> None:
        self.table.slots["status"][games], self.table.movers[games] = TRUNCATED, ENDED

    def restart_ended(self) -> None:
        games = np.flatnonzero(self.ended)
        self._run(games, np.full(len(games), NEW_EPISODE))

    def observe(self, games: Array | None = None, *, hidden: bool = False) -> Array:
        """New arrays of the learner's observations. With `hidden` or `critic_state`, the hidden cards follow."""
        self._require_reset()
        if hidden and not self._critic_state:
            observations = observe(self.table.states, self.seats, self.encoding, hidden=True)[0]
        else:
            observations = expanded(self._words, self._legal, self.encoding.num_actions)[0]
        return np.asarray(observations if games is None else observations[games], self.dtype)

    def masks(self) -> Array:
        """New `int8` action masks. That of a game whose last deal is over is all zeros."""
        self._require_reset()
        masks: Array = action_masks(self._legal, self.encoding.num_actions)
        return masks

    def view(self, game: int) -> View:
        self._require_reset()
        return View(self.table.states[game : game + 1], self.seats[game])

    def records(self) -> dict[str, Array]:
        """The games as plain bytes, for a checkpoint. The agents' own state is not included."""
        table, progress = self.table, np.zeros(self.num_games, _PROGRESS)
        progress["earned"], progress["seat"], progress["decisions"] = (
            table.earned,
            self.seats,
            self._places["decisions"],
        )
        arrays = {"states": table.states, "slots": table.slots, "seatings": progress}
        return {name: as_bytes(array).copy() for name, array in arrays.items()}

    def restore(self, records: Mapping[str, Array]) -> None:
        """Go back to the `records` of games with the same options."""
        if any(records[name].shape != array.shape for name, array in self.records().items()):
            raise ValueError(f"The records do not hold {self.num_games} games.")
        table, progress = self.table, records["seatings"].view(_PROGRESS).reshape(-1)
        as_bytes(table.states)[:], as_bytes(table.slots)[:] = records["states"], records["slots"]
        table.earned[:], self.seats[:], self._places["decisions"] = (progress[name] for name in _PROGRESS.names or ())
        table.take_over(table.states, table.slots)
        table.play_on(table.games)
        self._await_learner()

    def close(self) -> None:
        self.table.seating.close()

    def _run(self, games: Array, actions: Array, opening: Opening | None = None) -> None:
        """Apply these actions, and play on until every game has ended or waits for the learner."""
        self._ready = False  # An agent that raises leaves the games between decisions.
        table, opening = self.table, opening or (_NO_DECK, NOBODY, MAX_SKIPPED)
        if self._play(games, actions, opening):
            with table.asking(table.movers.argmax()):
                while table.movers.max() >= 0:
                    for code, waiting in table.waiting():
                        self._play(waiting, table.ask(code, waiting), opening)
        self._await_learner()

    def _play(self, games: Array, actions: Array, opening: Opening) -> bool:
        """Returns whether a game now waits for an agent."""
        table = self.table
        verdict = play_to_learner(games, actions, self._places, opening, table.arrays, table.seat_draw, table.options)
        if verdict == STUCK:
            raise _no_decision(self.task.learn, given_deck=bool(len(opening[0])))
        return verdict == WAITING

    def _await_learner(self) -> None:
        table = self.table
        observe_for_learner(table.states, table.slots, self._packing, self.seats, self._words, self._legal)
        self._ready = True

    def _refuse_or_forfeit(self, actions: Array, illegal: Array) -> None:
        """A forfeit ends the episode with a result that no legal play could fall below."""
        table, out_of_range = self.table, (actions < 0) | (actions >= self.encoding.num_actions)
        for game in np.flatnonzero(illegal & (out_of_range | (self._on_illegal == "raise")))[:1].tolist():
            index = game if self.num_games > 1 else None
            error = mask_error(deal_from(table.states, game), int(actions[game]), self.encoding, index)
            error.args = (f"{error} {_DROPPED_MASK}",) if self._on_illegal == "raise" else error.args
            raise error
        table.earned[illegal] += forfeit_rewards(self.options, take_states(table.states, illegal), self.seat % 2)
        table.slots["status"][illegal] = TERMINATED

    def _require_reset(self) -> None:
        if not self._ready:
            raise RuntimeError("Call reset() first. It is also needed after an agent has raised an error.")


def _only_spec(mix: Sequence[tuple[Player, float]]) -> str | None:
    is_one_spec = len(mix) == 1 and not (mix[0][0].has("object") or mix[0][0].has("live"))
    return mix[0][0].spec if is_one_spec else None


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
