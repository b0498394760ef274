"""What the honest search bots have in common."""

from belote_agents.baselines.agents import Baseline
from belote_agents.games import TACTICS
from belote_agents.protocol.agent import Agent
from belote_agents.protocol.traits import Pace
from belote_agents.search.bidding import simulated_bid
from belote_env import View, Views
from belote_env.game.raw import records_of
from belote_env.game.sampler import position_seed
from belote_env.seeding import CountedDraws


class SearchBot:
    """Skips forced moves, and draws each decision's randomness from the seed and the position alone.

    So with a budget in work, a move does not depend on which games the bot played before.
    """

    pace = Pace.SEARCH
    solves_cards = False  # Whether it values a card with the solver, and not with play-outs.

    def __init__(self, seed: int) -> None:
        self._draws = CountedDraws(seed)

    def seed(self, seed: int) -> None:
        self._draws.key = seed

    def act(self, view: View) -> int:
        Views([view])  # Refuses a seat that is not to act.
        legal = view.legal_actions()
        if len(legal) == 1:
            return legal[0]
        key = position_seed(self._draws.key, view)
        return self._bid(view, key) if view.trump is None else self._play(view, key)

    def stand_in(self, view: View) -> Agent:
        """The fast player that goes on for this bot in its play-outs."""
        return Baseline("basic")

    def _bid(self, view: View, key: int) -> int:
        tactics = TACTICS[view.rules.game]
        return simulated_bid(view, key) if tactics.simulates_bids else tactics.heuristic_bid(records_of(view)[0])

    def _play(self, view: View, key: int) -> int:
        raise NotImplementedError
