"""`pretrained-v1` with search: it leaves the policy's card when play-outs in plausible deals show a better one."""

import numpy as np

from belote_agents.networks.player_model import player_model
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.pretrained import pretrained, shipped_file
from belote_agents.search.beliefs import Beliefs
from belote_agents.search.bot import SearchBot
from belote_agents.search.budget import Budget
from belote_agents.search.play_outs import played_margins
from belote_env import View, Views
from belote_env.engine.state import Array

MODEL_FILE = shipped_file("pretrained-small-v1")
DEFAULT_WORLDS = 8000

_MOST_CARDS = 5
_LEAST_ODDS = 1e-5  # Against the policy's favourite. A less likely card is not searched.
_PRIOR_POINTS = 0.5  # The points of margin that one unit of the policy's log-odds is worth.
_SAMPLES_PER_PLAY_OUT = 8
_RACE_AFTER = 40  # Less evidence gives no trustworthy standard error.
_DOUBT = 2.0  # A card stays in the race while it trails by less than this many standard errors,
_NEGLIGIBLE = 0.3  # and could lead by more than this many points.


def _race(margins: Array, weights: Array, prior: Array) -> tuple[int, Array]:
    """The column of the best card so far, and which columns might yet be best."""
    shares = weights / weights.sum()
    means = shares @ margins
    values = means + prior
    best = int(values.argmax())
    deviations = margins - means
    errors = np.sqrt(shares**2 @ (deviations - deviations[:, [best]]) ** 2)
    running = values + _DOUBT * errors > values[best] + _NEGLIGIBLE
    running[best] = True
    return best, running


class Expert(SearchBot):
    """Weighs up to `worlds` deals for each card that it plays, or as many as fit in `ms` milliseconds."""

    def __init__(self, *, seed: int = 0, worlds: int | None = None, ms: float | None = None) -> None:
        super().__init__(seed)
        self._budget = Budget("worlds", worlds, ms, default=DEFAULT_WORLDS)
        self._policy = pretrained("pretrained-v1")
        self._model = player_model(PolicyFile.load(MODEL_FILE))

    def _bid(self, view: View, key: int) -> int:
        return self._policy.act(view)

    def _candidates(self, view: View) -> tuple[Array, Array]:
        """The cards worth searching, the policy's favourite first, and its opinion of each in points."""
        chances = self._policy.probabilities(Views([view]))[0]
        cards = np.argsort(-chances, kind="stable")[:_MOST_CARDS]
        odds = chances[cards] / chances[cards[0]]
        return cards[odds > _LEAST_ODDS], _PRIOR_POINTS * np.log(odds[odds > _LEAST_ODDS])

    def _play(self, view: View, key: int) -> int:
        cards, prior = self._candidates(view)
        beliefs = Beliefs(self._model, view, key)
        choice, margins, weights = cards[0], np.empty((0, len(cards))), np.empty(0)
        for numbers in self._budget.batches(128, 1000):
            if len(cards) == 1:
                break
            wanted = 1 + len(numbers) // _SAMPLES_PER_PLAY_OUT
            worlds, more_weights = beliefs.draw(numbers, wanted=wanted)
            margins = np.concatenate([margins, played_margins(self._model, worlds, cards)])
            weights = np.concatenate([weights, more_weights])
            best, running = _race(margins, weights, prior)
            choice = cards[best]
            if beliefs.evidence >= _RACE_AFTER:
                cards, prior, margins = cards[running], prior[running], margins[:, running]
        return int(choice)
