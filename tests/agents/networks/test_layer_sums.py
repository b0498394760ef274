"""Rough weights, against the exact ones."""

import numpy as np
import pytest

from belote_agents import head_to_head
from belote_agents.networks.layer_sums import layer_sums, rough
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.pretrained import shipped_file
from belote_agents.networks.suit_model import suit_model
from belote_agents.values.players import CompiledPolicy
from belote_env.engine.jit import jit

WIDTH = 192  # Two blocks are summed together, and the third alone.


@jit
def _sums(weights, place, rows, scales, start, sums, whole):
    layer_sums(weights, place, rows, scales, start, sums, whole)


def rough_product(inputs, weights):
    (start, sums), whole = np.zeros((2, WIDTH), np.float32), np.zeros((3, max(weights.shape)), np.int16)
    _sums(rough([weights]), np.zeros(3, np.int64), np.arange(len(inputs)), inputs, start, sums, whole)
    return sums


@pytest.mark.parametrize("rows", [64, 1024, 3584])  # The last is above any trunk that is rounded.
@pytest.mark.parametrize("size", [1e-4, 1, 1e4])
def test_the_largest_possible_sum_does_not_overflow(rows, size):
    inputs = np.random.default_rng(rows).uniform(size / 2, size, rows).astype(np.float32)
    weights = np.outer(inputs / size, np.linspace(-1, 1, WIDTH)).astype(np.float32)
    np.testing.assert_allclose(rough_product(inputs, weights), inputs @ weights, rtol=0.2)


def test_no_inputs_and_no_weights_give_zero():
    weights = np.ones((64, WIDTH), np.float32)
    assert not rough_product(np.zeros(0, np.float32), weights).any()
    assert not rough_product(np.ones(64, np.float32), 0 * weights).any()


@pytest.mark.parametrize(("game", "rules", "loss"), [("classic", "standard", 2), ("contree", "colver", 10)])
def test_a_rough_network_plays_nearly_as_well(game, rules, loss):
    model = suit_model(PolicyFile.load(shipped_file("pretrained-v3", game)), is_rough=True)
    result = head_to_head(lambda _: CompiledPolicy(model), "pretrained-v3", deals=1000, rules=rules, workers=1)
    assert result.margin > -loss and result.variance_removed < 1
