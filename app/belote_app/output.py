"""Printing what suits this system: its shell's quotes, and an encoding that may lack some characters."""

import codecs
import io
import sys
import warnings

_PLAINER = dict(zip("♠♥♦♣─━–−·×", "SHDC-----x", strict=True)) | {"±": "+/-", "→": "->", "µ": "u"}


def as_typed(*words: object) -> str:
    """Part of a command, for a person to paste."""
    from belote_agents.outside.command_lines import join_line

    return join_line(words)


def _plainer(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    marks = error.object[error.start : error.end]
    return "".join(_PLAINER.get(mark, ascii(mark)[1:-1]) for mark in marks), error.end


def prepare_streams() -> None:
    """Spell out what the encoding cannot show, and print each warning as one plain line."""
    codecs.register_error("belote-plainer", _plainer)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="belote-plainer")
    vars(warnings)["formatwarning"] = lambda message, *_place, **_more: f"Warning: {message}\n"
