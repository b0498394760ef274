"""The compiled gradients against PyTorch's."""

import numpy as np
import pytest
import torch

from belote_env import BatchEnv
from belote_training.learners.policies import build_actor
from belote_training.models.gradients import TorchGradients
from belote_training.models.hardware import Hardware
from belote_training.models.ranks import Ranks
from belote_training.models.sparse.gradients import SparseGradients
from belote_training.run.settings import build_config
from sample_games import TRUMPLESS, random_actions


def packed_observations(config, count):
    encoding, noise = config.encoding, np.random.default_rng(0)
    options = {"encoding": encoding.name, "suit_order": encoding.suit_order, "episode": config.episode}
    batch = BatchEnv(8, seed=1, rules=config.game_rules, **options)
    steps = [batch.reset()]
    for _ in range(45):
        steps.append(batch.step(random_actions(steps[-1].action_mask, noise)))
    observations = noise.permutation(np.concatenate([step.observation for step in steps]))[:count]
    return np.packbits(observations, axis=1, bitorder="little").view(np.int32)


def outputs_and_gradient(gradients, words, **options):
    """For a loss that leaves out some outputs, as a real one does."""
    seen = []

    def loss(rows, outputs):
        seen.append(outputs.copy())
        slopes = np.random.default_rng(0).normal(size=(len(words), outputs.shape[1]))
        return (slopes * (abs(slopes) > 1))[rows].astype(np.float32)

    gradients.read_weights()
    gradient = gradients.gradient(words, loss, **options)
    return np.concatenate(seen), gradient


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"network": {"hidden": [70, 130, 130, 130, 65]}, "episode": "match"},
        {"network": {"hidden": [16, 24, 24, 8], "encoding": "situated"}, "rules": TRUMPLESS},
        {"network": {"kind": "mlp", "hidden": [130, 20]}, "rules": "contree"},
        {"network": {"kind": "mlp", "hidden": [], "encoding": "history"}},
    ],
    ids=["default", "deep", "contree", "mlp", "linear"],
)
def test_compiled_code_gives_pytorchs_outputs_and_gradient(settings):
    config, hardware = build_config(settings), Hardware("cpu", Ranks())
    actor, hardware.dtype = build_actor(config), torch.float32
    compiled = SparseGradients(actor, config.architecture, config.encoding)
    torch.manual_seed(0)
    for count in (330, 1, 64):  # Each pass must leave nothing behind for the next.
        for weight in actor.parameters():
            weight.data = torch.randn_like(weight) / 10
        words = packed_observations(config, count)
        expected = outputs_and_gradient(TorchGradients(actor, config.encoding, hardware), words)
        for found, wanted in zip(outputs_and_gradient(compiled, words), expected, strict=True):
            np.testing.assert_allclose(found, wanted, rtol=1e-3, atol=1e-5 * float(abs(wanted).max()))
        outputs, gradient = outputs_and_gradient(compiled, words, learning=False)
        assert gradient is None and np.allclose(outputs, expected[0], rtol=1e-3, atol=1e-3)
