"""The GPU against the CPU. Each test also runs on a simulated GPU, which needs no hardware."""

import tomllib
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
import torch
from packaging.requirements import Requirement

import belote_agents
from belote_env import BatchEnv, IllegalActionError
from belote_training import train

FIELDS = ("observation", "action_mask", "to_act", "reward", "terminated", "truncated", "done", "final_observation")


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_asking_for_a_missing_gpu_names_the_fix(tmp_path):
    with pytest.raises(ValueError, match=r"finds no GPU.*'cpu'"):
        BatchEnv(4, device="cuda")
    with pytest.raises(ValueError, match="finds no GPU"):
        train(tmp_path / "run", {"device": "cuda"})
    assert not (tmp_path / "run").exists()


def test_the_extra_rules_out_the_bindings_that_cuda_core_refuses():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    needs = {need.name: need.specifier for need in map(Requirement, project["optional-dependencies"]["cuda"])}
    versions = ["12.9.7", "12.9.8", "13.0.3", "13.4.1", "13.5.0"]
    assert list(needs["cuda-bindings"].filter(versions)) == ["12.9.8", "13.5.0"]


def assert_same(on_cpu, on_gpu):
    for name in FIELDS:
        np.testing.assert_array_equal(getattr(on_gpu, name).cpu().numpy(), getattr(on_cpu, name), name)


@pytest.mark.parametrize(
    "options",
    [
        {"rules": "standard"},
        {"rules": "ffb", "reward": "trick", "suit_order": "sorted"},
        {"rules": "standard", "episode": "match", "reward": "win", "suit_order": "trump_first"},
        {"rules": "ffb", "episode": "match", "encoding": "history"},
        {"encoding": "per_suit", "packed": True},
        {"rules": {"game": "contree", "no_trump": True}, "suit_order": "sorted"},
        {"rules": "ffb-declarations"},
    ],
)
def test_cpu_and_gpu_play_identical_games(gpu, options):
    host, card = BatchEnv(gpu, seed=3, **options), BatchEnv(gpu, seed=3, device="cuda", **options)
    random, endings = np.random.default_rng(0), 0
    with torch.cuda.stream(torch.cuda.Stream()) if torch.cuda.is_available() else nullcontext():
        step = host.reset()
        assert_same(step, card.reset())
        while endings < gpu:
            actions = (random.random(step.action_mask.shape) * step.action_mask).argmax(1)
            step = host.step(actions)
            assert_same(step, card.step(torch.tensor(actions, device=card._backend.name)))
            endings += step.done.sum()
        np.testing.assert_array_equal(card.state().cpu().numpy(), host.state())
    assert card.deal(1) == host.deal(1)
    assert_same(host.restore(card.snapshot()), card.restore(host.snapshot()))


def test_several_blocks_write_to_the_callers_tensors(gpu):
    host, card = BatchEnv(300, seed=3), BatchEnv(300, seed=3, device="cuda")
    step, buffers = host.reset(), card.reset()
    for _ in range(45):
        actions = 36 - step.action_mask[:, ::-1].argmax(1)
        step, on_card = host.step(actions), card.step(actions, out=buffers)
        assert on_card.observation is buffers.observation
        assert_same(step, on_card)
    unaligned = buffers.observation.new_zeros(300 * 512 + 1)[1:].view(300, 512)
    for unfit in (step.observation, buffers.observation.float(), unaligned):
        with pytest.raises(ValueError, match="observation must be"):
            card.step(actions, out={"observation": unfit})


def test_an_illegal_action_steps_no_game(gpu):
    batch = BatchEnv(gpu, seed=1, device="cuda")
    actions = batch.reset().action_mask.argmax(1)
    before = batch.state()
    actions[1] = 5
    with pytest.raises(IllegalActionError, match="index 1 "):
        batch.step(actions)
    with pytest.raises(ValueError, match="integers"):
        batch.step(actions.float())
    assert torch.equal(batch.state(), before)
    batch.step([32] * gpu)


@pytest.mark.parametrize("name", ["random", "basic", "heuristic", "pretrained"])
def test_agents_choose_the_same_on_the_gpu(gpu, name):
    options = {"seed": 2, "rules": "ffb", "suit_order": "sorted"}
    host, card = BatchEnv(gpu, **options), BatchEnv(gpu, device="cuda", **options)
    first, second = belote_agents.make(name, seed=5), belote_agents.make(name, seed=5)
    host.reset(), card.reset()
    for _ in range(80):
        expected, actions = belote_agents.choose_actions(first, host), belote_agents.choose_actions(second, card)
        np.testing.assert_array_equal(actions.cpu().numpy(), expected)
        host.step(expected), card.step(actions)
