"""What a file says about how it is played, and graphs from other frameworks."""

from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from onnx import helper, numpy_helper

from agent_positions import digest, views
from belote_agents import from_function, head_to_head, luck_free_margins, make, save_policy
from belote_agents.protocol.agent import probabilities
from belote_env import Encoding, Rules
from recurrent_models import SORTED, Gru, Lstm
from tiny_runs import train_tiny

SAMPLE = Path(__file__).parents[2] / "data" / "formats" / "policy-v3.onnx"
VIEWS = views(3)
WEIGHTS = np.random.default_rng(0).normal(0, 0.2, (512, 37)).astype(np.float32)


@pytest.fixture(autouse=True)
def seeded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


def graph(*nodes, inputs=(), outputs=("y",), rows="N"):
    """With the names that another framework might give. The nodes start from `z`, a linear layer's scores."""
    given = [helper.make_tensor_value_info(name, 1, [rows, 37 if name in inputs else 512]) for name in ("x", *inputs)]
    ends = [helper.make_tensor_value_info(name, 1, [rows, 37]) for name in outputs]
    steps = [helper.make_node(*node) for node in (("MatMul", ["x", "w"], ["z"]), *nodes)]
    whole = helper.make_graph(steps, "g", given, ends, [numpy_helper.from_array(WEIGHTS, "w")])
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)


class StartsItself(Gru):
    def forward(self, observations, memory=None):
        return super().forward(observations, memory)


def linear(observations, _masks):
    return observations @ WEIGHTS


@pytest.mark.parametrize(("kind", "span"), [(Gru, "deal"), (Lstm, "episode")])
def test_a_recurrent_module_plays_the_same_from_its_file(kind, span):
    module = kind()
    save_policy(module, "mine.onnx", SORTED, memory=module.first, memory_lasts=span)

    def live(observations, _, memory):
        memory = tuple(map(torch.tensor, memory)) if kind is Lstm else torch.tensor(memory).float()
        return module(torch.from_numpy(observations), memory)

    agent = from_function(live, SORTED, memory=module.first, memory_lasts=span)
    assert head_to_head("mine.onnx", agent, matches=4, rules=Rules(target=300)).variance_removed == 1


def test_a_file_with_memory_is_a_training_opponent_and_a_fallback_but_is_not_searched():
    train_tiny("run", "iteration", opponents={str(SAMPLE): 1})
    save_policy(graph(outputs=["z"]), "bids.onnx", SORTED, learn="bidding", fallback=SAMPLE)
    assert head_to_head("bids.onnx", "basic", deals=20).margin == (
        head_to_head(f"bids.onnx+{SAMPLE}", "basic", deals=20).margin
    )
    for spec in f"expert:policy={SAMPLE}", f"response:to={SAMPLE}":
        with pytest.raises(ValueError, match="has memory, so a search cannot"):
            make(spec)


def test_the_sample_keeps_its_memory_output_and_temperature():
    assert digest(make(SAMPLE, seed=1).act_batch(VIEWS)) == "2a2d94a74e7d87db"
    assert digest(make(f"{SAMPLE}:temperature=0").act_batch(VIEWS)) == "4ee8b2d6ea5da4b3"


def test_a_foreign_graph_keeps_its_chances_and_the_weights_beside_it():
    onnx.save(graph(("Softmax", ["z"], ["y"])), "from_jax.onnx", save_as_external_data=True, location="weights")
    save_policy("from_jax.onnx", "mine.onnx", SORTED, output="probabilities", temperature=2)
    Path("weights").unlink()
    live = from_function(linear, SORTED, output="logits", temperature=2)
    np.testing.assert_allclose(make("mine.onnx").probabilities(VIEWS), live.probabilities(VIEWS), atol=1e-5)
    result = head_to_head("basic", "mine.onnx", deals=30, keep_games=True)
    assert result.margin == head_to_head("basic", live, deals=30).margin
    assert result.margin != head_to_head("basic", "mine.onnx:temperature=0", deals=30).margin
    assert (
        len(luck_free_margins([game for game in result.games if not game.info["half"]][:4], (0, 2), "mine.onnx")) == 4
    )


def test_a_distribution_of_peaked_chances_still_ranks_its_unlikely_actions():
    def peaked(observations, masks):
        return torch.distributions.Categorical(probs=torch.from_numpy(5 * linear(observations, masks)).softmax(-1))

    assert (
        from_function(peaked, SORTED).act_batch(VIEWS).tolist()
        == from_function(linear, SORTED).act_batch(VIEWS).tolist()
    )


def test_a_foreign_graph_may_have_memory():
    summing = graph(("Add", ["z", "h"], ["y"]), ("Tanh", ["y"], ["next"]), inputs=["h"], outputs=["y", "z", "next"])
    save_policy(summing, "mine.onnx", SORTED, memory=np.ones(37))
    live = from_function(lambda o, m, h: (y := linear(o, m) + h, np.tanh(y)), SORTED, memory=np.ones(37, "f4"))
    assert head_to_head("mine.onnx", live, deals=20).variance_removed == 1


def test_a_file_that_does_not_state_its_output_only_plays_its_best_action():
    agent = make(save_policy(graph(outputs=["z"]), "mine.onnx", SORTED))
    best = from_function(linear, SORTED).act_batch(VIEWS)
    assert agent.act_batch(VIEWS).tolist() == best.tolist()
    assert (probabilities(agent, VIEWS) == np.eye(37)[best]).all()
    for spec in "mine.onnx:temperature=1", "expert:policy=mine.onnx", "response:to=mine.onnx":
        with pytest.raises(ValueError, match="Pass output="):
            make(spec)
    games = head_to_head("basic", "heuristic", deals=4, keep_games=True).games
    with pytest.raises(ValueError, match="would not"):
        luck_free_margins(games, (0, 2), "mine.onnx")


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (graph(outputs=["z"]), {"temperature": 1}, "Pass output="),
        (graph(outputs=["z"]), {"output": "probabilities"}, "gave the probability -"),
        (graph(outputs=["z"]), {"output": "logit"}, "Unknown output"),
        (graph(outputs=["z"]), {"memory": np.zeros(4)}, "has the inputs"),
        (graph(outputs=["z"]), {"encoding": Encoding("per_suit", "sorted")}, "must take float32 observations"),
        (graph(outputs=["z"], rows=1), {}, "for any N"),
        (graph(("Mul", ["z", "mask"], ["y"]), inputs=["mask"]), {}, "needs no mask"),
        (graph(("Add", ["z", "h"], ["y"]), inputs=["h"]), {"memory": np.zeros(37)}, "must return its memory"),
        (SAMPLE, {}, "a policy already"),
        (Gru(), {}, "needs memory="),
        (StartsItself(), {}, "needs memory="),
        (Gru(), {"memory": Gru.first, "memory_lasts": "game"}, "Unknown memory_lasts"),
        (Gru(), {"memory": np.zeros(8)}, "is given its memory"),
    ],
)
def test_mistakes_are_explained_and_write_nothing(model, options, message):
    with pytest.raises(ValueError, match=message):
        save_policy(model, "mine.onnx", **{"encoding": SORTED} | options)
    assert not list(Path().iterdir())


def test_memory_that_mixes_the_games_of_a_batch_is_not_written():
    class Mixing(Gru):
        def forward(self, observations, memory):
            scores, memory = super().forward(observations, memory)
            return scores, memory - memory.mean(0)

    with pytest.raises(ValueError, match="choose differently"):
        save_policy(Mixing(), "mine.onnx", SORTED, memory=Gru.first)
