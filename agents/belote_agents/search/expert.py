"""A shipped policy with search: it leaves the policy's card when plausible deals show a better one."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from belote_agents.games import TACTICS
from belote_agents.games.tactics import Trust
from belote_agents.networks.holders import HolderHead
from belote_agents.networks.player_model import PlayerModel, for_another_thread, player_model
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.pretrained import Pretrained, only_game_of, shipped_file
from belote_agents.search.beliefs import Beliefs
from belote_agents.search.bot import SearchBot
from belote_agents.search.budget import Budget
from belote_agents.search.race import Standing, TryActions, race, weighted_means
from belote_agents.search.sampled_values import sampled_values
from belote_agents.values.play_outs import play_out_values
from belote_agents.values.players import CompiledPolicy
from belote_env import View, Views
from belote_env.engine.state import Array
from belote_env.game.sampler import hands_are_whole
from belote_env.seeding import derive_seed

_MOST_CARDS = 5
_RACE_AFTER = 40  # Less evidence gives no trustworthy standard error.
_DOUBT = 2.0  # A card stays in the race while it trails by less than this many standard errors,
_NEGLIGIBLE = 0.3  # and could lead by more than this many points.


@cache
def _shipped_model(name: str, game: str) -> PlayerModel:
    return player_model(PolicyFile.load(shipped_file(name, game)))


@cache
def _shipped_holders(name: str, game: str) -> HolderHead:
    return HolderHead(PolicyFile.load(shipped_file(name, game)))


def _standing(margins: Array, weights: Array, prior: Array, evidence: float) -> Standing:
    """A card is worth its mean margin plus its `prior`."""
    values = weighted_means(margins, weights)[0] + prior
    best = int(values.argmax())
    errors = np.sqrt(weighted_means(margins - margins[:, [best]], weights)[1])
    staying = (values + _DOUBT * errors > values[best] + _NEGLIGIBLE) | (evidence < _RACE_AFTER)
    staying[best] = True
    return Standing(best, staying, is_settled=staying.sum() == 1)


class _Expert(SearchBot):
    """Weighs up to `worlds` deals for each card that it plays, or as many as fit in `ms` milliseconds."""

    _POLICY: str
    _MODEL: str
    _WORLDS: int

    def __init__(self, *, seed: int = 0, worlds: int | None = None, ms: float | None = None) -> None:
        super().__init__(seed)
        self._budget = Budget("worlds", worlds, ms, default=self._WORLDS)
        self._policy, self._models = Pretrained(self._POLICY), dict[str, PlayerModel]()
        self.learned_game = only_game_of(self._MODEL)

    def _model(self, view: View) -> PlayerModel:
        if (game := view.rules.game) not in self._models:
            self._models[game] = for_another_thread(_shipped_model(self._MODEL, game))
        return self._models[game]

    def stand_in(self, view: View) -> CompiledPolicy:
        return CompiledPolicy(self._model(view))

    def _bid(self, view: View, key: int) -> int:
        return self._policy.act(view)

    def _candidates(self, view: View, least_odds: float) -> tuple[Array, Array]:
        """The cards worth searching, the policy's favourite first, and their log-odds against that one."""
        chances = self._policy.probabilities(Views([view]))[0]
        cards = np.argsort(-chances, kind="stable")[:_MOST_CARDS]
        odds = chances[cards] / chances[cards[0]]
        return cards[odds > least_odds], np.log(odds[odds > least_odds])

    def _best_of(self, cards: Array, prior: Array, beliefs: Beliefs, batch: int, trial: TryActions) -> int:
        def judge(running: Array, margins: Array, weights: Array) -> Standing:
            return _standing(margins, weights, prior[running], beliefs.evidence)

        return int(cards[0]) if len(cards) == 1 else race(cards, self._budget.batches(128, batch), trial, judge)


class ExpertV1(_Expert):
    """Takes every seat to play like its model."""

    _POLICY, _MODEL, _WORLDS = "pretrained-v1", "pretrained-small-v1", 8000
    _TRUST = Trust(surprise=0.04, sharpness=1.0, bid_sharpness=1.0)
    _LEAST_ODDS = 1e-5
    _PRIOR_POINTS = 0.5  # The points of margin that one unit of the policy's log-odds is worth.
    _SAMPLES_PER_PLAY_OUT = 8

    def _play(self, view: View, key: int) -> int:
        beliefs = Beliefs(self._model(view), (self._TRUST, self._TRUST), view, key)

        def trial(numbers: range, cards: Array) -> tuple[Array, Array]:
            worlds, weights = beliefs.draw(numbers, wanted=1 + len(numbers) // self._SAMPLES_PER_PLAY_OUT)
            return play_out_values(worlds, cards, [self.stand_in(view)]), weights

        cards, log_odds = self._candidates(view, self._LEAST_ODDS)
        return self._best_of(cards, self._PRIOR_POINTS * log_odds, beliefs, 1000, trial)


class _SearchSettings(NamedTuple):
    reach: float  # A card that trails the favourite by more log-odds than this is not searched.
    prior_points: float  # The points of margin that one unit of log-odds is worth.
    solved: float  # The solver's share of a margin. The play-out has the rest.


class ExpertV2(_Expert):
    """Expects the opponents to stray from its model, so it reads them loosely and lets them vary in play-outs."""

    _POLICY, _MODEL, _WORLDS = "pretrained-v2", "pretrained-small-v2", 3000
    # Early on the policy knows best. With few cards left, real play comes close to the solver's.
    _BY_TRICK = (
        _SearchSettings(reach=3, prior_points=1.2, solved=0),
        _SearchSettings(reach=4, prior_points=1.0, solved=0),
        _SearchSettings(reach=6, prior_points=0.6, solved=0.25),
        _SearchSettings(reach=8, prior_points=0.35, solved=0.3),
        _SearchSettings(reach=10, prior_points=0.3, solved=0.35),
        _SearchSettings(reach=15, prior_points=0.15, solved=0.6),
        _SearchSettings(reach=15, prior_points=0.1, solved=0.6),
    )

    def beliefs(self, view: View, key: int) -> Beliefs:
        game = view.rules.game
        prediction = _shipped_holders(self._POLICY, game).chances(view) if hands_are_whole(view) else None
        return Beliefs(self._model(view), TACTICS[game].trusts, view, key, prediction)

    def _play(self, view: View, key: int) -> int:
        settings, beliefs = self._BY_TRICK[len(view.plays) // 4], self.beliefs(view, key)

        def trial(numbers: range, cards: Array) -> tuple[Array, Array]:
            model, draws = self._model(view), derive_seed(key, "play-outs", numbers.start)
            return sampled_values(beliefs, numbers, cards, model, seat=view.seat, solved=settings.solved, key=draws)

        cards, log_odds = self._candidates(view, math.exp(-settings.reach))
        return self._best_of(cards, settings.prior_points * log_odds, beliefs, 500, trial)
