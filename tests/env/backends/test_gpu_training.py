"""Training with `device="cuda"`, on a simulated GPU and on a real one if there is one."""

import csv
import threading

import pytest
import torch
from torch._dynamo.utils import counters

from belote_training import train
from belote_training.models import hardware, ranks
from belote_training.run import evaluation
from tiny_runs import before_iteration, interrupted_at, train_tiny

TINY_NETWORK = {"kind": "residual", "hidden": [64] * 3, "critic_hidden": [64]}


@pytest.mark.parametrize(("first", "second"), [("cuda", "cpu"), ("cpu", "cuda")])
@pytest.mark.parametrize("learner", ["iteration", "native"])
def test_a_checkpoint_moves_between_devices(gpu, learner, tmp_path, first, second):
    opponents = {"self": 2, "snapshots": 1, "basic": 1, "pretrained": 1}
    with interrupted_at(4):
        train_tiny(tmp_path / "run", learner, device=first, opponents=opponents, network=TINY_NETWORK)
    result = train(tmp_path / "run", {"device": second}, resume=True, quiet=True)
    assert 700 <= result.steps < 800


@pytest.mark.slow
def test_the_native_learner_runs_under_torch_compile(gpu, tmp_path, monkeypatch):
    monkeypatch.setattr(hardware.Hardware, "fuses", True)
    counters.clear()
    with torch._dynamo.config.patch(fail_on_recompile_limit_hit=True):
        result = train_tiny(tmp_path / "run", "native", device="cuda", opponents={"self": 1})
    assert result.steps >= 700
    assert counters["stats"]["unique_graphs"] >= 5 and not counters["graph_break"]


def test_training_goes_on_during_an_evaluation_and_logs_the_same(gpu, tmp_path, monkeypatch):
    def rows(run):
        with (tmp_path / run / "metrics.csv").open() as file:
            return [(row["steps"], bool(row["margin/basic"])) for row in csv.DictReader(file)]

    settings = {"device": "cuda", "opponents": {"self": 1}}  # Eight iterations, with an evaluation after four.
    train_tiny(tmp_path / "waiting", "iteration", allow_code=True, **settings)
    later, evaluate = threading.Event(), evaluation.evaluate
    monkeypatch.setattr(evaluation, "evaluate", lambda *given, **more: later.wait(60) and evaluate(*given, **more))
    with before_iteration(6, lambda session: (session.counters.rows[3:] == []) and later.set()):
        train_tiny(tmp_path / "overlapping", "iteration", **settings)
    assert rows("overlapping") == rows("waiting")
    assert [evaluated for _, evaluated in rows("waiting")] == [False, False, False, True] * 2


@pytest.mark.parametrize("learner", ["iteration", "sb3"])
def test_learners_with_games_on_the_cpu_need_no_numba_cuda(simulated_gpu, learner, tmp_path, monkeypatch):
    monkeypatch.setattr(hardware, "open_backend", lambda *_: pytest.fail("it opened the GPU's backend"))
    assert train_tiny(tmp_path / "run", learner, device="cuda").steps >= 700


def test_each_rank_gets_a_gpu_of_its_own(monkeypatch):
    asked, third_of_four = [], ranks.Ranks(6, 8, 2, 4)
    monkeypatch.setattr(hardware, "device_name", lambda name: asked.append(name) or "cpu")
    hardware.Hardware("cuda", third_of_four)
    hardware.Hardware("cuda:1", ranks.Ranks(1, 2, 0, 1))
    assert asked == ["cuda:2", "cuda:1"]
    with pytest.raises(ValueError, match="all 4 processes of this machine on one GPU"):
        hardware.Hardware("cuda:0", third_of_four)


@pytest.mark.parametrize("triton", [True, False])
def test_torch_compile_is_used_only_with_triton(triton, monkeypatch, caplog):
    monkeypatch.setattr(hardware, "has_triton", lambda: triton)
    machine = hardware.Hardware("cpu", ranks.Ranks())
    machine.is_gpu = True
    assert (machine.compiled(torch.relu) is not torch.relu) == triton
    assert ("Triton" in caplog.text) != triton


@pytest.mark.parametrize(("nccl", "backend"), [(True, "cpu:gloo,cuda:nccl"), (False, "gloo")])
def test_nccl_is_used_only_if_pytorch_has_it(nccl, backend, monkeypatch):
    joined = []
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    for name, stand_in in {
        "is_nccl_available": lambda: nccl,
        "init_process_group": joined.append,
        "get_rank": int,
    }.items():
        monkeypatch.setattr(ranks.dist, name, stand_in)
    ranks.join_ranks()
    assert joined == [backend]
