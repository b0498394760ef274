"""Search on any policy. It starts from the policy's own values for its cards, and corrects them with play-outs."""

from typing import NamedTuple

import numpy as np

from belote_agents.games.tactics import Trust
from belote_agents.networks.policy import Policy
from belote_agents.networks.pretrained import only_game_of
from belote_agents.protocol.agent import Agent, probabilities
from belote_agents.protocol.traits import only_game
from belote_agents.search.beliefs import Beliefs
from belote_agents.search.bot import SearchBot
from belote_agents.search.budget import Budget
from belote_agents.search.race import Standing, race, weighted_means
from belote_agents.search.sampled_values import sampled_values
from belote_agents.search.searched_policy import SearchedPolicy, shipped
from belote_env import View, Views
from belote_env.engine.state import Array
from belote_env.engine.utility import Utility
from belote_env.game.raw import game_in
from belote_env.seeding import derive_seed

_WORLDS = 1000
_TRUSTS = Trust(0.05, sharpness=1.3, bid_sharpness=1.3), Trust(0.08, sharpness=0.5, bid_sharpness=0.5)
_UTILITY = Utility(blur=0.7)
_MOST_CARDS = 5

# The rest is in the game's `card_unit`.
_LOGIT_WORTH = 2.0  # As the iteration learner trains them.
_DOUBT_A_LOGIT = 0.5  # A card that the policy dislikes is valued more loosely.
_MODEL_ERROR = 1.0  # What no number of play-outs removes, since the other seats are not the model.
_SURPRISE = 60.0  # One deal as far off as this is assumed, so that a few deals that agree prove little.
_STAYING, _NEGLIGIBLE = 1.7, 0.3  # A card stays while so many standard deviations would put it this far ahead.


class SearchSettings(NamedTuple):
    """How a card is searched in one trick of the deal."""

    reach: float  # A card that trails the favourite by more log-odds than this is not searched.
    doubt: float  # How far the policy's gap between two cards usually is from the true one.
    solved: float = 0  # The solver's share of a value. With few cards left, real play comes close to it.
    effort: float = 1  # The share of the budget that it may spend.


_BY_TRICK = (
    SearchSettings(reach=3, doubt=2.0, solved=0),
    SearchSettings(reach=4, doubt=2.5, solved=0),
    SearchSettings(reach=6, doubt=3.0, solved=0.25),
    SearchSettings(reach=8, doubt=3.5, solved=0.3),
    SearchSettings(reach=10, doubt=4.0, solved=0.35),
    SearchSettings(reach=15, doubt=5.0, solved=0.6),
    SearchSettings(reach=15, doubt=6.0, solved=0.6),
)


def _revised(log_odds: Array, doubt: float, gains: Array, noise: Array) -> tuple[Array, Array]:
    """Each card's expected gain over the favourite, and how much more play-outs could still change that."""
    prior, spread = _LOGIT_WORTH * log_odds, (doubt - _DOUBT_A_LOGIT * log_odds) ** 2
    trust, full_trust = spread / (spread + noise + _MODEL_ERROR**2), spread / (spread + _MODEL_ERROR**2)
    return prior + trust * (gains - prior), np.sqrt(spread * (full_trust - trust))


def _standing(values: Array, weights: Array, log_odds: Array, doubt: float) -> Standing:
    """Gains are measured against the favourite, which comes first and always stays."""
    measured, noise, one_deal = weighted_means(values - values[:, :1], weights)
    gains, unsettled = _revised(log_odds, doubt, measured, noise + (_SURPRISE * one_deal) ** 2)
    gains[0] = unsettled[0] = 0
    best = int(gains.argmax())
    staying = gains + _STAYING * np.hypot(unsettled, unsettled[best]) > gains[best] + _NEGLIGIBLE
    is_settled = not np.delete(staying, best).any()
    staying[[0, best]] = True
    return Standing(best, staying, is_settled)


class PolicySearch(SearchBot):
    """Weighs up to `worlds` deals for each card that it plays, or as many as fit in `ms` milliseconds.

    `policy` is a shipped one's name, or a policy with its agent. It bids, models the other seats and plays deals out.
    With none, it is the shipped policy `own`.
    """

    _by_trick: tuple[SearchSettings, ...] = _BY_TRICK
    _batch = 250

    def __init__(
        self,
        own: str,
        *,
        seed: int = 0,
        worlds: int | None = None,
        ms: float | None = None,
        policy: tuple[Policy, Agent] | str | None = None,
    ) -> None:
        super().__init__(seed)
        policy = policy or own
        self._budget = Budget("worlds", worlds, ms, default=_WORLDS)
        self._source = policy if isinstance(policy, str) else SearchedPolicy(*policy)
        self.learned_game = only_game_of(policy) if isinstance(policy, str) else only_game(policy[1])

    def _policy(self, view: View) -> SearchedPolicy:
        return shipped(self._source, view.rules.game) if isinstance(self._source, str) else self._source

    def _settings(self, view: View) -> SearchSettings:
        return self._by_trick[len(view.plays) // 4]

    def stand_in(self, view: View) -> Agent:
        return self._policy(view).player(view.rules)

    def beliefs(self, view: View, key: int) -> Beliefs:
        policy = self._policy(view)
        return Beliefs(policy.model(view.rules), _TRUSTS, view, key, policy.predicted_holders(view))

    def _bid(self, view: View, key: int) -> int:
        return self._policy(view).agent.act(view)

    def candidates(self, view: View) -> tuple[Array, Array]:
        """The cards worth searching, the policy's favourite first, and their log-odds against that one."""
        return self._likeliest(view, _MOST_CARDS, self._settings(view).reach)

    def _likeliest(self, view: View, most: int, reach: float) -> tuple[Array, Array]:
        legal = np.array(view.legal_actions())
        chances = probabilities(self._policy(view).agent, Views([view]))[0, legal].astype(np.float64)
        order = np.argsort(-chances, kind="stable")[:most]
        log_odds = np.log(chances[order].clip(min=1e-30) / chances.max())
        kept = log_odds > -reach
        return legal[order[kept]], log_odds[kept]

    def values(self, view: View, beliefs: Beliefs, numbers: range, cards: Array, key: int) -> tuple[Array, Array]:
        """What the cards are worth in a batch of deals, in the game's `card_unit`, and the deals' weights."""
        policy = self._policy(view)
        values, weights = sampled_values(
            beliefs,
            numbers,
            cards,
            policy.model(view.rules),
            seat=view.seat,
            solved=self._settings(view).solved,
            key=derive_seed(key, numbers.start),
            utility=_UTILITY,
            chances=policy.chances(view),
        )
        return values / game_in(view).scale.card_unit, weights

    def _play(self, view: View, key: int) -> int:
        return self._best_of(*self.candidates(view), view, key, self._settings(view))

    def _best_of(self, actions: Array, log_odds: Array, view: View, key: int, settings: SearchSettings) -> int:
        if len(actions) == 1:
            return int(actions[0])
        beliefs = self.beliefs(view, key)
        self._policy(view).chances(view)  # Worked out once, and not out of this move's time.
        return race(
            actions,
            self._budget.batches(100, self._batch, settings.effort),
            lambda numbers, running: self.values(view, beliefs, numbers, running, key),
            lambda running, values, weights: _standing(values, weights, log_odds[running], settings.doubt),
        )
