"""The suits network: one function in PyTorch and NumPy, and the same for every plain suit."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

from belote_agents import make
from belote_agents.networks.holders import _HolderNetwork
from belote_agents.networks.policy import PolicyAgent
from belote_agents.networks.policy_file import PolicyFile
from belote_env import BatchEnv
from belote_training.learners.policies import build_actor, export_policy
from belote_training.models.networks import load_weights
from belote_training.run.settings import build_config
from sample_games import TRUMPLESS, random_actions
from tiny_runs import WITH_CRITIC, train_tiny

SUITS = {"kind": "suits", "hidden": [16, 24, 24, 8]}


def random_actor(episode="deal"):
    config = build_config({"network": SUITS, "episode": episode})
    torch.manual_seed(0)
    actor = build_actor(config)
    for weight in actor.parameters():
        weight.data = (torch.randn_like(weight) / 6).half().float()
    return actor, config


def observations(episode="deal"):
    batch, noise = (
        BatchEnv(8, seed=1, encoding="per_suit", suit_order="sorted", episode=episode),
        np.random.default_rng(0),
    )
    steps = [batch.reset()]
    for _ in range(30):
        steps.append(batch.step((steps[-1].action_mask * noise.random((8, 37))).argmax(axis=1)))
    return np.concatenate([step.observation for step in steps])


@pytest.mark.parametrize("episode", ["deal", "match"])
@pytest.mark.parametrize("dtype", [torch.int8, torch.float32])
def test_numpy_gives_pytorchs_holders(episode, dtype):
    (actor, config), seen = random_actor(episode), observations(episode)
    network = _HolderNetwork(export_policy(actor, config, {}).weights, config.encoding)
    expected = actor(torch.from_numpy(seen).to(dtype), with_holders=True).detach().numpy()
    np.testing.assert_allclose(network.holder_logits(seen).reshape(-1, 96), expected[:, 37:], rtol=1e-3, atol=1e-2)


@pytest.mark.parametrize(
    "rules", ["standard", "ffb-declarations", TRUMPLESS], ids=["classic", "declarations", "contree"]
)
@pytest.mark.parametrize(
    ("hidden", "episode", "dtype"), [([16, 24, 8], "deal", np.float16), ([70, 130, 130, 130, 65], "match", np.float32)]
)
def test_compiled_code_gives_pytorchs_logits(rules, hidden, episode, dtype):
    config = build_config({"network": {"hidden": hidden}, "episode": episode, "rules": rules})
    torch.manual_seed(0)
    actor, noise = build_actor(config), np.random.default_rng(0)
    weights = {name: noise.normal(0, 0.1, weight.shape).astype(dtype) for name, weight in actor.state_dict().items()}
    load_weights(
        actor, policy := PolicyFile(weights, config.architecture, config.encoding, config.game_rules), config.encoding
    )
    batch = BatchEnv(40, seed=1, rules=rules, encoding="per_suit", suit_order="sorted", episode=episode)
    agent, step = PolicyAgent(policy), batch.reset()
    for _ in range(45):
        expected = np.where(step.action_mask, actor(torch.from_numpy(step.observation)).detach(), -np.inf)
        choices = step.action_mask.sum(axis=1) > 1
        np.testing.assert_allclose(agent._logits(batch.views())[choices], expected[choices], rtol=1e-4, atol=1e-3)
        step = batch.step(random_actions(step.action_mask, noise))


def test_threads_may_share_a_policy():
    agent, batch = make("pretrained"), BatchEnv(2000, seed=1)
    batch.reset()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(agent.act_batch, [batch.views()] * 8))
    assert all(np.array_equal(each, agent.act_batch(batch.views())) for each in results)


def test_exchanging_two_plain_suits_exchanges_their_logits():
    actor, seen = random_actor()[0], observations()

    def network(observations):
        return actor(torch.from_numpy(observations)).detach().numpy()

    exchanged = seen.reshape(-1, 32, 4, 8)[:, :, [0, 3, 2, 1]].copy()
    exchanged[:, 13:16] = seen.reshape(-1, 32, 4, 8)[:, 13:16]
    actions = [*range(8), *range(24, 32), *range(16, 24), *range(8, 16), 32, 33, 36, 35, 34]
    np.testing.assert_allclose(
        network(exchanged.reshape(len(seen), -1))[:, actions], network(seen), rtol=1e-3, atol=1e-2
    )


def test_a_deal_policy_plays_the_same_at_the_start_of_a_match_run():
    (actor, config), (longer, match), seen = (
        random_actor(),
        random_actor("match"),
        torch.from_numpy(observations("match")),
    )
    load_weights(longer, export_policy(actor, config, {}), match.encoding)
    torch.testing.assert_close(longer(seen), actor(seen[:, :1024].contiguous()), rtol=1e-3, atol=1e-2)


@pytest.mark.parametrize("learner", WITH_CRITIC)
def test_the_other_learners_train_it(learner, tmp_path):
    policy = PolicyFile.load(train_tiny(tmp_path, learner, steps=300, network=SUITS).policy)
    assert policy.architecture.kind == "suits" and np.abs(policy.weights["plain_actions.bias"]).max() > 1e-4


def test_the_stored_sample_plays_without_pytorch():
    sample = Path(__file__).parents[2] / "data" / "formats" / "run-v2-iteration"
    contest = f"belote_agents.head_to_head({str(sample)!r}, 'basic', deals=2)"
    code = f"import sys, belote_agents; {contest}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
