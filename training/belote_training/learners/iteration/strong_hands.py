"""Hands near a capot, which a fair shuffle deals too seldom for their bids to be learned.

Only the holder's own first call is valued. The other cards are dealt fairly, so that value has no bias.
"""

from belote_agents.networks.player_model import PlayerModel, likeliest_action, predict
from belote_env.engine.actions import WIDE_PASS
from belote_env.engine.cards import ALL_CARDS, ALL_TRUMP, NO_TRUMP, count, masters, suit_cards
from belote_env.engine.deal import apply_action, legal_actions, stack_deck, start_deal
from belote_env.engine.dealing import HAND_SIZE
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import below, draw, random_member
from belote_env.engine.state import BIDDING, Array, State, seat_after
from belote_training.learners.iteration.kernels import actions_to_try, capot_to_try

_WEAK_CARD = 6  # One card in this many is any card at all.


@inline
def _strong_hand(strain: int, key: int) -> int:
    hand = 0
    for card in range(HAND_SIZE):
        left, lot = ALL_CARDS & ~hand, draw(key, card)
        pool = masters(left, strain) if below(draw(lot, 0), _WEAK_CARD) else left
        wants_a_trump = strain < NO_TRUMP and (card < 3 or below(draw(lot, 1), 4) == 0)
        hand |= 1 << random_member(pool & suit_cards(strain) if wants_a_trump else pool, lot)
    return hand


@inline
def _deal(state: State, seat: int, key: int) -> None:
    start_deal(state, state.dealer)
    hand = _strong_hand(below(draw(key, 0), ALL_TRUMP + 1 if state.no_trump else NO_TRUMP), draw(key, 1))
    state.hands[seat], left = hand, ALL_CARDS & ~hand
    for step in range(1, 4):
        state.hands[seat_after(seat, step)] = 0
    for card in range(3 * HAND_SIZE):
        dealt = 1 << random_member(left, draw(key, 2 + card))
        state.hands[seat_after(seat, 1 + card % 3)] |= dealt
        left ^= dealt
    stack_deck(state, seat, key)


@jit
def deal_strong_hands(states: Array, model: PlayerModel, key: int, played: Array, to_try: Array) -> None:
    """Deal each record again, under its own rules and score, and bid up to the holder. It has the lead in half."""
    for row in range(len(states)):
        state, lot = states[row], draw(key, row)
        seat = seat_after(state.dealer, 1 + max(0, below(lot, 6) - 2))
        _deal(state, seat, lot)
        while state.phase == BIDDING and state.to_act != seat:
            apply_action(state, likeliest_action(state, model))
        if state.phase != BIDDING:  # A surcoinche came first, so the holder opens instead.
            state.dealer = seat_after(seat, 3)
            _deal(state, seat, lot)
        played[row] = predict(model, state)
        chosen = actions_to_try(state, model.logits, played[row], ~lot)
        chosen |= WIDE_PASS | capot_to_try(legal_actions(state), model.logits)
        to_try[row] = chosen if count(chosen) > 1 else 0
