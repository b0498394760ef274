import itertools
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from belote_agents import sample_deals
from belote_env import Deal
from belote_env.game.raw import deal_from
from belote_env.game.sampler import worlds_of_view
from search_positions import CARD_PLAY_RULES, positions, replayed, with_cards_moved


def consistent_hands(deal, seat):
    """By brute force: the ways of sharing the hidden cards that replay legally and look the same to `seat`."""
    hands = [[card for card in deal.hands[other] if card != deal.turned] for other in range(4) if other != seat]
    hidden, found = list(itertools.chain(*hands)), set()
    for first in itertools.combinations(hidden, len(hands[0])):
        rest = [card for card in hidden if card not in first]
        for second in itertools.combinations(rest, len(hands[1])):
            third = [card for card in rest if card not in second]
            other = with_cards_moved(deal, dict(zip(hidden, [*first, *second, *third], strict=True)))
            if other and other.belote_caller == deal.belote_caller:
                found.add(other.hands)
    return found


def endgames(rules, cards_played, seeds):
    return [deal for seed in seeds for deal in positions(seed, rules) if len(deal.plays) == cards_played]


@pytest.mark.parametrize("rules", CARD_PLAY_RULES)
def test_samples_are_exactly_the_consistent_deals_and_equally_likely(rules):
    observed, expected = [], []
    for number, deal in enumerate(endgames(rules, 23, range(14))):
        seat = number % 4
        possible = consistent_hands(deal, seat)
        counts = Counter(sample.hands for sample in sample_deals(deal.view(seat), 25 * len(possible), seed=number))
        assert deal.hands in possible
        assert set(counts) == possible
        observed += counts.values()
        expected.append(len(possible))
    assert max(expected) > 10
    assert chisquare(observed, ddof=len(expected) - 1).pvalue > 1e-4


@pytest.mark.parametrize("called", [True, False])
def test_a_belote_call_or_its_absence_places_the_other_card(called):
    checked = 0
    for deal in endgames("ffb", 12, range(120)):
        pair = {8 * deal.trump + 5, 8 * deal.trump + 6}
        left = pair - set(deal.plays)
        if len(left) != 1 or (deal.belote_caller is not None) != called:
            continue
        player = next(seat for seat in range(4) if deal._state["played"][seat] >> min(pair - left) & 1)
        for sample in sample_deals(deal.view((player + 1) % 4), 20, seed=0):
            assert (min(left) in sample.hands[player]) == called
        checked += 1
    assert checked >= 3


@pytest.mark.parametrize("rules", ["standard", "ffb"])
def test_every_sample_replays_to_itself_and_gives_the_same_view(rules):
    endings = set()
    for seed in range(14):
        for deal in positions(seed, rules):
            view = deal.view(seed % 4)
            (sample,) = sample_deals(view, 1, seed=seed)
            assert sample.view(view.seat) == view
            assert replayed(sample.deck, view) == sample
        endings.add(deal.result)
    assert {"made", "failed"} <= endings


def test_a_thrown_in_deal_and_the_match_score_survive():
    deal = Deal(range(32), 1, "ffb", totals=(300, 40), carried=81)
    for _ in range(8):
        deal.apply(32)
    for sample in sample_deals(deal.view(2), 5, seed=1):
        assert sample.view(2) == deal.view(2)
        assert replayed(sample.deck, deal) == sample


@pytest.mark.parametrize("taken", [False, True])
def test_an_unseen_card_is_equally_likely_at_every_hidden_place_in_the_deck(taken):
    deal = Deal.from_seed(3)
    if taken:
        deal.apply(deal.legal_actions()[-1])
    view = deal.view(2)
    card = min(set(range(32)) - {*view.hand, view.turned})
    decks = worlds_of_view(view, 5, range(20_000))["deck"]
    counts = np.bincount(np.nonzero(decks == card)[1])
    assert np.count_nonzero(counts) == 31 - len(view.hand)
    assert chisquare(counts[counts > 0]).pvalue > 1e-4


def test_odds_tilt_each_deal_by_their_product():
    deal = max(endgames("standard", 24, range(8)), key=lambda deal: len(consistent_hands(deal, 0)))
    odds, possible = np.random.default_rng(0).uniform(0.5, 2, (3, 32)), sorted(consistent_hands(deal, 0))
    worlds = worlds_of_view(deal.view(0), 1, range(5000), odds=odds)
    counts = Counter(deal_from(worlds, row).hands for row in range(len(worlds)))
    products = np.array([np.prod([odds[i, card] for i in range(3) for card in hands[i + 1]]) for hands in possible])
    assert len(possible) > 5
    assert chisquare([counts[hands] for hands in possible], 5000 * products / products.sum()).pvalue > 1e-4


def test_a_single_possibility_among_billions_of_sharings_is_found():
    # Each seat holds one suit. No real play shows that so early, so the exclusions are written in by hand.
    openings = [8 * seat + rank for ranks in ((0, 1, 2), (3, 4)) for seat in range(4) for rank in ranks]
    deal = Deal(openings + [8 * seat + rank for seat in range(4) for rank in (5, 6, 7)])
    deal.apply(33)
    view = deal.view(0)
    for seat in (1, 2):
        view._state["excluded"][seat] = 0xFFFFFFFF & ~(0xFF << 8 * seat)
    assert {sample.hands for sample in sample_deals(view, 50, seed=0)} == {deal.hands}


def test_the_view_and_seed_alone_decide_the_samples():
    view = endgames("standard", 5, [1])[0].view(1)
    samples = sample_deals(view, 6, seed=2**64 - 1)
    assert sample_deals(samples[0].view(1), 3, seed=2**64 - 1) == samples[:3]
    assert sample_deals(view, 6, seed=1) != samples
    assert sample_deals(view, 6) != sample_deals(view, 6)
    assert worlds_of_view(view, 9, range(2, 5)).tobytes() == worlds_of_view(view, 9, range(5))[2:].tobytes()


@pytest.mark.parametrize(("count", "seed"), [(0, 1), (-1, 1), (2.5, 1), (10**12, 1), (1, -1), (1, "one")])
def test_bad_numbers_are_refused(count, seed):
    with pytest.raises(ValueError, match="must be a whole number"):
        sample_deals(Deal.from_seed(1).view(0), count, seed=seed)


def test_a_deal_is_not_a_view():
    with pytest.raises(ValueError, match=r"deal\.view"):
        sample_deals(Deal.from_seed(1), 1)
