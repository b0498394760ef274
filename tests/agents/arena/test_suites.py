"""The suites that remove luck, and play a bot beside a stranger and in matches."""

import csv
import io
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest

from belote_agents import from_function, head_to_head, load_result, run_suite
from belote_agents.arena.running import ledger
from belote_agents.arena.suite import SUITES
from belote_agents.networks.policy import NumpyNetwork
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.pretrained import shipped_file
from page_samples import command


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_their_terms_are_frozen():
    others = ("pretrained-v2",), "heuristic-v1", 200, 25
    assert astuple(SUITES["classic-v2"]) == ("standard", 3_000_162_252, 1600, *others)
    assert astuple(SUITES["contree-v2"]) == ("contree", 4_000_160_250, 1600, *others)


@pytest.mark.parametrize("name", ["classic-v2", "contree-v2"])
def test_each_part_is_the_contest_that_the_manual_names(name):
    result, suite = run_suite("basic", suite=name, deals=40), SUITES[name]

    def contest(part, **options):
        return head_to_head("basic", "pretrained-v2", rules=suite.rules, seed=suite.seed + part, **options)

    main = contest(0, deals=40, remove_luck=True)
    assert (result.ratings[0].rating, result.ratings[0].ci95) == (main.luck_free.value, main.luck_free.ci95)
    assert result.beside_stranger[0].luck_free == contest(1, deals=5, partner="heuristic", remove_luck=True).luck_free
    assert result.matches[0].win_rate_ci95 == contest(2, matches=4).win_rate_ci95


def test_a_model_of_the_users_is_asked_about_other_deals_only_if_they_say_that_it_is_fast():
    policy, seen = PolicyFile.load(shipped_file("pretrained-v1")), set()
    network = NumpyNetwork(policy)

    def mine(observations, _):
        seen.update(map(bytes, observations.astype(np.int8)))
        return network(observations)

    agent, options = from_function(mine, policy.encoding), {"suite": "classic-v2", "deals": 4}
    result = run_suite(agent, **options)
    assert 0 < len(seen) < result.bots[0].decisions and result.scores[0].luck_free
    policy.save("ours.safetensors")
    fast, ours = run_suite(agent, fast=True, **options), run_suite("ours.safetensors", **options)
    assert fast.ratings[0].ci95 == ours.ratings[0].ci95 != result.ratings[0].ci95
    with pytest.raises(ValueError, match="Choose a v2 suite"):
        run_suite(agent, fast=True)


def test_every_part_is_in_every_form_and_a_cheat_keeps_its_luck():
    command("suite", "basic", "oracle", "--name", "classic-v2", "--deals", 1, "--allow-cheating", "--out", "r.json")
    result = load_result("r.json")
    assert [bool(score.luck_free) for score in result.scores] == [True, False]
    rows = {row["bot"]: row for row in csv.DictReader(io.StringIO(result.to_csv()))}
    assert float(rows["basic"]["win_rate"]) == result.matches[0].win_rate
    assert float(rows["oracle (cheating)"]["beside_stranger"]) == result.beside_stranger[1].margin
    for suffix in "txt", "md", "tex", "html":
        command("report", "r.json", "--out", f"out.{suffix}")
        text = Path(f"out.{suffix}").read_text(encoding="utf-8")
        assert "beside a stranger" in text and "Luck is not removed from the margins of oracle" in text


def test_a_suite_resumes_in_its_last_part(monkeypatch):
    whole, add = run_suite("basic", suite="classic-v2", deals=8, record="whole.jsonl"), ledger.Ledger.add

    def stop_at_the_matches(self, index, *chunk):
        if index == 2:
            raise KeyboardInterrupt
        add(self, index, *chunk)

    options = {"suite": "classic-v2", "deals": 8, "checkpoint": "saved", "record": "games.jsonl"}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ledger.Ledger, "add", stop_at_the_matches)
        run_suite("basic", **options)
    assert run_suite("basic", **options) == whole
    assert Path("games.jsonl").read_bytes() == Path("whole.jsonl").read_bytes()
