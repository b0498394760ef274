"""A policy as one ONNX file: a graph from observations to scores, and a header. Running it runs no code."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from belote_agents.networks.policy_file import CONVERT, encoding_fields, encoding_from, loading, refuse_other_kinds
from belote_env import Encoding, Rules
from belote_env.engine.state import Array
from belote_env.errors import choice_index, import_extra
from belote_env.game.rules import switches_of
from belote_env.storage.versions import Format

ONNX_POLICY = Format("belote-onnx-policy")
HEADER_KEY, INPUT = "belote", "observations"
_UNSEALED = "0" * 64  # The checksum covers the whole file, with this in its own place.


def runtime() -> Any:
    # By default, ONNX Runtime sends usage reports over the network from the moment that it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    return import_extra("onnxruntime", "onnx", "An ONNX policy")


@lru_cache(maxsize=32)
def _session(content: bytes) -> Any:
    """It stays outside the policy, which must be able to travel to other processes."""
    library = runtime()
    options = library.SessionOptions()
    # One thread, so that sums keep their order on any machine.
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        return library.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no narrower base.
        raise ValueError(
            f"ONNX Runtime cannot run it: it is damaged, or uses an operator that is missing ({str(error)[:300]})"
        ) from error


def unsealed_header(encoding: Encoding, rules: Rules, learned: str, fallback: str | None) -> str:
    fields = {"game": rules.game, "encoding": encoding_fields(encoding), "rules": switches_of(rules)}
    return json.dumps(ONNX_POLICY.header | fields | {"learned": learned, "fallback": fallback, "checksum": _UNSEALED})


def sealed(content: bytes) -> bytes:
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
    fallback: str | None

    def __call__(self, observations: Array) -> Array:
        try:
            return np.asarray(_session(self.content).run(None, {INPUT: observations.astype(np.float32)})[0])
        except Exception as error:
            raise ValueError(f"The ONNX policy failed on a batch of {len(observations)}: {error}") from error

    @classmethod
    def load(cls, path: Path) -> "OnnxPolicy":
        refuse_other_kinds(path)
        with loading(path):
            return cls.from_bytes(path.read_bytes())

    @classmethod
    def from_bytes(cls, content: bytes) -> "OnnxPolicy":
        metadata = _session(content).get_modelmeta().custom_metadata_map
        if HEADER_KEY not in metadata:
            raise ValueError(
                f"it is an ONNX model that names no encoding, and none is ever guessed. Instead, {CONVERT}"
            )
        header = ONNX_POLICY.read(json.loads(metadata[HEADER_KEY]))
        encoding, rules = encoding_from(header["encoding"]), Rules.of(header["rules"])
        choice_index("game", header["game"], (encoding.game,))
        if sealed(_with_checksum(content, header["checksum"], _UNSEALED)) != content or header["checksum"] == _UNSEALED:
            raise ValueError("it is damaged or was edited (the checksum differs). Copy or save it again")
        policy = cls(content, encoding, rules, header["learned"], header["fallback"])
        if (shape := policy(np.zeros((1, encoding.size))).shape) != (1, encoding.num_actions):
            raise ValueError(f"it gives the shape {shape} for one observation, not {(1, encoding.num_actions)}")
        return policy
