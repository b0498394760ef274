import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from belote_agents import make, sample_deals
from belote_agents.games.tactics import Trust
from belote_agents.networks.holders import HolderHead
from belote_agents.networks.player_model import player_model, predict
from belote_agents.networks.policy import PolicyAgent
from belote_agents.networks.policy_file import Architecture, PolicyFile
from belote_agents.networks.pretrained import shipped_file
from belote_agents.search.beliefs import _PREDICTION_FLOOR, _PREDICTION_POWER, Beliefs
from belote_agents.search.expert import _standing
from belote_env import Deal, Rules
from belote_env.encoding.layouts import Encoding
from belote_env.game.sampler import worlds_of_view
from belote_env.game.view import Views
from search_positions import positions

EVEN = Trust(0.04, 1.0, 1.0), Trust(0.04, 1.0, 1.0)


@pytest.fixture(scope="module")
def small():
    return PolicyFile.load(shipped_file("pretrained-small-v1"))


def random_policy(hidden, encoding, kind="mlp"):
    architecture, random = Architecture(kind, hidden), np.random.default_rng(0)
    weights = {name: random.normal(0, 0.1, shape) for name, shape in architecture.shapes(encoding).items()}
    return PolicyFile(weights, architecture, encoding, Rules())


def self_play(policy, slot, cards_played):
    agent, deal = PolicyAgent(policy), Deal.from_seed(5, slot)
    while not deal.is_over and len(deal.plays) < cards_played:
        deal.apply(agent.act(deal.view(deal.to_act)))
    return deal


def test_the_compiled_model_agrees_with_the_numpy_network(small):
    views = [deal.view(deal.to_act) for seed in range(4) for deal in positions(seed, "ffb") if not deal.is_over]
    for policy in (small, random_policy((70, 33), Encoding("history", "trump_first"))):
        model = player_model(policy)
        for view, expected in zip(views, PolicyAgent(policy).probabilities(Views(views)), strict=True):
            best, legal = predict(model, view._state), view.legal_actions()
            odds = np.exp(model.logits[legal] - model.logits[best])
            assert odds.max() == 1
            assert odds / odds.sum() == pytest.approx(expected[legal], abs=0.02)


def test_the_model_refuses_other_architectures():
    with pytest.raises(ValueError, match="two hidden layers"):
        player_model(random_policy((8, 8, 8), Encoding(), "residual"))


def likelihood(agent, trusts, sample, seat):
    """The chance of the other seats' actions, by replaying the sample from its deck."""
    deal, views, actions = Deal(sample.deck, sample.dealer), [], []
    for action in sample.actions:
        if deal.to_act != seat:
            views.append(deal.view(deal.to_act))
            actions.append(action)
        deal.apply(action)
    surprise, sharpness, _ = np.array([trusts[(view.seat - seat) % 2] for view in views]).T
    odds = agent.probabilities(Views(views)).astype(float) ** sharpness[:, None]
    chances = odds[np.arange(len(views)), actions] / odds.sum(axis=1)
    return math.prod((1 - surprise) * chances + surprise / Views(views).action_mask().sum(axis=1))


def tilt(prediction, sample, seat):
    """What a prediction adds to a deal's weight."""
    held = [(step, card) for step in range(3) for card in sample.hands[(seat + 1 + step) % 4]]
    return (
        1
        if prediction is None
        else math.prod((prediction[place] + _PREDICTION_FLOOR) ** _PREDICTION_POWER for place in held)
    )


@pytest.mark.parametrize(
    ("trusts", "prediction"),
    [
        (EVEN, None),
        ((Trust(0.02, 2.0, 2.0), Trust(0.2, 0.5, 0.5)), np.random.default_rng(0).dirichlet([0.5] * 3, 32).T),
    ],
)
def test_beliefs_converge_to_the_posterior_of_replayed_uniform_samples(small, trusts, prediction):
    deal = next(deal for slot in range(9) if not (deal := self_play(small, slot, 22)).is_over)
    view, agent = deal.view(deal.to_act), PolicyAgent(small)
    exact, found, uniform = Counter(), Counter(), Counter()
    for sample in sample_deals(view, 1500, seed=0):
        exact[sample._state["hands"].tobytes()] += likelihood(agent, trusts, sample, view.seat) * tilt(
            prediction, sample, view.seat
        )
        uniform[sample._state["hands"].tobytes()] += 1
    beliefs = Beliefs(player_model(small), trusts, view, 3, prediction)
    for start in range(0, 40_000, 1000):
        for world, weight in zip(*beliefs.draw(range(start, start + 1000), wanted=20), strict=True):
            found[world["hands"].tobytes()] += weight

    def distance(counts):
        return sum(abs(counts[key] / counts.total() - exact[key] / exact.total()) for key in exact | counts) / 2

    assert distance(found) < distance(uniform) / 2
    assert found.total() == pytest.approx(beliefs.evidence, rel=0.1)


