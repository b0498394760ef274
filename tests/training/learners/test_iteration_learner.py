"""Policy iteration: its labels against the same deals played slowly, and what it learns from them."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch

from belote_agents import make
from belote_agents.baselines.kernels import HEURISTIC
from belote_agents.networks.player_model import player_model, predict
from belote_agents.networks.policy_file import Architecture, PolicyFile
from belote_agents.networks.pretrained import shipped_file
from belote_agents.table.kernels import LEARNER
from belote_env import Deal, Views, action_name
from belote_env.engine.contree import auction
from belote_env.game.raw import deal_from, records_of
from belote_training import train
from belote_training.learners.iteration.decisions import RolloutPlayers
from belote_training.learners.iteration.helpers import Helpers
from belote_training.learners.iteration.kernels import NO_TEACHER
from belote_training.learners.iteration.learner import IterationLearner
from belote_training.learners.iteration.rounds import Rounds
from belote_training.learners.iteration.students import can_be_rough, play_out_model
from belote_training.learners.pool import SnapshotPool
from belote_training.models.ranks import Ranks
from belote_training.run.folder import RunFolder
from belote_training.run.settings import build_config
from tiny_runs import train_tiny

SMALL = PolicyFile.load(shipped_file("pretrained-small-v1"))
MODEL = player_model(SMALL)


def round_of(teacher=NO_TEACHER, helpers=0, model=MODEL, **settings):
    sizes = {"games": 6, "horizon": 40, "blur": 0.0, "bid_blur": 0.0, **settings.pop("iteration", {})}
    config = build_config({"iteration": sizes, "opponents": {"self": 1, "basic": 1}, **settings})
    rounds = Rounds(config, Ranks(), False, Helpers(helpers))
    rounds.play(model, teacher, make("random"), seed=1)
    return rounds


def labels_of(rounds, players):
    """Each valued decision as a deal, with its seats and the worth of its actions by absolute id."""
    decisions = rounds.variants["games"]
    rows = decisions._rows(np.arange(decisions.games.count))
    worth = np.full((len(rows.played), decisions._config.encoding.num_actions), np.nan, np.float32)
    decisions._worth(rows, players, 1, worth)
    assert np.isnan(worth[rows.movers != LEARNER]).all()
    for row in np.flatnonzero(~np.isnan(worth).all(axis=1)):
        deal, tried = deal_from(rows.positions, row), np.flatnonzero(~np.isnan(worth[row]))
        actions = Views([deal.view(deal.to_act)] * len(tried)).absolute(tried, decisions._config.encoding)
        yield deal, rows.seatings[row], dict(zip(actions.tolist(), worth[row, tried].tolist(), strict=True))


def lowest_equal(deal, action):
    """The worthless cards of a suit are its 7 and 8, and its 9 outside trumps."""
    ranks = (1,) if action // 8 == deal.trump else (1, 2)
    is_twin = action < 32 and action % 8 in ranks and action - 1 in deal.legal_actions()
    return lowest_equal(deal, action - 1) if is_twin else action


def finished(deal, action, seats, stand_in):
    deal, side = deal.copy(), deal.to_act % 2
    deal.apply(action)
    while not deal.is_over:
        view = deal.view(deal.to_act)
        deal.apply(stand_in(view) if seats[view.seat, 1] == LEARNER else make("basic").act(view))
    return deal.scores[side] - deal.scores[1 - side]


@pytest.mark.parametrize(
    ("teacher", "stand_in"),
    [(HEURISTIC, make("heuristic").act), (NO_TEACHER, lambda view: predict(MODEL, records_of(view)[0]))],
    ids=["teacher", "rollout policy"],
)
def test_every_label_is_the_margin_of_its_own_play_out_or_an_equal_cards(teacher, stand_in):
    labels = list(labels_of(round_of(), RolloutPlayers((MODEL,), (MODEL,), teacher)))
    assert len(labels) > 60
    for deal, seats, worth in labels:
        margins = {action: finished(deal, action, seats, stand_in) for action in deal.legal_actions()}
        assert len({lowest_equal(deal, action) for action in worth}) > 1
        for action, value in worth.items():
            assert value in [
                margins[other] for other in margins if lowest_equal(deal, other) == lowest_equal(deal, action)
            ]


def test_the_network_bids_in_play_outs_and_the_small_one_plays_the_cards():
    bot, network = make("pretrained-v2"), player_model(PolicyFile.load(shipped_file("pretrained-v2")))
    labels = labels_of(round_of(model=network), RolloutPlayers((network,), (MODEL,), NO_TEACHER))
    bids = [label for label in labels if label[0].trump is None]
    assert len(bids) > 5

    def mixed(view):
        return bot.act(view) if view.trump is None else predict(MODEL, records_of(view)[0])

    for deal, seats, worth in bids:
        assert worth == {action: finished(deal, action, seats, mixed) for action in worth}


def test_a_share_of_the_bids_is_played_out_and_every_card():
    def valued(share):
        rounds = round_of(iteration={"bid_share": share, "games": 200})
        labels = labels_of(rounds, RolloutPlayers((MODEL,), (MODEL,), NO_TEACHER))
        return Counter(deal.phase for deal, _, _ in labels)

    every, some = valued(1.0), valued(0.25)
    assert some["playing"] == every["playing"]
    assert some["bidding"] / every["bidding"] == pytest.approx(0.25, abs=0.1)


@pytest.mark.parametrize(
    ("share", "learn", "cause"),
    [(0.5, "bidding", "--learn both"), (0.5, "play", "--learn both"), (0, "both", "than 0")],
)
def test_a_share_of_the_bids_that_cannot_help_is_refused(share, learn, cause, tmp_path):
    with pytest.raises(ValueError, match=f"iteration.bid_share.*{cause}"):
        train(tmp_path, {"learn": learn, "iteration": {"bid_share": share}})


def test_play_outs_round_no_network_if_one_is_too_wide_for_it():
    narrow, architecture = PolicyFile.load(shipped_file("pretrained-v3")), Architecture("suits", (64, 2048, 64))
    weights = {name: np.full(shape, 0.1, np.float32) for name, shape in architecture.shapes(narrow.encoding).items()}
    wide = replace(narrow, architecture=architecture, weights=weights)
    assert can_be_rough([narrow.architecture]) and not can_be_rough([narrow.architecture, architecture])
    assert play_out_model(narrow, is_rough=True).weights.values.dtype == np.int8
    first, second = (play_out_model(policy, is_rough=False).weights.values.dtype for policy in (narrow, wide))
    assert first == second != np.int8


def test_rare_calls_and_hands_near_a_capot_are_played_out():
    model = player_model(PolicyFile.load(shipped_file("pretrained-small-v2", "contree")))
    rounds = round_of(model=model, rules="contree,no_trump=true", iteration={"games": 256}, opponents={"self": 1})
    calls, sure = Counter(), []
    for deal, _, worth in labels_of(rounds, RolloutPlayers((model,), (model,), NO_TEACHER)):
        assert set(worth) <= set(deal.legal_actions()) and len(worth) <= 8
        if deal.trump is None:
            assert sorted(card for hand in deal.hands for card in hand) == list(range(32)) == sorted(deal.deck)
            names = {action_name(action, deal.rules): value for action, value in worth.items()}
            calls.update(name.lstrip("0123456789") for name in names)
            sure += [value > 0 for name, value in names.items() if name.startswith("capot") and not deal.actions]
    assert min(calls[name] for name in ("NT", "AT", "coinche", "surcoinche", "capotH")) > 10
    assert sum(sure) > 8  # With fair hands, an opening capot is made a few times in a hundred.


def test_optimism_brings_contracts_in_strains_that_the_model_would_shun():
    policy = PolicyFile.load(shipped_file("pretrained-small-v2", "contree"))
    policy.weights["layers.2.bias"][37:93:6] = policy.weights["layers.2.bias"][38:93:6] = -30
    rounds, shares = round_of(rules="contree,no_trump=true", iteration={"games": 64}, model=player_model(policy)), []
    for optimism in (0.0, 100.0):
        rounds.play(player_model(policy), NO_TEACHER, make("random"), 2, optimism)
        decisions = rounds.variants["games"]
        bids = decisions.played[(decisions.movers == LEARNER) & (decisions.played > 32) & (decisions.played < 93)]
        shares.append([np.mean((bids - 33) % 6 == strain) for strain in (4, 5)])
    assert max(shares[0]) == 0 and min(shares[1]) > 0.1


def test_auctions_that_differ_only_in_their_values_have_one_gist():
    def gist(calls):
        deal = Deal.from_seed(3, rules="contree")
        for call in f"{calls} pass pass pass".split():
            deal.apply(call)
        return auction.auction_gist(records_of(deal)[0])

    assert gist("80S") == gist("120S") == gist("80S pass 100S") == gist("90S coinche")
    assert len({gist(calls) for calls in ("80S", "80H", "pass 80S", "80S 90H 100S", "80H pass 90S", "capotS")}) == 6


def test_helpers_change_no_batch():
    players = RolloutPlayers((MODEL,), (MODEL,), NO_TEACHER)
    alone, helped = (list(round_of(helpers=n).batches(players, 80, seed=2)) for n in (0, 2))
    assert len(alone) == 3
    for (first,), (second,) in zip(alone, helped, strict=True):
        np.testing.assert_equal(first, second)


def test_each_variant_gets_its_share_of_the_games_and_its_own_deals():
    iteration = {"games": 40, "variants": {"ffb-declarations": 0.25, "target=300": 0.25}, "single_deals": 0.2}
    tables = [
        each.games.table
        for each in round_of(episode="match", network={"encoding": "situated"}, iteration=iteration).variants.values()
    ]
    assert [deal_from(table.states).rules.to_json() for table in tables] == [
        "standard",
        "ffb-declarations",
        {"target": 300},
    ]
    assert [(len(table.games), table.slots["is_match"].sum()) for table in tables] == [(20, 16), (10, 8), (10, 8)]
    assert len({table.slots["seed"][0] for table in tables}) == 3


@pytest.mark.parametrize(
    ("variants", "encoding", "cause"),
    [
        ({"ffb": 0.5}, "per_suit", "network.encoding to situated"),
        ({"ffb": 0.5, "tie=litige": 0.5}, "situated", "less than 1"),
        ({"contree": 0.5}, "situated", "learns one game"),
        ({"fbb": 0.5}, "situated", "fbb"),
    ],
)
def test_variants_that_cannot_be_learned_are_refused(variants, encoding, cause):
    with pytest.raises(ValueError, match=cause):
        build_config({"network": {"encoding": encoding}, "iteration": {"variants": variants}})


def test_a_first_try_nears_basic_and_knows_more_of_the_hidden_cards_than_chance(tmp_path):
    evaluation = {"opponents": ["basic"], "count": 1, "deals": 2, "final_deals": 1000}
    settings = {"steps": 80_000, "threads": 1, "iteration": {"games": 256}, "evaluation": evaluation}
    result = train(tmp_path, settings | {"network": {"kind": "suits", "hidden": [64, 64, 32]}}, quiet=True)
    rows = RunFolder(tmp_path).read_metrics()
    assert result.margins["basic"].margin > -25  # Untrained, it loses over 40.
    assert rows[-1]["belief_loss"] < rows[0]["belief_loss"] - 0.01


class Thrower:
    """Never takes, and gives its best cards away."""

    def act(self, view):
        return self.act_batch(Views([view]))[0]

    def act_batch(self, views):
        return np.where(views.action_mask()[:, 32], 32, (views.action_mask() * (1 + np.arange(37) % 8)).argmax(1))


def test_an_opponents_rollout_policy_learns_its_moves():
    opponent = f"py:{__file__}:Thrower"
    network = {"kind": "mlp", "hidden": [8]}
    config = build_config({"opponents": {opponent: 1}, "network": network, "iteration": {"games": 256}})
    torch.manual_seed(0)
    learner = IterationLearner(config, SnapshotPool(config.pool), Ranks(), allow_code=True)
    for seed in range(12):
        learner.iterate(0.1, seed)
    decisions = learner._rounds.variants["games"]
    theirs = np.flatnonzero(decisions.movers == 0)
    copied = [
        np.mean([predict(model, decisions.positions.flat[row]) == decisions.played.flat[row] for row in theirs])
        for model in (player_model(each.policy()) for each in learner._rollout_policies)
    ]
    assert copied[1] > 0.75 > 0.6 > copied[0]


def test_the_number_of_threads_changes_no_weight(tmp_path):
    iteration = {"games": 256, "batch": 4096, "guided_steps": 0, "teacher_steps": 0}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("belote_training.learners.iteration.learner.SMALLEST_BATCH", 4096)  # Four parts.
        runs = [train_tiny(tmp_path / f"{n}", "iteration", steps=5000, threads=n, iteration=iteration) for n in (1, 3)]
    assert runs[0].policy.read_bytes() == runs[1].policy.read_bytes()
