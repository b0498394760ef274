import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from belote_agents import make
from belote_agents.networks.policy import PolicyAgent
from belote_agents.protocol.agent import act_batch
from belote_env.game.raw import views_from
from belote_training.learners.policies import export_policy
from belote_training.learners.pool import SnapshotPool
from belote_training.learners.sb3.learner import Sb3Learner
from belote_training.models.ranks import Ranks
from belote_training.run.settings import build_config
from tiny_runs import tiny


def build(**changes):
    config = build_config(tiny("sb3", **changes))
    torch.manual_seed(0)
    pool = SnapshotPool(config.pool)
    return Sb3Learner(config, pool, Ranks(), False), config, pool


def test_hidden_cards_move_the_value_but_not_the_policy():
    learner, config, _ = build()
    assert type(learner.model) is MaskablePPO
    states = torch.from_numpy(learner._env.state())
    altered = states.clone()
    altered[:, config.encoding.size :] ^= 1
    policy = learner.model.policy
    logits = [policy.get_distribution(each).distribution.logits for each in (states, altered)]
    assert torch.equal(*logits) and not torch.equal(policy.predict_values(states), policy.predict_values(altered))


def test_the_warm_start_learns_the_teachers_moves_in_sorted_suit_order():
    learner, config, _ = build(
        opponents={"basic": 1},
        network={"hidden": [64]},
        ppo={"games": 256},
        warm_start={"teacher": "basic", "batch": 128, "learning_rate": 0.01},
    )

    def agreement():
        views = views_from(learner._env.games.table.states)
        student = PolicyAgent(export_policy(learner.actor, config, {}))
        return np.mean(act_batch(student, views) == act_batch(make("basic"), views))

    before = agreement()
    for seed in range(8):
        learner.iterate(0.0, seed)
    assert before < 0.6 < 0.7 < agreement()


def test_ppo_learns_to_pass_over_a_hopeless_card_player():
    """Taking and then playing at random loses, so this fails if the reward has the wrong sign or timing."""
    learner, _, _ = build(
        learn="bidding",
        fixed="random",
        opponents={"heuristic": 1},
        partners={"heuristic": 1},
        warm_start={"share": 0},
        ppo={"games": 512, "batch": 1024, "learning_rate": 0.02},
    )
    for seed in range(8):
        learner.iterate(0.0, seed)
    states, masks = torch.from_numpy(learner._env.state()), learner._env.action_masks()
    assert learner.model.policy.get_distribution(states, masks).distribution.probs[:, 32].mean() > 0.7


def test_schedules_fall_and_snapshots_stay_as_they_were_taken():
    learner, config, pool = build(warm_start={"share": 0.5})
    pool.update(learner.actor, 0.5)
    taken = learner.actor.state_dict()["layers.0.weight"].clone()
    rates = [learner.iterate(progress, 1)["learning_rate"] for progress in (0.5, 0.75)]
    assert rates == pytest.approx([config.ppo.learning_rate, config.ppo.learning_rate / 2])
    assert learner.model.ent_coef == pytest.approx((config.ppo.entropy_start + config.ppo.entropy_end) / 2)
    assert torch.equal(learner._snapshot.state_dict()["layers.0.weight"], taken)
    assert not torch.equal(learner.actor.state_dict()["layers.0.weight"], taken)


def test_a_match_cut_short_by_passing_is_bootstrapped():
    learner, _, _ = build(episode="match", opponents={"self": 1}, ppo={"games": 2, "horizon": 90, "batch": 180})
    learner.actor.state_dict()["layers.1.bias"][32] = 50
    learner.state()["critic/layers.1.bias"].fill_(0.5)
    learner.iterate(0.5, 0)
    rewards = learner.model.rollout_buffer.rewards
    assert rewards[rewards != 0] == pytest.approx([0.5, 0.5], abs=0.05)


def test_several_ranks_are_refused():
    config = build_config(tiny("sb3"))
    with pytest.raises(ValueError, match="--learner native"):
        Sb3Learner(config, SnapshotPool(config.pool), Ranks(0, 2), False)
