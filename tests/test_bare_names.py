"""Work that began when `pretrained` meant version 1 goes on with it."""

import json
from pathlib import Path

import pytest

from belote_agents import head_to_head, load_result
from belote_agents.arena.suite import built_in_bots, run_suite
from belote_agents.registry import built_ins
from belote_agents.registry.built_ins import built_in_name, using_meanings
from belote_env import read_records, write_records
from belote_env.storage.versions import fields_checksum
from belote_training import train
from page_samples import command
from tiny_runs import interrupted_at, train_tiny


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def first_release(monkeypatch):
    """Bare names mean version 1 until the returned function is called."""
    monkeypatch.setitem(built_ins.NEWEST, "pretrained", "pretrained-v1")
    return lambda: built_ins.NEWEST.update(pretrained="pretrained-v4")


@pytest.mark.parametrize(
    ("stored", "meant"),
    [(None, "v1"), ({"pretrained": "pretrained-v1"}, "v1"), ({"pretrained": "pretrained-v99"}, "v4"), ({}, "v4")],
)
def test_stored_meanings_hold_for_a_while(stored, meant):
    with using_meanings(stored):
        assert built_in_name("pretrained:temperature=1") == f"pretrained-{meant}"
    assert built_in_name("pretrained") == "pretrained-v4"


@pytest.mark.parametrize("stores_meanings", [True, False])
def test_a_contest_resumes_with_the_bot_that_began_it(first_release, stores_meanings):
    before = head_to_head("pretrained", "basic", deals=20, checkpoint="c")
    if not stores_meanings:
        first, rest = Path("c").read_text().split("\n", 1)
        header = json.loads(first) | {"meanings": None}
        Path("c").write_text(f"{json.dumps(header | {'checksum': fields_checksum(header)})}\n{rest}")
    first_release()
    assert head_to_head("pretrained", "basic", deals=20, checkpoint="c") == before
    assert head_to_head("pretrained", "basic", deals=20).bots[0].spec == "pretrained-v4"


def test_a_ladder_resumes_with_the_bots_that_began_it(first_release, monkeypatch):
    for slow in ("pimc", "ismcts", "expert"):
        monkeypatch.delitem(built_ins.NEWEST, slow)
    run_suite(built_in_bots(allow_cheating=False), deals=2, checkpoint="ladder.json.checkpoint")
    first_release()
    command("suite", "--ladder", "--deals", 2, "--out", "ladder.json", "--resume")
    assert load_result("ladder.json").bots[3].spec == "pretrained-v1"


def test_a_run_resumes_with_the_bots_that_began_it(first_release):
    settings = {"steps": 300, "opponents": {"pretrained": 1}, "evaluation": {"opponents": ["pretrained"]}}
    whole = train_tiny("whole", "native", **settings)
    with interrupted_at(1):
        train_tiny("cut", "native", **settings)
    first_release()
    assert train("cut", resume=True, quiet=True).margins == whole.margins
    assert train_tiny("new", "native", **settings).margins != whole.margins


def test_a_saved_match_resumes_with_the_bots_that_began_it(monkeypatch):
    from belote_agents.table import players

    command("play", "--hints", "basic", "--out", "new.jsonl")
    (record,) = read_records("new.jsonl")
    write_records("old.jsonl", [type(record)(record.game, record.players)])
    made, make = [], players.make
    monkeypatch.setattr(players, "make", lambda spec, *a, **k: made.append(built_in_name(spec)) or make(spec, *a, **k))
    for file, meant in (("old.jsonl", "pretrained-v1"), ("new.jsonl", "pretrained-v4")):
        made.clear()
        command("play", "--resume", file, "--hints", "basic")
        assert set(made) == {meant, "basic-v1"}
