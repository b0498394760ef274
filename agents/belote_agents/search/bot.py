"""What the honest search bots have in common."""

from collections.abc import Callable

from belote_agents.baselines.heuristic import heuristic_call
from belote_agents.protocol.traits import Pace
from belote_agents.search.bidding import simulated_bid
from belote_env import View, Views
from belote_env.engine.state import Array
from belote_env.game.raw import records_of
from belote_env.game.sampler import position_seed

# Too few sampled deals would explain an auction of contrée for a simulation to read it.
_BIDDERS: dict[str, Callable[[View, int], int]] = {
    "classic": simulated_bid,
    "contree": lambda view, _key: heuristic_call(records_of(view)[0]),
}


class SearchBot:
    """Skips forced moves, and draws each decision's randomness from the seed and the position alone.

    So with a budget in work, a move does not depend on which games the bot played before.
    """

    pace = Pace.SEARCH

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def act(self, view: View) -> int:
        Views([view])  # Refuses a seat that is not to act.
        legal = view.legal_actions()
        if len(legal) == 1:
            return legal[0]
        key = position_seed(self._seed, view)
        return self._bid(view, key) if view.trump is None else self._play(view, key)

    def look_ahead(self, worlds: Array, actions: Array) -> Array | None:
        """The margin that this bot foresees after each action, a row for each deal. `None` if it lets `basic` play."""
        return None

    def _bid(self, view: View, key: int) -> int:
        return _BIDDERS[view.rules.game](view, key)

    def _play(self, view: View, key: int) -> int:
        raise NotImplementedError
