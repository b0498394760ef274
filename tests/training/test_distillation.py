"""A run can start from any agent, by way of a network that imitates it."""

import json

import numpy as np
import pytest
import torch

from belote_agents import make, save_policy
from belote_agents.networks.policy_file import PolicyFile
from belote_app.commands.train import describe
from belote_env import Deal, Encoding, Views
from belote_training import exploit, train
from belote_training.best_response import settings_against
from belote_training.run.folder import RunFolder
from belote_training.run.new_runs import new_config
from tiny_runs import LEARNERS, interrupted_at, tiny

# It plays only once it has been told that a game begins.
FOLLOWER = """
class Last:
    def reset(self):
        self.pick = -1

    def act(self, view):
        return view.legal_actions()[self.pick]
"""


def agreement(one, other):
    views = []
    for seed in range(30):
        deal = Deal.from_seed(seed)
        while not deal.is_over:
            views += [deal.view(deal.to_act)] * (len(deal.legal_actions()) > 1)
            deal.apply(other.act(deal.view(deal.to_act)))
    return np.mean(one.act_batch(Views(views)) == [other.act(view) for view in views])


def test_the_start_makes_the_agents_moves_and_the_result_says_how_far_it_trails(tmp_path):
    settings = tiny("iteration", start_from="heuristic", distil_share=400.0, steps=100, evaluation={"final_deals": 300})
    result = train(tmp_path, settings | {"network": {"kind": "suits", "hidden": [64, 64, 32]}}, quiet=True)
    assert agreement(make(str(tmp_path / "start.safetensors")), make("heuristic")) > 0.75
    assert result.distilled.deals == 300 and result.distilled.margin > -20  # Untrained, it loses over 50.
    assert json.loads((tmp_path / "result.json").read_text())["distilled"]["margin"] == result.distilled.margin
    assert f"scores {result.distilled.margin:+.1f}" in describe(result)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_bot_that_follows_its_game_is_distilled_and_a_resume_repeats_the_run(learner, tmp_path):
    (file := tmp_path / "follower.py").write_text(FOLLOWER)
    settings = tiny(learner, start_from=f"py:{file}:Last", steps=300)
    whole = train(tmp_path / "whole", settings, allow_code=True, quiet=True)
    with interrupted_at(1):
        train(tmp_path / "cut", settings, allow_code=True, quiet=True)
    resumed = train(tmp_path / "cut", resume=True, quiet=True)
    assert (resumed.distilled, resumed.margins) == (whole.distilled, whole.margins) and "its start" in whole.margins


def test_a_policy_goes_into_another_network_if_asked(tmp_path):
    settings = tiny("iteration", start_from="pretrained-v1", learn="play", steps=100)
    with pytest.raises(ValueError, match="set distil_share"):
        train(tmp_path, settings)
    train(tmp_path, settings | {"distil_share": 0.25}, quiet=True)
    start = PolicyFile.load(tmp_path / "start.safetensors")
    assert (start.architecture.hidden, start.learned) == ((16,), "play")


def test_the_strains_of_a_file_that_was_saved_with_no_rules_are_asked_for(tmp_path):
    encoding = Encoding(game="contree")
    agent = str(save_policy(torch.nn.Linear(encoding.size, encoding.num_actions), tmp_path / "mine.onnx", encoding))
    with pytest.raises(ValueError, match="--rules contree"):
        settings_against(agent)
    assert not new_config(settings_against(agent, {"rules": "contree,no_trump=false"})).game_rules.no_trump


def test_exploit_starts_from_an_imitation_of_an_onnx_policy_and_gives_no_advice_that_it_refuses(tmp_path, capsys):
    model = torch.nn.Linear(512, 37)
    with torch.no_grad():
        model.bias[32] = 100  # It always passes, which brings a warning with advice.
    save_policy(model, agent := tmp_path / "mine.onnx", Encoding(), rules="ffb")
    settings = {"minutes": 0.02, "threads": 1, "iteration": {"games": 16}}
    settings["evaluation"] = {"count": 1, "deals": 10, "final_deals": 10}
    result = exploit(agent, tmp_path / "run", settings, search_deals=0)
    assert RunFolder(tmp_path / "run").read_config().start_from == str(agent) and result.rules == "ffb"
    assert result.distilled.deals == 10 and "--opponent" not in capsys.readouterr().err
    assert "start_from" not in settings_against("heuristic")
