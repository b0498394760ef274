"""The iteration learner's compiled losses and their gradients, against PyTorch's."""

import numpy as np
import pytest
import torch

from belote_training.learners.iteration import errors
from belote_training.learners.iteration.examples import decision_weights
from belote_training.models import losses

ROWS, ACTIONS = 40, 37


def as_sets(masks):
    return (masks.astype(np.int64) << np.arange(masks.shape[-1])).sum(axis=-1)


@pytest.fixture
def noise():
    return np.random.default_rng(0)


@pytest.fixture
def mask(noise):
    return (noise.random((ROWS, ACTIONS)) < 0.2) | (np.arange(ACTIONS) == 3)


def logits_from(noise, size=ACTIONS):
    return torch.tensor(3 * noise.normal(size=(ROWS, size)), dtype=torch.float32, requires_grad=True)


def assert_same(kernel, logits, arguments, expected):
    slopes = np.zeros(logits.shape, np.float32)
    assert kernel(logits.numpy(force=True), *arguments, slopes) == pytest.approx(expected.item(), rel=1e-4)
    np.testing.assert_allclose(slopes, torch.autograd.grad(expected, logits)[0], atol=1e-5)


def test_entropy_and_chances(noise, mask):
    logits, weight, chances = logits_from(noise).detach(), noise.random(ROWS), np.zeros(mask.shape, np.float32)
    log_chance = losses.log_chances(logits, torch.from_numpy(mask))
    found = errors.entropy(logits.numpy(), as_sets(mask), weight, chances)
    assert found == pytest.approx(losses.entropy(log_chance).numpy() @ weight, rel=1e-4)
    np.testing.assert_allclose(chances, losses.chances(log_chance), atol=1e-6)


def test_imitation(noise, mask):
    logits, legal = logits_from(noise), torch.from_numpy(mask)
    targets = losses.chances(losses.log_chances(logits_from(noise).detach(), legal))
    expected = -0.3 * (targets * losses.log_chances(logits, legal)).sum()
    assert_same(errors.imitation_error, logits, (as_sets(mask), targets.numpy(), 0.3), expected)


def test_only_the_actions_that_were_played_out_count(noise, mask):
    logits, weight = logits_from(noise), noise.random(ROWS)
    tried = mask & ((noise.random(mask.shape) < 0.6) | (np.arange(ACTIONS) == 3))
    worth = (40 * noise.normal(size=mask.shape)).astype(np.float32)
    each = losses.play_out_error(losses.log_chances(logits, torch.from_numpy(tried)), torch.from_numpy(worth))
    arguments = as_sets(mask), np.where(tried, worth, np.nan), weight
    assert_same(errors.play_out_error, logits, arguments, each.double() @ torch.from_numpy(weight))


def test_the_belief_loss_counts_only_hidden_cards_and_possible_holders(noise):
    logits = logits_from(noise, ACTIONS + 96)
    held = noise.integers(5, size=(ROWS, 1, 32)) == np.arange(3)[:, None]
    possible = held | (noise.random(held.shape) < 0.6)
    log_chance = torch.where(torch.from_numpy(possible), logits[:, ACTIONS:].view(-1, 3, 32), -1e4).log_softmax(1)
    arguments = as_sets(possible).astype(np.int32), as_sets(held).astype(np.int32), 0.5
    assert_same(errors.holder_error, logits, arguments, -0.5 * log_chance[torch.from_numpy(held)].sum())


def test_a_noisy_stage_counts_for_less_and_a_single_choice_for_nothing():
    worth = np.float32([[0, 90, np.nan], [10, np.nan, 0], [np.nan, 7, np.nan]])
    np.testing.assert_allclose(decision_weights(worth, np.array([0, 1, 1])), [1 / 6, 5 / 6, 0], rtol=1e-5)