def test_weighing_finds_hidden_cards_better_than_uniform_sampling(small):
    model, gains = player_model(small), []
    for deal in (self_play(small, slot, 8) for slot in range(30)):
        if not deal.is_over:
            view, truth = deal.view(deal.to_act), deal._states["hands"]
            worlds, weights = Beliefs(model, EVEN, view, 1).draw(range(1000), wanted=200)
            weighed, uniform = (
                np.bitwise_count(w["hands"] & truth).sum(axis=1) for w in (worlds, worlds_of_view(view, 1, range(200)))
            )
            gains.append(np.average(weighed, weights=weights) - uniform.mean())
    assert np.mean(gains) > 3 * np.std(gains) / math.sqrt(len(gains))


def test_the_race_drops_beaten_and_identical_cards_and_keeps_doubtful_ones():
    luck, noise = np.random.default_rng(0).normal(0, 100, 100), np.tile([40.0, -40.0], 50)
    margins = np.stack([luck, luck + 2 + noise, luck - 30 + noise, luck + 2 + noise], axis=1)
    best, running, _ = _standing(margins, np.ones(100), np.zeros(4), 100)
    assert (best, running.tolist()) == (1, [True, True, False, False])
    assert _standing(margins, np.ones(100), np.array([0, -3, -3, -3]), 100).best == 0
    assert _standing(margins, np.ones(100), np.zeros(4), 10).staying.all()


def test_the_holder_head_names_absolute_cards_and_beats_even_odds():
    head, gains = HolderHead(PolicyFile.load(shipped_file("pretrained-v2"))), []
    for deal in (self_play(PolicyFile.load(shipped_file("pretrained-v1")), slot, 9) for slot in range(40)):
        if not deal.is_over:
            view = deal.view(deal.to_act)
            chances, others = head.chances(view), [(view.seat + step) % 4 for step in (1, 2, 3)]
            for row, seat in zip(chances, others, strict=True):
                assert set(np.flatnonzero(row)) == set(view.possible_cards(seat))
            held = [(step, card) for step, seat in enumerate(others) for card in deal.hands[seat]]
            gains.append(sum(math.log(chances[place] * np.count_nonzero(chances[:, place[1]])) for place in held))
    assert np.mean(gains) > 3 * np.std(gains) / math.sqrt(len(gains))


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_the_expert_bids_like_the_policy_and_searches_its_cards(version):
    expert, policy = make(f"expert-{version}:worlds=200"), make(f"pretrained-{version}")
    changed = {"bidding": 0, "playing": 0}
    for deal in (deal for seed in range(6) for deal in positions(seed) if not deal.is_over):
        view = deal.view(deal.to_act)
        changed[deal.phase] += expert.act(view) != policy.act(view)
    assert changed["bidding"] == 0 < changed["playing"]


def test_the_second_head_is_too_precise_for_a_processors_rounding_to_matter():
    policy, deal = PolicyFile.load(shipped_file("pretrained-v2")), Deal.from_seed(1)
    deal.apply(deal.legal_actions()[-1])
    order = np.random.default_rng(0).permutation(policy.architecture.hidden[-1])  # The same sums, in another order.
    weights = dict(policy.weights)
    for name in ("own.weight", "own.bias", "shared.weight", "shared.bias"):
        weights[name] = np.concatenate(
            [part[order] for part in np.split(weights[name], len(weights[name]) // len(order))]
        )
    weights["plain_holders.weight"] = weights["plain_holders.weight"][:, order]
    first, second = (HolderHead(each).chances(deal.view(0)) for each in (policy, replace(policy, weights=weights)))
    assert first.any() and np.abs(first - second).max() < 1e-12
