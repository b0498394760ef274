"""The cheating bot: perfect play with every card in sight, the stock included."""

from functools import lru_cache, partial

from belote_agents.protocol.traits import Pace
from belote_agents.solver import card_values
from belote_agents.values.solved import scored, solved_values
from belote_env import Deal, Rules, View
from belote_env.engine.state import Array, side_of
from belote_env.game.raw import records_of


class _Auction:
    """The outcomes of one deal's bids, if everyone bids and plays perfectly afterwards."""

    def __init__(self) -> None:
        self._values: dict[object, Array] = {}  # By strain and hands. The value of the contract changes no card points.
        self._margins: dict[object, int] = {}

    def margin_after(self, deal: Deal, bid: int) -> int:
        """For the side that bids."""
        after = deal.copy()
        after.apply(bid)
        if after.is_over:
            return 0
        state = records_of(after)
        if (position := (after.contract, after.to_act, *state[["phase", "passes"]].item())) not in self._margins:
            self._margins[position] = self._best(after, state)
        return self._margins[position] * (1 if side_of(after.to_act) == side_of(deal.to_act) else -1)

    def _best(self, deal: Deal, state: Array) -> int:
        if deal.trump is None:
            return max(self.margin_after(deal, bid) for bid in deal.legal_actions())
        if (cards := (deal.trump, state["hands"].tobytes())) not in self._values:
            self._values[cards] = card_values(state)
        return int(scored(state, self._values[cards]).max())


@lru_cache(maxsize=64)  # The bids of one deal weigh the same contracts again and again.
def _auction_of(deck: tuple[int, ...], dealer: int, rules: Rules) -> _Auction:
    return _Auction()


class Oracle:
    """Cheats: it sees every hand and the stock, and assumes that the others do too."""

    pace = Pace.SEARCH

    def __init__(self, *, seed: int = 0) -> None:
        """The oracle draws nothing at random, so the seed has no effect."""

    def act(self, view: View) -> int:
        raise ValueError(
            "The oracle cheats: it needs every hand, and a view holds only one. Call act_with_open_cards(deal), "
            "or seat it where cheating can be allowed, as in the arena with --allow-cheating."
        )

    def act_with_open_cards(self, deal: Deal) -> int:
        if not isinstance(deal, Deal) or deal.is_over:
            raise ValueError(f"The oracle needs a Deal that is not over, not {deal!r}.")
        legal = deal.legal_actions()
        if len(legal) == 1:
            return legal[0]
        if deal.trump is None:
            return max(legal, key=partial(_auction_of(deal.deck, deal.dealer, deal.rules).margin_after, deal))
        margins, points = solved_values(records_of(deal))
        return max(legal, key=lambda card: (margins[0, card], points[0, card]))

    def __repr__(self) -> str:
        return "<oracle (cheats)>"
