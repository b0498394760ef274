"""The classic game, put together."""

from belote_env.engine.classic import bidding, dealing, observation, scoring
from belote_env.engine.game import Bid, Contract, Game, Kernels, Layout, Scale
from belote_env.engine.play import play_card
from belote_env.engine.scores import BELOTE_POINTS, CAPOT_POINTS
from belote_env.engine.state import NOBODY, STATE, State


def _contract(state: State) -> Contract | None:
    return None if state["taker"] == NOBODY else Contract(int(state["taker"]), int(state["trump"]))


CLASSIC = Game(
    name="classic",
    record=STATE,
    kernels=Kernels(
        start_deal=dealing.start_deal,
        stack_deck=dealing.stack_deck,
        cards_to_come=observation.cards_to_come,
        legal_bids=bidding.legal_bids,
        bid=bidding.bid,
        count_bids=bidding.count_bids,
        nth_bid=bidding.nth_bid,
        stakes=bidding.stakes,
        auction_gist=bidding.auction_gist,
        play_card=play_card,
        outcome=scoring.outcome,
        first_suit=observation.first_suit,
        reorder_bids=observation.reorder_bids,
        absolute_bid=observation.absolute_bid,
        auction_facts=observation.auction_facts,
        pack_own_words=observation.pack_own_words,
        switch_bits=observation.switch_bits,
    ),
    bids=tuple(Bid("", suit) for suit in range(4)),
    switches={
        "overtrump_partner": True,
        "must_undertrump": True,
        "tie": "takers",
        "belote_counts": True,
        "belote_on_failure": "defenders",
        "belote_called": False,
        "target": 1000,
        "declarations": False,
    },
    choices={"tie": scoring.TIES, "belote_on_failure": scoring.BELOTE_ON_FAILURE},
    implied={"declarations": False},
    presets={
        "standard": {},
        "ffb": {"overtrump_partner": False, "tie": "litige", "belote_on_failure": "holder", "belote_called": True},
    },
    how_to_bid="a suit alone to take",
    bid_examples="pass (or p), take (or t), or a suit: spades, hearts, ♦, trèfle",
    opening_size=5,
    turns_a_card=True,
    layout=Layout(
        compact=observation.PARTS,
        declarations=observation.DECLARATION_PARTS,
        situated={},
        hidden={"hands": (4, 32), "openings": (3, 32)},
    ),
    scale=Scale(points_a_deal=90, bid_unit=1, card_unit=1),
    worst_margin=lambda _switches: CAPOT_POINTS + BELOTE_POINTS,
    most_bids=8,
    contract=_contract,
    refusal=lambda _state, _action: "that suit is not on offer in this round",
    score_lines=scoring.score_lines,
)
