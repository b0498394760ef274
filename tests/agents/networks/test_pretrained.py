"""The shipped weights."""

import hashlib
import tomllib
from pathlib import Path

import pytest

from belote_agents import head_to_head, make
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.pretrained import shipped_file
from belote_env import Deal, View, action_name

RELEASED = {
    "pretrained-v1": "a5a9ddb9783bca9e0a1952347d7db54d6270958c802edc8dae1b8fb1122027a0",
    "pretrained-v2": "1b503f97d4a58cf541407794ba69ff78df8e59ca87e901564ca0d85db605fed1",
    "pretrained-small-v1": "069d2065d0996313b73f2ac8db5d5320a0cf7f828ca0855ed85c1a792102171f",
    "pretrained-small-v2": "23e1fbfcc664f070ae400fe1ee9ddd6964e61ae76b4dc1adca55ef0e8e6a3187",
    "contree-pretrained-v2": "2b422f3ba095aaf251f52ecf5915796509e7eeee3c7a4a85eaff0b5f0f92aba3",
    "pretrained-v3": "d0a7200e4182170a2bf126bb29ef9173efbf5a382e3d9906f5e98cf77bcc676a",
    "contree-pretrained-v3": "0a372eadb65bec054af58a51a3e55d603e74b4fb6e2f138339751adc632c9a81",
    "contree-pretrained-small-v2": "73597c60966e001f3a752cfaa767c50e9bf5d3c5cfdc1b5cb304823f84abba63",
    "pretrained-v4": "5e945653b607aee2e2b2946cadbf32aeae6d8de5bbfc3269b3c7bb2ddd158ef0",
    "contree-pretrained-v4": "7125728ee5b67d37740fafe627cfaad5018405b994add457d9e1815213085eb2",
}


@pytest.mark.parametrize("name", RELEASED)
def test_released_weights_never_change(name):
    content = shipped_file("pretrained-v1").with_stem(name).read_bytes()
    assert hashlib.sha256(content).hexdigest() == RELEASED[name], "New weights need a new version."
    assert len(content) <= 5_000_000


def test_pretrained_beats_the_heuristic():
    assert head_to_head("pretrained-v1", "heuristic-v1", deals=1000, seed=3).ci95[0] > 3


def test_pretrained_beats_the_heuristic_in_contree():
    assert head_to_head("pretrained", "heuristic", deals=300, seed=3, rules="contree").ci95[0] > 30


@pytest.mark.parametrize("game", ["classic", "contree"])
def test_the_newest_comes_from_the_committed_settings_of_its_last_stage(game):
    path = shipped_file("pretrained-v4", game)
    file = max((Path(__file__).parents[3] / "training/configs").glob(f"{path.stem}-stage-*.toml"))
    settings, policy = tomllib.loads(file.read_text()), PolicyFile.load(path)
    assert (policy.notes["seed"], len(policy.variants)) == (settings["seed"], len(settings["iteration"]["variants"]))
    assert policy.notes["steps"] >= settings["steps"]


def test_the_newest_plays_and_bids_without_trumps():
    rules = {"game": "contree", "no_trump": True}
    assert head_to_head("pretrained", "pretrained-v2", deals=500, seed=3, rules=rules).ci95[0] > 20


def test_the_newest_bids_capot_with_eight_sure_tricks():
    view = View.from_history(["JS", "9S", "AS", "TS", "KS", "AH", "TH", "AD"], rules="contree")
    assert action_name(make("pretrained").act(view), "contree") == "capotS"


def test_the_newest_beats_the_first():
    assert head_to_head("pretrained", "pretrained-v1", deals=2000, seed=3).ci95[0] > 3


def test_a_temperature_belongs_to_one_agent_although_weights_are_shared():
    deal = Deal.from_seed(1)
    deal.apply(deal.legal_actions()[-1])
    view, greedy, hot = deal.view(deal.to_act), make("pretrained"), make("pretrained:temperature=100")
    assert len({greedy.act(view) for _ in range(20)}) == 1 < len({hot.act(view) for _ in range(20)})
