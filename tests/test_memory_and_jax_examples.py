"""The one-file learners with memory and in JAX."""

import runpy
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch

import belote_agents
import belote_env

FOLDER = Path(__file__).parents[1] / "examples"


@cache
def example(name):
    return runpy.run_path(str(FOLDER / f"{name}.py"))


def test_replaying_a_rollout_gives_what_each_seat_computed_from_its_own_turns():
    recurrent = example("recurrent_ppo")
    torch.manual_seed(0)
    env = belote_env.BatchEnv(4, seed=1, encoding="per_suit", suit_order="sorted")
    actor, critic = recurrent["Actor"](env.encoding.size), recurrent["Critic"](env.encoding.state_size)
    torch.nn.init.normal_(actor.head.weight)
    first, step, middle = recurrent["play"](env, env.reset(), actor, critic, torch.zeros(4, 4, recurrent["MEMORY"]))
    second, _, last = recurrent["play"](env, step, actor, critic, middle)
    assert second.done[:-4, 0].any()
    torch.testing.assert_close(recurrent["replay"](actor, second, middle), (second.log_chances, last))

    memories = {}
    for rollout in (first, second):
        for observation, _, mask, seat, played, *_, done in zip(*(each[:, 0] for each in rollout), strict=True):
            memory = memories.get(int(seat), torch.zeros(1, recurrent["MEMORY"]))
            logits, memories[int(seat)] = actor(observation[None].float(), memory)
            torch.testing.assert_close(logits[0, mask].log_softmax(0), played[mask])
            memories = {} if done else memories


def test_each_side_is_credited_with_its_own_result():
    seat, reward, value = np.array([[0], [1], [2], [3]]), np.array([[0.0], [0], [1], [5]]), np.zeros((4, 1))
    recurrent, in_jax, done = example("recurrent_ppo"), example("jax_ppo"), reward == 1
    rollout = recurrent["Rollout"](
        *[None] * 3, torch.tensor(seat), None, None, *map(torch.tensor, (value, reward, done))
    )
    moves = in_jax["Moves"](*[None] * 4, 1 - seat % 2 * 2, value, reward, done)
    for learner, played, last in ((recurrent, rollout, torch.zeros(1)), (in_jax, moves, np.zeros(1))):
        decay = learner["GAE_LAMBDA"]
        assert learner["advantages"](played, last)[:, 0].tolist() == pytest.approx([decay**2, -decay, 1, -5])


@pytest.mark.slow
@pytest.mark.parametrize("command", ["recurrent_ppo --magnet 0.05", "jax_ppo"])
def test_a_small_run_learns_saves_its_policy_and_scores_it(command, tmp_path, monkeypatch, capsys):
    name, *flags = command.split()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [name, *flags, "--updates", "32", "--suite-deals", "20"])
    try:
        example(name)["main"]()
    finally:
        torch.set_flush_denormal(False)
    assert "Suite classic-v1" in capsys.readouterr().out
    assert belote_agents.head_to_head(f"{name}.onnx", "basic-v1", deals=500).ci95[0] > -60  # Always passing gets -74.
    with pytest.raises(SystemExit):
        example(name)["main"]()
