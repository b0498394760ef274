"""A policy as one ONNX file: a graph from observations to scores, and a header. Running it runs no code."""

import base64
import hashlib
import json
import os
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from belote_agents.networks.fallback import Fallback, check_fallback, fallback_from, pin_bare_name, stored_fallback
from belote_agents.networks.onnx_graphs import check_graph, has_loops, read_graph
from belote_agents.networks.outputs import (
    Memory,
    Output,
    Span,
    checked_memory,
    checked_output,
    checked_span,
    checked_temperature,
    first_memory,
    repeated,
)
from belote_agents.networks.policy_file import encoding_fields, encoding_from, loading, refuse_other_kinds
from belote_env import Encoding, Rules
from belote_env.checks import choice_index
from belote_env.engine.state import Array
from belote_env.extras import import_extra
from belote_env.game.rules import switches_of
from belote_env.storage.versions import Format


def _from_version_2(header: dict[str, Any]) -> dict[str, Any]:
    return header | {"output": "logits", "temperature": 0, "memory": []}


ONNX_POLICY = Format("belote-onnx-policy", (pin_bare_name, _from_version_2))
_HEADER_KEY, _CARRIED_KEY = "belote", "belote_fallback"
_UNSEALED = "0" * 64  # The checksum covers the whole file, with this in its own place.
_LOOP_SECONDS, _LOOP_SECONDS_A_ROW = 10.0, 0.1


class Behaviour(NamedTuple):
    """How a graph is played: what its scores are, the temperature at which it samples, and a seat's first memory."""

    output: Output = None
    temperature: float = 0.0
    memory: Memory = ()
    memory_lasts: Span = "episode"

    @classmethod
    def checked(cls, output: Any, temperature: Any, memory: Any, memory_lasts: Any) -> "Behaviour":
        first = tuple(part.astype(np.float32) if part.dtype.kind == "f" else part for part in first_memory(memory))
        return cls(checked_output(output), checked_temperature(temperature), first, checked_span(memory_lasts))

    @classmethod
    def from_header(cls, header: dict[str, Any]) -> "Behaviour":
        memory = tuple(np.array(part["values"], str(part["type"])) for part in header["memory"])
        return cls.checked(
            header["output"], header["temperature"], memory or None, header.get("memory_lasts", "episode")
        )

    def fields(self) -> dict[str, Any]:
        memory = [{"type": part.dtype.name, "values": part.tolist()} for part in self.memory]
        return self._asdict() | {"memory": memory}


def runtime() -> Any:
    # By default, ONNX Runtime sends usage reports over the network from the moment that it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    return import_extra("onnxruntime", "onnx", "An ONNX policy")


class _Session:
    def __init__(self, content: bytes) -> None:
        library, model = runtime(), read_graph(content)
        check_graph(model)  # First, because the runtime opens whatever files a graph names.
        self._has_loops, options = has_loops(model), library.SessionOptions()
        # One thread, so that sums keep their order on any machine.
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self._session = library.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Its errors share no narrower base.
            raise ValueError(
                f"ONNX Runtime cannot run it: it is damaged, or uses an operator that is missing ({str(error)[:300]})"
            ) from error
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.inputs: list[str] = [each.name for each in self._session.get_inputs()]

    def run(self, observations: Array, memory: Memory) -> Any:
        inputs = dict(zip(self.inputs, (observations, *memory), strict=True))
        if not self._has_loops:
            return self._session.run(None, inputs)
        options, seconds = runtime().RunOptions(), _LOOP_SECONDS + _LOOP_SECONDS_A_ROW * len(observations)
        alarm = threading.Timer(seconds, setattr, (options, "terminate", True))
        alarm.start()
        try:
            return self._session.run(None, inputs, options)
        except Exception as error:
            if options.terminate:
                raise TimeoutError(f"a loop in it had not ended after {seconds:.0f} seconds") from error
            raise
        finally:
            alarm.cancel()


_session = lru_cache(maxsize=32)(_Session)  # It stays outside the policy, which must travel to other processes.


def is_policy(model: Any) -> bool:
    return any(entry.key == _HEADER_KEY for entry in model.metadata_props)


