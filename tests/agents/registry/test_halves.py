"""A policy that learned one part plays beside the half that it learned with, or is refused."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from agent_positions import digest, views
from belote_agents import head_to_head, make
from belote_agents.networks.fallback import LeftOut
from belote_agents.networks.policy import carry, custom_networks, read_policy
from belote_agents.networks.policy_file import PolicyFileError
from belote_agents.protocol.agent import act_batch
from belote_agents.registry import built_ins
from belote_agents.registry.contents import file_hash, file_hashes
from belote_agents.registry.halves import fallback_for
from belote_agents.registry.making import make_part
from belote_agents.registry.specs import searches, split_spec
from belote_agents.table.advisers import Adviser
from belote_env import Rules
from belote_env.storage.tensors import write_tensors
from sample_policies import small_policy

FORMATS = Path(__file__).parents[2] / "data" / "formats"
LAST = "class Last:\n    def act(self, view):\n        return view.legal_actions()[-1]\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small_policy(hidden=(5,)).save("other.safetensors")
    shutil.copy(FORMATS / "policy-v1.onnx", "other.onnx")


def save_half(name, learned, beside, width=4):
    small_policy(hidden=(width,), learned=learned, fallback=fallback_for(beside, learned)).save(name)


def choices(spec, seed=0):
    return act_batch(make(spec, seed), views(16)).tolist()


@pytest.mark.parametrize("other", ["other.safetensors", "other.onnx"])
@pytest.mark.parametrize(("learned", "pair"), [("bidding", "half+{}"), ("play", "{}+half")])
def test_a_file_carries_a_policy_that_is_later_overwritten(other, learned, pair):
    save_half("half", learned, other)
    expected, margin = choices(pair.format(other)), head_to_head(pair.format(other), "basic", deals=10).margin
    assert expected != choices(pair.format("heuristic"))
    Path(other).write_text("overwritten")
    Path("half").rename("moved")
    assert choices("moved") == expected
    assert Adviser("moved", Rules(), 0, allow_code=False).probabilities(views(16)).argmax(1).tolist() == expected
    assert head_to_head("moved", "basic", deals=10).margin == margin


def test_each_half_keeps_its_own_temperature():
    def varies(spec):
        moves = zip(views(16), choices(spec, 1), choices(spec, 2), strict=True)
        return {view.phase for view, first, second in moves if first != second}

    save_half("sampled", "bidding", "other.safetensors:temperature=50")
    save_half("greedy", "bidding", "other.safetensors")
    assert varies("sampled") == {"playing"} and varies("greedy:temperature=50") == {"bidding"}


def test_learning_the_parts_in_turn_neither_loses_a_half_nor_grows_the_file():
    save_half("0", "bidding", "other.safetensors")
    for turn in range(1, 5):
        save_half(str(turn), ("bidding", "play")[turn % 2], str(turn - 1), width=(4, 6)[turn % 2])
    assert choices("4") == choices("4+3") and Path("4").stat().st_size == Path("2").stat().st_size
    save_half("again", "bidding", "basic+0:temperature=1")
    assert choices("again") == choices("again+other.safetensors")


def test_the_hash_in_a_result_covers_the_other_half_and_its_options():
    hashes = set()
    for beside in ("other.safetensors", "other.safetensors:temperature=1", "other.onnx", "basic", "heuristic"):
        save_half("half", "bidding", beside)
        hashes |= set(head_to_head("half", "basic", deals=2).sha256.values())
    assert len(hashes) == 5


@pytest.mark.parametrize(("learned", "pair"), [("bidding", "half+py:bot.py:Last"), ("play", "py:bot.py:Last+half")])
def test_code_is_not_carried_so_the_file_plays_only_in_a_pair(learned, pair):
    Path("bot.py").write_text(LAST)
    save_half("half", learned, "py:bot.py:Last")
    small_policy().save("whole")
    for alone in (lambda: make("half", allow_code=True), lambda: head_to_head("half", "basic", deals=2)):
        with pytest.raises(PolicyFileError) as refusal:
            alone()
        assert str(refusal.value).endswith(f"Use the spec {pair}")
    with pytest.raises(PolicyFileError, match="cannot carry"):
        make("half+half")
    assert choices(pair) == choices(pair.replace("half", "whole"))
    assert act_batch(make_part("half", learned), views(16)).tolist() == choices("whole")
    with_basic = pair.replace("py:bot.py:Last", "basic")
    assert head_to_head(with_basic, with_basic.replace("half", "whole"), deals=4).margin == 0


def test_a_command_may_bid_for_the_policy_that_learned_to_play_after_it():
    save_half("half", "play", "cmd:./bot --fast")
    assert split_spec("cmd:./bot --fast+half") == ["cmd:./bot --fast", "half"]
    assert split_spec("cmd:./bot --models a+other.onnx") == ["cmd:./bot --models a+other.onnx"]


def test_a_built_in_bot_is_stored_with_its_version_and_a_cheat_is_left_out():
    assert fallback_for("basic+pretrained:temperature=1", "bidding") == "pretrained-v4:temperature=1"
    assert fallback_for("oracle", "bidding") == LeftOut("oracle")
    save_half("half", "bidding", "pimc:worlds=2")
    assert searches("half") and not searches("other.safetensors")


def test_a_bare_name_in_a_file_never_follows_a_later_release(monkeypatch):
    header, tensors = small_policy(learned="bidding", fallback="pretrained").parts()
    for version in (1, 2):
        write_tensors(Path(f"v{version}"), header | {"version": version}, tensors)
    monkeypatch.setitem(built_ins.NEWEST, "pretrained", "pretrained-v1")
    assert choices("v1") == choices("v1+pretrained-v2") != choices("v1+pretrained")
    with pytest.raises(PolicyFileError, match="with its version"):
        make("v2")


def test_a_carried_custom_network_runs_only_after_opting_in():
    small_policy("net.py:Net").save("custom")
    save_half("half", "play", "custom")
    assert custom_networks(read_policy(Path("half"))) == ["net.py:Net"]
    with pytest.raises(ValueError, match="allow-code"):
        make("half")


def test_the_code_of_a_carried_custom_network_is_among_a_policys_hashes():
    Path("net.py").write_text("class Net: ...")
    small_policy("net.py:Net").save("custom")
    save_half("half", "play", "custom")
    assert file_hashes("half") == {"half": file_hash("half"), "net.py": file_hash("net.py")}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda carried: replace(carried, content=carried.content[:-9]), "Cannot load the policy half"),
        (lambda carried: replace(carried, options="policy=other.onnx"), "Unknown fallback option"),
        (lambda _: carry(small_policy(learned="play", fallback="basic-v1"), ""), "both it and its fallback"),
    ],
)
def test_a_carried_policy_that_cannot_serve_is_refused(spoil, message):
    small_policy(learned="play", fallback=spoil(carry(small_policy(), ""))).save("half")
    with pytest.raises(PolicyFileError, match=message):
        make("half")


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("policy-v1-half.safetensors", "f6be5b71436d377e"),
        ("policy-v2.safetensors", "2b21bca93e51fdeb"),
        ("policy-v2.onnx", "2b21bca93e51fdeb"),
    ],
)
def test_stored_halves_still_open_and_play_the_same(name, moves):
    assert digest(choices(FORMATS / name)) == moves
