"""Sampled deals and card probabilities for a whole batch."""

import pickle

import numpy as np
import pytest

from belote_agents import card_probabilities, make, sample_deals, sample_worlds
from belote_env import BatchEnv, Deal, Snapshot, split_observation
from belote_env.envs.batch import raw_snapshot
from recurrent_models import hashing_agent
from spread_games import EVERY_GAME, absolute_ids, deals_in, spread


def frequencies(worlds, games):
    hands = raw_snapshot(worlds)[1]["hands"].reshape(games, -1, 4, 1)
    return (hands >> np.arange(32) & 1).mean(axis=1)


@pytest.mark.parametrize("beliefs", ["uniform", "pretrained", "heuristic"])
@pytest.mark.parametrize("rules", EVERY_GAME)
def test_worlds_fit_the_view_and_replay_and_never_depend_on_what_is_hidden(rules, beliefs):
    batch, _ = spread(12, rules, episode="match", suit_order="sorted")
    worlds, views = sample_worlds(batch, 3, beliefs), batch.views()
    for number, world in enumerate(deals_in(worlds)):
        replayed = Deal(world.deck, world.dealer, rules, totals=world.totals, carried=world.carried)
        for action in world.actions:
            replayed.apply(action)
        assert replayed == world and world.view(world.to_act) == views[number // 3]
    twin = BatchEnv.like(batch.snapshot())
    twin.reset(99, positions=[sample_deals(view, 1, seed=5)[0] for view in views])
    ours, theirs = (raw_snapshot(each) for each in (worlds, sample_worlds(twin, 3, beliefs)))
    assert ours[1].tobytes() == theirs[1].tobytes() and (ours[2]["seed"] == theirs[2]["seed"]).all()
    assert 1 not in ours[2]["seed"]  # It would give away the decks to come.


def test_seeds_positions_and_copies_all_get_worlds_of_their_own():
    (batch := BatchEnv(1, 1, "contree")).reset()
    twice = batch.snapshot()[[0, 0]]
    drawn = [deals_in(sample_worlds(twice, 2, seed=seed)) for seed in (0, 0, 1, None)]
    assert drawn[0] == drawn[1] and len({deal.deck for each in drawn for deal in each}) == 12
    worlds = pickle.loads(pickle.dumps(sample_worlds(twice, 2)))
    other = BatchEnv.like(worlds)
    for _ in range(4):
        other.step([32] * 4)
    assert len({deal.deck for deal in deals_in(other)}) == 4


@pytest.mark.parametrize(("beliefs", "error"), [("uniform", 0.04), ("pretrained", 0.05)])
@pytest.mark.parametrize("rules", ["standard", "contree"])
def test_worlds_follow_the_card_probabilities(rules, beliefs, error):
    batch, _ = spread(36, rules)
    chances = card_probabilities(batch.views(), beliefs)
    assert abs(frequencies(sample_worlds(batch, 3000, beliefs), 36) - chances).max() < error
    assert beliefs == "uniform" or abs(chances - card_probabilities(batch.views())).max() > 0.4


@pytest.mark.parametrize(("rules", "beliefs"), [("ffb-declarations", "pretrained"), ("standard", make("heuristic"))])
def test_beliefs_find_more_of_the_true_cards_than_uniform_worlds_do(rules, beliefs):
    batch, _ = spread(36, rules)
    truth = frequencies(batch.snapshot(), 36)
    found = [(frequencies(sample_worlds(batch, 64, each), 36) * truth).sum() for each in (beliefs, "uniform")]
    assert found[0] > found[1] + 10


@pytest.mark.parametrize("beliefs", ["uniform", "pretrained", "basic"])
@pytest.mark.parametrize("rules", EVERY_GAME)
def test_a_batchs_probabilities_are_those_of_its_views_in_its_suit_order(rules, beliefs):
    batch, _ = spread(4, rules, suit_order="sorted")
    chances = card_probabilities(batch.views(), beliefs)
    assert chances == pytest.approx(np.array([card_probabilities(view, beliefs) for view in batch.views()]), abs=1e-7)
    assert chances.sum(axis=2) == pytest.approx(np.array([list(map(len, deal.hands)) for deal in deals_in(batch)]))
    from_mover = np.array(
        [np.roll(each, -seat, axis=0) for each, seat in zip(chances, batch.views().to_act, strict=True)]
    )
    ordered = np.take_along_axis(from_mover, absolute_ids(batch)[:, None, :32], axis=2)
    assert card_probabilities(batch, beliefs) == pytest.approx(ordered, abs=1e-6)


def test_an_agents_choices_inform_a_seat_that_is_not_to_act():
    gain = 0
    for deal in deals_in(spread(8)[0])[3:]:
        view = deal.view((deal.to_act + 1) % 4)
        read, even = card_probabilities(view, "heuristic"), card_probabilities(view)
        assert ((read > 0) == (even > 0)).all()
        gain += sum((read - even)[seat, list(hand)].sum() for seat, hand in enumerate(deal.hands))
    assert gain > 1


def test_ones_own_chances_steer_the_worlds_within_the_rules():
    batch, _ = spread(18, "contree", suit_order="sorted")
    own = card_probabilities(batch, "pretrained")
    assert (
        abs(frequencies(sample_worlds(batch, 2000, own), 18) - card_probabilities(batch.views(), "pretrained")).max()
        < 0.06
    )
    impossible = np.zeros_like(own[:, 1:])
    impossible[:, 1] = 1
    worlds = deals_in(sample_worlds(batch, 1, impossible))
    assert [world.view(world.to_act) for world in worlds] == list(batch.views())


def test_the_critics_hands_are_perfect_beliefs_and_absolute_ones_are_refused():
    batch, _ = spread(18, "contree", suit_order="sorted")
    worlds = sample_worlds(batch, 1, split_observation(batch.state())["hands"])
    assert [world.hands for world in deals_in(worlds)] == [deal.hands for deal in deals_in(batch)]
    with pytest.raises(ValueError, match="first row"):
        sample_worlds(batch, 1, card_probabilities(batch.views()))


@pytest.mark.parametrize("chance", [0, 0.5, 0.9, 1])
def test_beliefs_are_followed_while_the_classic_bidding_lasts(chance):
    (batch := BatchEnv(1, 1)).reset()
    beliefs, card = card_probabilities(batch), batch.views()[0].possible_cards(1)[0]
    beliefs[0, 1:, card] = chance, *[(1 - chance) * 5 / 21] * 2
    assert frequencies(sample_worlds(batch, 1500, beliefs), 1)[0, 1, card] == pytest.approx(chance, abs=0.06)


def test_worlds_follow_the_beliefs_after_declarations():
    batch, _ = spread(24, "ffb-declarations")
    errors = abs(
        frequencies(sample_worlds(batch, 1000, "pretrained"), 24) - card_probabilities(batch.views(), "pretrained")
    )
    # No mix of the deals that fit the declarations gives some of the network's chances.
    assert errors.mean() < 0.01 and np.median(errors.max(axis=(1, 2))) < 0.07


def test_no_games_give_no_worlds():
    nothing = spread(2)[0].snapshot()[[]]
    assert len(sample_worlds(nothing, 3, "pretrained")) == 0 and card_probabilities(nothing).shape == (0, 4, 32)


@pytest.mark.parametrize(
    ("count", "beliefs", "message"),
    [
        (0, "uniform", "number of worlds"),
        (2.5, "uniform", "number of worlds"),
        (1, "unifrom", "Unknown agent"),
        (1, "pimc", "neither search nor memory"),
        (1, hashing_agent(), "neither search nor memory"),
        (1, 3, "Beliefs come from"),
        (1, np.ones((2, 32)), r"shape \(2, 3, 32\)"),
        (1, np.zeros((2, 4, 32)), "first row"),
        (1, np.full((2, 4, 32), np.nan), "from 0 to 1"),
    ],
)
def test_bad_arguments_are_refused(count, beliefs, message):
    with pytest.raises(ValueError, match=message):
        sample_worlds(spread(2)[0], count, beliefs)


def test_too_many_worlds_and_other_sources_of_games_are_refused():
    with pytest.raises(ValueError, match="GB of memory"):
        sample_worlds(Snapshot.concatenate([spread(2)[0].snapshot()] * 5000), 1_000_000)
    with pytest.raises(ValueError, match="positions=deals"):
        sample_worlds([Deal.from_seed(1)], 1)
    with pytest.raises(RuntimeError, match="reset"):
        sample_worlds(BatchEnv(1), 1)
