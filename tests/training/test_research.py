"""What a researcher can ask of any learner, and what a run reports."""

import json

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from belote_agents import make
from belote_agents.arena import head_to_head
from belote_agents.networks.policy_file import PolicyFile
from belote_training import exploit, train
from belote_training.run.evaluation import Margin, final_seed, selection_seed
from belote_training.run.folder import RunFolder
from belote_training.seed_runs import spread, train_seeds
from tiny_runs import LEARNERS, before_iteration, interrupted_at, tiny, train_tiny

NETWORK = """
from torch import nn


class Net(nn.Sequential):
    def __init__(self, inputs, outputs, hidden):
        super().__init__(nn.Linear(inputs, hidden[0]), nn.Tanh(), nn.Linear(hidden[0], outputs))
"""
SPY = """
from pathlib import Path


class Spy:
    def act(self, view):
        with Path(__file__).with_name("phases.txt").open("a") as notes:
            notes.write(view.phase + "\\n")
        return view.legal_actions()[-1]
"""


@pytest.fixture(scope="module", params=LEARNERS)
def learner(request):
    return request.param


@pytest.fixture(scope="module")
def run(learner, tmp_path_factory):
    folder = RunFolder(tmp_path_factory.mktemp("run"))
    train_tiny(folder.path, learner, rules="ffb", evaluation={"count": 4})
    return folder


@pytest.fixture
def spy(tmp_path):
    (tmp_path / "spy.py").write_text(SPY)
    return f"py:{tmp_path / 'spy.py'}:Spy"


def test_reloading_a_saved_policy_reproduces_its_logged_margin(run):
    config, logged = run.read_config(), [row["margin/basic"] for row in run.read_metrics() if "margin/basic" in row]
    final = json.loads(run.result_file.read_text())["margins"]["basic"]

    def margin(path, deals, seed):
        return head_to_head(str(path), "basic", deals=deals, seed=seed, rules="ffb").margin

    assert len(logged) == 4 and selection_seed(config) != final_seed(config)
    assert margin(run.policy_file, 8, selection_seed(config)) == logged[-1]
    assert margin(run.best_file, 8, selection_seed(config)) == max(logged)
    assert margin(run.policy_file, final["deals"], final_seed(config)) == final["margin"]


def test_tensorboard_and_the_csv_file_agree(run):
    board, rows = EventAccumulator(str(run.tensorboard)).Reload(), run.read_metrics()
    for name in ("margin/basic", "thrown_in_rate", "take_rate_round_one", "entropy", "policy_loss"):
        logged = {row["steps"]: row[name] for row in rows if name in row}
        assert logged and {event.step: event.value for event in board.Scalars(name)} == pytest.approx(logged)


def test_a_run_holds_no_pickles_and_its_policy_names_its_rules(run):
    assert {path.suffix for path in run.path.glob("[!.]*.*")} == {".toml", ".safetensors", ".csv", ".json"}
    assert PolicyFile.load(run.policy_file).rules.to_json() == "ffb"


@pytest.mark.parametrize(("bias", "warned"), [(50, True), (-50, False)])
def test_a_policy_that_always_passes_is_warned_about(learner, bias, warned, tmp_path, capsys):
    with before_iteration(0, lambda session: session.learner.actor.state_dict()["layers.1.bias"][32].fill_(bias)):
        train_tiny(tmp_path, learner, steps=100)
    assert ("collapsing into passing" in capsys.readouterr().err) == warned


def test_a_run_with_no_self_play_is_warned_too_but_not_told_to_add_opponents(tmp_path, capsys):
    with before_iteration(0, lambda session: session.learner.actor.state_dict()["layers.1.bias"][32].fill_(50)):
        train_tiny(tmp_path, "native", steps=100, opponents={"basic": 1})
    assert "collapsing into passing" in (said := capsys.readouterr().err) and "--opponent" not in said


@pytest.mark.parametrize(
    ("learn", "fixed_phase", "untouched"), [("bidding", "playing", slice(32)), ("play", "bidding", slice(32, 37))]
)
def test_one_part_is_learned_over_a_fixed_agent(learner, learn, fixed_phase, untouched, spy, tmp_path):
    result = train_tiny(tmp_path / "run", learner, steps=200, learn=learn, fixed=spy, allow_code=True)
    policy = PolicyFile.load(result.policy)
    assert set((tmp_path / "phases.txt").read_text().split()) == {fixed_phase}
    assert policy.learned == learn and np.abs(policy.weights["layers.1.bias"]).max() > 1e-4
    assert np.abs(policy.weights["layers.1.bias"][untouched]).max() < 1e-4


@pytest.mark.parametrize("role", ["opponents", "partners"])
def test_any_agent_can_be_seated(learner, role, spy, tmp_path):
    seated = {role: {spy: 1}}
    with pytest.raises(ValueError, match="--allow-code"):
        train_tiny(tmp_path / "run", learner, **seated)
    assert not (tmp_path / "run").exists()
    train_tiny(tmp_path / "run", learner, steps=100, allow_code=True, **seated)
    assert set((tmp_path / "phases.txt").read_text().split()) == {"bidding", "playing"}


