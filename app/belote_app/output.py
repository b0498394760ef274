"""Printing to a stream whose encoding lacks some characters, as a pipe on Windows does."""

import codecs
import io
import sys
import warnings

_PLAINER = dict(zip("♠♥♦♣─━–−·×", "SHDC-----x", strict=True)) | {"±": "+/-", "→": "->", "µ": "u"}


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
