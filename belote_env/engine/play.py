"""Card play: what a seat may play, and what its card shows the others."""

from belote_env.engine.cards import belote_cards, card_points, cards_beating, contains, suit_cards, suit_of
from belote_env.engine.jit import inline
from belote_env.engine.state import NOBODY, State, played_cards, seat_after, side_of, trick_card, trick_size

LAST_TRICK_BONUS = 10


@inline
def partner_is_winning(state: State) -> bool:
    return side_of(state.winning) == side_of(state.to_act)


@inline
def legal_cards(state: State) -> int:
    hand: int = state.hands[state.to_act]
    if trick_size(state) == 0:
        return hand
    led = suit_of(trick_card(state, 0))
    following = hand & suit_cards(led)
    trumps = hand & suit_cards(state.trump)
    higher = trumps & cards_beating(state.best_card, state.trump)
    if following:
        return higher if led == state.trump and higher else following
    if partner_is_winning(state):
        return (hand & ~trumps) | higher if state.overtrump_partner and higher else hand
    if higher:
        return higher
    return trumps if trumps and state.must_undertrump else hand


@inline
def _ruled_out_by(state: State, card: int) -> int:
    """The cards that would have made `card` illegal, so that its player cannot hold them."""
    led = suit_cards(suit_of(trick_card(state, 0)))
    trumps = suit_cards(state.trump)
    higher = trumps & cards_beating(state.best_card, state.trump)
    discarded, too_low = not contains(trumps, card), contains(trumps & ~higher, card)
    if contains(led, card):
        return higher if too_low else 0
    if partner_is_winning(state):
        return led | (higher if too_low and state.overtrump_partner else 0)
    if discarded:
        return led | (trumps if state.must_undertrump else higher)
    return led | (higher if too_low else 0)


@inline
def reveal_holder(state: State, holder: int, cards: int) -> None:
    for seat in range(4):
        if seat != holder:
            state.excluded[seat] |= cards


@inline
def _call_belote(state: State, card: int) -> None:
    """The first of the king and queen of trumps shows whether its player has the other."""
    pair = belote_cards(state.trump)
    if contains(pair, card) and not played_cards(state) & pair:
        other = pair & ~(1 << card)
        if state.hands[state.to_act] & other:
            state.belote_caller = state.to_act
            reveal_holder(state, state.to_act, other)
        else:
            state.excluded[state.to_act] |= other


@inline
def play_card(state: State, card: int) -> None:
    seat = state.to_act
    leading = trick_size(state) == 0
    if not leading:
        state.excluded[seat] |= _ruled_out_by(state, card)
    if state.belote_called:
        _call_belote(state, card)
    if leading or contains(cards_beating(state.best_card, state.trump), card):
        state.best_card = card
        state.winning = seat
    state.hands[seat] &= ~(1 << card)
    state.played[seat] |= 1 << card
    state.plays[state.num_played] = card
    state.num_played += 1
    state.trick_points += card_points(card, state.trump)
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
