"""Safetensors files with a JSON header: policies and run checkpoints."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from belote_env.engine.state import Array
from belote_env.storage.files import write_atomically


def write_tensors(path: Path, header: dict[str, Any], tensors: Mapping[str, Array]) -> None:
    # A single key, because safetensors orders several at random and equal contents should be equal files.
    contiguous = {name: np.require(tensor, requirements="C") for name, tensor in tensors.items()}
    write_atomically(path, safetensors.numpy.save(contiguous, {"belote": json.dumps(header)}))


def read_tensors(path: str | os.PathLike[str]) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header and the tensors, through one open file: a running trainer may replace it at any moment."""
    with safetensors.safe_open(path, "numpy") as stored:
        header = json.loads((stored.metadata() or {}).get("belote", "{}"))
        return header, {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118


def checksum(weights: dict[str, Array]) -> str:
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(weights[name].tobytes())
    return digest.hexdigest()
