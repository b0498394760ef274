"""The one-file learner on action values."""

import runpy
import sys
from pathlib import Path

import pytest
import torch

import belote_agents
from spread_games import spread

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "policy_iteration.py"))


def test_the_loss_ignores_illegal_actions_and_the_luck_that_a_deals_actions_share():
    values = torch.full((2, 37), torch.nan)
    values[0, [1, 4]], values[1, [32, 33]] = torch.tensor([100.0, 104.0]), torch.tensor([-50.0, -60.0])
    logits = (values / EXAMPLE["POINTS_PER_LOGIT"] + 7).nan_to_num(EXAMPLE["ILLEGAL"])
    assert EXAMPLE["value_loss"](logits, values) == pytest.approx(0, abs=1e-9)
    logits[0, 1] += 1
    EXAMPLE["value_loss"](logits.requires_grad_(), values).backward()
    assert logits.grad[0, 1] > 0 > logits.grad[0, 4] and not logits.grad[values.isnan()].any()


def test_swapping_two_plain_suits_swaps_their_cards_and_their_takes():
    batch, step = spread(36, encoding="per_suit", suit_order="sorted")
    network, seen = EXAMPLE["Network"](batch.encoding), torch.from_numpy(step.observation)
    torch.nn.init.normal_(network.plain_head.weight)
    swapped = seen.unflatten(1, (-1, 4, 8))[:, :, [0, 2, 1, 3]].flatten(1)
    swapped[:, network.table] = seen[:, network.table]
    actions = [*range(8), *range(16, 24), *range(8, 16), *range(24, 34), 35, 34, 36]
    torch.testing.assert_close(network(swapped), network(seen)[:, actions])


@pytest.mark.parametrize("flags", ["--updates 200", "--updates 120 --teacher pretrained --play-outs self"])
def test_a_small_run_learns_saves_its_policy_and_scores_it(flags, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(EXAMPLE["main"].__globals__, "GAMES", 512)
    monkeypatch.setattr(sys, "argv", ["policy_iteration", *flags.split(), "--suite-deals", "20"])
    try:
        EXAMPLE["main"]()
    finally:
        torch.set_flush_denormal(False)
    assert "Suite classic-v1" in capsys.readouterr().out
    result = belote_agents.head_to_head("policy_iteration.onnx", "basic-v1", deals=500)
    assert result.ci95[0] > -40  # Always passing gets -74.
    with pytest.raises(SystemExit):
        EXAMPLE["main"]()
