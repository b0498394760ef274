"""The cheating bot: perfect play with every card in sight, the stock included."""

from functools import lru_cache

import numpy as np

from belote_agents.protocol.traits import Pace
from belote_agents.search.solved import solved_margins
from belote_env import Deal, View
from belote_env.engine.cards import PASS
from belote_env.engine.state import STATE, side_of
from belote_env.game.raw import records_of


@lru_cache(maxsize=256)  # The bids of one deal weigh the same contracts again and again.
def _contract_margin(record: bytes) -> int:
    """The first leader's margin in a deal that has just been taken."""
    margins, _ = solved_margins(np.frombuffer(bytearray(record), STATE))
    return int(margins.max())


def _bid_margin(deal: Deal, bid: int) -> int:
    """The bidder's margin, if everyone bids and plays perfectly afterwards."""
    after = deal.copy()
    after.apply(bid)
    if after.is_over:
        return 0
    if bid == PASS:
        return -max(_bid_margin(after, answer) for answer in after.legal_actions())
    leader_margin = _contract_margin(records_of(after).tobytes())
    return leader_margin if side_of(after.to_act) == side_of(deal.to_act) else -leader_margin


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
            return max(legal, key=lambda bid: _bid_margin(deal, bid))
        margins, points = solved_margins(records_of(deal))
        return max(legal, key=lambda card: (margins[0, card], points[0, card]))

    def __repr__(self) -> str:
        return "<oracle (cheats)>"
