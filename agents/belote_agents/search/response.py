"""An honest bot that knows its opponents' policy, and searches for the bids and cards that win most from it."""

from belote_agents.games.tactics import Trust
from belote_agents.networks.pretrained import Pretrained
from belote_agents.protocol.agent import Agent
from belote_agents.protocol.lineup import Lineup, halves_of
from belote_agents.protocol.traits import only_game
from belote_agents.search.beliefs import Beliefs
from belote_agents.search.policy_search import PolicySearch, SearchSettings
from belote_agents.values.play_outs import by_side, play_out_values
from belote_env import View
from belote_env.engine.state import Array
from belote_env.engine.utility import Utility
from belote_env.game.raw import game_in
from belote_env.seeding import derive_seed

_OWN_POLICY = "pretrained-v3"
_WORLDS = 5000
_PARTNER = Trust(0.1, sharpness=1.5, bid_sharpness=1.6)  # It searches too, so it strays from the policy.
_SAMPLING_OPPONENT = Trust(0.001, sharpness=1.0, bid_sharpness=1.0)
# Few samples fit every move of an opponent that never strays, so those that nearly do keep some weight.
_GREEDY_OPPONENT = Trust(0.0003, sharpness=25.0, bid_sharpness=25.0)
_UTILITY = Utility(blur=0.7, bid_blur=0.7)
_SAMPLES_PER_CARD_PLAY_OUT, _SAMPLES_PER_BID_PLAY_OUT = 12, 4
_MOST_BIDS = 4
# In the game's `bid_unit`.
_BIDS = {
    "classic": SearchSettings(reach=6, doubt=4, effort=0.28),
    "contree": SearchSettings(reach=3, doubt=1.5, effort=0.14),
}
# Each move of the opponents tells more about their cards than the policy can know, so its values count for ever less.
_BY_TRICK = (
    SearchSettings(reach=2, doubt=2.5, effort=0.28),
    SearchSettings(reach=3, doubt=4, effort=0.42),
    SearchSettings(reach=8, doubt=8),
    SearchSettings(reach=12, doubt=12),
    SearchSettings(reach=25, doubt=20),
    SearchSettings(reach=30, doubt=25, effort=0.42),
    SearchSettings(reach=30, doubt=25, effort=0.14),
)


class Response(PolicySearch):
    """`to` holds both opposing seats in its beliefs and in its play-outs. A shipped policy stands for its own side."""

    _by_trick, _batch = _BY_TRICK, 700

    def __init__(
        self, *, seed: int = 0, worlds: int | None = None, ms: float | None = None, to: Agent | None = None
    ) -> None:
        super().__init__(_OWN_POLICY, seed=seed, worlds=_WORLDS if worlds is None and ms is None else worlds, ms=ms)
        self._opponent = to or Pretrained(_OWN_POLICY)
        self.learned_game = only_game(self._opponent)
        samples = any(getattr(half, "temperature", 0) for half in halves_of(self._opponent))
        self._trusts = _PARTNER, _SAMPLING_OPPONENT if samples else _GREEDY_OPPONENT

    def stand_in(self, view: View) -> Agent:
        return Lineup([self._policy(view).agent, self._opponent], by_side(view.seat).repeat(2, axis=1).tolist())

    def beliefs(self, view: View, key: int) -> Beliefs:
        return Beliefs(self.stand_in(view), self._trusts, view, key, self._policy(view).predicted_holders(view))

    def values(self, view: View, beliefs: Beliefs, numbers: range, cards: Array, key: int) -> tuple[Array, Array]:
        policy, scale, is_bid = self._policy(view), game_in(view).scale, view.trump is None
        wanted = 1 + len(numbers) // (_SAMPLES_PER_BID_PLAY_OUT if is_bid else _SAMPLES_PER_CARD_PLAY_OUT)
        worlds, weights = beliefs.draw(numbers, wanted=wanted)
        values = play_out_values(
            worlds,
            cards,
            [policy.agent, self._opponent],
            by_side(view.seat),
            utility=_UTILITY,
            chances=policy.chances(view),
            key=derive_seed(key, numbers.start),
        )
        return values / (scale.bid_unit if is_bid else scale.card_unit), weights

    def _bid(self, view: View, key: int) -> int:
        bids = _BIDS[view.rules.game]
        return self._best_of(*self._likeliest(view, _MOST_BIDS, bids.reach), view, key, bids)
