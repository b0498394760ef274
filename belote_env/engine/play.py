"""Card play: what a seat may play, and what its card shows the others."""

from belote_env.engine.cards import (
    ALL_TRUMP,
    belote_cards,
    card_points,
    cards_beating,
    contains,
    ruffing_cards,
    suit_cards,
    suit_of,
)
from belote_env.engine.jit import inline
from belote_env.engine.machine import pick
from belote_env.engine.state import (
    NOBODY,
    State,
    mover,
    played_cards,
    seat_after,
    side_of,
    trick_card,
    trick_size,
    trump_of,
)

LAST_TRICK_BONUS = 10


@inline
def partner_is_winning(state: State) -> bool:
    return side_of(state.winning) == side_of(state.to_act)


@inline
def _trumps_of_trick(state: State) -> int:
    """The cards that bring the duties of trumps. Under all-trump those are the led suit's, so nothing ruffs."""
    trump = trump_of(state)
    return ruffing_cards(suit_of(trick_card(state, 0)) if trump == ALL_TRUMP else trump)


@inline
def legal_cards(state: State) -> int:
    hand: int = state.hands[mover(state)]
    if trick_size(state) == 0:
        return hand
    led = suit_of(trick_card(state, 0))
    following = hand & suit_cards(led)
    trumps = hand & _trumps_of_trick(state)
    higher = trumps & cards_beating(state.best_card, trump_of(state))
    in_suit = pick(following & higher, higher, following)
    behind_partner = pick(state.overtrump_partner, pick(higher, (hand & ~trumps) | higher, hand), hand)
    behind_opponent = pick(higher, higher, pick(state.must_undertrump, pick(trumps, trumps, hand), hand))
    return pick(following, in_suit, pick(partner_is_winning(state), behind_partner, behind_opponent))


@inline
def _ruled_out_by(state: State, card: int) -> int:
    """The cards that would have made `card` illegal, so that its player cannot hold them."""
    led = suit_cards(suit_of(trick_card(state, 0)))
    trumps = _trumps_of_trick(state)
    higher = trumps & cards_beating(state.best_card, trump_of(state))
    not_raised = pick(contains(trumps & ~higher, card), higher, 0)
    behind_partner = pick(state.overtrump_partner, not_raised, 0)
    behind_opponent = pick(contains(trumps, card), not_raised, pick(state.must_undertrump, trumps, higher))
    return pick(contains(led, card), not_raised, led | pick(partner_is_winning(state), behind_partner, behind_opponent))


@inline
def reveal_holder(state: State, holder: int, cards: int) -> None:
    for seat in range(4):
        if seat != holder:
            state.excluded[seat] |= cards


@inline
def rebelote_card(state: State, card: int) -> int:
    """If `card` is the first of a king and queen of trumps to be played, the other one as a set."""
    pair = belote_cards(trump_of(state)) & suit_cards(suit_of(card))
    return pair & ~(1 << card) if contains(pair, card) and not played_cards(state) & pair else 0


@inline
def _call_belote(state: State, card: int) -> None:
    """The first of the king and queen of trumps shows whether its player has the other."""
    other = rebelote_card(state, card)
    if other != 0:
        if state.hands[state.to_act] & other:
            state.belote_caller = state.to_act
            reveal_holder(state, state.to_act, other)
        else:
            state.excluded[state.to_act] |= other


@inline
def play_card(state: State, card: int) -> None:
    seat = mover(state)
    if trick_size(state) == 0:
        state.best_card, state.winning = card, seat
    else:
        state.excluded[seat] |= _ruled_out_by(state, card)
        wins = contains(cards_beating(state.best_card, trump_of(state)), card)
        state.best_card, state.winning = pick(wins, card, state.best_card), pick(wins, seat, state.winning)
    if state.belote_called:
        _call_belote(state, card)
    state.hands[seat] &= ~(1 << card)
    state.played[seat] |= 1 << card
    state.plays[state.num_played & 31] = card
    state.num_played += 1
    state.trick_points += card_points(card, trump_of(state))
    state.to_act = seat_after(seat, 1)
    if trick_size(state) == 0:
        _gather_trick(state)


@inline
def _gather_trick(state: State) -> None:
    side = side_of(state.winning)
    state.points[side] += state.trick_points + (LAST_TRICK_BONUS if state.num_played == 32 else 0)
    state.tricks[side] += 1
    state.to_act = state.leader = state.winning
    state.winning = state.best_card = NOBODY
    state.trick_points = 0
