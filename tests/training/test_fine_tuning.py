"""Going on from a policy: who plays the deals out, and what happens if the result is worse."""

import json
from dataclasses import replace

import pytest
import torch

from belote_agents import head_to_head
from belote_agents.networks.policy_file import PolicyFile
from belote_training import train
from belote_training.run.checkpoint import load_checkpoint
from belote_training.run.folder import RunFolder
from belote_training.run.new_runs import new_config
from belote_training.run.settings import merge
from belote_training.seed_runs import spread_cautions, spreads_of
from tiny_runs import before_iteration, interrupted_at, tiny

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
        ({"opponents": {"pretrained-v1": 1}}, "small"),
        ({"start_from": "pretrained-v1"}, "small"),
        ({"iteration": {"rollout_hidden": [8, 8]}}, "small"),
    ],
)
def test_the_network_plays_out_where_compiled_code_has_every_player(changes, rollouts):
    assert new_config(SMALL | changes).iteration.rollouts == rollouts


def test_it_is_refused_elsewhere():
    with pytest.raises(ValueError, match=r"Set iteration\.rollouts to small"):
        new_config({"opponents": {"pimc": 1}, "iteration": {"rollouts": "network"}})


def test_a_policy_goes_on_to_every_rule_with_no_move_changed_and_resumes_to_the_same_weights(tmp_path):
    stages = {"rollouts": "mixed", "teacher_steps": 60, "variants": {"no_trump=true": 0.5}, "single_deals": 0.5}
    settings = merge(SMALL, {"rules": "colver", "episode": "match", "network": {"encoding": "situated"}})
    settings = merge(settings, {"iteration": stages, "evaluation": {"final_deals": 8}})
    with before_iteration(0, lambda session: session.policy().save(tmp_path / "first.safetensors")):
        train(tmp_path / "whole", settings, quiet=True)
    first = PolicyFile.load(tmp_path / "first.safetensors")
    assert first.encoding.name == "situated" and [rules.no_trump for rules in first.variants] == [True]
    assert head_to_head(tmp_path / "first.safetensors", "pretrained-v2", matches=5, rules="colver").win_rate == 0.5
    with interrupted_at(2):
        train(tmp_path / "cut", settings, quiet=True)
    train(tmp_path / "cut", resume=True, quiet=True)
    whole, cut = (load_checkpoint(tmp_path / name / "checkpoint.safetensors").tensors for name in ("whole", "cut"))
    assert whole["learner/games1/chances"].numel() and all(torch.equal(whole[name], cut[name]) for name in whole)


def test_a_fine_tune_is_measured_against_its_start_and_resumes_to_the_same_weights(tmp_path):
    whole = train(tmp_path / "whole", SMALL, quiet=True)
    assert list(whole.margins) == ["basic", "its start"] and whole.margins["its start"].ci95[1] > 0
    assert "margin/its start" in RunFolder(tmp_path / "whole").read_metrics()[-1]
    with interrupted_at(1):
        train(tmp_path / "cut", SMALL, quiet=True)
    assert train(tmp_path / "cut", resume=True, quiet=True).policy.read_bytes() == whole.policy.read_bytes()


@pytest.mark.parametrize("learn", ["both", "play"])
def test_a_policy_that_learned_matches_goes_on_in_matches(learn, tmp_path):
    changes = {"episode": "match", "learn": learn, "network": {"encoding": "situated"}}
    train(tmp_path, merge(SMALL, changes | {"evaluation": {"final_deals": 8}}), quiet=True)
    last = tmp_path / "last.safetensors"
    assert new_config({"start_from": str(last if last.exists() else tmp_path)}).episode == "match"


@pytest.mark.parametrize("learner", ["iteration", "native", "sb3"])
def test_every_learner_starts_from_the_newest_shipped_policy(learner, tmp_path):
    settings = tiny(learner, start_from="pretrained", steps=100)
    settings = {name: value for name, value in settings.items() if name not in ("network", "warm_start")}
    train(tmp_path, settings, quiet=True)
    assert PolicyFile.load(tmp_path / "policy.safetensors").encoding.name == "situated"


def spoil(session):
    with torch.no_grad():
        session.learner.actor.trump_actions.weight.neg_()


@pytest.mark.parametrize("episode", ["deal", "match"])
def test_a_network_that_ends_worse_is_not_handed_back(episode, tmp_path):
    with before_iteration(1, spoil):
        result = train(tmp_path, merge(SMALL, {"episode": episode, "evaluation": {"deals": 200}}), quiet=True)
    assert "policy is therefore its start" in result.margins["basic"].cautions[0]
    assert head_to_head(tmp_path, "pretrained-v2", deals=50).variance_removed == 1
    assert head_to_head(tmp_path / "last.safetensors", "pretrained-v2", deals=50).ci95[1] < 0
    assert head_to_head(tmp_path / "best.safetensors", "pretrained-v2", deals=50).variance_removed == 1
    assert result.trained["its start"].ci95[1] < result.margins["its start"].margin == 0
    assert spreads_of([result, replace(result, trained={})])["basic"].lowest == result.trained["basic"].margin
    assert "handed back its start" in spread_cautions({1: result})[0]
    assert json.loads((tmp_path / "result.json").read_text())["trained"].keys() == result.margins.keys()
    assert train(tmp_path, resume=True, quiet=True).margins == result.margins and not list(tmp_path.glob("kept-*"))


def test_a_run_against_someone_else_may_lose_to_its_start(tmp_path):
    with before_iteration(1, spoil):
        result = train(tmp_path, SMALL | {"opponents": {"basic": 1}}, quiet=True)
    assert result.margins["its start"].ci95[1] < 0 and not result.margins["basic"].cautions
