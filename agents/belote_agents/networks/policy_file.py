"""The policy format: weights in safetensors, with a header that says how to run them. Reading one runs no code."""

import itertools
import json
import os
import pickle
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors

from belote_agents.networks.fallback import Fallback, check_fallback, fallback_from, pin_bare_name, stored_fallback
from belote_agents.networks.suits import suit_layers
from belote_env import Encoding, Rules
from belote_env.checks import whole_number
from belote_env.encoding.layouts import options_of
from belote_env.engine.state import Array
from belote_env.game.rules import switches_of
from belote_env.storage.tensors import checksum, read_tensors, write_tensors
from belote_env.storage.versions import Format

POLICY, _ENCODING = Format("belote-policy", (pin_bare_name,)), Format("encoding")
_CARRIED = "/fallback"  # The tensor that holds the bytes of a carried policy.
_PICKLE_STARTS = tuple(pickle.PROTO + bytes([protocol]) for protocol in range(2, 6))
CONVERT = "load the model in Python, and call belote_agents.save_policy(model, 'mine.onnx', encoding)"


class PolicyFileError(ValueError):
    """A policy file that is damaged, or that this version cannot run."""


@contextmanager
def loading(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn any complaint about a policy's content into an error that names its file."""
    try:
        yield
    except PolicyFileError:
        raise
    except KeyError as error:
        raise PolicyFileError(f"Cannot load the policy {path}: its header lacks {error}.") from error
    except (ValueError, TypeError, AttributeError, safetensors.SafetensorError) as error:
        raise PolicyFileError(f"Cannot load the policy {path}: {str(error).rstrip('.')}.") from error


def is_onnx(path: Path) -> bool:
    return path.suffix.lower() == ".onnx"


def encoding_fields(encoding: Encoding) -> dict[str, Any]:
    return {**options_of(encoding), "version": _ENCODING.version}


def encoding_from(stored: dict[str, Any]) -> Encoding:
    fields = _ENCODING.read({"format": _ENCODING.name, **stored})
    return Encoding(**{name: value for name, value in fields.items() if name not in _ENCODING.header})


def refuse_other_kinds(path: Path) -> None:
    """Say what a healthy file of another kind is. Nothing in it is unpickled."""
    if path.suffix == ".py":
        raise PolicyFileError(f"{path} is not a policy. To run a class in it, write py:{path}:CLASS.")
    try:
        with zipfile.ZipFile(path) as archive:
            members = {Path(name).name for name in archive.namelist()}
        kinds = {"policy.pth": "a Stable-Baselines3 model", "data.pkl": "a PyTorch file"}
        kind = next((kind for member, kind in kinds.items() if member in members), "a zip archive")
    except zipfile.BadZipFile:
        content = path.read_bytes()
        if not content.startswith(_PICKLE_STARTS) or not (content.endswith(pickle.STOP) or b"torch" in content):
            return
        kind = "a pickle, such as an old PyTorch file"
    raise PolicyFileError(
        f"{path} is {kind}, not a policy. It was not loaded, since that can run code. If you trust it, {CONVERT}."
    )


@dataclass(frozen=True)
class Architecture:
    """A built-in network, or the `module:Class` or `file.py:Class` of a custom one.

    `mlp` is a stack of ReLU layers. `residual` has one width throughout: after the first layer, each pair of layers
    reads the normalised stream and adds to it. `suits` shares weights between suits: its widths are a suit's, the
    trunk's (once for each of its layers) and the head's.
    """

    kind: str = "mlp"
    hidden: tuple[int, ...] = (256, 256)

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", tuple(whole_number("A layer's width", width, 1) for width in self.hidden))
        if self.is_custom and ":" not in self.kind:
            raise ValueError(f"Unknown network {self.kind!r}. Use suits, mlp, residual, module:Class or file.py:Class.")
        if self.kind == "residual" and (len(self.hidden) % 2 == 0 or len(set(self.hidden)) > 1):
            raise ValueError(f"A residual network needs an odd number of equal widths, not {list(self.hidden)}.")
        if self.kind == "suits" and len(set(self.hidden[1:-1])) != 1:
            raise ValueError(
                f"A suits network needs a suit's width, one or more equal trunk widths and the head's, "
                f"as in 96,256,64, not {list(self.hidden)}."
            )

    def check_reads(self, encoding: Encoding) -> None:
        if self.kind == "suits" and (
            encoding.name not in ("per_suit", "situated") or encoding.suit_order == "absolute"
        ):
            raise ValueError(
                "A suits network reads the per_suit or situated encoding, in the suit order sorted or trump_first."
            )

    @property
    def is_custom(self) -> bool:
        return self.kind not in ("mlp", "residual", "suits")

    def shapes(self, encoding: Encoding) -> dict[str, tuple[int, ...]]:
        widths = itertools.pairwise((encoding.size, *self.hidden, encoding.num_actions))
        stack = {f"layers.{number}": pair for number, pair in enumerate(widths)}
        shapes: dict[str, tuple[int, ...]] = {}
        for layer, (reads, writes) in (suit_layers(encoding, self.hidden) if self.kind == "suits" else stack).items():
            shapes |= {f"{layer}.weight": (writes, reads), f"{layer}.bias": (writes,)}
        return shapes


@dataclass(frozen=True, eq=False)
class PolicyFile:
    """A trained policy. `learned` is `"both"`, `"bidding"` or `"play"`; `fallback` plays the part that it lacks.

    `variants` are the other rules that it learned, beside its own.
    """

    weights: dict[str, Array]
    architecture: Architecture
    encoding: Encoding
    rules: Rules
    learned: str = "both"
    fallback: Fallback | None = None
    notes: dict[str, Any] = field(default_factory=dict)
    variants: tuple[Rules, ...] = ()

    def __post_init__(self) -> None:
        check_fallback(self.learned, self.fallback)
        for name, weight in self.weights.items():
            if not np.isfinite(weight).all():
                raise ValueError(f"the tensor {name} holds values that are not finite")
        if self.encoding.game != self.rules.game:
            raise ValueError(
                f"its encoding is of the game {self.encoding.game}, but its rules are of {self.rules.game}"
            )
        self.architecture.check_reads(self.encoding)
        if not self.architecture.is_custom:
            expected = self.architecture.shapes(self.encoding)
            found = {name: weight.shape for name, weight in self.weights.items()}
            for name in sorted(expected.keys() | found.keys()):
                if expected.get(name) != found.get(name):
                    raise ValueError(f"the tensor {name} should have shape {expected.get(name)}, not {found.get(name)}")
                if self.weights[name].dtype.kind != "f":  # The checksum covers the bytes, not their type.
                    raise ValueError(f"the tensor {name} should be floating-point, not {self.weights[name].dtype}")

    def parts(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """The header and the tensors of its file."""
        fallback, carried = stored_fallback(self.fallback)
        tensors = self.weights | ({_CARRIED: np.frombuffer(carried, np.uint8)} if carried else {})
        header = {
            **POLICY.header,
            "architecture": asdict(self.architecture),
            "encoding": encoding_fields(self.encoding),
            "rules": switches_of(self.rules),
            **({"variants": list(map(switches_of, self.variants))} if self.variants else {}),
            "learned": self.learned,
            "fallback": fallback,
            "checksum": checksum(tensors),
            "notes": self.notes,
        }
        return header, tensors

    def save(self, path: str | os.PathLike[str]) -> None:
        write_tensors(Path(path), *self.parts())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "PolicyFile":
        if is_onnx(Path(path)):
            raise PolicyFileError(
                f"{path} is an ONNX policy, but this needs a trained network. `train --start-from` distils one."
            )
        with loading(path):
            try:
                return cls.from_parts(*read_tensors(path))
            except (safetensors.SafetensorError, json.JSONDecodeError) as error:
                refuse_other_kinds(Path(path))
                raise ValueError(
                    f"it is damaged or is not a safetensors file ({error}). Copy it again from its source"
                ) from error

    @classmethod
    def from_parts(cls, header: dict[str, Any], tensors: dict[str, Array]) -> "PolicyFile":
        if header.get("format") != POLICY.name:
            raise ValueError("it is a safetensors file, but not a belote-env policy. For your own weights, " + CONVERT)
        header = POLICY.read(header)
        encoding = encoding_from(header["encoding"])
        if header["checksum"] != checksum(tensors):
            raise ValueError("its weights are damaged (the checksum differs). Copy it again from its source")
        architecture, rules = Architecture(**header["architecture"]), Rules.of(header["rules"])
        weights = {name: tensor for name, tensor in tensors.items() if name != _CARRIED}
        fallback = fallback_from(header["fallback"], tensors[_CARRIED].tobytes() if _CARRIED in tensors else b"")
        variants = tuple(map(Rules.of, header.get("variants", ())))
        return cls(weights, architecture, encoding, rules, header["learned"], fallback, header["notes"], variants)