def _sealed(content: bytes) -> bytes:
    return _with_checksum(content, _UNSEALED, hashlib.sha256(content).hexdigest())


def _with_checksum(content: bytes, old: str, new: str) -> bytes:
    return content.replace(f'"checksum": "{old}"'.encode(), f'"checksum": "{new}"'.encode())


@dataclass(frozen=True, eq=False)
class OnnxPolicy:
    """`learned` and `fallback` are as in `PolicyFile`."""

    content: bytes = field(repr=False)
    encoding: Encoding
    rules: Rules
    learned: str
    fallback: Fallback | None
    behaviour: Behaviour

    def __post_init__(self) -> None:
        check_fallback(self.learned, self.fallback)

    def __call__(self, observations: Array) -> Array:
        """Its scores at a seat's first turn."""
        return self.step(observations, repeated(self.behaviour.memory, len(observations)))[0]

    def step(self, observations: Array, memory: Memory) -> tuple[Array, Memory]:
        """The scores come first among the graph's outputs, and the memory last."""
        try:
            outputs = _session(self.content).run(observations.astype(np.float32), memory)
        except Exception as error:
            raise ValueError(
                f"The ONNX policy failed on a batch of {len(observations)}: {error}. It must take float32 "
                f"observations of shape (N, {self.encoding.size}), for any N"
            ) from error
        after = checked_memory(outputs[1:][-len(memory) :], memory, "The graph") if memory else ()
        return np.asarray(outputs[0]), after

    @classmethod
    def of(
        cls,
        graph: bytes,
        encoding: Encoding,
        rules: Rules,
        learned: str,
        fallback: Fallback | None,
        behaviour: Behaviour,
    ) -> "OnnxPolicy":
        """An ONNX model as a policy, with this header in place of any metadata that it has."""
        model, (entry, carried) = read_graph(graph), stored_fallback(fallback)
        fields = {"game": rules.game, "encoding": encoding_fields(encoding), "rules": switches_of(rules)}
        fields |= behaviour.fields()
        header = ONNX_POLICY.header | fields | {"learned": learned, "fallback": entry, "checksum": _UNSEALED}
        del model.metadata_props[:]
        model.metadata_props.add(key=_HEADER_KEY, value=json.dumps(header))
        if carried:
            model.metadata_props.add(key=_CARRIED_KEY, value=base64.b64encode(carried).decode())
        return cls.from_bytes(_sealed(model.SerializeToString()))

    @classmethod
    def load(cls, path: Path) -> "OnnxPolicy":
        refuse_other_kinds(path)
        with loading(path):
            return cls.from_bytes(path.read_bytes())

    @classmethod
    def from_bytes(cls, content: bytes) -> "OnnxPolicy":
        metadata, inputs = _session(content).metadata, _session(content).inputs
        if _HEADER_KEY not in metadata:
            raise ValueError(
                "it is an ONNX model that names no encoding, and none is ever guessed. Add it with "
                "belote_agents.save_policy('this.onnx', 'mine.onnx', encoding, output='logits')"
            )
        header = ONNX_POLICY.read(json.loads(metadata[_HEADER_KEY]))
        encoding, rules = encoding_from(header["encoding"]), Rules.of(header["rules"])
        choice_index("game", header["game"], (encoding.game,))
        if (
            header["checksum"] == _UNSEALED
            or _sealed(_with_checksum(content, header["checksum"], _UNSEALED)) != content
        ):
            raise ValueError("it is damaged or was edited (the checksum differs). Copy or save it again")
        fallback = fallback_from(header["fallback"], base64.b64decode(metadata.get(_CARRIED_KEY, "")))
        policy = cls(content, encoding, rules, header["learned"], fallback, Behaviour.from_header(header))
        if len(inputs) != 1 + len(policy.behaviour.memory):
            raise ValueError(
                f"it has the inputs {inputs}, but is given observations and {len(policy.behaviour.memory)} arrays of "
                "memory=, in that order. It needs no mask"
            )
        if (shape := policy(np.zeros((1, encoding.size))).shape) != (1, encoding.num_actions):
            raise ValueError(f"it gives the shape {shape} for one observation, not {(1, encoding.num_actions)}")
        return policy
