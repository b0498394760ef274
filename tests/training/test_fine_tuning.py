"""Going on from a policy: who plays the deals out, and what happens if the result is worse."""

import numpy as np
import pytest
import torch

from belote_agents import head_to_head, make
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.pretrained import shipped_file
from belote_agents.table.kernels import LEARNER
from belote_env import Views
from belote_env.game.raw import deal_from
from belote_training import train
from belote_training.learners.iteration.decisions import RolloutPlayers
from belote_training.learners.iteration.kernels import NO_TEACHER
from belote_training.learners.iteration.learner import IterationLearner
from belote_training.models.networks import load_weights
from belote_training.models.ranks import Ranks
from belote_training.run.folder import RunFolder
from belote_training.run.new_runs import new_config
from belote_training.run.pool import SnapshotPool
from tiny_runs import before_iteration, interrupted_at

SMALL = {
    "start_from": "pretrained-v2",
    "steps": 200,
    "threads": 1,
    "iteration": {"games": 16, "horizon": 4},
    "evaluation": {"opponents": ["basic"], "count": 1, "deals": 4, "final_deals": 200},
}


@pytest.mark.parametrize(
    ("changes", "rollouts"),
    [
        ({}, "network"),
        ({"opponents": {"self": 1, "snapshots": 1, "basic+pretrained-v2": 1}}, "network"),
        ({"opponents": {"pretrained-v1": 1}}, "copy"),
        ({"start_from": "pretrained-v1"}, "copy"),
        ({"iteration": {"copy_hidden": [8, 8]}}, "copy"),
    ],
)
def test_the_network_plays_out_where_compiled_code_has_every_player(changes, rollouts):
    assert new_config(SMALL | changes).iteration.rollouts == rollouts


def test_it_is_refused_elsewhere():
    with pytest.raises(ValueError, match=r"Set iteration\.rollouts to copy"):
        new_config({"opponents": {"pimc": 1}, "iteration": {"rollouts": "network"}})


def test_a_bids_label_is_the_margin_that_the_network_itself_goes_on_to():
    config = new_config(SMALL | {"opponents": {"pretrained-v2": 1}, "iteration": {"games": 6, "blur": 0.0}})
    learner, bot = IterationLearner(config, SnapshotPool(config.pool), Ranks(), False), make("pretrained-v2")
    load_weights(learner.actor, PolicyFile.load(shipped_file("pretrained-v2")), config.encoding)
    models, decisions = learner._models(), learner._decisions
    decisions.play(models[0], NO_TEACHER, bot, seed=1)
    part = decisions._valued(np.arange(6), RolloutPlayers(models, NO_TEACHER), seed=1)
    rows = np.flatnonzero((part.stage == 0) & (part.code == LEARNER))
    assert len(rows) > 3
    for row in rows:
        for encoded in np.flatnonzero(part.mask[row]):
            deal = deal_from(decisions.positions.reshape(-1), row)
            side = deal.to_act % 2
            deal.apply(Views([deal.view(deal.to_act)]).absolute([encoded], config.encoding)[0])
            while not deal.is_over:
                deal.apply(bot.act(deal.view(deal.to_act)))
            assert part.worth[row, encoded] == deal.scores[side] - deal.scores[1 - side]


def test_a_fine_tune_is_measured_against_its_start_and_resumes_to_the_same_weights(tmp_path):
    whole = train(tmp_path / "whole", SMALL, quiet=True)
    assert list(whole.margins) == ["basic", "its start"] and whole.margins["its start"].ci95[1] > 0
    assert "margin/its start" in RunFolder(tmp_path / "whole").read_metrics()[-1]
    with interrupted_at(1):
        train(tmp_path / "cut", SMALL, quiet=True)
    assert train(tmp_path / "cut", resume=True, quiet=True).policy.read_bytes() == whole.policy.read_bytes()


def spoil(session):
    with torch.no_grad():
        session.learner.actor.trump_actions.weight.neg_()


@pytest.mark.parametrize("episode", ["deal", "match"])
def test_a_network_that_ends_worse_is_not_handed_back(episode, tmp_path):
    with before_iteration(1, spoil):
        result = train(tmp_path, SMALL | {"episode": episode}, quiet=True)
    assert "policy is therefore its start" in result.margins["basic"].cautions[0]
    assert head_to_head(tmp_path, "pretrained-v2", deals=50).variance_removed == 1
    assert head_to_head(tmp_path / "last.safetensors", "pretrained-v2", deals=50).ci95[1] < 0
    assert train(tmp_path, resume=True, quiet=True).margins == result.margins and not list(tmp_path.glob("kept-*"))


def test_a_run_against_someone_else_may_lose_to_its_start(tmp_path):
    with before_iteration(1, spoil):
        result = train(tmp_path, SMALL | {"opponents": {"basic": 1}}, quiet=True)
    assert result.margins["its start"].ci95[1] < 0 and not result.margins["basic"].cautions
