"""The one-file PPO that researchers copy."""

import ast
import runpy
import sys
from pathlib import Path

import pytest
import torch

import belote_agents
import belote_env.jax

FILE = Path(__file__).parents[1] / "examples" / "self_play_ppo.py"


@pytest.mark.parametrize("file", [FILE.name, "policy_iteration.py", "recurrent_ppo.py", "jax_ppo.py"])
def test_it_is_short_and_uses_public_names_alone(file):
    text = FILE.with_name(file).read_text(encoding="utf-8").replace("belote_env.jax", "belote_jax")
    packages = {"belote_env": belote_env, "belote_agents": belote_agents, "belote_jax": belote_env.jax}
    used = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Attribute)]
    ours = [(node.value.id, node.attr) for node in used if getattr(node.value, "id", None) in packages]
    assert ours and all(name in packages[package].__all__ for package, name in ours)
    assert len(text.splitlines()) < 250 and "from belote" not in text


def test_each_side_is_credited_with_its_own_result():
    example = runpy.run_path(str(FILE))
    ticks = example["HORIZON"]
    sign, reward, done = torch.ones(ticks, 1), torch.zeros(ticks, 1), torch.zeros(ticks, 1, dtype=torch.bool)
    sign[1], reward[2], done[2], reward[3] = -1, 1, True, 5
    rollout = example["Rollout"](*[None] * 5, sign, torch.zeros(ticks, 1), reward, done)
    decay = example["GAE_LAMBDA"]
    assert example["advantages"](rollout, torch.zeros(1))[:3, 0].tolist() == pytest.approx([decay**2, -decay, 1])


def test_a_small_run_learns_saves_its_policy_and_scores_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["ppo", "--updates", "50", "--suite-deals", "20"])
    main = runpy.run_path(str(FILE))["main"]
    main.__globals__.update(GAMES=256, MINIBATCH=1024)
    try:
        main()
    finally:
        torch.set_flush_denormal(False)
    assert "Suite classic-v1" in capsys.readouterr().out
    result = belote_agents.head_to_head("self_play_ppo.onnx", "basic-v1", deals=500)
    assert result.ci95[0] > -50  # Always passing gets -74.
    with pytest.raises(SystemExit):
        runpy.run_path(str(FILE), run_name="__main__")
