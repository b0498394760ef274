"""Starting a batch from any positions, and taking games out of a snapshot."""

import numpy as np
import pytest

from belote_env import BatchEnv, Deal, Match, Snapshot
from spread_games import EVERY_GAME, deals_in, spread


def lowest(step):
    return step.action_mask.argmax(axis=1)


@pytest.mark.parametrize("rules", EVERY_GAME)
def test_a_batch_goes_on_from_positions_and_then_deals_its_own_decks(rules):
    deals = deals_in(spread(24, rules)[0])
    batch = BatchEnv(24, 7, rules, suit_order="sorted", first_slot=5)
    step, ended = batch.reset(positions=deals), np.zeros(24, bool)
    assert deals_in(batch) == deals
    assert (step.observation == [deal.view(deal.to_act).observation(batch.encoding) for deal in deals]).all()
    while not ended.all():
        chosen = batch.views().absolute(actions := lowest(step), batch.encoding)
        step = batch.step(actions)
        for game in np.flatnonzero(~ended):
            (deal := deals[game]).apply(chosen[game])
            assert step.done[game] == deal.is_over
            if deal.is_over:
                assert 162 * step.reward[game, 0] == pytest.approx(deal.scores[0] - deal.scores[1])
                assert batch.deal(game) == Deal.from_seed(7, 5 + game, episode=1, rules=rules)
        ended |= step.done


def test_a_snapshot_gives_positions_to_a_batch_with_any_encoding():
    source, _ = spread(12)
    other = BatchEnv(3, 2, encoding="history")
    other.reset(positions=source.snapshot()[[11, 11, 4]])
    assert deals_in(other) == [source.deal(game) for game in (11, 11, 4)]


def test_a_match_goes_on_from_the_totals_of_a_position():
    deal = Deal(Deal.from_seed(1).deck, totals=(990, 990))
    deal.apply(deal.legal_actions()[-1])
    step = (batch := BatchEnv(1, episode="match")).reset(positions=[deal])
    for _ in range(32):
        step = batch.step(lowest(step))
    assert step.terminated[0]


def finished():
    deal = Deal.from_seed(1)
    for _ in range(8):
        deal.apply("pass")
    return deal


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (finished(), "index 1 is over"),
        (Deal.from_seed(1, rules="contree"), "index 1 has .*contree"),
        (Deal.from_seed(1, rules="ffb"), "index 1 has .*the same rules"),
        (Deal.from_seed(1, rules={"target": 501}), "index 1 has .*501"),
        (Deal.from_seed(1).view(0), "index 1 is a View.*sample_deals"),
        (Match(1), "match.deal"),
    ],
)
def test_a_bad_position_is_named_and_no_game_moves(second, message):
    (batch := BatchEnv(2, 1)).reset()
    before = deals_in(batch)
    with pytest.raises(ValueError, match=message):
        batch.reset(seed=9, positions=[Deal.from_seed(2), second])
    assert deals_in(batch) == before
    batch.reset()
    assert batch.deal(0) == Deal.from_seed(1, episode=1)


def test_positions_must_be_one_for_each_game_and_stand_alone():
    batch, deal = BatchEnv(2), Deal.from_seed(1)
    for arguments, message in [
        ({"positions": [deal]}, "1 positions for 2 games"),
        ({"positions": deal}, "a list of Deals"),
        ({"positions": [deal] * 2, "dealers": 1}, "Leave out"),
        ({"positions": spread(2, "contree")[0].snapshot()}, "the same rules"),
    ]:
        with pytest.raises(ValueError, match=message):
            batch.reset(**arguments)


@pytest.mark.parametrize("index", [[5, 0, 5, -1], slice(1, 8, 3), np.arange(8) % 3 == 0, 2, np.int8([7, 7])])
def test_indexed_games_are_exact_copies_with_their_decks_to_come(index):
    source, step = spread(8, episode="match", reward="trick", suit_order="sorted")
    games, taken = np.atleast_1d(np.arange(8)[index]), source.snapshot()[index]
    assert len(taken) == len(games)
    assert list(taken.views()) == list(source.views()[games])
    copies = BatchEnv.like(taken)
    for _ in range(60):
        copied, step = copies.step(lowest(step)[games]), source.step(lowest(step))
        assert (copied.observation == step.observation[games]).all() and (copied.reward == step.reward[games]).all()


def test_restoring_chosen_games_leaves_a_batch_its_own_seed_and_slots():
    batch = BatchEnv(2, seed=3, first_slot=10)
    batch.restore(spread(8)[0].snapshot()[[1, 1]])
    batch.reset()
    assert deals_in(batch) == [Deal.from_seed(3, slot, episode=1) for slot in (10, 11)]


@pytest.mark.parametrize(
    "index", [8, [0, -9], [0.5], [[0, 1]], [True] * 7, "first", None, np.int8([1, 0] * 4), (0, 1), [[0], [1, 2]]]
)
def test_a_bad_index_is_refused(index):
    (batch := BatchEnv(8)).reset()
    with pytest.raises(IndexError, match="snapshot of 8 games"):
        batch.snapshot()[index]


def test_only_snapshots_with_the_same_options_are_joined():
    first, second = spread(2)[0].snapshot(), spread(2, reward="win")[0].snapshot()
    assert deals_in(Snapshot.concatenate([first[[]], first[1], first])) == deals_in(first[[1, 0, 1]])
    for parts in ([first, second], [], [first, 1]):
        with pytest.raises(ValueError, match="napshot"):
            Snapshot.concatenate(parts)
