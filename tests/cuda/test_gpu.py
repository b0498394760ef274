"""The GPU against the CPU. Everything but the first test skips without a GPU."""

import numpy as np
import pytest
import torch

import belote_agents
from belote_env import BatchEnv, IllegalActionError
from belote_training import train

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
FIELDS = ("observation", "action_mask", "to_act", "reward", "terminated", "truncated", "done", "final_observation")


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_asking_for_a_missing_gpu_names_the_fix(tmp_path):
    with pytest.raises(ValueError, match=r"finds no GPU.*'cpu'"):
        BatchEnv(4, device="cuda")
    with pytest.raises(ValueError, match="finds no GPU"):
        train(tmp_path / "run", {"device": "cuda"})
    assert not (tmp_path / "run").exists()


def assert_same(on_cpu, on_gpu):
    for name in FIELDS:
        assert getattr(on_gpu, name).is_cuda
        np.testing.assert_array_equal(getattr(on_gpu, name).cpu().numpy(), getattr(on_cpu, name), name)


@needs_gpu
@pytest.mark.parametrize(
    "options",
    [
        {"rules": "standard"},
        {"rules": "ffb", "reward": "trick", "suit_order": "sorted"},
        {"rules": "standard", "episode": "match", "reward": "win", "suit_order": "trump_first"},
        {"rules": "ffb", "episode": "match", "encoding": "history"},
    ],
)
def test_cpu_and_gpu_play_identical_games(options):
    cpu, gpu = BatchEnv(500, seed=3, **options), BatchEnv(500, seed=3, device="cuda", **options)
    random, endings = np.random.default_rng(0), 0
    with torch.cuda.stream(torch.cuda.Stream()):
        step = cpu.reset()
        assert_same(step, gpu.reset())
        for _ in range(450):
            actions = (random.random(step.action_mask.shape) * step.action_mask).argmax(1)
            step = cpu.step(actions)
            assert_same(step, gpu.step(torch.tensor(actions, device="cuda")))
            endings += step.done.sum()
        np.testing.assert_array_equal(gpu.state().cpu().numpy(), cpu.state())
    assert endings > 100
    assert gpu.deal(7) == cpu.deal(7)
    assert_same(cpu.restore(gpu.snapshot()), gpu.restore(cpu.snapshot()))


@needs_gpu
def test_an_illegal_action_steps_no_game():
    batch = BatchEnv(64, seed=1, device="cuda")
    actions = batch.reset().action_mask.argmax(1)
    before = batch.state()
    actions[41] = 5
    with pytest.raises(IllegalActionError, match="index 41"):
        batch.step(actions)
    with pytest.raises(ValueError, match="integers"):
        batch.step(actions.float())
    assert torch.equal(batch.state(), before)


@needs_gpu
@pytest.mark.parametrize("name", ["random", "basic", "heuristic"])
def test_baselines_choose_the_same_on_the_gpu(name):
    options = {"seed": 2, "rules": "ffb", "suit_order": "sorted"}
    cpu, gpu = BatchEnv(500, **options), BatchEnv(500, device="cuda", **options)
    first, second = belote_agents.make(name, seed=5), belote_agents.make(name, seed=5)
    cpu.reset(), gpu.reset()
    for _ in range(80):
        expected, actions = belote_agents.choose_actions(first, cpu), belote_agents.choose_actions(second, gpu)
        assert actions.is_cuda
        np.testing.assert_array_equal(actions.cpu().numpy(), expected)
        cpu.step(expected), gpu.step(actions)


@needs_gpu
@pytest.mark.parametrize(("first", "second"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_checkpoint_moves_between_devices(tmp_path, monkeypatch, first, second):
    from belote_training.session import Session

    settings = {
        "steps": 20_000,
        "device": first,
        "checkpoint_seconds": 0.0,
        "opponents": {"self": 2, "snapshots": 1, "basic": 1},
        "network": {"kind": "mlp", "hidden": [64], "critic_hidden": [64]},
        "warm_start": {"share": 0.3, "batch": 512},
        "ppo": {"games": 256, "horizon": 8, "batch": 512},
        "evaluation": {"count": 1, "deals": 10, "final_deals": 10},
    }
    iterate = Session._iterate

    def fail_midway(session):
        if session.tally.iterations == 6:
            raise OSError("stopped")
        return iterate(session)

    with torch.compiler.set_stance("force_eager"):
        with monkeypatch.context() as patch, pytest.raises(OSError, match="stopped"):
            patch.setattr(Session, "_iterate", fail_midway)
            train(tmp_path / "run", settings, quiet=True)
        result = train(tmp_path / "run", {"device": second}, resume=True, quiet=True)
    assert 20_000 <= result.steps < 23_000
