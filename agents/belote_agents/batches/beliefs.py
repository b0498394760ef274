"""Who may hold the cards that a seat cannot see: by the rules, by a network's guess, or by the others' choices."""

import os
from typing import Any, Protocol

import numpy as np

from belote_agents.batches.leaning import agreeing_with_rules, leaning_worlds, uniform_places
from belote_agents.games.tactics import Trust
from belote_agents.networks.holders import HolderHead
from belote_agents.networks.policy import read_policy
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.recurrent import scorers_of
from belote_agents.protocol.agent import Agent, refuse_bare_model
from belote_agents.protocol.traits import Pace, traits_of
from belote_agents.registry.making import make
from belote_agents.registry.specs import policy_file_of, single_specs
from belote_agents.search.beliefs import Beliefs
from belote_env import View
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.state import Array, as_bytes, take_states
from belote_env.game.raw import joined_records
from belote_env.game.sampler import hidden_hands, worlds_of_views

UNIFORM = "uniform"
_TRUSTS = (Trust(0.05, sharpness=1.0, bid_sharpness=1.0),) * 2
_AT_ONCE, _MOST_BATCHES = 250, 40
_COUNTED_WORLDS, _UNIFORM_SHARE = 500, 0.01


class Believer(Protocol):
    """Its methods take the records of views, and whose they are."""

    def chances(self, views: Array, seats: Array) -> Array:
        """`(N, 3, 32)`: the chance that each other seat, from the next one on, has each card."""

    def worlds(self, views: Array, seats: Array, keys: Array, count: int) -> Array:
        """`(N, count)` deals. A row follows from its view and its key."""


class _ByRules:
    def chances(self, views: Array, seats: Array) -> Array:
        return uniform_places(views, seats)[:, :3]

    def worlds(self, views: Array, seats: Array, keys: Array, count: int) -> Array:
        return worlds_of_views(views, seats, keys, range(count))


class _ByNetwork:
    def __init__(self, policy: PolicyFile) -> None:
        self._head = HolderHead(policy)

    def _guesses(self, views: Array, seats: Array) -> Array:
        guesses = np.ones((len(views), 4, NUM_CARDS))  # It says nothing of the stock.
        for part in (slice(start, start + _AT_ONCE) for start in range(0, len(views), _AT_ONCE)):
            guesses[part, :3] = self._head.chances_in(views[part], seats[part])
        return guesses

    def chances(self, views: Array, seats: Array) -> Array:
        return agreeing_with_rules(self._guesses(views, seats), uniform_places(views, seats))[:, :3]

    def worlds(self, views: Array, seats: Array, keys: Array, count: int) -> Array:
        return leaning_worlds(views, seats, keys, count, self._guesses(views, seats))


class _ByChoices:
    """Bayes' rule, as search applies it: a deal is as likely as the agent is to have made the others' moves in it."""

    def __init__(self, agent: Agent) -> None:
        if (traits := traits_of(agent)).pace > Pace.BATCHED or traits.has_memory or traits.cheats:
            raise ValueError(
                "To give beliefs, an agent is asked about thousands of hands, so it must have act_batch, and neither "
                "search nor memory. Give a baseline, a policy or from_function's agent."
            )
        for scorer in scorers_of(agent):
            scorer.require_output()
        self._agent = agent

    def chances(self, views: Array, seats: Array) -> Array:
        chances = _ByRules().chances(views, seats)
        for row, seat in enumerate(seats.tolist()):
            worlds = self._worlds(View(views[row : row + 1], seat), 0, _COUNTED_WORLDS)
            seen = hidden_hands(worlds[None], seats[row : row + 1])[0].mean(axis=0)
            chances[row] = _UNIFORM_SHARE * chances[row] + (1 - _UNIFORM_SHARE) * seen
        return chances

    def worlds(self, views: Array, seats: Array, keys: Array, count: int) -> Array:
        worlds = np.empty((len(views), count), views.dtype)
        for row, (seat, key) in enumerate(zip(seats.tolist(), keys.tolist(), strict=True)):
            as_bytes(worlds[row])[:] = as_bytes(self._worlds(View(views[row : row + 1], seat), key, count))
        return worlds

    def _worlds(self, view: View, key: int, count: int) -> Array:
        beliefs, size = Beliefs(self._agent, _TRUSTS, view, key), max(count, _AT_ONCE)
        drawn: list[tuple[Array, Array]] = []
        while beliefs.evidence < count and len(drawn) < _MOST_BATCHES:
            drawn.append(beliefs.draw(range(size * len(drawn), size * (len(drawn) + 1)), wanted=size))
        weights = np.concatenate([weights for _, weights in drawn])
        chosen = np.random.default_rng(abs(key)).choice(len(weights), count, p=weights / weights.sum())
        return take_states(joined_records([worlds for worlds, _ in drawn]), chosen)


def believer(beliefs: Any, game: str) -> Believer:
    if not isinstance(beliefs, str | os.PathLike):
        refuse_bare_model(beliefs)
        if not isinstance(beliefs, Agent) or isinstance(beliefs, type):
            raise ValueError(f"Beliefs come from 'uniform', a spec or an agent, not from a {type(beliefs).__name__}.")
        return _ByChoices(beliefs)
    if (spec := os.fspath(beliefs)).strip().lower() == UNIFORM:
        return _ByRules()
    path = policy_file_of(spec, game) if len(single_specs(spec)) == 1 else None
    if path and isinstance(policy := read_policy(path), PolicyFile) and policy.architecture.kind == "suits":
        return _ByNetwork(policy)
    return _ByChoices(make(spec))
