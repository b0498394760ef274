"""Runs repeat exactly, and survive being stopped."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from belote_agents import make
from belote_training import train
from belote_training.run.checkpoint import load_checkpoint
from belote_training.run.folder import RunFolder
from belote_training.run.settings import build_config
from tiny_runs import LEARNERS, before_iteration, contents, interrupted_at, tiny, train_tiny

FORMATS = Path(__file__).parents[2] / "data" / "formats"
# Wide enough for the optimiser to treat a layer as a matrix, whose momentum must be saved too.
WIDE = {"network": {"hidden": [64], "critic_hidden": [16]}}


@pytest.fixture(scope="module", params=LEARNERS)
def learner(request):
    return request.param


@pytest.fixture(scope="module")
def undisturbed(learner, tmp_path_factory):
    folder = RunFolder(tmp_path_factory.mktemp("undisturbed"))
    train_tiny(folder.path, learner, **WIDE)
    return folder


def assert_same_run(path, expected):
    folder = RunFolder(path)
    (counters, tensors, _), (same_counters, same_tensors, _) = (
        load_checkpoint(f.checkpoint_file) for f in (folder, expected)
    )
    assert (counters.steps, counters.iterations) == (same_counters.steps, same_counters.iterations)
    assert tensors.keys() == same_tensors.keys()
    assert [name for name in tensors if not torch.equal(tensors[name], same_tensors[name])] == []
    assert folder.policy_file.read_bytes() == expected.policy_file.read_bytes()
    assert [row["steps"] for row in folder.read_metrics()] == [row["steps"] for row in expected.read_metrics()]


def test_one_seed_gives_the_same_weights_twice_and_another_does_not(learner, undisturbed, tmp_path):
    train_tiny(tmp_path / "same", learner, **WIDE)
    assert_same_run(tmp_path / "same", undisturbed)
    train_tiny(tmp_path / "other", learner, seed=1, **WIDE)
    first_layers = [
        load_checkpoint(path / "checkpoint.safetensors")[1]["actor/layers.0.weight"]
        for path in (tmp_path / "same", tmp_path / "other")
    ]
    assert not torch.equal(*first_layers)


def test_stopping_in_both_stages_changes_nothing(learner, undisturbed, tmp_path):
    with interrupted_at(0):
        train_tiny(tmp_path, learner, **WIDE)
    with interrupted_at(5, signal.SIGTERM):
        train(tmp_path, resume=True, quiet=True)
    train(tmp_path, tiny(learner, checkpoint_seconds=1, **WIDE), resume=True, quiet=True)
    assert_same_run(tmp_path, undisturbed)


@pytest.mark.parametrize(
    "changes",
    [
        {"learn": "bidding", "fixed": "random"},
        {"episode": "match", "rules": {"target": 200}, "partners": {"self": 1, "random": 1}},
    ],
    ids=["random card player", "matches with partners"],
)
def test_other_kinds_of_run_resume_exactly(learner, changes, tmp_path):
    train_tiny(tmp_path / "whole", learner, steps=400, **changes)
    with interrupted_at(2):
        train_tiny(tmp_path / "parts", learner, steps=400, **changes)
    train(tmp_path / "parts", resume=True, quiet=True)
    assert_same_run(tmp_path / "parts", RunFolder(tmp_path / "whole"))


def test_a_budget_in_minutes_counts_the_time_before_a_resume(learner, tmp_path, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(
        "belote_training.run.session.time", type("Clock", (), {"monotonic": lambda: 10.0 * next(ticks)})
    )
    settings = {"minutes": 1, "evaluation": {"count": 1}}
    with interrupted_at(3):
        train_tiny(tmp_path, learner, **settings)
    assert train(tmp_path, resume=True, quiet=True).seconds == 60
    assert load_checkpoint(tmp_path / "checkpoint.safetensors")[0].iterations == 6


def test_a_full_disk_leaves_the_last_checkpoint_to_resume_from(learner, undisturbed, tmp_path, monkeypatch):
    def no_space(descriptor):
        os.ftruncate(descriptor, 10)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    filling = before_iteration(4, lambda _: monkeypatch.setattr(os, "fsync", no_space))
    with filling, pytest.raises(OSError, match=r"No space left.*--resume"):
        train_tiny(tmp_path, learner, checkpoint_seconds=0, **WIDE)
    monkeypatch.undo()
    assert load_checkpoint(tmp_path / "checkpoint.safetensors")[0].iterations == 4
    assert not list(tmp_path.glob("*.partial"))
    train(tmp_path, resume=True, quiet=True)
    assert_same_run(tmp_path, undisturbed)


def test_tensorboard_forgets_what_a_killed_run_logged_after_its_checkpoint(tmp_path):
    def kill(session):
        raise SystemExit

    with interrupted_at(0):
        train_tiny(tmp_path, "native", evaluation={"count": 1})
    with before_iteration(4, kill), pytest.raises(SystemExit):
        train(tmp_path, resume=True, quiet=True)
    train(tmp_path, resume=True, quiet=True)
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("progress")
    assert [event.step for event in events] == [row["steps"] for row in RunFolder(tmp_path).read_metrics()]


def test_a_run_killed_before_its_first_checkpoint_starts_again(learner, undisturbed, tmp_path):
    shutil.copy(undisturbed.config_file, tmp_path)
    train(tmp_path, resume=True, quiet=True)
    assert_same_run(tmp_path, undisturbed)


@pytest.mark.parametrize("network", ["actor", "helper"])
def test_a_nan_stops_the_run_and_keeps_the_last_good_checkpoint(learner, network, tmp_path):
    kept = {}

    def poison(session):
        kept.update({path: path.read_bytes() for path in tmp_path.glob("*.safetensors")})
        tensors = session.learner.actor.state_dict() if network == "actor" else session.learner.state()
        helper = "rollout0/network" if learner == "iteration" else "critic"
        tensors["layers.0.weight" if network == "actor" else f"{helper}/layers.0.weight"].fill_(float("nan"))

    with before_iteration(6, poison), pytest.raises(FloatingPointError, match="last good checkpoint"):
        train_tiny(tmp_path, learner, checkpoint_seconds=0)
    assert len(kept) == 3 and all(path.read_bytes() == content for path, content in kept.items())
    assert make(tmp_path) and load_checkpoint(tmp_path / "checkpoint.safetensors")[0].iterations == 6


def test_a_nan_that_no_loss_has_shown_yet_is_not_saved(learner, tmp_path, monkeypatch):
    def poison(session):
        state = session.learner.state
        monkeypatch.setattr(session.learner, "state", lambda: state() | {"moment": torch.tensor([float("inf")])})

    with before_iteration(2, poison), pytest.raises(FloatingPointError):
        train_tiny(tmp_path, learner, checkpoint_seconds=0)
    assert load_checkpoint(tmp_path / "checkpoint.safetensors")[0].iterations == 2


@pytest.mark.parametrize(
    ("settings", "resume", "message"),
    [
        ({}, False, "Add --resume"),
        ({"seed": 9}, True, "seed is 0 there, not 9"),
        ({"minutes": 1}, True, "steps is 700 there"),
        ({"pool": {"size": 5}}, True, "pool.size is 2 there, not 5"),
    ],
)
def test_an_existing_run_is_never_changed_by_mistake(undisturbed, settings, resume, message):
    before = contents(undisturbed.path)
    with pytest.raises(ValueError, match=message):
        train(undisturbed.path, settings, resume=resume)
    assert contents(undisturbed.path) == before


def test_resuming_a_finished_run_trains_no_more(undisturbed, tmp_path):
    shutil.copytree(undisturbed.path, tmp_path / "run")
    train(tmp_path / "run", resume=True, quiet=True)
    assert_same_run(tmp_path / "run", undisturbed)
    assert (tmp_path / "run" / "result.json").read_text() == undisturbed.result_file.read_text()


def test_a_folder_that_is_not_a_run_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for out, resume, message in [
        (".", False, "not an empty"),
        ("notes.txt", False, "not an empty"),
        (".", True, "no training run"),
    ]:
        with pytest.raises(ValueError, match=message):
            train(tmp_path / out, resume=resume)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_folder_in_use_is_refused(undisturbed):
    with RunFolder(undisturbed.path).locked(), pytest.raises(ValueError, match="Another process"):
        train(undisturbed.path, resume=True)


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: data[:-1] + bytes([data[-1] ^ 1])]
)
def test_a_damaged_checkpoint_is_named_and_kept(undisturbed, damage, tmp_path):
    shutil.copytree(undisturbed.path, tmp_path / "run")
    checkpoint = tmp_path / "run" / "checkpoint.safetensors"
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="is damaged"):
        train(tmp_path / "run", resume=True)
    assert contents(tmp_path) == before


def test_settings_edited_in_the_folder_are_refused(undisturbed, tmp_path):
    shutil.copytree(undisturbed.path, tmp_path / "run")
    config = tmp_path / "run" / "config.toml"
    config.write_text(config.read_text().replace("games = 16", "games = 32"))
    with pytest.raises(ValueError, match="edited"):
        train(tmp_path / "run", resume=True)


@pytest.mark.parametrize("sample", sorted(FORMATS.parent.glob("*/run-*")), ids=lambda path: path.name)
def test_every_stored_run_still_resumes(sample, tmp_path):
    shutil.copytree(sample, tmp_path / "run")
    folder = RunFolder(tmp_path / "run")
    earlier = folder.read_metrics()
    result = train(folder.path, resume=True, quiet=True)
    assert 0 < earlier[-1]["steps"] < folder.read_config().steps <= result.steps
    earlier = [{name.replace("copy_", "rollout_"): value for name, value in row.items()} for row in earlier]
    assert folder.read_metrics()[: len(earlier)] == earlier


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_real_signals_and_a_second_process(learner, tmp_path):
    settings = tiny(learner, steps=8000, checkpoint_seconds=0)
    folder = RunFolder(tmp_path / "stopped")
    (tmp_path / "settings.toml").write_text(build_config(settings).to_toml())
    command = [
        sys.executable,
        "-m",
        "belote_app",
        "train",
        "--out",
        folder.path,
        "--config",
        tmp_path / "settings.toml",
    ]

    def saved_steps():
        return load_checkpoint(folder.checkpoint_file)[0].steps if folder.checkpoint_file.exists() else 0

    for stop, status in [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -signal.SIGKILL)]:
        steps = saved_steps()
        with subprocess.Popen(
            command + ["--resume"] * bool(steps),
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job inherits it ignored.
        ) as process:
            try:
                while saved_steps() == steps:
                    assert process.poll() is None, process.stderr.read()
                    time.sleep(0.05)
                process.send_signal(signal.SIGSTOP)
                with pytest.raises(ValueError, match="Another process"):
                    train(folder.path, resume=True)
                process.send_signal(stop)
                process.send_signal(signal.SIGCONT)
                errors = process.communicate()[1]
            finally:
                process.kill()
        assert process.returncode == status and "Traceback" not in errors
        assert stop == signal.SIGKILL or "--resume" in errors
    assert saved_steps() < 8000
    train(folder.path, resume=True, quiet=True)
    train(tmp_path / "whole", settings, quiet=True)
    assert_same_run(folder.path, RunFolder(tmp_path / "whole"))


def test_a_stored_runs_rollout_policy_and_its_log_go_on_under_their_new_names():
    checkpoint = load_checkpoint(FORMATS / "run-v2-iteration" / "checkpoint.safetensors")
    assert "learner/rollout0/network/layers.0.weight" in checkpoint.tensors
    assert "rollout_loss" in checkpoint.counters.rows[-1]
