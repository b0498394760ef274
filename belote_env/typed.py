"""Numbers and switches as people type them."""

import re
import warnings
from decimal import Decimal
from typing import Any

_SWITCHES = dict.fromkeys(("true", "yes", "on", "oui"), True) | dict.fromkeys(("false", "no", "off", "non"), False)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,_ \u00a0\u202f]\d{3})+")
_SCALED = re.compile(r"([+-]?\d{1,30}(?:\.\d{1,30})?)(e\+?\d{1,2}|k|m)")


def read_whole(text: str) -> int:
    """`1000`, `1,000`, `1e3` or `1k`. `1.000` is refused, since it is one to some people and a thousand to others."""
    plain = text.strip().lower()
    if _GROUPED.fullmatch(plain):
        return int(re.sub(r"[^\d+-]", "", plain))
    if scaled := _SCALED.fullmatch(plain):
        number = Decimal(scaled[1] + {"k": "e3", "m": "e6"}.get(scaled[2], scaled[2]))
        if number == int(number):
            return int(number)
    try:
        return int(plain)
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a whole number, such as 1000 or 1e3") from None


def read_switch(text: str) -> bool | None:
    return _SWITCHES.get(text.strip().lower())


def read_choice(text: str) -> str:
    """One of a few fixed names, in any letter case and with a hyphen or a space for an underscore."""
    return re.sub(r"[- ]", "_", text.strip().lower())


def whole_if_exact(value: Any) -> Any:
    """TOML reads 1e6 as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def split_options(text: str) -> list[str]:
    """Items with commas between them. The comma in `worlds=1,000` divides nothing."""
    return re.split(r",(?!\d{3}\b)", text)


def read_toml_float(text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2}\.000", text):
        warnings.warn(f"{text} is read as {text[:-4]}. For thousands, leave out the point.", stacklevel=2)
    return float(text)
