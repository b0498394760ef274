"""A run resumes only as the same work, and never over its own results."""

import json
import shutil
from pathlib import Path

import pytest

from belote_training import train
from belote_training.run.checkpoint import load_checkpoint
from belote_training.run.folder import RunFolder
from belote_training.seed_runs import train_seeds
from sample_policies import small_policy
from tiny_runs import before_iteration, contents, interrupted_at, tiny, train_tiny

FORMATS = Path(__file__).parents[2] / "data" / "formats"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return train_tiny(tmp_path_factory.mktemp("finished"), "iteration", steps=200).policy.parent


@pytest.fixture
def run(finished, tmp_path):
    return RunFolder(shutil.copytree(finished, tmp_path / "run"))


def assert_refused(folder, message):
    before = contents(folder)
    with pytest.raises(ValueError, match=message):
        train(folder, resume=True, quiet=True)
    assert contents(folder) == before


@pytest.mark.parametrize("role", ["evaluation", "opponents", "partners", "fixed"])
def test_a_replaced_agent_is_named(role, tmp_path):
    small_policy().save(agent := str(tmp_path / "agent.safetensors"))
    settings = {"evaluation": {"evaluation": {"opponents": [agent]}}, "fixed": {"fixed": agent, "learn": "bidding"}}
    train_tiny(tmp_path / "run", "iteration", steps=50, **settings.get(role, {role: {agent: 1}}))
    small_policy(hidden=(5,)).save(agent)
    assert_refused(tmp_path / "run", r"has changed: .*agent\.safetensors")


@pytest.mark.parametrize("field", [b"steps", b"iterations", b"seconds", b"learning_rate"])
def test_one_flipped_bit_in_the_header_is_noticed(run, field):
    content = bytearray(run.checkpoint_file.read_bytes())
    start = content.index(field + b'\\":')
    content[next(place for place in range(start, len(content)) if chr(content[place]).isdigit())] ^= 1
    run.checkpoint_file.write_bytes(content)
    assert_refused(run.path, "is damaged")


def test_an_edit_that_changes_no_shape_is_named(run):
    run.config_file.write_text(run.config_file.read_text().replace("blur = 2.0", "blur = 1.0"))
    assert_refused(run.path, r"iteration\.blur is 2.0 there, not 1.0")


def test_a_lost_checkpoint_is_refused_while_there_is_a_policy_to_lose(run, caplog):
    run.checkpoint_file.unlink()
    assert_refused(run.path, "would train from nothing")
    for file in (run.policy_file, run.best_file, run.result_file):
        file.unlink()
    train(run.path, resume=True, quiet=True)
    assert "starts afresh" in caplog.text


def test_impossible_final_deals_are_refused_first_and_can_be_corrected(tmp_path):
    with pytest.raises(ValueError, match=r"evaluation\.final_deals"):
        train_tiny(tmp_path / "new", "native", evaluation={"final_deals": 10**14})
    assert not (tmp_path / "new").exists()
    run = RunFolder(shutil.copytree(FORMATS / "run-v1-native", tmp_path / "old"))
    possible = f"final_deals = {run.read_config().evaluation.final_deals}"
    run.config_file.write_text(run.config_file.read_text().replace(possible, f"final_deals = {10**14}"))
    train(run.path, {"evaluation": {"final_deals": 6}}, resume=True, quiet=True)
    assert json.loads(run.result_file.read_text())["margins"]["basic"]["deals"] == 6
    assert run.read_config().evaluation.final_deals == 6


def test_a_checkpoint_of_version_1_says_what_it_cannot_know_and_is_upgraded(tmp_path, caplog):
    run = RunFolder(shutil.copytree(FORMATS / "run-v1-native", tmp_path / "old"))
    with interrupted_at(load_checkpoint(run.checkpoint_file).counters.iterations):
        train(run.path, resume=True, quiet=True)
    assert "cannot tell" in caplog.text and load_checkpoint(run.checkpoint_file).identity


