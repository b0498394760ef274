"""What an ONNX graph may hold, so that the bytes of its file decide its moves."""

from collections.abc import Iterator
from typing import Any

from belote_env.extras import import_extra

_RANDOM = ("Bernoulli", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike")


def read_graph(content: bytes) -> Any:
    """The model in a file. Nothing that it refers to is opened."""
    onnx = import_extra("onnx", "onnx", "An ONNX policy")
    try:
        return onnx.load_model_from_string(content)
    except Exception as error:  # The error's type belongs to protobuf, which is not ours to import.
        raise ValueError(f"it is damaged or is not an ONNX file ({error}). Copy it again from its source") from error


def check_graph(model: Any) -> None:
    if any(tensor.data_location == tensor.EXTERNAL for tensor in _all_of("TensorProto", model)):
        raise ValueError(
            "it reads weights from another file, which its hash would not cover. Write it again with save_policy"
        )
    off = _switched_off(model)
    for node in _all_of("NodeProto", model):
        drops_out = node.op_type.endswith("Dropout") and len(node.input) > 2 and node.input[-1] not in off
        if drops_out or node.op_type in _RANDOM:
            raise ValueError(
                f"it draws random numbers ({node.op_type}), so no seed would repeat its moves. Have the model draw "
                "none in eval() mode; to sample its actions, use the spec FILE:temperature=1"
            )


def has_loops(model: Any) -> bool:
    return any(node.op_type == "Loop" for node in _all_of("NodeProto", model))


def _switched_off(model: Any) -> set[str]:
    """The names of inputs that are left out, or always false."""
    constants = [(tensor.name, tensor) for graph in _all_of("GraphProto", model) for tensor in graph.initializer]
    for node in _all_of("NodeProto", model):
        if node.op_type == "Constant":
            constants += [(name, value.t) for name in node.output for value in node.attribute]
    switches = [(name, tensor) for name, tensor in constants if tensor.data_type == tensor.BOOL]
    return {"", *(name for name, tensor in switches if not any(tensor.raw_data) and not any(tensor.int32_data))}


def _all_of(kind: str, message: Any) -> Iterator[Any]:
    """At any depth: in subgraphs, functions and attributes too."""
    if message.DESCRIPTOR.name == kind:
        yield message
    if message.DESCRIPTOR.name != "TensorProto":  # Listing its fields would copy the weights.
        for described, value in message.ListFields():
            if described.message_type is not None:
                for inner in [value] if hasattr(value, "ListFields") else value:
                    yield from _all_of(kind, inner)
