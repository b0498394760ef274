"""What a seat knows in each game: its view, its observation, and the deals that fit."""

import itertools
from collections import Counter

import numpy as np
import pytest

from belote_agents import card_probabilities, sample_deals
from belote_env import BatchEnv, Deal, Encoding, View, Views, split_observation
from belote_env.encoding.layouts import ENCODINGS, SUIT_ORDERS, encoding_for
from belote_env.encoding.raw import observe
from belote_env.engine.deal import GAMES
from belote_env.game.deal import positions
from belote_env.game.raw import game_in
from belote_env.game.sampler import worlds_of_view
from belote_env.sharing import declarations
from sample_games import cases, replayed

CONTREE, DECLARED = cases("contree"), [case for case in cases("declarations") if "announced" in case]
each_game = pytest.mark.parametrize("chosen", [CONTREE, DECLARED], ids=["contree", "declarations"])


def finished(case):
    return replayed(case["deck"], case["dealer"], case["rules"], case["actions"].split())


def some_positions(chosen, every=1):
    """Positions early in card play, when declarations come out, and others anywhere."""
    for number, case in enumerate(chosen[::every]):
        stages = list(positions(deal := finished(case)))
        yield stages[min(len(deal.bids) + number % 7, len(stages) - 1)], number % 4
        yield stages[7 * number % len(stages)], (number + 1) % 4


@each_game
def test_a_sample_replays_to_the_same_view_and_observations(chosen):
    for deal, seat in some_positions(chosen):
        view = deal.view(seat)
        sample = sample_deals(view, 1, seed=seat)[0]
        assert replayed(sample.deck, sample.dealer, sample.rules, sample.actions) == sample
        assert sample.view(seat) == view


@each_game
def test_what_an_environment_shows_does_not_depend_on_hidden_cards(chosen):
    for (deal, seat), (name, order) in zip(
        some_positions(chosen, 3), itertools.cycle(itertools.product(ENCODINGS, SUIT_ORDERS)), strict=False
    ):
        encoding, twin = (
            encoding_for(game_in(deal), name, order, scores=True),
            sample_deals(deal.view(seat), 1, seed=1)[0],
        )
        ours, theirs = (observe(each._states, np.array([seat]), encoding) for each in (deal, twin))
        np.testing.assert_array_equal(np.hstack(ours), np.hstack(theirs))
        np.testing.assert_array_equal(ours[0][0], deal.view(seat).observation(encoding))


@each_game
def test_a_history_gives_the_real_view(chosen):
    for deal, seat in some_positions(chosen, 2):
        view = deal.view(seat)
        dealt = {
            *view.hand,
            *(card for t in view.tricks for n, card in enumerate(t.cards) if (t.leader + n) % 4 == seat),
        }
        hand = [*view.opening_hand, *dealt - set(view.opening_hand)]
        public = {
            name: getattr(view, name) for name in ("turned", "actions", "rules", "belote_callers", "announced", "shown")
        }
        assert View.from_history(hand, seat, view.dealer, **public) == view


def test_a_belote_that_all_trump_leaves_open_is_asked_for():
    history = {"actions": "pass 80 tout atout pass pass pass 7S KS", "rules": {"game": "contree", "no_trump": True}}
    with pytest.raises(ValueError, match=r"belote_callers.*\(1, None, None, None\)"):
        View.from_history("7S 7H 8H 9H TH JH QH KH", **history)
    assert View.from_history("7S 7H 8H 9H TH JH QH KH", belote_caller=1, **history).belote_callers[0] == 1
    with pytest.raises(ValueError, match="turns no card up"):
        View.from_history("7S 7H 8H 9H TH JH QH KH", turned="AS", **history)


def decoded_calls(parts):
    """The auction in an observation, with seats counted from the viewer."""
    by_level = np.concatenate([parts["suit_bids"].swapaxes(1, 2).reshape(10, 4, 4), parts["trumpless_bids"]], axis=1)
    spoken = [(33 + 6 * level + strain, seat) for level, strain, seat in np.argwhere(by_level)]
    spoken += [(93 + kind, seat) for kind, seat in np.argwhere(parts["doublers"])]
    calls, first = [], parts["dealer"].argmax() + 1
    for call, seat in spoken:
        calls += [*[32] * ((seat - first - len(calls)) % 4), call]
    return (*calls, *[32] * parts["passes"].sum())


def test_an_observation_decodes_back_to_every_call_and_card():
    for deal, seat in some_positions(CONTREE):
        parts = split_observation(deal.view(seat).observation(Encoding("history")))
        assert decoded_calls(parts) + tuple(np.argwhere(parts["plays"])[:, 1]) == deal.actions


