"""Reading JSON and TOML from files and programs that may be damaged or hostile, within stated limits."""

import gzip
import io
import json
import re
import tomllib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from belote_env.typed import read_toml_float

MAX_LINE_BYTES = 1 << 20
MAX_DOCUMENT_BYTES = 1 << 24
MAX_DEPTH = 16

_MOST_EXPANSION = 100  # Results shrink far less than this under gzip, and a file made to fill memory far more.
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile)
_SECOND_OBJECT = re.compile(rb"}[ \t]*+[\r\n]\s*+{")
# The closing quote is optional, so that an unfinished string is skipped once and not searched again from each quote.
_STRINGS = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_BRACKETS = re.compile(r"[][{}]")
_BACKSLASH_IN_QUOTES = re.compile(r'"[^"\n\\]*+\\[^"\\]')
_SPLIT_NUMBER = re.compile(r"^[\w. \t-]++=[ \t]*+\d++(?:[, \u00a0\u202f]\d++)+", re.MULTILINE)


def is_gzipped(file: io.BufferedReader) -> bool:
    return file.peek(2)[:2] == _GZIP_MAGIC


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        yield gzip.GzipFile(fileobj=file) if is_gzipped(file) else file


def numbered_lines(path: Path, max_bytes: int = MAX_LINE_BYTES) -> Iterator[tuple[int, bytes]]:
    """The lines of a plain or gzipped file that are not blank. An overlong one is cut just past the limit."""
    with _opened(path) as content:
        # Latin-1 keeps the bytes as they are, so bad UTF-8 is found on its own line. Any kind of line end will do.
        lines, number = io.TextIOWrapper(content, "latin-1"), 0
        try:
            while line := lines.readline(max_bytes + 1).encode("latin-1"):
                number += 1
                if line.removeprefix(b"\xef\xbb\xbf").strip() or len(line) > max_bytes:
                    yield number, line
        except _GZIP_DAMAGE as error:
            raise ValueError(f"{path}, line {number + 1}: the compressed data is cut short or damaged.") from error


def _decoded(data: bytes | bytearray, max_bytes: int) -> str:
    if len(data) > max_bytes:
        raise ValueError(f"it is longer than the limit of {max_bytes:,} bytes")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text; save it as UTF-8") from None


def parse_object(data: bytes | bytearray, *, max_bytes: int = MAX_LINE_BYTES) -> dict[str, Any]:
    """One JSON object, with its own keys in lower case."""
    text = _decoded(data, max_bytes)
    check_depth(text)
    try:
        found = json.loads(text, object_pairs_hook=_without_repeats, parse_float=_number)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}" if "\n" in text.strip() else f"character {error.pos + 1}"
        raise ValueError(f"it is cut short or is not JSON ({error.msg.removesuffix(' at')} at {place})") from None
    return lower_keys(found)


def read_document(path: Path) -> dict[str, Any]:
    """A file that holds one JSON object. It may be of any size, but gzip may expand it only so far."""
    with _opened(path) as file:
        expansion = _MOST_EXPANSION if isinstance(file, gzip.GzipFile) else 1
        limit = max(MAX_DOCUMENT_BYTES, expansion * path.stat().st_size)
        try:
            content = bytearray(file.read(MAX_DOCUMENT_BYTES))
            # A file of many objects, such as one of records, is refused on its beginning alone.
            if content.removeprefix(b"\xef\xbb\xbf").lstrip()[:1] == b"{" and not _SECOND_OBJECT.search(content):
                while len(content) <= limit and (more := file.read(MAX_LINE_BYTES)):
                    content += more
        except _GZIP_DAMAGE as error:
            raise ValueError("the compressed data is cut short or damaged") from error
    return parse_object(content, max_bytes=limit)


def lower_keys(found: Any) -> dict[str, Any]:
    if not isinstance(found, dict):
        raise ValueError(f"expected a JSON object in braces, not {brief(found)}")
    return _without_repeats([(key.strip().lower(), value) for key, value in found.items()])


def brief(value: Any, limit: int = 60) -> str:
    """A value for a message: short, and free of control characters."""
    text = repr(value)
    return text if len(text) <= limit else f"{text[:limit]}..."


def _number(text: str) -> int | float:
    """Some languages write every number with a point."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def check_depth(text: str) -> None:
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return
    depth = 0
    for bracket in _BRACKETS.finditer(_STRINGS.sub("", text)):
        depth += 1 if bracket[0] in "[{" else -1
        if depth > MAX_DEPTH:
            raise ValueError(f"it nests deeper than the limit of {MAX_DEPTH} levels")
        if depth < 0:
            return  # The parser stops here too.


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"the key {brief(key)} appears twice")
        fields[key] = value
    return fields


def first_problem(error: Any) -> str:
    """The first complaint in a Pydantic error, on one line."""
    problem = error.errors()[0]
    reason = problem["ctx"]["error"] if problem["type"] == "value_error" else problem["msg"].lower()
    return f"{'.'.join(map(str, problem['loc']))}: {reason}"


def read_toml(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        content = file.read(MAX_LINE_BYTES + 1)
    text = _decoded(content, MAX_LINE_BYTES)
    try:
        if re.search(r"^(?:[^.,=#\n]*+\.){100}", text, re.MULTILINE):  # The parser takes quadratic time on such a key.
            raise RecursionError
        return tomllib.loads(text, parse_float=read_toml_float)
    except RecursionError:
        raise ValueError("it nests too deeply") from None
    except tomllib.TOMLDecodeError as error:
        if split := _SPLIT_NUMBER.search(text):
            hint = f"In {brief(split[0].strip())}, write the number with no comma or space, as in 2000 or 0.5"
            raise ValueError(f"{error}. {hint}") from None
        if _BACKSLASH_IN_QUOTES.search(text):
            raise ValueError(f"{error}. Put a path that has backslashes in single quotes, or write it with /") from None
        raise
