"""The agents that play for one part of a player: who gets an instance, when it is reset, and what it is shown."""

import time
from importlib import import_module
from typing import Any

import numpy as np

from belote_agents.networks.memory_rows import MemoryRows
from belote_agents.networks.recurrent import RecurrentAgent
from belote_agents.outside.programs import ChildAgent
from belote_agents.protocol.agent import Agent, act_batch, checked_actions, is_ours, reset
from belote_agents.protocol.lineup import Lineup, parts_of
from belote_agents.protocol.randomness import give_seed, has_seed_method
from belote_agents.table.players import Part
from belote_env.engine.state import Array
from belote_env.game.notation import read_action
from belote_env.game.raw import deal_from, game_in, views_from
from belote_env.seeding import derive_seed


class _Instance:
    def __init__(self, part: Part, key: int, memories: dict[object, MemoryRows]) -> None:
        self.agent, self.episode = part.build(derive_seed(key, "instance")), (-1, -1)
        self._is_seeded = part.kind != "live"  # A live object's stream is its owner's.
        self._rows = {  # A part's instances share them, since a row belongs to one seat of one game anyway.
            id(agent): memories.setdefault(
                (at, *(first.tobytes() for first in agent.scorer.first_memory)), agent.new_rows()
            )
            for at, agent in enumerate(parts_of(self.agent))
            if isinstance(agent, RecurrentAgent)
        }

    def begin(self, episode: tuple[int, int], key: int) -> None:
        if self.episode != episode:
            self._seed(self.agent, ~key)
            reset(self.agent)
            self.episode = episode

    def _seed(self, agent: Agent, key: int) -> None:
        if self._is_seeded:
            give_seed(agent, key)

    def actions(self, agent: Any, states: Array, slots: Array, games: Array, keys: Array, *, at_once: bool) -> Array:
        """Those of its agent, or of a part of that. Each move is seeded, or each batch if it is asked `at_once`."""
        views = views_from(states, games)
        if isinstance(agent, Lineup):
            actions = np.empty(len(games), np.int64)
            for part, rows in agent.shares(views):
                actions[rows] = self.actions(part, states, slots, games[rows], keys[rows], at_once=at_once)
            return actions
        if isinstance(agent, RecurrentAgent):
            return agent.act_in_games(self._rows[id(agent)], states, slots, games, views, keys)
        if is_ours(agent) and hasattr(agent, "act_with_keys"):  # It takes a key for each row.
            return checked_actions(agent, agent.act_with_keys(views, keys), views)
        cheats = hasattr(agent, "act_with_open_cards")  # `enter` lets such an agent in only where that is allowed.
        if hasattr(agent, "act_batch") and not cheats and (at_once or len(games) == 1):
            self._seed(agent, int(keys[0]))
            return act_batch(agent, views)
        chosen, is_seeded = [], self._is_seeded and has_seed_method(agent)
        for view, game, key in zip(views, games.tolist(), keys.tolist(), strict=True):
            if is_seeded:
                give_seed(agent, key)
            chosen.append(
                agent.act_with_open_cards(deal_from(states, game))
                if cheats
                else read_action(agent.act(view), game_in(view))
            )
        return checked_actions(agent, chosen, views)


class Instances:
    """No instance of a user's bot sees two seats' cards, and one with `reset()` follows one game at a time.

    The built-in bots and policies keep nothing but their rows of memory, so one instance serves every seat, as a live
    object does.
    `nanoseconds` is the time that they have spent deciding, without building and resetting.
    """

    def __init__(self, part: Part, *, one_game_at_a_time: bool) -> None:
        self.part, self._made = part, dict[int, _Instance]()
        self._memories: dict[object, MemoryRows] = {}
        self.may_draw_globals = part.runs_user_code and part.kind != "live" and not part.in_child
        if self.may_draw_globals and part.with_torch:
            import_module("torch")  # In a worker, its generator must exist before the first game is seeded.
        self.nanoseconds = 0
        self._by_seat = part.is_built_for_each_seat
        self._by_game = part.traits.remembers and not one_game_at_a_time

    def _groups(self, states: Array, games: Array) -> list[tuple[int, Any]]:
        """The place of each instance that has to act, and its rows."""
        if not self._by_seat:
            return [(0, slice(None))]
        seats = states["to_act"][games].tolist()
        if len(games) == 1:
            return [(4 * games.item() * self._by_game + seats[0], slice(None))]
        if self._by_game:
            lanes = (4 * games).tolist()
            return [
                (lane + seat, slice(row, row + 1)) for row, (lane, seat) in enumerate(zip(lanes, seats, strict=True))
            ]
        return [(seat, np.flatnonzero(np.equal(seats, seat))) for seat in sorted(set(seats))]

    def _ready(self, states: Array, slots: Array, games: Array, keys: Array) -> list[tuple[_Instance, Any]]:
        """The instances that are to act in these games, built and reset if they need it, each with its rows."""
        groups = []
        for place, rows in self._groups(states, games):
            if place not in self._made:
                self._made[place] = _Instance(self.part, int(keys[rows][0]), self._memories)
            if self.part.traits.remembers:
                slot = slots[games[rows][0]]
                self._made[place].begin((int(slot["index"]), int(slot["episode"])), int(keys[rows][0]))
            groups.append((self._made[place], rows))
        return groups

    def act(self, states: Array, slots: Array, games: Array, keys: Array) -> Array:
        """The actions in `states[games]`, with a key for the random numbers of each."""
        groups, actions = self._ready(states, slots, games, keys), np.empty(len(games), np.int64)
        at_once, began = self.part.traits.batches, time.perf_counter_ns()
        for instance, rows in groups:
            actions[rows] = instance.actions(instance.agent, states, slots, games[rows], keys[rows], at_once=at_once)
        self.nanoseconds += time.perf_counter_ns() - began
        return actions

    def forget(self, games: Array) -> None:
        """These games may deal an episode again, which calls for a reset all the same."""
        for rows in self._memories.values():
            rows.forget(games)
        chosen = set(games.tolist())
        for place, instance in self._made.items():
            if place // 4 in chosen:
                instance.episode = -1, -1

    def close(self) -> None:
        """Close the agents that were made from a spec. An object, and what its copies share, is the caller's."""
        made, self._made, self._memories = self._made, {}, {}
        for instance in made.values() if self._by_seat else ():
            for agent in parts_of(instance.agent):
                if hasattr(agent, "close") and (self.part.kind == "outside" or isinstance(agent, ChildAgent)):
                    agent.close()
