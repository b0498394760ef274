"""A run's whole state in one safetensors file, replaced atomically."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors
import safetensors.torch
import torch

from belote_agents.networks.policy_file import checksum
from belote_env.storage.files import write_atomically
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
    on_host = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    header = RUN_CHECKPOINT.header | {"checksum": _checksum(on_host), "tally": asdict(counters)}
    write_atomically(path, safetensors.torch.save(on_host, {"belote": json.dumps(header)}))


def load_checkpoint(path: Path) -> tuple[Counters, Tensors]:
    try:
        # The PyTorch reader opens the file twice, and a running trainer may replace it in between.
        with safetensors.safe_open(path, "numpy") as stored:
            header = RUN_CHECKPOINT.read(json.loads(stored.metadata()["belote"]))
            tensors = {name: torch.tensor(stored.get_tensor(name)) for name in stored.keys()}  # noqa: SIM118
        if header["checksum"] == _checksum(tensors):
            return Counters(**header["tally"]), tensors
        cause = "its checksum differs"
    except VersionError as error:
        raise ValueError(f"Cannot read the checkpoint {path}: {error}.") from error
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = str(error)
    raise ValueError(f"The checkpoint {path} is damaged ({cause}). Start a new run from its policy with --start-from.")


def _checksum(tensors: Tensors) -> str:
    return checksum({name: tensor.numpy() for name, tensor in tensors.items()})
