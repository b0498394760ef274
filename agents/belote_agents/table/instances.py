"""The agents that play for one part of a player: who gets an instance, when it is reset, and what it is shown."""

import time
from importlib import import_module
from typing import Any

import numpy as np

from belote_agents.outside.programs import ChildAgent
from belote_agents.protocol.agent import Agent, act_batch, checked_actions, reset
from belote_agents.protocol.luck import Generators, Loan, Luck
from belote_agents.protocol.paired import Paired, parts_of
from belote_agents.protocol.team import Team
from belote_agents.table.players import Part
from belote_env import Views
from belote_env.engine.state import Array
from belote_env.game.notation import read_action
from belote_env.game.raw import deal_from, game_in, views_from
from belote_env.seeding import derive_seed


def _takes_keys(agent: Agent) -> bool:
    """A user's subclass or wrapper of one of ours would have the method too, and be passed over."""
    return hasattr(type(agent), "act_with_keys") and type(agent).__module__.startswith("belote_agents.")


class _Instance:
    def __init__(self, part: Part, key: int) -> None:
        self.agent, self.episode = part.build(derive_seed(key, "instance")), (-1, -1)
        # A live object's stream is its owner's, and our own networks take a key for each row.
        self._luck = None if part.kind == "live" or _takes_keys(self.agent) else Luck(self.agent)

    @property
    def generators(self) -> Generators:
        return self._luck.generators() if self._luck else []

    def begin(self, episode: tuple[int, int], key: int, loan: Loan) -> None:
        if self.episode != episode:
            loan.reseed(self.generators, ~key)
            reset(self.agent)
            self.episode = episode
            if self._luck:
                self._luck.look_again()


class Instances:
    """No instance of a user's bot sees two seats' cards, and one with `reset()` follows one game at a time.

    The built-in bots and policies keep no memory, so one instance serves every seat, as a live object does.
    `nanoseconds` is the time that they have spent deciding, without building and resetting.
    """

    def __init__(self, part: Part, *, one_game_at_a_time: bool) -> None:
        self.part, self._made = part, dict[int, _Instance]()
        self.may_draw_globals = part.runs_user_code and part.kind != "live" and part.timeout is None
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

    def _ready(self, states: Array, slots: Array, games: Array, keys: Array, loan: Loan) -> list[tuple[_Instance, Any]]:
        """The instances that are to act in these games, built and reset if they need it, each with its rows."""
        groups = []
        for place, rows in self._groups(states, games):
            if place not in self._made:
                self._made[place] = _Instance(self.part, int(keys[rows][0]))
            if self.part.traits.remembers:
                slot = slots[games[rows][0]]
                self._made[place].begin((int(slot["index"]), int(slot["episode"])), int(keys[rows][0]), loan)
            groups.append((self._made[place], rows))
        return groups

    def act(self, states: Array, slots: Array, games: Array, keys: Array, loan: Loan) -> Array:
        """The actions in `states[games]`, with a key for the luck of each."""
        groups, actions = self._ready(states, slots, games, keys, loan), np.empty(len(games), np.int64)
        began = time.perf_counter_ns()
        for instance, rows in groups:
            if not self.part.traits.batches and len(games[rows]) > 1:
                actions[rows] = _one_by_one(instance, states, games[rows], keys[rows], loan)
                continue
            loan.reseed(instance.generators, int(keys[rows][0]))
            actions[rows] = _actions(instance.agent, states, games[rows], keys[rows])
        self.nanoseconds += time.perf_counter_ns() - began
        return actions

    def forget(self, games: Array) -> None:
        """These games may deal an episode again, which calls for a reset all the same."""
        chosen = set(games.tolist())
        for place, instance in self._made.items():
            if place // 4 in chosen:
                instance.episode = -1, -1

    def close(self) -> None:
        """Close the agents that were made from a spec. An object, and what its copies share, is the caller's."""
        made, self._made = self._made, {}
        for instance in made.values() if self._by_seat else ():
            for agent in parts_of(instance.agent):
                if hasattr(agent, "close") and (self.part.kind == "outside" or isinstance(agent, ChildAgent)):
                    agent.close()


def _one_by_one(instance: _Instance, states: Array, games: Array, keys: Array, loan: Loan) -> Array:
    """Each move gets luck of its own."""
    agent, views, chosen = instance.agent, views_from(states, games), []
    is_plain = not (isinstance(agent, Paired | Team) or hasattr(agent, "act_with_open_cards"))
    for row, view in enumerate(views):
        loan.reseed(instance.generators, int(keys[row]))
        one = slice(row, row + 1)
        chosen.append(
            read_action(agent.act(view), game_in(view))
            if is_plain
            else _actions(agent, states, games[one], keys[one])[0]
        )
    return checked_actions(agent, chosen, views)


def _actions(agent: Agent, states: Array, games: Array, keys: Array) -> Array:
    views: Views = views_from(states, games)
    if isinstance(agent, Paired | Team):
        actions = np.empty(len(games), np.int64)
        for half, rows in agent.shares(views):
            if rows.any():
                actions[rows] = _actions(half, states, games[rows], keys[rows])
        return actions
    if hasattr(agent, "act_with_open_cards"):  # `enter` lets such an agent in only where cheating is allowed.
        return checked_actions(agent, [agent.act_with_open_cards(deal_from(states, game)) for game in games], views)
    if _takes_keys(agent):
        return checked_actions(agent, agent.act_with_keys(views, keys), views)  # type: ignore[attr-defined]
    return act_batch(agent, views)
