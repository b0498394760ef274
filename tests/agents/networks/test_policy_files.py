import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors
import safetensors.numpy

from agent_positions import digest, views
from belote_agents import make
from belote_agents.networks.policy import PolicyAgent
from belote_agents.networks.policy_file import PolicyFile, PolicyFileError
from belote_agents.protocol.agent import act_batch
from sample_policies import small_policy

SAMPLE = Path(__file__).parents[2] / "data" / "formats" / "policy-v1.safetensors"

CUSTOM_NETWORK = """
import pathlib, torch
pathlib.Path(__file__).with_name("imported").touch()

class Net(torch.nn.Module):
    def __init__(self, inputs, outputs, hidden):
        super().__init__()
        self.layers = torch.nn.ModuleList([torch.nn.Linear(inputs, hidden[0]), torch.nn.Linear(hidden[0], outputs)])

    def forward(self, observations):
        return self.layers[1](self.layers[0](observations).relu())
"""


@pytest.fixture
def path(tmp_path):
    small_policy().save(tmp_path / "policy.safetensors")
    return tmp_path / "policy.safetensors"


def edit_header(path, **changes):
    with safetensors.safe_open(path, "numpy") as stored:
        header = json.loads(stored.metadata()["belote"]) | changes
    path.write_bytes(safetensors.numpy.save(safetensors.numpy.load_file(path), {"belote": json.dumps(header)}))


def choices(agent):
    return act_batch(agent, views(16)).tolist()


@pytest.mark.parametrize(("kind", "hidden"), [("mlp", (4, 6)), ("residual", (4, 4, 4))])
def test_a_policy_survives_a_round_trip(kind, hidden, path):
    policy = small_policy(kind, hidden, notes={"steps": 7})
    policy.save(path)
    saved, loaded = path.read_bytes(), PolicyFile.load(path)
    for field in ("architecture", "encoding", "rules", "notes"):
        assert getattr(loaded, field) == getattr(policy, field)
    assert choices(make(path)) == choices(PolicyAgent(policy))
    loaded.save(path)
    assert path.read_bytes() == saved


@pytest.mark.parametrize("suit_order", ["absolute", "trump_first", "sorted"])
def test_probabilities_are_by_absolute_action(suit_order):
    agent = PolicyAgent(small_policy(suit_order=suit_order))
    chances = agent.probabilities(views(16))
    assert np.allclose(chances.sum(axis=1), 1)
    assert not chances[views(16).action_mask() == 0].any()
    assert chances.argmax(axis=1).tolist() == choices(agent)


def test_the_first_format_still_opens_and_plays_the_same():
    assert digest(choices(make(SAMPLE))) == "7d7ae3fb328ca8b5"


def test_a_policy_plays_without_importing_torch():
    script = (
        "import sys, belote_agents, belote_env\n"
        "deal = belote_env.Deal.from_seed(1)\n"
        "deal.apply(belote_agents.make(sys.argv[1]).act(deal.view(deal.to_act)))\n"
        "print(len(deal.actions), 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, SAMPLE], text=True).split() == ["1", "False"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda _: b"", "damaged"),
        (lambda _: b"PK\x03\x04 a zip of pickles", "not a safetensors file"),
        (lambda data: data[:100], "damaged"),
        (lambda data: data[:-1], "damaged"),
        (lambda data: data[:-3] + bytes([data[-3] ^ 1]) + data[-2:], "checksum"),
        (lambda data: data.replace(b'"F32"', b'"I32"', 1), "floating-point"),
        (lambda data: data.replace(b"fallback", b"fallbacc"), "lacks 'fallback'"),
        (lambda _: safetensors.numpy.save({"weight": np.zeros(3)}), "not a belote-env policy"),
        (lambda _: safetensors.numpy.save({"weight": np.zeros(3)}, {"belote": "[]"}), "Cannot load"),
    ],
)
def test_a_damaged_file_is_refused(damage, message, path):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(PolicyFileError, match=message) as refusal:
        make(path)
    assert str(path) in str(refusal.value)


def test_no_flipped_bit_in_the_header_changes_the_play_unnoticed(path):
    data, expected = path.read_bytes(), choices(make(path))
    for at in range(8 + int.from_bytes(data[:8], "little")):
        path.write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
        try:
            agent = make(path)
        except PolicyFileError:
            continue
        assert choices(agent) == expected, data[at - 20 : at + 1]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 3}, "Upgrade belote-env"),
        ({"encoding": {"version": 2}}, "Upgrade belote-env"),
        ({"encoding": {"name": "history", "version": 1}}, "should have shape"),
        ({"architecture": {"kind": "mlp", "hidden": [5]}}, "should have shape"),
        ({"architecture": {"kind": "mlp", "hidden": [4, 4]}}, "should have shape"),
        ({"architecture": {"kind": "transformer", "hidden": [4]}}, "Unknown network"),
        ({"rules": {"contree": True}}, "Unknown rule"),
        ({"learned": "play"}, "learned 'play'"),
    ],
)
def test_a_header_that_cannot_be_run_is_refused(changes, message, path):
    edit_header(path, **changes)
    with pytest.raises(PolicyFileError, match=message):
        make(path)


def test_weights_that_are_not_finite_are_never_saved():
    policy = small_policy()
    policy.weights["layers.0.bias"][0] = np.nan
    with pytest.raises(ValueError, match="not finite"):
        PolicyFile(policy.weights, policy.architecture, policy.encoding, policy.rules)


@pytest.mark.parametrize(("learned", "pair"), [("bidding", "{}+basic"), ("play", "basic+{}")])
def test_a_fallback_plays_the_part_that_was_not_learned(learned, pair, path):
    expected = choices(make(pair.format(path)))
    small_policy(learned=learned, fallback="basic-v1").save(path)
    assert choices(make(path)) == expected


@pytest.mark.parametrize("fallback", ["py:{}:Net", "basic+py:{}:Net", "basic:x+py:{}:Net", "cmd:true", "oracle-v1", 3])
def test_a_fallback_cannot_name_code_or_a_cheat(fallback, path):
    source = path.with_name("net.py")
    source.write_text(CUSTOM_NETWORK)
    edit_header(path, learned="play", fallback=fallback if fallback == 3 else fallback.format(source))
    with pytest.raises(ValueError, match=r"not a built-in bot|takes no options|cheats"):
        make(path, allow_code=True, allow_cheating=True)
    assert not path.with_name("imported").exists()


def test_a_custom_network_runs_only_after_opting_in(path):
    expected, source = choices(make(path)), path.with_name("net.py")
    source.write_text(CUSTOM_NETWORK)
    small_policy(f"{source}:Net").save(path)
    with pytest.raises(ValueError, match="allow-code"):
        make(path)
    assert not path.with_name("imported").exists()
    assert choices(make(path, allow_code=True)) == expected
    edit_header(path, architecture={"kind": f"{source}:Net", "hidden": [5]})
    with pytest.raises(PolicyFileError, match="do not fit"):
        make(path, allow_code=True)
