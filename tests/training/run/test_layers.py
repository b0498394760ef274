"""A setting changes what it names and nothing else, and one that would change nothing is refused."""

import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from belote_app.commands.training_options import gather_settings
from belote_env.game.rules import read_rules
from belote_training import best_response
from belote_training.run.folder import RunFolder
from belote_training.run.new_runs import new_config
from belote_training.run.settings import by_dotted_name, given_settings
from sample_policies import small_policy

ROOT = Path(__file__).parents[3]
STORED = sorted(ROOT.glob("tests/data/*/run-*/config.toml"))
NATIVE = {"learner": "native"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replace(small_policy(scores=True), rules=read_rules("ffb,target=300")).save("matches")
    small_policy(learned="bidding", fallback="basic-v1").save("bidder")


def config_of(settings):
    return new_config(given_settings(settings))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ppo": {"learning_rate": 0.0003}}, "ppo.learning_rate .* Add --learner native"),
        ({"warm_start": {"teacher": "basic"}, "network": {"hidden": [8]}}, "Add --learner native"),
        ({"network": {"critic_hidden": [8]}}, "Add --learner native"),
        ({"learner": "sb3", "iteration": {"games": 8}}, "--learner iteration"),
        ({"pool": {"size": 2}}, "Give snapshots a weight"),
        ({**NATIVE, "opponents": {"self": 1, "snapshots": 0}, "pool": {"every": 0.5}}, "Give snapshots a weight"),
        ({"fixed": "heuristic"}, "Add --learn bidding"),
        ({"learn": "bidding", "iteration": {"blur": 1.0}}, "Set iteration.bid_blur"),
        ({"learn": "play", "iteration": {"bid_blur": 1.0}}, "Set iteration.blur"),
        ({"iteration": {"teacher": "basic", "guided_steps": 0, "teacher_steps": 0}}, "the teacher never plays"),
        ({**NATIVE, "warm_start": {"share": 0, "teacher": "basic"}}, "there is no warm start"),
        ({**NATIVE, "warm_start": {"share": 1}, "ppo": {"learning_rate": 0.1}}, "takes the whole budget"),
        ({**NATIVE, "start_from": "matches", "warm_start": {"teacher": "basic"}}, "has no teacher"),
        ({**NATIVE, "warm_start": {"teacher": "pretrained:temperature=2"}}, "temperature=2 would change nothing"),
        ({"start_from": "pretrained:temperature=2"}, "temperature=2 would change nothing"),
        ({"start_from": "pretrained", "network": {"hidden": [256, 256]}}, "network.hidden is"),
        ({"network": {"hidden": [128, 128]}}, "add --network mlp"),
        ({"network": {"encoding": "compact"}}, "add --network mlp"),
    ],
)
def test_a_setting_that_would_not_be_read_is_refused_with_the_flag_to_add(settings, message):
    with pytest.raises(ValueError, match=message):
        config_of(settings)


@pytest.mark.parametrize("learner", ["iteration", "native", "sb3"])
@pytest.mark.parametrize(
    "typed",
    ["device=cuda", "episode=match", "rules=ffb", "network.hidden=8,16,8", "network.suit_order=trump_first"],
)
def test_one_setting_changes_no_other(learner, typed):
    before, after = (
        by_dotted_name(config_of(gather_settings(None, {"learner": learner}, each)).model_dump())
        for each in ([], [typed])
    )
    assert [key for key in before | after if before.get(key) != after.get(key)] == [typed.partition("=")[0]]


def test_one_weight_leaves_the_other_opponents():
    usual = config_of({}).opponents
    assert config_of(gather_settings(None, {}, ["opponents.basic=2"])).opponents == usual | {"basic": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps = 2.000", "could mean 2 or 2000"),
        ("[evaluation]\nfinal_deals = 20.000", "could mean 20 or 20000"),
        ('[network]\nkind = "mlp"\nhidden = [1.000]', "could mean 1 or 1000"),
        ('[network]\nkind = "mlp"\nhidden = [1,500]', "Write 1500 for one"),
        ("[rules]\ntarget = 1.000", "could mean 1 or 1000"),
    ],
)
def test_doubtful_thousands_in_a_file_are_refused(text, message):
    Path("mine.toml").write_text(text)
    with pytest.raises(ValueError, match=message):
        config_of("mine.toml")


@pytest.mark.parametrize(
    ("changes", "rules", "episode"),
    [
        ({}, "ffb,target=300", "match"),
        ({"rules": "target=500"}, "ffb,target=500", "match"),
        ({"rules": {"target": 500}}, "ffb,target=500", "match"),
        ({"rules": "standard,target=300", "episode": "deal"}, "target=300", "deal"),
    ],
)
def test_a_policy_brings_its_task_to_a_run_and_to_its_best_response(changes, rules, episode):
    configs = [
        config_of({"start_from": "matches", **changes}),
        config_of(best_response.settings_against("matches", changes)),
        config_of(best_response.settings_against("basic+matches", changes)),
        config_of(best_response.settings_against("matches", {"network": {"kind": "suits"}, **changes})),
    ]
    assert [config.start_from for config in configs] == ["matches", "matches", "basic+matches", None]
    for config in configs:
        assert (config.game_rules, config.episode) == (read_rules(rules), episode)
        assert config_of(tomllib.loads(config.to_toml())) == config


def test_a_pair_with_two_tasks_is_exploited_only_under_a_chosen_one():
    with pytest.raises(ValueError, match="differ in their rules"):
        best_response.exploit("bidder+matches", "run")


def test_a_policy_that_learned_one_part_goes_on_with_it():
    config = config_of({"start_from": "bidder"})
    assert (config.learn, config.fixed) == ("bidding", "basic-v1")
    assert config_of({"start_from": "bidder", "fixed": "random"}).fixed == "random"


@pytest.mark.parametrize("file", STORED, ids=lambda file: "-".join(file.parts[-3:-1]))
def test_a_stored_runs_settings_repeat_it(file):
    assert config_of(gather_settings(file, {}, None)).settings() == RunFolder(file.parent).read_config().settings()
    with pytest.raises(ValueError, match="fixed would change nothing"):
        config_of(gather_settings(file, {"fixed": "random"}, None))


def test_the_one_blur_of_version_1_settings_still_applies_to_bids():
    stages = config_of(ROOT / "tests/data/formats/run-v2-iteration/config.toml").iteration
    assert stages.blur == stages.bid_blur == 2.0


def test_the_former_names_of_the_small_network_still_open():
    Path("mine.toml").write_text('[iteration]\nrollouts = "copy"\ncopy_hidden = [8, 4]')
    stages = config_of("mine.toml").iteration
    assert (stages.rollouts, stages.rollout_hidden) == ("small", [8, 4])


def test_a_flag_may_leave_the_defaults_in_a_runs_settings_unread():
    Path("config.toml").write_text(config_of(NATIVE).to_toml())
    assert config_of(gather_settings(Path("config.toml"), {"opponents": {"self": 1}}, None)).opponents == {"self": 1}
    with pytest.raises(ValueError, match="Add --learner native"):
        config_of(gather_settings(Path("config.toml"), {"learner": "iteration"}, None))


@pytest.mark.parametrize("file", sorted(ROOT.glob("training/configs/*.toml")), ids=lambda file: file.stem)
def test_a_committed_config_is_read_whole(file):
    written = by_dotted_name(tomllib.loads(file.read_text(encoding="utf-8")))
    assert written.items() <= by_dotted_name(config_of(file).settings()).items()
