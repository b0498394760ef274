"""A policy with random weights, small enough to write in any test."""

import numpy as np

from belote_agents.networks.policy_file import Architecture, PolicyFile
from belote_env import Encoding, Rules


def small_policy(kind="mlp", hidden=(4,), suit_order="trump_first", scores=False, **fields):
    architecture, encoding, random = (
        Architecture(kind, hidden),
        Encoding(suit_order=suit_order, scores=scores),
        np.random.default_rng(0),
    )
    shapes = architecture.shapes(encoding)
    weights = {name: random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    return PolicyFile(weights, architecture, encoding, Rules.of("ffb"), **fields)
