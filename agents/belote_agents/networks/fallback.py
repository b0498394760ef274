"""The other half of a policy that learned only the bidding or only the card play, as its file stores it."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

OTHER_PART = {"bidding": "play", "play": "bidding"}


@dataclass(frozen=True, eq=False)
class Carried:
    """A policy inside another: an ONNX file, or else weights in safetensors and their `header`."""

    content: bytes = field(repr=False)
    header: dict[str, Any] | None
    options: str  # As they follow the colon of a spec.


@dataclass(frozen=True)
class LeftOut:
    """What a file cannot hold: code or a cheat, which `spec` names, or else an object or a mix of agents."""

    spec: str | None = None


Fallback: TypeAlias = str | Carried | LeftOut
"""Text is the spec of a built-in bot, with its version."""


def check_fallback(learned: str, fallback: Fallback | None) -> None:
    if learned not in ("both", *OTHER_PART) or (learned == "both") != (fallback is None):
        raise ValueError(f"it learned {learned!r}, with {fallback!r} for the rest")


def stored_fallback(fallback: Fallback | None) -> tuple[Any, bytes]:
    """Its entry in a header, and the content that goes beside the header."""
    if isinstance(fallback, Carried):
        return {"kind": "carried", "header": fallback.header, "options": fallback.options}, fallback.content
    return ({"kind": "left_out", "spec": fallback.spec} if isinstance(fallback, LeftOut) else fallback), b""


def fallback_from(entry: Any, content: bytes) -> Fallback | None:
    match entry:
        case None | str():
            return entry
        case {"kind": "carried", "header": None | dict() as header, "options": str(options)}:
            return Carried(content, header, options)
        case {"kind": "left_out", "spec": None | str() as spec}:
            return LeftOut(spec)
    raise ValueError(f"its fallback, {str(entry)[:80]}, is not a built-in bot or a policy")


def pin_bare_name(header: dict[str, Any]) -> dict[str, Any]:
    """From version 1, in which a bot's name could lack its version. It keeps the last meaning that it had then."""
    if not isinstance(header.get("fallback"), str):
        return header
    name, colon, options = header["fallback"].partition(":")
    name = name.strip().lower()
    version = "" if "-v" in name else "-v2" if name in ("pretrained", "expert") else "-v1"
    return header | {"fallback": name + version + colon + options}
