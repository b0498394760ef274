"""Runs that take policies from the Hub, and runs that hand their metrics to the caller."""

import json

import pytest

from belote_agents.networks.pretrained import shipped_file
from belote_agents.registry.contents import file_hash
from belote_training import train
from belote_training.best_response import settings_against
from belote_training.run.folder import RunFolder
from belote_training.seed_runs import train_seeds
from local_hub import local_hub  # noqa: F401
from sample_policies import small_policy
from tiny_runs import interrupted_at, tiny

FILE = "hf://ada/belote/policy.safetensors"
MAIN = f"{FILE}@main"


@pytest.fixture
def first(hub, tmp_path):
    """What a result should record of the first policy on the branch."""
    small_policy(hidden=(16,)).save(file := tmp_path / "first.safetensors")
    return {f"{FILE}@{hub.push({'policy.safetensors': file})}": file_hash(file)}


def move_the_branch(hub):
    hub.push({"policy.safetensors": shipped_file("pretrained-small-v1")})


def recorded(run):
    return json.loads(RunFolder(run).result_file.read_text())["sha256"]


def test_a_resumed_run_keeps_the_commit_that_it_began_with(hub, first):
    settings = tiny("native", start_from=MAIN, opponents={MAIN: 1}, evaluation={"opponents": [MAIN]})
    with interrupted_at(2):
        train("run", settings, quiet=True)
    move_the_branch(hub)
    assert MAIN in train("run", settings, resume=True, quiet=True).margins
    assert recorded("run") == first


def test_every_seed_meets_the_same_commit(hub, first, tmp_path):
    settings = tiny("native", opponents={MAIN: 1}, steps=200)
    for _ in train_seeds(tmp_path / "runs", [1, 2], settings, resume=False, allow_code=False, quiet=True):
        move_the_branch(hub)
    assert recorded("runs/seed-1") == recorded("runs/seed-2") == first


def test_a_best_response_starts_from_the_address_and_not_from_the_cache(first):
    assert settings_against(f"{MAIN}:temperature=1")["start_from"] == MAIN


@pytest.mark.parametrize("failing_at", [0.3, 1.0])
def test_each_row_arrives_once_and_an_error_loses_no_work(failing_at, tmp_path):
    rows, whole, broken = [], RunFolder(tmp_path / "whole"), RunFolder(tmp_path / "broken")

    def log_then_fail(row):
        rows.append(dict(row))
        row.clear()  # It is the caller's own copy.
        if rows[-1]["progress"] >= failing_at:
            raise ConnectionError("The logger is down.")

    train(whole.path, tiny("native"), quiet=True)
    with pytest.raises(ConnectionError, match="is saved, and can resume"):
        train(broken.path, tiny("native"), quiet=True, on_metrics=log_then_fail)
    assert rows == broken.read_metrics()
    train(broken.path, resume=True, quiet=True, on_metrics=rows.append)
    assert rows == broken.read_metrics() and "margin/basic" in rows[-1]
    assert [row["steps"] for row in rows] == [row["steps"] for row in whole.read_metrics()]
    assert broken.policy_file.read_bytes() == whole.policy_file.read_bytes()


def test_what_cannot_be_called_is_refused_before_the_run_begins(tmp_path):
    with pytest.raises(ValueError, match="on_metrics is a function"):
        train(tmp_path / "run", tiny("native"), on_metrics=[print])
    assert not (tmp_path / "run").exists()
