import copy
import gc
import itertools
import pickle
import random

import numpy as np
import pytest
from hypothesis import given, settings

import belote_agents
import belote_env
from belote_env import Deal, Encoding, IllegalActionError, Views
from reference import CARDS, STANDARD, playable
from sample_games import BELOTE_DECK, allowed, any_rules, any_seed, ids, named, random_positions, replayed


def with_hidden_cards_swapped(deal, seat, rng):
    """Another deal with the same public history, in which two cards that `seat` has not seen change places."""
    seen = {*deal.hands[seat], *deal.plays, deal.turned}
    hidden = [position for position, card in enumerate(deal.deck) if card not in seen]
    for _ in range(20 if len(hidden) > 1 else 0):
        deck, (first, second) = list(deal.deck), rng.sample(hidden, 2)
        deck[first], deck[second] = deck[second], deck[first]
        try:
            other = replayed(deck, deal.dealer, deal.rules, deal.actions)
        except IllegalActionError:
            continue
        if other.belote_caller == deal.belote_caller and other.hands != deal.hands:
            return other
    return None


def aec_at(deal, **options):
    env = belote_env.env(deal.rules, **options)
    env.reset(options={"deck": deal.deck, "dealer": deal.dealer})
    for action in named(deal.actions):
        env.step(action)
    return env


def test_swapping_hidden_cards_changes_no_view_observation_mask_info_or_bots_move():
    rng, compared = random.Random(1), 0
    for seed in range(12):
        options = {"encoding": "history", "suit_order": ("absolute", "trump_first", "sorted")[seed % 3]}
        rules = STANDARD | {"belote_called": seed % 2 == 0}
        for deal, _ in itertools.islice(random_positions(seed, rules), seed % 3, None, 3):
            seat = rng.choice([deal.to_act, rng.randrange(4)]) % 4
            other = with_hidden_cards_swapped(deal, seat, rng)
            if other is None:
                continue
            compared += 1
            views = deal.view(seat), other.view(seat)
            assert views[0] == views[1] and len(set(views)) == 1
            assert len({(pickle.dumps(view), str(view), repr(view), view.key) for view in views}) == 1
            envs = aec_at(deal, **options), aec_at(other, **options)
            np.testing.assert_equal(*[(env.observe(f"player_{seat}"), env.infos, env.rewards) for env in envs])
            assert not np.array_equal(envs[0].state(), envs[1].state())
            for name in ("random", "basic", "heuristic") if seat == deal.to_act else ():
                assert len({belote_agents.make(name, seed=3).act(view) for view in views}) == 1
    assert compared > 100


@given(any_seed, any_rules)
@settings(max_examples=40)
def test_possible_cards_never_exclude_a_true_card(seed, rules):
    for deal, _ in random_positions(seed, rules):
        hands = deal.hands
        for seat in range(4):
            view = deal.view(seat)
            assert view.possible_cards(seat) == view.hand == hands[seat]
            for other in set(range(4)) - {seat}:
                possible = set(view.possible_cards(other))
                assert set(hands[other]) <= possible
                assert not possible & {*view.hand, *view.plays}