def test_a_custom_network_trains_and_plays_only_with_permission(learner, tmp_path):
    (tmp_path / "mine.py").write_text(NETWORK)
    network = {"kind": f"{tmp_path / 'mine.py'}:Net"}
    with pytest.raises(ValueError, match="--allow-code"):
        train_tiny(tmp_path / "run", learner, network=network)
    result = train_tiny(tmp_path / "run", learner, steps=300, network=network, allow_code=True)
    with pytest.raises(ValueError, match="--allow-code"):
        make(result.policy)
    with pytest.raises(ValueError, match="--allow-code"):
        train(tmp_path / "run", resume=True)
    seed = final_seed(RunFolder(tmp_path / "run").read_config())
    again = head_to_head(str(result.policy), "basic", deals=16, seed=seed, allow_code=True)
    assert again.margin == result.margins["basic"].margin


def test_a_deal_policy_can_start_a_match_run_and_is_kept_while_the_rest_warms_up(learner, run, tmp_path):
    settings = {"start_from": str(run.path), "episode": "match", "warm_start": {"share": 1}}
    start = PolicyFile.load(run.policy_file)
    trained = PolicyFile.load(train_tiny(tmp_path / "run", learner, steps=1, **settings).policy)
    assert trained.encoding.scores
    assert np.array_equal(
        trained.weights["layers.0.weight"][:, : start.encoding.size], start.weights["layers.0.weight"]
    )
    with pytest.raises(ValueError, match=r"network.hidden is \[16\]"):
        train_tiny(tmp_path / "wider", learner, start_from=str(run.path), network={"hidden": [32]})


def test_a_best_response_starts_from_the_policy_and_meets_it_alone(learner, run, tmp_path):
    settings = {
        name: value for name, value in tiny(learner, steps=200).items() if name not in ("opponents", "network", "pool")
    }
    settings["evaluation"] = {"count": 1, "deals": 4, "final_deals": 8}
    result, agent = exploit(run.path, tmp_path / "run", settings, quiet=True, search_deals=0), str(run.path)
    config = RunFolder(tmp_path / "run").read_config()
    assert (config.opponents, config.start_from, list(result.margins)) == ({agent: 1}, agent, [agent])
    with pytest.raises(ValueError, match="conflict"):
        exploit("basic", tmp_path / "run", resume=True)
    with pytest.raises(ValueError, match="leave the setting opponents out"):
        exploit("basic", tmp_path / "other", tiny(learner))


def test_several_seeds_resume_with_the_settings_of_the_first(tmp_path):
    switches = {"allow_code": False, "quiet": True}
    with interrupted_at(0):
        list(train_seeds(tmp_path, [3, 4], tiny("native", steps=200), resume=False, **switches))
    results = dict(train_seeds(tmp_path, [3, 4], {}, resume=True, **switches))
    configs = [RunFolder(result.policy.parent).read_config() for result in results.values()]
    assert [(config.seed, config.steps) for config in configs] == [(3, 200), (4, 200)]
    with pytest.raises(ValueError, match="seed-4 already exists"):
        list(train_seeds(tmp_path, [5, 4], tiny("native"), resume=False, **switches))
    assert not (tmp_path / "seed-5").exists()


def test_seeds_are_measured_on_the_same_decks(tmp_path):
    settings = tiny("native", steps=1, start_from="pretrained-v1", warm_start={"share": 1})
    del settings["network"]
    first, second = dict(train_seeds(tmp_path, [1, 2], settings, resume=False, allow_code=False, quiet=True)).values()
    assert first.margins == second.margins
    assert spread([first.margins["basic"], second.margins["basic"]]).ci95 == pytest.approx(first.margins["basic"].ci95)


def test_the_spread_uses_students_t():
    found = spread([Margin(margin, (margin, margin), 10) for margin in (10.0, 12.0, 14.0)])
    assert (found.mean, found.deviation, found.lowest, found.highest) == (12, 2, 10, 14)
    assert found.ci95 == pytest.approx((12 - 4.968, 12 + 4.968), abs=1e-3)


def test_training_leaves_the_callers_threads_and_generators_alone(learner, tmp_path):
    threads, generator = torch.get_num_threads(), torch.manual_seed(1).get_state()
    np.random.seed(1)
    train_tiny(tmp_path, learner, steps=200, threads=threads + 1)
    assert torch.get_num_threads() == threads and np.random.random() == np.random.RandomState(1).random()
    assert torch.equal(torch.get_rng_state(), generator)


MODAL = """
import torch

class Net(torch.nn.Linear):
    def __init__(self, inputs, outputs, hidden):
        super().__init__(inputs, outputs)

    def forward(self, inputs):
        assert torch.is_grad_enabled() or not self.training, "it plays with dropout on"
        assert self.training or not torch.is_grad_enabled(), "it learns with dropout off"
        return super().forward(inputs)
"""


def test_a_custom_network_plays_in_eval_mode_and_learns_in_training_mode(learner, tmp_path):
    (tmp_path / "modal.py").write_text(MODAL)
    network = {"kind": f"{tmp_path / 'modal.py'}:Net"}
    assert train_tiny(tmp_path / "run", learner, network=network, allow_code=True).steps >= 700
