"""A flag that an error advises is one that its command takes, and that gets past the error."""

import re
import shlex
import shutil

import pytest

from belote_agents import head_to_head
from belote_agents.networks.pretrained import shipped_file
from page_samples import command

LINES = [
    "arena {} basic --deals 1",
    "arena {} basic --deals 1 --remove-luck --reference basic",
    "suite {} --deals 1",
    "remove-luck games.jsonl --player random --reference {}",
    "replay games.jsonl --adviser {}",
    "play --opponents basic --partner basic --hints {}",
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(shipped_file("pretrained-small-v2", "contree"), "contree.safetensors")
    head_to_head("random", "basic", deals=1, record="games.jsonl")


@pytest.mark.parametrize("line", LINES)
@pytest.mark.parametrize("bot", ["oracle", "contree.safetensors"])
def test_the_advice_for_a_bot_that_is_refused_can_be_followed(bot, line):
    arguments = shlex.split(line.format(bot))
    with pytest.raises(ValueError, match=bot) as refusal:
        command(*arguments)
    if advice := re.search(r"--allow-cheating|--[a-z-]+ [\w-]+", str(refusal.value)):
        assert command(*arguments, *advice[0].split(), typed="quit\n").exit_code == 0


@pytest.mark.parametrize("name", ["train --opponent", "exploit"])
def test_training_does_not_advise_allowing_a_cheat(name):
    pytest.importorskip("torch")
    with pytest.raises(ValueError, match=r"cannot use it\. Choose another bot\.$"):
        command(*name.split(), "oracle")


@pytest.mark.parametrize(("setting", "flag"), [("fixed=basic", "--learn"), ("iteration.single_deals=0.5", "--episode")])
def test_exploit_takes_the_flags_that_it_advises(setting, flag):
    pytest.importorskip("torch")
    with pytest.raises(ValueError, match=flag):
        command("exploit", "basic", "--set", setting)
    with pytest.raises(ValueError, match="nonsense"):
        command("exploit", "basic", "--set", setting, flag, "nonsense")


def test_a_resumed_match_does_not_advise_other_rules():
    bots = "--opponents", "basic", "--hints", "basic", "--partner"
    command("play", *bots, "basic", "--out", "mine.jsonl", typed="quit\n")
    with pytest.raises(ValueError, match=r"Choose another bot\.$"):
        command("play", *bots, "contree.safetensors", "--resume", "mine.jsonl")