def test_an_agent_that_changes_during_a_run_stops_it_and_loses_nothing(tmp_path):
    small_policy().save(agent := tmp_path / "agent.safetensors")
    original, settings = agent.read_bytes(), {"steps": 200, "evaluation": {"opponents": [str(agent)]}}
    whole = train_tiny(tmp_path / "whole", "iteration", **settings)
    replaced = before_iteration(1, lambda _: small_policy(hidden=(5,)).save(agent))
    with replaced, pytest.raises(ValueError, match=r"agent\.safetensors changed during the run"):
        train_tiny(tmp_path / "run", "iteration", **settings)
    assert load_checkpoint(RunFolder(tmp_path / "run").checkpoint_file).counters.iterations > 1
    agent.write_bytes(original)
    assert train(tmp_path / "run", resume=True, quiet=True).margins == whole.margins


def test_a_bot_that_changes_in_no_file_is_refused_by_its_moves(tmp_path, monkeypatch, caplog):
    (tmp_path / "bot.py").write_text(
        "import os\nclass Bot:\n    def act(self, view): return view.legal_actions()[int(os.environ['PICK'])]\n"
    )
    monkeypatch.setenv("PICK", "0")
    with interrupted_at(1):
        train_tiny(tmp_path / "run", "iteration", opponents={f"py:{tmp_path / 'bot.py'}:Bot": 1}, allow_code=True)
    monkeypatch.setenv("PICK", "-1")
    with pytest.raises(ValueError, match="with other moves"):
        train(tmp_path / "run", resume=True, allow_code=True, quiet=True)
    monkeypatch.setenv("PICK", "0")
    assert train(tmp_path / "run", resume=True, allow_code=True, quiet=True).steps >= 700 and not caplog.text


def test_forfeits_stay_with_the_result_and_a_bot_that_cannot_move_is_refused(tmp_path):
    (tmp_path / "bots.py").write_text(
        "class Broken:\n    def act(self, view): raise KeyError('x')\n"
        "class Bids:\n    def act(self, view): return view.legal_actions()[-1] if view.trump is None else 1 / 0\n"
    )
    broken, bids = (f"py:{tmp_path / 'bots.py'}:{name}" for name in ("Broken", "Bids"))
    with pytest.raises(ValueError, match="Broken cannot make a move"):
        train_tiny(tmp_path / "run", "iteration", opponents={broken: 1}, allow_code=True)
    result = train_tiny(tmp_path / "run", "iteration", steps=50, evaluation={"opponents": [bids]}, allow_code=True)
    assert "forfeited 32 games" in result.margins[bids].cautions[0]
    assert RunFolder(tmp_path / "run").read_metrics()[-1][f"forfeits/{bids}"] == 16


def test_a_policy_that_the_run_did_not_write_is_kept(run):
    train(run.path, resume=True, quiet=True)
    assert not list(run.path.glob("kept-*"))
    small_policy().save(run.policy_file)
    theirs = run.policy_file.read_bytes()
    train(run.path, resume=True, quiet=True)
    assert [file.read_bytes() for file in run.path.glob("kept-*")] == [theirs]


def test_a_later_seed_refuses_another_starting_policy(tmp_path):
    small_policy().save(start := str(tmp_path / "start.safetensors"))
    settings = tiny("iteration", steps=50, start_from=start)
    del settings["network"]
    seeds = train_seeds(tmp_path / "runs", [1, 2], settings, resume=False, allow_code=False, quiet=True)
    next(seeds)
    small_policy(hidden=(5,)).save(start)
    for going_on in (seeds, train_seeds(tmp_path / "runs", [1, 2], {}, resume=True, allow_code=False, quiet=True)):
        with pytest.raises(ValueError, match=r"has changed: .*start\.safetensors"):
            list(going_on)


def test_a_resume_refuses_settings_that_it_does_not_read(run):
    with pytest.raises(ValueError, match=r"warm_start\.teacher would change nothing"):
        train(run.path, {"warm_start": {"teacher": "basic"}}, resume=True, quiet=True)


def test_a_file_that_an_opponent_lists_must_stay_the_same(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("book.txt").touch()
    Path("listing.py").write_text(
        "class Bot:\n    def files(self): return ['book.txt']\n"
        "    def act(self, view): return view.legal_actions()[0]\n"
    )
    with interrupted_at(1):
        train_tiny("run", "iteration", opponents={"py:listing.py:Bot": 1}, allow_code=True)
    Path("book.txt").write_text("another")
    with pytest.raises(ValueError, match=r"changed since, in: book\.txt"):
        train("run", resume=True, allow_code=True, quiet=True)
