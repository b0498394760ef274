import tomllib

import pytest

from belote_training import train
from belote_training.run.new_runs import new_config
from belote_training.run.settings import build_config, read_settings, validate
from tiny_runs import LEARNERS, train_tiny


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("kind", ["mlp", "residual", "suits"])
@pytest.mark.parametrize("rules", ["standard", "contree"])
def test_the_defaults_are_valid_and_survive_saving(learner, kind, rules):
    config = build_config({"learner": learner, "network": {"kind": kind}, "rules": rules})
    assert validate(tomllib.loads(config.to_toml())).settings() == config.settings()


def test_sections_merge_while_agent_tables_and_the_budget_are_replaced():
    usual = build_config({"learner": "native"})
    config = build_config({"learner": "native", "steps": 5, "ppo": {"clip": 0.1}, "opponents": {"random": 2}})
    assert (config.minutes, config.steps, config.opponents) == (None, 5, {"random": 2})
    assert (config.ppo.clip, config.ppo.games) == (0.1, usual.ppo.games)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"minuts": 1}, "Did you mean 'minutes'"),
        ({"ppo": {"learningrate": 0.1}}, "Did you mean 'learning_rate'"),
        ({"learning_rate": 0.1}, r"ppo\.learning_rate"),
        ({"ppo": {"minutes": 1}}, r"put minutes above the first \[table\]"),
        ({"learner": "sb4"}, "Did you mean 'sb3'"),
        ({"network": {"kind": "suits", "hidden": [8, 8]}}, "as in 96,256,64"),
        ({"network": {"kind": "suits", "encoding": "compact"}}, "reads the per_suit or situated encoding"),
        ({"iteration": {"teacher": "pimc"}}, "teacher must be random, basic or heuristic"),
        ({"minutes": 0}, "minutes.*greater than 0"),
        ({"minutes": float("nan")}, "minutes.*finite"),
        ({"minutes": 1, "steps": 5}, "minutes or in steps"),
        ({"seed": True}, "seed.*integer"),
        ({"steps": 1.5}, "steps.*integer"),
        ({"version": 99, "novelty": 1}, "Upgrade belote-env"),
        ({"rules": {"must_undertrumps": False}}, "Did you mean 'must_undertrump'"),
        ({"opponents": {"basic": 0}}, "weight above zero"),
        ({"opponents": {"basic": -1}}, "opponents.basic"),
        ({"opponents": {"heuristik": 1}}, "Did you mean 'heuristic'"),
        ({"opponents": {"snapshot": 1}}, "snapshots"),
        ({"opponents": {"oracle": 1}}, "cheats"),
        ({"network": {"kind": "resnet"}}, "Unknown network"),
        ({"network": 3}, "network"),
        ({"start_from": "basik"}, "Did you mean 'basic'"),
        ({"start_from": "oracle"}, "cheats"),
        ({"start_from": "py:mine.py:Bot"}, "allow.code"),
        ({"distil_share": 0.5}, "Add --start-from"),
        ({"checkpoint_seconds": 61}, "checkpoint_seconds"),
    ],
)
def test_a_bad_setting_is_named_and_leaves_no_folder(settings, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        train(tmp_path / "run", settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("learner", LEARNERS)
def test_an_unknown_device_is_refused(learner, tmp_path):
    with pytest.raises(ValueError, match="Unknown device 'gpu'"):
        train_tiny(tmp_path / "run", learner, device="gpu")
    assert not (tmp_path / "run").exists()


def test_a_whole_number_may_be_written_with_an_exponent():
    assert build_config(tomllib.loads("steps = 1e6")).steps == 1_000_000


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_bytes("seed = 4  # café\r\n[ppo]\r\nclip = 0.1\r\n".encode("utf-8-sig"))
    assert read_settings(path) == {"seed": 4, "ppo": {"clip": 0.1}}


@pytest.mark.parametrize(
    ("content", "message"), [(b"seed = 1\nseed 2", "line 2"), ("seed = 1".encode("utf-16"), "UTF-8")]
)
def test_an_unreadable_file_is_named(content, message, tmp_path):
    (tmp_path / "settings.toml").write_bytes(content)
    with pytest.raises(ValueError, match=f"settings.toml.*{message}"):
        read_settings(tmp_path / "settings.toml")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ("iteration", "suits", "per_suit")),
        ({"device": "cuda"}, ("iteration", "suits", "per_suit")),
        ({"network": {"hidden": [128, 256, 96]}}, ("iteration", "suits", "per_suit")),
        ({"network": {"suit_order": "trump_first"}}, ("iteration", "suits", "per_suit")),
        ({"iteration": {"teacher": "basic"}}, ("iteration", "suits", "per_suit")),
        ({"opponents": {"snapshots": 1}, "pool": {"size": 2}}, ("iteration", "suits", "per_suit")),
        ({"network": {"kind": "mine.py:Net"}}, ("iteration", "mine.py:Net", "compact")),
        ({"learner": "native", "device": "cuda"}, ("native", "mlp", "compact")),
        ({"learner": "native", "network": {"kind": "residual"}}, ("native", "residual", "compact")),
        ({"learner": "sb3", "network": {"kind": "suits"}}, ("sb3", "suits", "per_suit")),
    ],
)
def test_only_the_settings_that_name_them_choose_the_learner_and_the_network(settings, expected):
    config = new_config(settings)
    assert (config.learner, config.network.kind, config.network.encoding) == expected
    assert new_config(tomllib.loads(config.to_toml())).settings() == config.settings()
