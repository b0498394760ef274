"""Thousands of games stepped in one compiled call."""

from collections.abc import Mapping, Sequence, Sized
from itertools import starmap
from typing import Any

import numpy as np

from belote_env.backends import open_backend
from belote_env.backends.protocol import Backend
from belote_env.checks import checked_switch, whole_number
from belote_env.encoding.layouts import Encoding
from belote_env.encoding.raw import action_masks, are_illegal, pack, packing_of
from belote_env.engine.batch import find_movers, redeal_games
from belote_env.engine.state import Array
from belote_env.envs.episodes import MAX_THROW_INS, EpisodeOptions
from belote_env.envs.illegal import mask_error
from belote_env.envs.snapshots import Snapshot, position_records
from belote_env.envs.steps import Step, StepBuffers, observations
from belote_env.errors import NotationError
from belote_env.game.deal import Deal
from belote_env.game.notation import DeckLike, parse_deck
from belote_env.game.raw import deal_from
from belote_env.game.rules import Rules, RulesLike
from belote_env.game.view import Views
from belote_env.seeding import MAX_INDEX, checked_seed

_GAMES_A_THREAD = 8192  # With fewer, waking a thread can cost more than it saves.


class BatchEnv:
    """Many games at once, with all four seats played by the caller. A finished game restarts itself.

    Args:
        num_games: How many games run side by side.
        seed: Names every deck. `None` draws a fresh one.
        rules: A `Rules`, a preset's name or a mapping of switches.
        episode: `"deal"` or `"match"`.
        reward: `"margin"`, `"win"` or `"trick"`.
        encoding: `"compact"`, `"history"`, `"per_suit"` or `"situated"`.
        suit_order: `"absolute"`, `"trump_first"` or `"sorted"`, for observations, masks and actions alike.
        max_throw_ins: A match is truncated after this many thrown-in deals in a row.
        threads: CPU threads to step on. The games do not depend on it. A thread takes at least 8,192 games.
        device: `"cpu"`, or `"cuda"` to keep everything on a GPU as PyTorch tensors.
        first_slot: The slot number of game 0, so that several batches with one seed play different decks.
        packed: Give observations and states with eight entries to a `uint8`, the first in the lowest bit.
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
        packed: bool = False,
    ) -> None:
        self._options = EpisodeOptions(Rules.of(rules), episode, reward, encoding, suit_order, max_throw_ins)
        self.num_actions = self.encoding.num_actions
        self.num_games = self._options.checked_count(num_games, "num_games", 2 if device == "cpu" else 0)
        # With no seed, one is drawn at the first reset, so that copies made before it play different games.
        self._seed, self._packing = None if seed is None else checked_seed(seed), packing_of(self.encoding)
        self._first_slot = whole_number("first_slot", first_slot, 0, MAX_INDEX)
        self._packed, self._backend = checked_switch("packed", packed), open_backend(device, threads, _GAMES_A_THREAD)
        self._buffers = StepBuffers(self._backend, self.num_games, self.encoding, packed=packed)
        self._words = self._backend.empty((self.num_games, self.encoding.size // 32), np.int32)
        self._legal: Any = None
        self._states: Any = None
        self._slots: Any = None

    @classmethod
    def like(cls, snapshot: Snapshot, *, threads: int = 1, device: str = "cpu", packed: bool = False) -> "BatchEnv":
        """A new batch with a snapshot's size, options and games. `restore(snapshot)` gives its first `Step`."""
        if not isinstance(snapshot, Snapshot):
            raise ValueError(f"BatchEnv.like takes a Snapshot, not a {type(snapshot).__name__}. Use batch.snapshot().")
        options = dict(vars(snapshot._options))
        options["encoding"] = options.pop("encoding_name")
        (batch := cls(len(snapshot), threads=threads, device=device, packed=packed, **options)).restore(snapshot)
        return batch

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():  # Ray unpickles arrays over memory that must not be written to.
            setattr(self, name, np.require(value, requirements="W") if isinstance(value, np.ndarray) else value)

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
        positions: Sequence[Deal] | Snapshot | None = None,
    ) -> Step:
        """Start every game again: from the first episode of `seed`, or else each on its next episode.

        `decks` and `dealers`, one for each game, replace those of this first deal. Or `positions` replace the deal
        itself: an unfinished `Deal` for each game, at any point, or a snapshot's games. The next decks stay its own.
        """
        if positions is not None and (decks is not None or dealers is not None):
            raise ValueError("Positions have their own decks and dealers. Leave out decks= and dealers=.")
        fresh = seed is not None or self._slots is None
        seed = checked_seed(self._seed if seed is None else seed)
        episode = 0 if fresh else self._backend.get(self._slots)["episode"] + 1
        states, slots = self._options.begin(self.num_games, seed, first_slot=self._first_slot, episode=episode)
        if decks is not None:
            states["deck"] = self._checked_decks(decks)
        if dealers is not None:
            states["dealer"] = self._checked_dealers(dealers)
        if decks is not None or dealers is not None:
            redeal_games(0, self.num_games, states)
        if positions is not None:
            states = position_records(positions, self.num_games, self.rules)
        return self.restore(Snapshot(self._options, states, slots, (seed, self._first_slot)))

    def step(self, actions: Any, *, out: Step | Mapping[str, Any] | None = None) -> Step:
        """Apply one action to each game. If any is illegal, no game moves.

        `out` gives arrays to write to: those of an earlier `Step`, or your own by the names of some of its fields.
        Arrays that overlap each other are refused.
        """
        if self._states is None:
            self._require_reset()
        backend, buffers, words = self._backend, self._buffers, self._words
        actions = backend.actions(actions, self.num_games)
        if out is None:
            arrays = list(starmap(buffers.empty, buffers.kinds))
        else:
            arrays, actions = buffers.given(out), actions + 0  # Writing to those must not change a checked action.
        observation, masks, to_act, reward, terminated, truncated, done, last_words, ended = arrays
        if self._packed:
            words, observation = backend.view(observation, np.int32), backend.empty((self.num_games, 0), np.int8)
        stepping = (
            actions, self._legal, self._packing, self._slots,
            to_act, reward, terminated, truncated, done, last_words, ended,
        )  # fmt: skip
        if not backend.step(self._states, stepping, words, observation, masks):
            game = int((are_illegal(actions, self._legal) * 1).argmax())
            raise mask_error(self.deal(game), int(actions[game]), self.encoding, game)
        return buffers.step(*arrays)

    def state(self) -> Any:
        """For critics only: each mover's observation, followed by the cards hidden from it."""
        self._require_reset()
        movers = self._backend.empty((self.num_games,), np.int64)
        self._backend.run(find_movers, self.num_games, self._states, movers)
        words, _ = pack(self._states, movers, self.encoding, self._backend, hidden=True)
        return observations(self._backend, self._packed, words)

    def views(self) -> Views:
        """The view of the seat to act in each game, for an agent's `act_batch`."""
        return self.snapshot().views()

    def deal(self, game: int) -> Deal:
        """A copy of one game's current deal, with every card in sight."""
        self._require_reset()
        index = np.array([whole_number("The game index", game, 0, self.num_games - 1)])
        return deal_from(self._backend.get(self._backend.take(self._states, self._backend.put(index))))

    def snapshot(self) -> Snapshot:
        """A picklable copy of every game, with the decks still to come."""
        self._require_reset()
        origin = None if self._seed is None else (self._seed, self._first_slot)
        return Snapshot(self._options, self._backend.get(self._states), self._backend.get(self._slots), origin)

    def restore(self, snapshot: Snapshot) -> Step:
        """Go back to a snapshot from a batch with the same size and options, on any device."""
        if not isinstance(snapshot, Snapshot):
            raise ValueError(f"restore takes a Snapshot, not a {type(snapshot).__name__}. See reset(positions=...).")
        if snapshot._options != self._options or len(snapshot) != self.num_games:
            raise ValueError(
                f"The snapshot holds {len(snapshot)} games with {snapshot._options}, but this batch has "
                f"{self.num_games} with {self._options}. Create one that matches with BatchEnv.like, or "
                "take only the positions with reset(positions=snapshot)."
            )
        backend = self._backend
        self._seed, self._first_slot = snapshot._origin or (self._seed, self._first_slot)
        self._states, self._slots = backend.put(snapshot._states), backend.put(snapshot._slots)
        to_act = backend.put(snapshot._states["to_act"].astype(np.int64))
        words, self._legal = pack(self._states, to_act, self.encoding, backend)
        seen = observations(backend, self._packed, words), action_masks(self._legal, self.num_actions, backend), to_act
        return self._buffers.first_step(*seen)

    def _require_reset(self) -> None:
        if self._states is None:
            raise RuntimeError("Call reset() before using a BatchEnv.")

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


def raw_games(batch: BatchEnv) -> tuple[Backend, Any]:
    """A batch's backend, and its engine records there. The four packages share this. It is not public."""
    batch._require_reset()
    return batch._backend, batch._states


def raw_snapshot(snapshot: Snapshot) -> tuple[EpisodeOptions, Array, Array]:
    """What a snapshot is made from: its options, records and slots."""
    return snapshot._options, snapshot._states, snapshot._slots
