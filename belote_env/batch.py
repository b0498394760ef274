"""Thousands of games stepped in one compiled call."""

from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from belote_env.deal import Deal
from belote_env.devices import Cpu, open_device
from belote_env.encoding import Encoding, absolute_actions, are_illegal
from belote_env.engine.batch import redeal_games
from belote_env.engine.cards import NUM_ACTIONS, members
from belote_env.engine.episode import RUNNING, TERMINATED, TRUNCATED
from belote_env.engine.state import STATE, Array
from belote_env.episodes import MAX_THROW_INS, EpisodeOptions
from belote_env.errors import IllegalActionError, NotationError, whole_number
from belote_env.notation import DeckLike, parse_deck
from belote_env.rules import Rules, RulesLike
from belote_env.seeding import MAX_INDEX, checked_seed
from belote_env.view import Views


@dataclass(frozen=True, eq=False)
class Step:
    """What `BatchEnv` returns. Every step has arrays of its own: NumPy on the CPU, tensors on a GPU.

    Attributes:
        observation: `(N, F)` `int8`, for the seat to act. After an ending it belongs to the next game.
        action_mask: `(N, 37)` `int8`.
        to_act: `(N,)` seats.
        reward: `(N, 2)` `float32`, by side, for the action just applied.
        terminated: `(N,)`, the episode ended by the rules.
        truncated: `(N,)`, a match was stopped after too many thrown-in deals in a row.
        done: `(N,)`, either of those.
    """

    observation: Any
    action_mask: Any
    to_act: Any
    reward: Any
    terminated: Any
    truncated: Any
    done: Any
    _observe_finished: Callable[[], Any] = field(repr=False)

    @cached_property
    def final_observation(self) -> Any:
        """`(N, F)`: where `done`, the ended game as its last mover sees it; zeros elsewhere."""
        return self._observe_finished()


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The games of a `BatchEnv` at one moment, for `restore`."""

    _options: EpisodeOptions
    _states: Array = field(repr=False)
    _slots: Array = field(repr=False)


class BatchEnv:
    """Many games at once, with all four seats played by the caller. A finished game restarts itself.

    Args:
        num_games: How many games run side by side.
        seed: Names every deck. `None` draws a fresh one.
        rules: A `Rules`, a preset's name or a mapping of switches.
        episode: `"deal"` or `"match"`.
        reward: `"margin"`, `"win"` or `"trick"`.
        encoding: `"compact"` or `"history"`.
        suit_order: `"absolute"`, `"trump_first"` or `"sorted"`, for observations, masks and actions alike.
        max_throw_ins: A match is truncated after this many thrown-in deals in a row.
        threads: CPU threads to step on. The games do not depend on it.
        device: `"cpu"`, or `"cuda"` to keep everything on a GPU as PyTorch tensors.
        first_slot: The slot number of game 0, so that several batches with one seed play different decks.
    """

    def __init__(
        self,
        num_games: int,
        seed: int | None = None,
        rules: RulesLike = "standard",
        *,
        episode: str = "deal",
        reward: str = "margin",
        encoding: str = "compact",
        suit_order: str = "absolute",
        max_throw_ins: int = MAX_THROW_INS,
        threads: int = 1,
        device: str = "cpu",
        first_slot: int = 0,
    ) -> None:
        self.num_games = whole_number("The number of games", num_games, 1)
        self.num_actions = NUM_ACTIONS
        self._options = EpisodeOptions(Rules.of(rules), episode, reward, encoding, suit_order, max_throw_ins)
        self._seed = checked_seed(seed)
        self._first_slot = whole_number("first_slot", first_slot, 0, MAX_INDEX)
        self._device = open_device(device, threads)
        self._finished = self._device.empty((self.num_games,), STATE)
        self._words = self._device.empty((self.num_games, self.encoding.size // 32), np.int32)
        self._legal = self._device.empty((self.num_games,), np.int64)
        self._states: Any = None
        self._slots: Any = None
        self._to_act: Any = None

    @property
    def rules(self) -> Rules:
        """The rules of every game."""
        return self._options.rules

    @property
    def encoding(self) -> Encoding:
        """The layout of the observations."""
        return self._options.encoding

    def reset(
        self,
        seed: int | None = None,
        *,
        decks: Sequence[DeckLike] | Array | None = None,
        dealers: int | Sequence[int] | Array | None = None,
    ) -> Step:
        """Start every game again: from the first episode of `seed`, or else each on its next episode.

        `decks` and `dealers`, one for each game, replace those of this first deal.
        """
        fresh = seed is not None or self._slots is None
        seed = self._seed if seed is None else checked_seed(seed)
        episode = 0 if fresh else self._device.get(self._slots)["episode"] + 1
        states, slots = self._options.begin(self.num_games, seed, first_slot=self._first_slot, episode=episode)
        if decks is not None:
            states["deck"] = self._checked_decks(decks)
        if dealers is not None:
            states["dealer"] = self._checked_dealers(dealers)
        if decks is not None or dealers is not None:
            redeal_games(0, self.num_games, states)
        return self.restore(Snapshot(self._options, states, slots))

    def step(self, actions: Any) -> Step:
        """Apply one action to each game. If any is illegal, no game moves."""
        self._require_reset()
        device, count = self._device, self.num_games
        actions = device.actions(actions, count)
        illegal = are_illegal(actions, self._legal)
        if illegal.any():
            raise self._illegal_action(int((illegal * 1).argmax()), actions)
        reward, status = device.empty((count, 2), np.float32), device.empty((count,), np.int8)
        to_act, observation, masks = device.empty((count,), np.int64), *device.outputs(count, self.encoding.size)
        stepping = self._states, self._slots, actions, self.encoding._layout, self._finished, reward, status, to_act
        device.step(stepping, self._words, self._legal, observation, masks)
        return self._step_result(observation, masks, to_act, reward, status)

    def state(self) -> Any:
        """For critics only: each mover's observation, followed by the cards hidden from it."""
        self._require_reset()
        return self.encoding._observe(self._device, self._states, self._to_act, hidden=True)[0]

    def views(self) -> Views:
        """The view of the seat to act in each game, for an agent's `act_batch`."""
        return Views._of_games(self.snapshot()._states)

    def deal(self, game: int) -> Deal:
        """A copy of one game's current deal, with every card in sight."""
        self._require_reset()
        index = np.array([whole_number("The game index", game, 0, self.num_games - 1)])
        return Deal._of_record(self._device.get(self._device.take(self._states, self._device.put(index))))

    def snapshot(self) -> Snapshot:
        """A picklable copy of every game, with the decks still to come."""
        self._require_reset()
        return Snapshot(self._options, self._device.get(self._states), self._device.get(self._slots))

    def restore(self, snapshot: Snapshot) -> Step:
        """Go back to a snapshot from a batch with the same size and options, on any device."""
        if snapshot._options != self._options or len(snapshot._states) != self.num_games:
            raise ValueError(
                f"The snapshot holds {len(snapshot._states)} games with {snapshot._options}, "
                f"but this batch has {self.num_games} with {self._options}. Create a batch that matches."
            )
        device, count = self._device, self.num_games
        self._seed, self._first_slot = int(snapshot._slots["seed"][0]) % 2**64, int(snapshot._slots["index"][0])
        self._states, self._slots = device.put(snapshot._states), device.put(snapshot._slots)
        to_act = device.put(snapshot._states["to_act"].astype(np.int64))
        observation, masks, self._legal = self.encoding._observe(device, self._states, to_act)
        reward, status = device.put(np.zeros((count, 2), np.float32)), device.put(np.zeros(count, np.int8))
        return self._step_result(observation, masks, to_act, reward, status)

    def _step_result(self, observation: Any, masks: Any, to_act: Any, reward: Any, status: Any) -> Step:
        done = status != RUNNING
        ended = self._device.indices(done)
        finished = self._device.take(self._finished, ended)
        movers = self._to_act[ended] if len(ended) else ended
        self._to_act = to_act + 0  # A private copy: the caller may write to the step's arrays.
        final = partial(_observe_finished, self._device, self.num_games, ended, finished, movers, self.encoding)
        return Step(observation, masks, to_act, reward, status == TERMINATED, status == TRUNCATED, done, final)

    def _require_reset(self) -> None:
        if self._states is None:
            raise RuntimeError("Call reset() before using a BatchEnv.")

    def _illegal_action(self, game: int, actions: Any) -> IllegalActionError:
        action, deal = int(actions[game]), self.deal(game)
        reason = "It is out of range."
        if 0 <= action < NUM_ACTIONS:
            reason = deal._why_illegal(int(absolute_actions(deal._states, [action], self.encoding)[0]))
        allowed = members(int(self._legal[game]))
        return IllegalActionError(
            f"Action {action} at index {game} is illegal, so no game was stepped. {reason} The mask allows {allowed}."
        )

    def _checked_decks(self, decks: Sequence[DeckLike] | Array) -> list[list[int]]:
        if isinstance(decks, str) or not isinstance(decks, Sized) or len(decks) != self.num_games:
            raise ValueError(f"decks must be a list of {self.num_games} decks, one for each game.")
        parsed = []
        for game, deck in enumerate(decks):
            try:
                parsed.append(parse_deck(deck))
            except NotationError as error:
                raise NotationError(f"Deck at index {game}: {error}") from None
        return parsed

    def _checked_dealers(self, dealers: int | Sequence[int] | Array) -> list[int]:
        if np.shape(dealers) not in ((), (self.num_games,)):
            raise ValueError(f"dealers must be one seat, or {self.num_games} seats, one for each game.")
        return [whole_number("A dealer", dealer, 0, 3) for dealer in np.ravel(dealers).tolist()]


def _observe_finished(device: Cpu, count: int, ended: Any, states: Any, movers: Any, encoding: Encoding) -> Any:
    observation = device.empty((count, encoding.size), np.int8)
    observation[:] = 0
    observation[ended] = encoding._observe(device, states, movers)[0]
    return observation