@pytest.mark.parametrize("order", SUIT_ORDERS[1:])
def test_a_suit_order_renames_bids_masks_and_observations_alike(order):
    encoding = Encoding("compact", order)
    for deal, _ in some_positions(CONTREE, 2):
        if deal.is_over:
            continue
        view = deal.view(deal.to_act)
        everywhere = Views([view] * 95)
        real = everywhere.absolute(np.arange(95), encoding)
        assert everywhere.encode_actions(real, encoding).tolist() == list(range(95))
        observations, masks = everywhere[:1].encode(encoding)
        assert sorted(real[masks[0] == 1]) == view.legal_actions()
        assert tuple(real[list(decoded_calls(split_observation(observations[0])))]) == view.bids


def test_every_observation_and_state_has_a_length_of_its_own():
    for game, name, scores in itertools.product(GAMES, ENCODINGS, (False, True)):
        encoding = encoding_for(game, name, scores=scores)
        assert split_observation(np.zeros(encoding.size)).keys() == encoding.parts.keys()
        assert list(split_observation(np.zeros(encoding.state_size)))[: len(encoding.parts) + 1] == [
            *encoding.parts,
            "hands",
        ]


def deals_that_fit(deal, seat):
    """Every way to share the hidden cards, kept if its deck replays to the same view."""
    others, view = [other for other in range(4) if other != seat], deal.view(seat)
    hidden = [card for other in others for card in deal.hands[other]]
    for first in itertools.combinations(hidden, len(deal.hands[others[0]])):
        rest = [card for card in hidden if card not in first]
        for second in itertools.combinations(rest, len(deal.hands[others[1]])):
            swap = dict(zip(hidden, [*first, *second, *(card for card in rest if card not in second)], strict=True))
            twin = Deal([swap.get(card, card) for card in deal.deck], deal.dealer, deal.rules)
            try:
                for action in deal.actions:
                    twin.apply(action)
            except ValueError:
                continue
            if twin.view(seat) == view:
                yield twin._state["hands"].tobytes()


def small_endings():
    """Endings with seven hidden cards, in which the turned card has been played."""
    for number, case in enumerate(DECLARED[::5]):
        deal = list(positions(finished(case)))[-11]
        if deal.turned in deal.plays:
            yield deal, number % 4


@pytest.mark.parametrize("from_lists", [False, True])
def test_the_draw_is_uniform_over_the_deals_that_agree(from_lists, monkeypatch):
    monkeypatch.setattr(declarations, "_is_common", lambda *_: not from_lists)
    surprise = freedom = narrowed = 0
    for deal, seat in itertools.islice(small_endings(), 24):
        fitting, view = set(deals_that_fit(deal, seat)), deal.view(seat)
        drawn = Counter(world["hands"].tobytes() for world in worlds_of_view(view, 1, range(40 * len(fitting))))
        assert drawn.keys() == fitting
        surprise, freedom = (
            surprise + sum((times - 40) ** 2 / 40 for times in drawn.values()),
            freedom + len(fitting) - 1,
        )
        plain = declarations.counted(view._state, seat)
        narrowed += plain.ways[len(plain.cards)][tuple(len(deal.hands[(seat + n) % 4]) for n in (1, 2))] > len(fitting)
    assert narrowed >= 5 and abs(surprise - freedom) < 4 * (2 * freedom) ** 0.5


def test_odds_tilt_both_ways_of_drawing_alike(monkeypatch):
    view = list(positions(finished(DECLARED[0])))[12].view(0)
    odds, shares = np.random.default_rng(0).uniform(0.3, 3, (3, 32)), []
    for common in (True, False):
        monkeypatch.setattr(declarations, "_is_common", lambda *_, common=common: common)
        hands = worlds_of_view(view, 1, range(8000), odds=odds)["hands"]
        shares.append((hands[..., None] >> np.arange(32) & 1).mean(axis=0))
    assert abs(shares[0] - shares[1]).max() < 0.04 < 0.15 < abs(shares[0] - card_probabilities(view)).max()


@each_game
def test_card_probabilities_fill_each_hand(chosen):
    for deal, seat in some_positions(chosen, 60):
        chances = card_probabilities(deal.view(seat))
        assert chances.sum(axis=1) == pytest.approx(list(map(len, deal.hands)))
        assert all(chances[holder, card] > 0 for holder, hand in enumerate(deal.hands) for card in hand)


@pytest.mark.parametrize("rules", ["contree", "ffb-declarations"])
def test_a_critics_state_holds_every_hand(rules):
    batch = BatchEnv(1, seed=1, rules=rules)
    batch.reset()
    parts = split_observation(batch.state()[0])
    assert not parts["spare"].any()
    assert all(parts["hands"][seat, list(hand)].all() for seat, hand in enumerate(batch.deal(0).hands))
