"""Trying actions in deals that fit a view, with an adviser to finish each deal."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Protocol, cast, runtime_checkable

import numpy as np

from belote_agents.analysis.outcomes import after, from_margins, outcomes_of
from belote_agents.batches.beliefs import UNIFORM
from belote_agents.protocol.agent import Agent
from belote_agents.protocol.lineup import MEMBER_AT, halves_of
from belote_agents.protocol.traits import traits_of
from belote_agents.registry.making import make
from belote_agents.search.beliefs import Beliefs
from belote_agents.search.bot import SearchBot
from belote_agents.table.players import Player
from belote_agents.table.seating import Seating
from belote_agents.values.finishing import finish_with_agents, seat_players
from belote_agents.values.kernels import finish_deals
from belote_agents.values.play_outs import BY_PHASE
from belote_agents.values.players import Networks, compiled_players
from belote_agents.values.solved import solved_values
from belote_env import View
from belote_env.checks import choice_index
from belote_env.engine.state import Array, take_states
from belote_env.game.sampler import worlds_of_view
from belote_env.seeding import derive_seed

_LEAST_BID_SHARPNESS = 0.7


@runtime_checkable
class Expert(Protocol):
    """A search bot that has a network's model of the other seats."""

    def beliefs(self, view: View, key: int) -> Beliefs: ...

    def stand_in(self, view: View) -> Agent: ...


@dataclass(frozen=True)
class Trial:
    """One view's samples.

    Attributes:
        draw: From the numbers of some samples, the deals that survive the weighing, and their weights.
        outcomes: From deals, actions and a key, the `OUTCOME` after each action, with a row for each deal.
        is_fast: Whether the adviser is fast enough for the usual number of samples.
    """

    draw: Callable[[range], tuple[Array, Array]]
    outcomes: Callable[[Array, Array, int], Array]
    is_fast: bool


class Trials:
    """An adviser and a kind of beliefs, ready for many views. One thread may use it at a time."""

    def __init__(self, adviser: Player, beliefs: str) -> None:
        self._members = [(member, halves_of(member.build(0))) for member in adviser.members or [adviser]]
        self._weighs = not choice_index("kind of beliefs", beliefs, ("pretrained", UNIFORM))

    @cached_property
    def expert(self) -> Expert:
        """Who weighs the deals: the adviser if it can, and otherwise the shipped expert."""
        own = self._members[0][1][-1]
        return cast(Expert, own if isinstance(own, SearchBot) and isinstance(own, Expert) else make("expert"))

    @contextmanager
    def of(self, view: View, key: int) -> Iterator[Trial]:
        with self._look_ahead(view) as (outcomes, is_fast):
            yield Trial(self._sampler(view, key), outcomes, is_fast)

    def _sampler(self, view: View, key: int) -> Callable[[range], tuple[Array, Array]]:
        if not self._weighs:
            return lambda numbers: (worlds_of_view(view, key, numbers), np.ones(len(numbers)))
        weigher = _taking_bids_seriously(self.expert.beliefs(view, key))
        return lambda numbers: weigher.weighed_samples(numbers, derive_seed(key, numbers.start))

    @contextmanager
    def _look_ahead(self, view: View) -> Iterator[tuple[Callable[[Array, Array, int], Array], bool]]:
        card_players = [spare[-1] for _, spare in self._members]
        if view.trump is not None and all(isinstance(each, SearchBot) and each.solves_cards for each in card_players):
            yield lambda deals, actions, _key: from_margins(solved_values(deals)[0][:, actions]), True
            return
        halves = [0, -1] if view.trump is None and any(len(spare) > 1 for _, spare in self._members) else [-1]
        seated = [(member, half, spare[half]) for member, spare in self._members for half in halves]
        agents = [_fast_player(agent, view) for _, _, agent in seated]
        firsts = len(halves) * (len(self._members) - 1) * np.array(MEMBER_AT)
        seating = firsts[:, None] + (BY_PHASE if len(halves) > 1 else (0, 0))
        if compiled := compiled_players(agents):
            codes, networks = compiled
            yield partial(_compiled_outcomes, codes[seating], networks), True
            return
        # The table builds the user's bots itself, one for each seat.
        bots = [
            Player(member.name, (part,))
            if (part := member.parts[half]).is_built_for_each_seat and agent is own
            else agent
            for (member, half, own), agent in zip(seated, agents, strict=True)
        ]
        with closing(seat_players(bots, view.rules)) as players:
            yield partial(_seated_outcomes, players, seating), all(traits_of(agent).batches for agent in agents)


def _compiled_outcomes(seating: Array, networks: Networks, deals: Array, actions: Array, key: int) -> Array:
    columns = []
    for action in actions.tolist():
        finish_deals(ends := after(deals, action), seating, networks, key)  # With one key, they share a deal's luck.
        columns.append(outcomes_of(deals, ends))
    return np.stack(columns, axis=1)


def _seated_outcomes(players: Seating, seating: Array, deals: Array, actions: Array, key: int) -> Array:
    rows = np.repeat(np.arange(len(deals)), len(actions))
    finish_with_agents(ends := take_states(deals, rows), np.tile(actions, len(deals)), players, seating[None], key)
    return outcomes_of(take_states(deals, rows), ends).reshape(len(deals), len(actions))


def _fast_player(agent: Agent, view: View) -> Agent:
    """A search bot is too slow to finish many deals, so the player of its own play-outs stands in."""
    return agent.stand_in(view) if isinstance(agent, SearchBot) else agent


def _taking_bids_seriously(beliefs: Beliefs) -> Beliefs:
    """To choose a card, an expert reads a stranger's bids loosely. Valued so, a coinche looks far too good."""
    partner, opponents = beliefs.trusts
    sharpness = max(partner.bid_sharpness, _LEAST_BID_SHARPNESS)
    beliefs.trusts = partner._replace(bid_sharpness=sharpness), opponents._replace(bid_sharpness=sharpness)
    return beliefs
