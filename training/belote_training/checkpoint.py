"""A run's whole state in one safetensors file, replaced atomically."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors
import safetensors.torch
import torch

from belote_agents.policy_file import checksum
from belote_env.files import write_atomically
from belote_training.learner import Tensors
from belote_training.run_folder import Row

FORMAT, VERSION = "belote-run-checkpoint", 1


@dataclass
class Tally:
    """How far a run has come. With the seed, this fixes every schedule and random stream."""

    iterations: int = 0
    steps: int = 0
    seconds: float = 0.0
    rows: list[Row] = field(default_factory=list)


def save_checkpoint(path: Path, tally: Tally, tensors: Tensors) -> None:
    on_host = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    header = {"format": FORMAT, "version": VERSION, "checksum": _checksum(on_host), "tally": asdict(tally)}
    write_atomically(path, safetensors.torch.save(on_host, {"belote": json.dumps(header)}))


def load_checkpoint(path: Path) -> tuple[Tally, Tensors]:
    try:
        # The PyTorch reader opens the file twice, and a running trainer may replace it in between.
        with safetensors.safe_open(path, "numpy") as stored:
            header = json.loads(stored.metadata()["belote"])
            tensors = {name: torch.tensor(stored.get_tensor(name)) for name in stored.keys()}  # noqa: SIM118
        if (header["format"], header["version"]) != (FORMAT, VERSION):
            raise ValueError(f"The checkpoint {path} has version {header['version']!r}. Upgrade belote-env.")
        if header["checksum"] == _checksum(tensors):
            return Tally(**header["tally"]), tensors
        cause = "its checksum differs"
    except (safetensors.SafetensorError, json.JSONDecodeError, KeyError, TypeError) as error:
        cause = str(error)
    raise ValueError(f"The checkpoint {path} is damaged ({cause}). Start a new run from its policy with --start-from.")


def _checksum(tensors: Tensors) -> str:
    return checksum({name: tensor.numpy() for name, tensor in tensors.items()})
