"""Data-parallel training with two real processes over gloo, on loopback."""

import json
import os
import subprocess
import sys

import pytest
import tomli_w
from safetensors.numpy import load_file

from belote_training import train
from belote_training.run.checkpoint import load_checkpoint
from belote_training.run.folder import RunFolder
from processes import not_on_windows
from tiny_runs import of_learner

pytestmark = [pytest.mark.slow, not_on_windows("clusters run Linux")]

SETTINGS = {
    "steps": 120_000,
    "threads": 1,
    "network": {"kind": "mlp", "hidden": [64], "critic_hidden": [64]},
    "warm_start": {"share": 0.7, "teacher": "basic", "batch": 256},
    "iteration": {"games": 128, "horizon": 8, "batch": 512, "teacher": "basic"},
    "ppo": {"games": 128, "horizon": 8, "batch": 512},
    "evaluation": {"opponents": ["random"], "count": 2, "deals": 20, "final_deals": 400},
}

# Only rank 1 is interrupted, as when one machine is taken away. Each rank then writes down what it holds.
WORKER = """
import json, os, signal, sys, torch
from safetensors.torch import save_file
from belote_training import train
from belote_training.run.session import Session, TrainingInterrupted

out, settings, stop_at = sys.argv[1], json.loads(sys.argv[2]), int(sys.argv[3])
rank, iterate, sessions = os.environ["RANK"], Session._iterate, set()

def watched(session):
    sessions.add(session)
    if session.counters.iterations == stop_at and rank == "1":
        signal.raise_signal(signal.SIGTERM)
    return iterate(session)

Session._iterate = watched
try:
    train(out, settings, resume=not settings, quiet=True)
except TrainingInterrupted:
    pass
learner = sessions.pop().learner
games = (learner._actor_critic.round if hasattr(learner, "_actor_critic") else learner._rounds.variants["games"]).games
other = learner._actor_critic.critic if hasattr(learner, "_actor_critic") else learner._rollout_policies[0].network
held = {"decks": torch.tensor(games.table.states["deck"].copy()), **learner.actor.state_dict()}
save_file(held | {f"other.{k}": v for k, v in other.state_dict().items()}, f"{out}.{rank}")
"""


def settings_for(learner):
    return of_learner(learner, SETTINGS)


def torchrun(*arguments):
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    meeting = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    command = [sys.executable, *launcher, *meeting, *arguments]
    loopback = {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
    done = subprocess.run(command, env=os.environ | loopback, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


def two_ranks(tmp_path, settings, stop_at=-1):
    (tmp_path / "worker.py").write_text(WORKER)
    torchrun(tmp_path / "worker.py", tmp_path / "run", json.dumps(settings), str(stop_at))
    first, second = (load_file(tmp_path / f"run.{rank}") for rank in range(2))
    assert (first.pop("decks") != second.pop("decks")).any()
    assert all((first[name] == second[name]).all() for name in first)


@pytest.mark.parametrize("learner", ["iteration", "native"])
def test_ranks_stay_equal_learn_and_resume_in_other_numbers(learner, tmp_path):
    from tiny_runs import interrupted_at

    folder = RunFolder(tmp_path / "run")
    two_ranks(tmp_path, settings_for(learner), stop_at=20)
    assert not folder.result_file.exists()
    with interrupted_at(30):
        train(folder.path, resume=True, quiet=True)
    two_ranks(tmp_path, {})
    result = json.loads(folder.result_file.read_text())
    assert 120_000 <= result["steps"] < 123_000
    assert result["margins"]["random"]["ci95"][0] > 20
    steps = [row["steps"] for row in folder.read_metrics()]
    assert steps == sorted(set(steps))


def test_several_seeds_share_one_process_group(tmp_path):
    (tmp_path / "settings.toml").write_text(tomli_w.dumps(settings_for("iteration") | {"steps": 1}))
    torchrun(
        "-m",
        "belote_app",
        "train",
        "--config",
        tmp_path / "settings.toml",
        "--seeds",
        "1-6",
        "--out",
        tmp_path / "runs",
    )
    assert len(list(tmp_path.glob("runs/seed-*/result.json"))) == 6


LOGGING_WORKER = """
import json, os, sys
from belote_training import train

out, rows = sys.argv[1], []

def log_then_fail(row):
    rows.append(row)
    if len(rows) == 3:
        raise ConnectionError

try:
    train(out, json.loads(sys.argv[2]), quiet=True, on_metrics=log_then_fail)
except BaseException as error:
    with open(f"{out}.{os.environ['RANK']}", "w") as file:
        json.dump([type(error).__name__, rows], file)
"""


def test_the_first_rank_alone_gives_metrics_and_its_error_stops_both(tmp_path):
    (tmp_path / "worker.py").write_text(LOGGING_WORKER)
    folder = RunFolder(tmp_path / "run")
    torchrun(tmp_path / "worker.py", folder.path, json.dumps(settings_for("native")))
    first, second = (json.loads((tmp_path / f"run.{rank}").read_text()) for rank in range(2))
    saved = load_checkpoint(folder.checkpoint_file).counters.rows
    assert (first, second) == (["ConnectionError", saved], ["TrainingInterrupted", []]) and len(saved) == 3
