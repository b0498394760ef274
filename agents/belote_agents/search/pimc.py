"""Perfect-information Monte Carlo: solve sampled deals, and play the card that scores best on average."""

import numpy as np

from belote_agents.baselines.basic import basic_play
from belote_agents.search.bot import SearchBot
from belote_agents.search.budget import Budget
from belote_agents.values.solved import solved_values
from belote_env import View
from belote_env.engine.cards import NUM_CARDS, card_points
from belote_env.game.raw import records_of
from belote_env.game.sampler import worlds_of_view

DEFAULT_WORLDS = 64


class Pimc(SearchBot):
    """Solves `worlds` deals for each card that it plays, or as many as fit in `ms` milliseconds."""

    solves_cards = True

    def __init__(self, *, seed: int = 0, worlds: int | None = None, ms: float | None = None) -> None:
        super().__init__(seed)
        self._budget = Budget("worlds", worlds, ms, default=DEFAULT_WORLDS)

    def _play(self, view: View, key: int) -> int:
        totals = np.zeros((2, NUM_CARDS))
        for numbers in self._budget.batches(1, 64):
            totals += np.sum(solved_values(worlds_of_view(view, key, numbers)), axis=1)
        scores, points = totals.tolist()
        # Card points still matter when the score is settled in every sample: real players make mistakes.
        usual, trump = basic_play(records_of(view)[0]), records_of(view)[0]["trump"]
        return max(
            view.legal_actions(),
            key=lambda card: (scores[card], points[card], card == usual, -card_points(card, int(trump))),
        )
