"""A run's whole state in one safetensors file, replaced atomically."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import safetensors
import torch

from belote_env.engine.state import Array
from belote_env.storage.tensors import checksum, read_tensors, write_tensors
from belote_env.storage.versions import Format, VersionError, fields_checksum
from belote_training.models.tensors import Tensors
from belote_training.run.folder import Row


def _from_version_1(header: dict[str, Any]) -> dict[str, Any]:
    """Its checksum covered the tensors alone, and it did not say which run it belonged to."""
    return header | {"identity": None, "tensors": header["checksum"], "checksum": None}


def _from_version_2(header: dict[str, Any]) -> dict[str, Any]:
    """It called a rollout policy a copy, in its log and in its tensors' names."""
    renamed = {"copy_loss": "rollout_loss"}
    rows = [{renamed.get(name, name): value for name, value in row.items()} for row in header["tally"]["rows"]]
    return header | {"tally": header["tally"] | {"rows": rows}, "renamed": ("learner/copy", "learner/rollout")}


RUN_CHECKPOINT = Format("belote-run-checkpoint", (_from_version_1, _from_version_2))


@dataclass
class Counters:
    """How far a run has come. With the seed, this fixes every schedule and random stream."""

    iterations: int = 0
    steps: int = 0
    seconds: float = 0.0
    rows: list[Row] = field(default_factory=list)


class Checkpoint(NamedTuple):
    counters: Counters
    tensors: Tensors
    identity: dict[str, Any] | None


def save_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    arrays = {name: tensor.numpy(force=True) for name, tensor in checkpoint.tensors.items()}
    header = RUN_CHECKPOINT.header | {"tally": asdict(checkpoint.counters), "identity": checkpoint.identity}
    header["tensors"] = checksum(arrays)
    write_tensors(path, header | {"checksum": _whole_checksum(header, arrays)}, arrays)


def load_checkpoint(path: Path) -> Checkpoint:
    try:
        stored, arrays = read_tensors(path)
        header = RUN_CHECKPOINT.read(stored)
        counters = Counters(**header["tally"])
        if header["tensors"] != checksum(arrays) or header["checksum"] not in (None, _whole_checksum(stored, arrays)):
            raise ValueError("its checksum differs")
        if any(row["steps"] > counters.steps for row in counters.rows):  # All that version 1 can show.
            raise ValueError("its counters disagree with its log")
        old, new = header.get("renamed", ("", ""))
        tensors = {name.replace(old, new): torch.tensor(array) for name, array in arrays.items()}
        return Checkpoint(counters, tensors, header["identity"])
    except VersionError as error:
        raise ValueError(f"Cannot read the checkpoint {path}: {error}.") from error
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError, AttributeError) as error:
        advice = "Start a new run from its policy with --start-from."
        raise ValueError(f"The checkpoint {path} is damaged ({error}). {advice}") from error


def _whole_checksum(header: dict[str, Any], arrays: dict[str, Array]) -> str:
    return fields_checksum(header | {"layout": {name: [str(a.dtype), a.shape] for name, a in arrays.items()}})
