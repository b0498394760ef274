"""A policy as one ONNX file: a graph from observations to scores, and a header. Running it runs no code."""

import base64
import hashlib
import json
import os
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from belote_agents.networks.fallback import Fallback, check_fallback, fallback_from, pin_bare_name, stored_fallback
from belote_agents.networks.onnx_graphs import check_graph, has_loops, read_graph
from belote_agents.networks.policy_file import CONVERT, encoding_fields, encoding_from, loading, refuse_other_kinds
from belote_env import Encoding, Rules
from belote_env.checks import choice_index
from belote_env.engine.state import Array
from belote_env.extras import import_extra
from belote_env.game.rules import switches_of
from belote_env.storage.versions import Format

ONNX_POLICY = Format("belote-onnx-policy", (pin_bare_name,))
INPUT = "observations"
_HEADER_KEY, _CARRIED_KEY = "belote", "belote_fallback"
_UNSEALED = "0" * 64  # The checksum covers the whole file, with this in its own place.
_LOOP_SECONDS, _LOOP_SECONDS_A_ROW = 10.0, 0.1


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

    def scores(self, observations: Array) -> Any:
        if not self._has_loops:
            return self._session.run(None, {INPUT: observations})[0]
        options, seconds = runtime().RunOptions(), _LOOP_SECONDS + _LOOP_SECONDS_A_ROW * len(observations)
        alarm = threading.Timer(seconds, setattr, (options, "terminate", True))
        alarm.start()
        try:
            return self._session.run(None, {INPUT: observations}, options)[0]
        except Exception as error:
            if options.terminate:
                raise TimeoutError(f"a loop in it had not ended after {seconds:.0f} seconds") from error
            raise
        finally:
            alarm.cancel()


_session = lru_cache(maxsize=32)(_Session)  # It stays outside the policy, which must travel to other processes.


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

    def __post_init__(self) -> None:
        check_fallback(self.learned, self.fallback)

    def __call__(self, observations: Array) -> Array:
        try:
            return np.asarray(_session(self.content).scores(observations.astype(np.float32)))
        except Exception as error:
            raise ValueError(f"The ONNX policy failed on a batch of {len(observations)}: {error}") from error

    @classmethod
    def of(
        cls, graph: bytes, encoding: Encoding, rules: Rules, learned: str, fallback: Fallback | None
    ) -> "OnnxPolicy":
        """An ONNX model as a policy, with this header in place of any metadata that it has."""
        model, (entry, carried) = read_graph(graph), stored_fallback(fallback)
        fields = {"game": rules.game, "encoding": encoding_fields(encoding), "rules": switches_of(rules)}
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
        metadata = _session(content).metadata
        if _HEADER_KEY not in metadata:
            raise ValueError(
                f"it is an ONNX model that names no encoding, and none is ever guessed. Instead, {CONVERT}"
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
        policy = cls(content, encoding, rules, header["learned"], fallback)
        if (shape := policy(np.zeros((1, encoding.size))).shape) != (1, encoding.num_actions):
            raise ValueError(f"it gives the shape {shape} for one observation, not {(1, encoding.num_actions)}")
        return policy
