"""A run's whole state in one safetensors file, replaced atomically."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors
import torch

from belote_env.storage.tensors import checksum, read_tensors, write_tensors
from belote_env.storage.versions import Format, VersionError
from belote_training.models.tensors import Tensors
from belote_training.run.folder import Row

RUN_CHECKPOINT = Format("belote-run-checkpoint")


@dataclass
class Counters:
    """How far a run has come. With the seed, this fixes every schedule and random stream."""

    iterations: int = 0
    steps: int = 0
    seconds: float = 0.0
    rows: list[Row] = field(default_factory=list)


def save_checkpoint(path: Path, counters: Counters, tensors: Tensors) -> None:
    on_host = {name: tensor.numpy(force=True) for name, tensor in tensors.items()}
    header = RUN_CHECKPOINT.header | {"checksum": checksum(on_host), "tally": asdict(counters)}
    write_tensors(path, header, on_host)


def load_checkpoint(path: Path) -> tuple[Counters, Tensors]:
    try:
        header, arrays = read_tensors(path)
        header = RUN_CHECKPOINT.read(header)
        if header["checksum"] == checksum(arrays):
            return Counters(**header["tally"]), {name: torch.tensor(array) for name, array in arrays.items()}
        cause = "its checksum differs"
    except VersionError as error:
        raise ValueError(f"Cannot read the checkpoint {path}: {error}.") from error
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = str(error)
    raise ValueError(f"The checkpoint {path} is damaged ({cause}). Start a new run from its policy with --start-from.")
