"""Contrée, put together."""

from collections.abc import Mapping
from typing import Any

from belote_env.engine.cards import NO_TRUMP
from belote_env.engine.contree import auction, dealing, observation, scoring
from belote_env.engine.contree.auction import CAPOT_VALUE, COINCHE, NUM_STRAINS, SURCOINCHE, strain_of, value_of
from belote_env.engine.game import Bid, Contract, Game, Kernels, Layout, Scale
from belote_env.engine.scores import BELOTE_POINTS
from belote_env.engine.state import NOBODY, State

_VALUES = (*map(str, range(80, 161, 10)), "capot")


def _contract(state: State) -> Contract | None:
    if state["bidder"] == NOBODY:
        return None
    return Contract(int(state["bidder"]), int(state["strain"]), value_of(state["level"]), int(state["doubled"]))


def _refusal(state: State, action: int) -> str:
    if action == SURCOINCHE:
        return "only the bidder's side may surcoinche" if state["doubled"] else "nobody has coinched"
    if state["doubled"]:
        return "the bid is already coinched" if action == COINCHE else "nobody may bid after a coinche"
    if action == COINCHE:
        return "nobody has bid" if state["bidder"] == NOBODY else "the last bid is not an opponent's"
    if strain_of(action) >= NO_TRUMP and not state["no_trump"]:
        return "no-trump and all-trump need the rule no_trump"
    return f"a bid must be higher than {_VALUES[state['level']]}"


def _worst_margin(switches: Mapping[str, Any]) -> int:
    belotes = BELOTE_POINTS * (4 if switches["no_trump"] else 1)
    return scoring.whole_stake(scoring.SCORINGS.index(switches["scoring"]), CAPOT_VALUE, 2, True, belotes)


CONTREE = Game(
    name="contree",
    record=dealing.RECORD,
    kernels=Kernels(
        start_deal=dealing.start_deal,
        stack_deck=dealing.stack_deck,
        cards_to_come=dealing.cards_to_come,
        legal_bids=auction.legal_bids,
        bid=auction.bid,
        count_bids=auction.count_bids,
        nth_bid=auction.nth_bid,
        stakes=auction.stakes,
        auction_gist=auction.auction_gist,
        play_card=scoring.call_and_play,
        outcome=scoring.outcome,
        first_suit=observation.first_suit,
        reorder_bids=observation.reorder_bids,
        absolute_bid=observation.absolute_bid,
        auction_facts=observation.auction_facts,
        pack_own_words=observation.pack_own_words,
        switch_bits=observation.switch_bits,
    ),
    bids=(
        *(Bid(value, strain) for value in _VALUES for strain in range(NUM_STRAINS)),
        Bid("coinche", None),
        Bid("surcoinche", None),
    ),
    switches={
        "overtrump_partner": False,
        "must_undertrump": False,
        "belote_called": True,
        "target": 2000,
        "scoring": "ffb",
        "no_trump": False,
    },
    choices={"scoring": scoring.SCORINGS},
    presets={"contree": {}, "colver": {"scoring": "colver"}},
    how_to_bid="a value from 80 to 160 or capot with a strain as in 90H, or coinche or surcoinche",
    bid_examples="pass, 90h, 90 coeur, 100 sans atout, capot pique, coinche or surcoinche",
    opening_size=8,
    turns_a_card=False,
    layout=Layout(
        compact=observation.PARTS,
        declarations={},
        situated={"top_cards": (4, 2, 4)},
        hidden={"hands": (4, 32), "spare": (64,)},
    ),
    scale=Scale(points_a_deal=140, bid_unit=12, card_unit=2),
    worst_margin=_worst_margin,
    most_bids=dealing.MOST_CALLS,
    contract=_contract,
    refusal=_refusal,
    score_lines=scoring.score_lines,
)
