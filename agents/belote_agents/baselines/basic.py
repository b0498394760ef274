"""The card play of `basic`, the frozen yardstick. Its choices must never change. Ties go to the lowest id."""

from belote_env.engine.cards import (
    JACK,
    NINE,
    card_points,
    card_power,
    cards_above,
    cards_beating,
    contains,
    count,
    lowest,
    rank_of,
    suit_cards,
    suit_of,
    without_lowest,
)
from belote_env.engine.jit import inline, jit
from belote_env.engine.play import legal_cards, partner_is_winning
from belote_env.engine.state import State, side_of, trick_card, trick_size, trump_of, unseen_cards

# What `_pick` looks for.
_CHEAPEST, _STRONGEST, _WEAKEST, _RICHEST, _BEST_GIFT, _BEST_WINNER = range(6)


@inline
def _merit(card: int, goal: int, trump: int, side_masters: int) -> int:
    points, power, is_trump = card_points(card, trump), card_power(card, trump), suit_of(card) == trump
    if goal == _CHEAPEST:
        return -(16 * (points + 8 * is_trump) + 8 * is_trump + power)
    if goal == _STRONGEST:
        return power
    if goal == _WEAKEST:
        return -power
    if goal == _BEST_GIFT:
        return points - 30 * is_trump - 12 * contains(side_masters, card)
    if goal == _BEST_WINNER:
        return points - 25 * (is_trump and (rank_of(card) == JACK or rank_of(card) == NINE))
    return points


@inline
def _pick(cards: int, goal: int, trump: int, side_masters: int) -> int:
    best, best_merit = 0, -(1 << 20)
    while cards:
        merit = _merit(lowest(cards), goal, trump, side_masters)
        if merit > best_merit:
            best, best_merit = lowest(cards), merit
        cards = without_lowest(cards)
    return best


@inline
def _unbeatable(cards: int, unseen: int, trump: int) -> int:
    """Those of `cards` that no unseen card of their suit outranks."""
    found = 0
    while cards:
        if not unseen & cards_above(lowest(cards), trump):
            found |= 1 << lowest(cards)
        cards = without_lowest(cards)
    return found


@inline
def _lead(view: State, legal: int, masters: int, unseen: int) -> tuple[int, int]:
    trumps = legal & suit_cards(trump_of(view))
    if trumps and side_of(view.taker) == side_of(view.to_act) and unseen & suit_cards(trump_of(view)):
        if masters & trumps:
            return masters & trumps, _STRONGEST
        if view.taker != view.to_act or count(trumps) > 2:
            return trumps, _CHEAPEST
    if masters & ~trumps:
        return masters & ~trumps, _RICHEST
    return legal, _CHEAPEST


@inline
def _follow(view: State, legal: int, masters: int, unseen: int) -> tuple[int, int]:
    led, last, best = suit_of(trick_card(view, 0)), trick_size(view) == 3, view.best_card
    if partner_is_winning(view) and (last or not unseen & cards_above(best, trump_of(view)) or suit_of(best) != led):
        return legal, _BEST_GIFT
    winners = legal & cards_beating(best, trump_of(view))
    if winners and (last or suit_of(lowest(winners)) != led):
        return winners, _BEST_WINNER
    if winners & masters:
        return winners & masters, _WEAKEST
    return legal, _CHEAPEST


@jit
def basic_play(view: State) -> int:
    legal = legal_cards(view)
    if not without_lowest(legal):
        return lowest(legal)
    unseen = unseen_cards(view, view.to_act)
    masters = _unbeatable(legal, unseen, trump_of(view))
    if trick_size(view) == 0:
        candidates, goal = _lead(view, legal, masters, unseen)
        side_masters = 0
    else:
        candidates, goal = _follow(view, legal, masters, unseen)
        side_masters = masters & ~suit_cards(suit_of(trick_card(view, 0)))
    return _pick(candidates, goal, trump_of(view), side_masters)
