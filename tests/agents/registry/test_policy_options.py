"""`FILE:temperature=1` samples wherever a spec is read."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from agent_positions import views
from belote_agents import head_to_head, make
from belote_agents.networks.policy import read_policy
from belote_agents.networks.pretrained import shipped_file
from belote_agents.registry.making import load_policy
from belote_agents.registry.specs import PolicySpec, policy_file_of, policy_path, policy_spec, split_spec
from sample_policies import small_policy


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("run").mkdir()
    small_policy().save("run/policy.safetensors")
    shutil.copy(Path(__file__).parents[2] / "data" / "formats" / "policy-v1.onnx", "mine.onnx")


def choices(agent):
    return agent.act_batch(views(16)).tolist()


def test_a_copy_of_a_shipped_policy_samples_as_that_does():
    shutil.copy(shipped_file("pretrained-v2"), "copy.safetensors")
    sampled = choices(make("copy.safetensors:temperature=2", 7))
    assert sampled == choices(make("pretrained-v2:temperature=2", 7)) != choices(make("copy.safetensors", 7))


@pytest.mark.parametrize("name", ["run", "run/", "run/policy.safetensors", "mine.onnx"])
def test_the_temperature_scales_the_scores(name):
    plain, warm = (make(spec).probabilities(views(4)) for spec in (name, f"{name}: Temperature = 2"))
    np.testing.assert_allclose(warm, np.sqrt(plain) / np.sqrt(plain).sum(axis=1, keepdims=True), atol=1e-5)
    assert choices(make(f"{name}:temperature=0")) == choices(make(name))


@pytest.mark.parametrize("spec", ["run:temperature=9", "basic+mine.onnx:temperature=9", "run:temperature=9+basic"])
def test_a_contest_samples_and_repeats(spec):
    result = head_to_head(spec, "basic", deals=20)
    assert result.margin == head_to_head(spec, "basic", deals=20).margin
    assert result.margin != head_to_head(spec.replace(":temperature=9", ""), "basic", deals=20).margin
    assert "temperature=9" in result.bots[0].spec and all("temperature=9" in name for name in result.sha256)


def test_a_policy_that_was_read_keeps_its_options_when_its_file_is_gone():
    policy, expected = read_policy(Path("mine.onnx")), choices(load_policy("mine.onnx:temperature=9", seed=3))
    Path("mine.onnx").unlink()
    assert choices(load_policy("mine.onnx:temperature=9", seed=3, policy=policy)) == expected


def test_options_are_told_from_pairs_bots_and_odd_names():
    assert policy_spec("run:temperature=1") == PolicySpec(Path("run/policy.safetensors"), {"temperature": 1.0})
    assert split_spec("run:temperature=1+mine.onnx:temperature=2") == ["run:temperature=1", "mine.onnx:temperature=2"]
    for name in ("pimc", "py", "run:temperature=1"):
        Path(name).touch()
    assert policy_path("pimc:worlds=2") is None and policy_path("py:Bot") is None
    assert policy_spec("run:temperature=1") == PolicySpec(Path("run:temperature=1"), {})


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("run:temprature=1", "Did you mean 'temperature'"),
        ("run:temperature", "must be a number"),
        ("run:temperature=0,5", "Unknown run option '5'"),
        ("run:temperature=-1", "zero or more"),
        ("run:temperature=nan", "zero or more"),
        ("run:temperature=1,temperature=2", "appears twice"),
        ("gone.onnx:temperature=1", "no policy file 'gone.onnx'"),
    ],
)
def test_a_bad_option_is_refused(spec, message):
    for use in (make, lambda spec: head_to_head(spec, "basic", deals=1)):
        with pytest.raises(ValueError, match=message):
            use(spec)


def test_a_misspelt_option_is_refused_where_only_the_weights_are_read():
    with pytest.raises(ValueError, match="Unknown run option"):
        policy_file_of("run:worlds=3", "classic")
