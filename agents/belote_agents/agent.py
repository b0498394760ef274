"""What an agent is, and calling one on a batch whether or not it supports batches."""

from typing import Any, Protocol, runtime_checkable

import numpy as np

from belote_env.deal import Deal
from belote_env.devices import CPU
from belote_env.encoding import are_illegal
from belote_env.engine.cards import NUM_ACTIONS
from belote_env.engine.state import BIDDING, Array
from belote_env.errors import IllegalActionError
from belote_env.notation import parse_action
from belote_env.view import View, Views


@runtime_checkable
class Agent(Protocol):
    """Anything with `act(view)`.

    Three more methods are used when present: `reset()`, called before each game; `act_batch(views)`, which returns
    one action for each of a `Views`; and `probabilities(views)`, which returns `(N, 37)` action probabilities.
    """

    def act(self, view: View) -> int:
        """Choose a legal action for the seat whose view this is."""


class BatchedAgent:
    """Base for agents that work on batches; a single decision is a batch of one."""

    def act(self, view: View) -> int:
        return int(self.act_batch(Views([view]))[0])

    def act_batch(self, views: Views) -> Array:
        raise NotImplementedError


def reset(agent: Agent) -> None:
    if hasattr(agent, "reset"):
        agent.reset()


def act_batch(agent: Agent, views: Views) -> Array:
    """An agent's actions as `int64` ids, checked to be legal."""
    if not len(views):
        return np.empty(0, np.int64)
    chosen = agent.act_batch(views) if hasattr(agent, "act_batch") else [parse_action(agent.act(v)) for v in views]
    return _checked(agent, chosen, views)


def _checked(agent: Agent, chosen: Any, views: Views) -> Array:
    actions: Array = CPU.actions(chosen, len(views))
    for row in np.flatnonzero(are_illegal(actions, views._legal()))[:1]:
        raise IllegalActionError(
            f"{type(agent).__name__} chose action {actions[row]}, but the legal ones are "
            f"{views[int(row)].legal_actions()}, in this position:\n{views[int(row)]}"
        )
    return actions


def cheats(agent: Agent) -> bool:
    """Whether an agent has the one door to hidden cards: `act_with_open_cards(deal)`."""
    if isinstance(agent, Paired):
        return cheats(agent.bidder) or cheats(agent.player)
    return hasattr(agent, "act_with_open_cards")


def act_in_games(agent: Agent, states: Array, games: Array, *, allow_cheating: bool = False) -> Array:
    """An agent's actions in `states[games]`. It is given views, unless it cheats and the caller allows that."""
    if not (allow_cheating and cheats(agent)):
        return act_batch(agent, Views._of_games(states, games))
    if isinstance(agent, Paired):
        bidding, actions = states["phase"][games] == BIDDING, np.empty(len(games), np.int64)
        actions[bidding] = act_in_games(agent.bidder, states, games[bidding], allow_cheating=True)
        actions[~bidding] = act_in_games(agent.player, states, games[~bidding], allow_cheating=True)
        return actions
    cheat: Any = agent
    chosen = [cheat.act_with_open_cards(Deal._of_record(states[game : game + 1])) for game in games]
    return _checked(agent, chosen, Views._of_games(states, games))


def probabilities(agent: Agent, views: Views) -> Array:
    """An agent's action probabilities, or certainty in the action that it picks if it gives none."""
    if hasattr(agent, "probabilities"):
        chances = np.asarray(agent.probabilities(views), np.float32)
        if chances.shape != (len(views), NUM_ACTIONS) or not np.isfinite(chances).all():
            raise ValueError(
                f"{type(agent).__name__}.probabilities must return finite numbers of shape "
                f"{(len(views), NUM_ACTIONS)}, one row for each view. It returned the shape {chances.shape}."
            )
        return chances
    return np.eye(NUM_ACTIONS, dtype=np.float32)[act_batch(agent, views)]


def is_bidding(views: Views) -> Array:
    return np.asarray(views._states["phase"] == BIDDING)


class Paired(BatchedAgent):
    """One agent's bidding with another's card play."""

    def __init__(self, bidder: Agent, player: Agent) -> None:
        self.bidder, self.player = bidder, player

    def reset(self) -> None:
        reset(self.bidder)
        reset(self.player)

    def act_batch(self, views: Views) -> Array:
        bidding, actions = is_bidding(views), np.empty(len(views), np.int64)
        actions[bidding] = act_batch(self.bidder, views[bidding])
        actions[~bidding] = act_batch(self.player, views[~bidding])
        return actions

    def probabilities(self, views: Views) -> Array:
        bidding, chances = is_bidding(views), np.empty((len(views), NUM_ACTIONS), np.float32)
        chances[bidding] = probabilities(self.bidder, views[bidding])
        chances[~bidding] = probabilities(self.player, views[~bidding])
        return chances
