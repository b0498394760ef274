"""Carrying cards and positions between this project and Colver, a Rust engine for contrée."""

from typing import Any

from belote_env import Deal, Rules
from belote_env.engine.actions import PASS
from belote_env.engine.cards import NUM_CARDS, PLAIN_ORDER, rank_of, suit_of
from belote_env.engine.contree.auction import COINCHE, LEVELS, SURCOINCHE, bid_of
from belote_env.engine.scores import DEAL_POINTS
from belote_env.extras import import_extra

colver = import_extra("colver", "peers", "This benchmark")

COLVER_RULES = Rules(overtrump_partner=False, must_undertrump=False)
"""The switches under which card play is the same in both engines."""

_LOWEST_CONTRACT = 80
# Colver has the same suits, and orders the ranks as in a plain suit.
_TO_COLVER = [8 * suit_of(card) + PLAIN_ORDER.index(rank_of(card)) for card in range(NUM_CARDS)]


def to_colver(card: int) -> int:
    return _TO_COLVER[card]


def from_colver(card: int) -> int:
    return _TO_COLVER.index(card)


def calls_in_colver() -> dict[int, int]:
    """Colver's id for each call of contrée in a suit."""
    bids = {bid_of(level, suit): 1 + 4 * level + suit for level in range(LEVELS) for suit in range(4)}
    return {PASS: 0, **bids, COINCHE: 41, SURCOINCHE: 42}


def dealt_in_colver(deal: Deal) -> Any:
    """A `colver.Env` with the dealer and the hands of a deal in which no card has been played."""
    return colver.Env.deal_with_hands(deal.dealer, [list(map(to_colver, hand)) for hand in deal.hands])


def _replay(deal: Deal, dealer: int, actions: tuple[int, ...]) -> Deal:
    replayed = Deal(deal.deck, dealer, deal.rules)
    for action in actions:
        replayed.apply(action)
    return replayed


def colver_env(deal: Deal) -> Any:
    """A `colver.Env` in the position of a deal in card play, with the takers on the lowest contract."""
    if deal.trump is None or deal.taker is None:
        raise ValueError("Only card play carries over to Colver. Apply a take first.")
    if deal.rules.overtrump_partner or deal.rules.must_undertrump:
        raise ValueError("Colver plays other rules. Deal with rules=COLVER_RULES.")
    env = dealt_in_colver(_replay(deal, deal.dealer, deal.bids))
    env.set_contract(deal.trump, _LOWEST_CONTRACT, deal.taker % 2, 0)
    env.set_phase_playing()
    for card in deal.plays:
        env.step(to_colver(card))
    return env


def _side_0_points(scores: dict[str, Any]) -> dict[int, int]:
    return {from_colver(card): points for card, points in scores["scores"]}


def values_from_colver(deal: Deal, scores: dict[str, Any]) -> dict[int, int]:
    """Turn what `solve_scores` returned for a deal into values like those of `solve`.

    Colver reports side 0's points alone, so a 0 hides whether side 1 has a capot. Solving the deal again with
    everyone moved one seat on reveals it.
    """
    side_0 = _side_0_points(scores)
    side_1 = {card: max(DEAL_POINTS - points, 0) for card, points in side_0.items()}
    if 0 in side_0.values():
        moved = _replay(deal, (deal.dealer + 1) % 4, deal.actions)
        side_1 = _side_0_points(colver_env(moved).solve_scores())
    sign = -1 if deal.to_act % 2 else 1
    return {card: sign * (side_0[card] - side_1[card]) for card in side_0}
