"""An ONNX policy's own bytes decide its moves, and it always answers."""

from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.external_data_helper import set_external_data

from belote_agents import make
from belote_agents.networks import onnx_policy
from belote_agents.networks.onnx_policy import Behaviour, OnnxPolicy
from belote_env import Encoding, Rules

WEIGHTS = np.random.default_rng(0).normal(size=(512, 37)).astype(np.float32)
PRODUCT = helper.make_node("MatMul", ["observations", "weights"], ["product"])


def value(name, kind=TensorProto.FLOAT, shape=None):
    return helper.make_tensor_value_info(name, kind, shape)


def constant(name, content):
    return helper.make_node("Constant", [], [name], value=numpy_helper.from_array(np.array(content)))


def model(*nodes, weights=None):
    weights = weights or numpy_helper.from_array(WEIGHTS, "weights")
    ends = [value("observations", shape=["N", 512])], [value("scores", shape=["N", 37])]
    graph = helper.make_graph([PRODUCT, *nodes], "policy", *ends, [weights])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9).SerializeToString()


def policy(content):
    return OnnxPolicy.of(content, Encoding(), Rules(), "both", None, Behaviour())


def in_a_branch(node):
    branch = helper.make_graph([node], "branch", [], [value("extra")])
    choice = helper.make_node("If", ["yes"], ["chosen"], then_branch=branch, else_branch=branch)
    return constant("yes", True), choice, helper.make_node("Add", ["product", "chosen"], ["scores"])


def outside(array, name):
    tensor = numpy_helper.from_array(array, name)
    Path("weights.bin").write_bytes(tensor.raw_data)
    set_external_data(tensor, "weights.bin")
    tensor.ClearField("raw_data")
    return tensor


def test_weights_in_another_file_are_refused_wherever_they_sit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hidden = helper.make_node("Constant", [], ["extra"], value=outside(WEIGHTS[0], "bias"))
    plain = helper.make_node("Identity", ["product"], ["scores"])
    for content in (model(*in_a_branch(hidden)), model(plain, weights=outside(WEIGHTS, "weights"))):
        Path("mine.onnx").write_bytes(content)
        with pytest.raises(ValueError, match="reads weights from another file"):
            make("mine.onnx")


def test_random_operators_are_refused_but_dropout_that_is_off_is_not():
    def dropout(training):
        node = helper.make_node("Dropout", ["product", "ratio", "training"], ["scores"])
        return model(constant("ratio", np.float32(0.5)), constant("training", training), node)

    for content in (dropout(True), model(*in_a_branch(helper.make_node("RandomNormalLike", ["product"], ["extra"])))):
        with pytest.raises(ValueError, match="draws random numbers"):
            policy(content)
    np.testing.assert_allclose(policy(dropout(False))(np.eye(512)[:2]), WEIGHTS[:2])


def test_a_loop_runs_and_an_endless_one_is_stopped(monkeypatch):
    def doubling(turns):
        steps = [helper.make_node("Identity", ["go"], ["on"]), helper.make_node("Add", ["was", "was"], ["now"])]
        inputs = [value("turn", TensorProto.INT64, []), value("go", TensorProto.BOOL, []), value("was")]
        body = helper.make_graph(steps, "body", inputs, [value("on", TensorProto.BOOL, []), value("now")])
        loop = helper.make_node("Loop", ["turns", "yes", "product"], ["scores"], body=body)
        return model(constant("turns", turns), constant("yes", True), loop)

    np.testing.assert_allclose(policy(doubling(2))(np.eye(512)[:2]), 4 * WEIGHTS[:2])
    monkeypatch.setattr(onnx_policy, "_LOOP_SECONDS", 0)
    with pytest.raises(ValueError, match="a loop in it had not ended"):
        policy(doubling(2**62))