@given(any_seed, any_rules)
@settings(max_examples=30)
def test_possible_cards_exclude_just_the_cards_that_would_have_made_a_play_illegal(seed, rules):
    rules, excluded = rules | {"belote_called": False}, [set(), set(), set(), set()]
    for deal, plain in random_positions(seed, rules):
        if not plain.plays:
            continue
        (mover, card), earlier = plain.plays[-1], plain.plays[(len(plain.plays) - 1) // 4 * 4 : -1]
        excluded[mover] |= {
            other for other in CARDS if card not in playable([card, other], earlier, plain.trump, rules)
        }
        seat = (mover + 1) % 4
        unseen = set(CARDS) - {*plain.hands[seat], *named(deal.plays)}
        unseen -= set() if mover == plain.taker else {plain.turned}
        assert set(named(deal.view(seat).possible_cards(mover))) == (
            unseen - excluded[mover] if plain.hands[mover] else set()
        )


def test_a_called_belote_is_public_from_its_first_card():
    deal = replayed(BELOTE_DECK, 3, "ffb", ["S"])
    assert deal.view(1).belote_caller is None
    deal.apply("KS")
    view = deal.view(1)
    assert view.belote_caller == 0 and "Seat 0 called Belote." in str(view)
    assert ["QS" in named(view.possible_cards(seat)) for seat in (0, 2, 3)] == [True, False, False]


def test_an_uncalled_belote_stays_hidden():
    view = replayed(BELOTE_DECK, 3, "standard", ["S", "KS"]).view(1)
    assert view.belote_caller is None
    assert all("QS" in named(view.possible_cards(seat)) for seat in (0, 2, 3))


def test_silence_under_the_calling_rule_shows_that_the_other_card_is_elsewhere():
    deck = [{"QS": "AS", "AS": "QS"}.get(card, card) for card in BELOTE_DECK]
    view = replayed(deck, 3, "ffb", ["S", "KS"]).view(1)
    assert view.belote_caller is None
    assert ["QS" in named(view.possible_cards(seat)) for seat in (0, 2, 3)] == [False, True, True]


def test_a_view_is_frozen_and_holds_no_reference_to_its_deal():
    deal = Deal(BELOTE_DECK)
    view = deal.view(0)
    deal.apply("S")
    assert view.actions == () and view.legal_actions() == ids("pass S")
    assert not any(isinstance(part, Deal) for part in gc.get_referents(view))
    assert not hasattr(view, "deck") and not hasattr(view, "hands")
    assert set(named(deal.view(0).opening_hand)) == {"KS", "QS", "7H", "8H", "9H"}
    assert deal.view(1).legal_actions() == []


def test_views_differ_by_seat_history_rules_and_score():
    views = [deal.view(seat) for deal, _ in random_positions(1, STANDARD) for seat in range(4)]
    deals = Deal(CARDS), Deal(CARDS, rules="ffb"), Deal(CARDS, totals=(0, 1)), Deal(CARDS, carried=81)
    views += [deal.view(0) for deal in deals]
    assert len(set(views)) == len({view.key for view in views}) == len(views)


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_deals_and_views_copy_and_pickle(clone):
    deal = replayed(BELOTE_DECK, 3, "ffb", ["S", "KS"])
    assert clone(deal.view(2)) == deal.view(2)
    for twin in (clone(deal), deal.copy()):
        assert twin == deal
        twin.apply("9S")
        assert (named(twin.plays), named(deal.plays)) == (["KS", "9S"], ["KS"])


def test_a_view_prints_its_own_hand_and_a_deal_prints_all_four():
    deal = replayed(BELOTE_DECK, 3, "standard", ["S", "KS", "9S"])
    assert str(deal.view(2)).splitlines() == [
        "Dealer: seat 3. Turned: 7S. Bids: S.",
        "Seat 0 took in spades.",
        "Trick 1: seat 0 led KS 9S",
        "Seat 2: TS JS TD JD QD KD AD 7C",
        "Points: 0 to 0. Seat 2 to act.",
    ]
    assert all(f"Seat {seat}: " in str(deal) for seat in range(4))


def test_a_batch_of_views_agrees_with_its_members():
    views = [deal.view(deal.to_act) for deal, _ in random_positions(1, STANDARD) if not deal.is_over]
    batch, encoding = Views(views), Encoding("history", "sorted")
    assert list(batch) == views and batch[-1] == views[-1] and list(batch[3:6]) == views[3:6]
    assert list(batch[batch.to_act == 1]) == [view for view in views if view.seat == 1]
    assert [allowed(mask) for mask in batch.action_mask()] == [view.legal_actions() for view in views]
    observations, masks = batch.encode(encoding)
    assert np.array_equal(observations, [view.observation(encoding) for view in views])
    chosen = batch.absolute(masks.argmax(axis=1), encoding)
    assert all(action in view.legal_actions() for action, view in zip(chosen, views, strict=True))


def test_a_batch_of_views_refuses_a_seat_that_is_not_to_act():
    with pytest.raises(ValueError, match="it is seat 0's turn"):
        Views([Deal(CARDS).view(1)])
