"""Numbers and switches as people type them."""

import math
import re
from decimal import Decimal
from typing import Any

_SWITCHES = dict.fromkeys(("true", "yes", "on", "oui"), True) | dict.fromkeys(("false", "no", "off", "non"), False)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,_ \u00a0\u202f]\d{3})+")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_SCALED = re.compile(r"([+-]?\d{1,30}(?:\.\d{1,30})?)(e\+?\d{1,2}|k|m)")


class _MaybeThousands(float):
    """A number written like `2.000`. It is two where fractions are allowed, and in doubt where they are not."""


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


def read_number(text: str, *, often_thousands: bool = False) -> float:
    """`0.5`, `0,5` or `1e-3`. `1,500` is refused, and so is `1.500` for what is `often_thousands`."""
    plain = text.strip()
    if _MAYBE_THOUSANDS.fullmatch(plain) and (often_thousands or "," in plain):
        raise _in_doubt(plain)
    try:
        number = float(plain.replace(",", "."))
    except ValueError:
        try:
            number = float(read_whole(plain))
        except (ValueError, OverflowError):
            number = math.nan
    if math.isnan(number):
        raise ValueError(f"{text[:40]!r} is not a number, such as 20 or 0.5")
    return number


def _in_doubt(text: str) -> ValueError:
    small, large = float(text.replace(",", ".")), re.sub(r"[.,]", "", text)
    return ValueError(f"{text} could mean {small:g} or {large}. Write the one that you mean")


def read_switch(text: str) -> bool | None:
    return _SWITCHES.get(text.strip().lower())


def read_choice(text: str) -> str:
    """One of a few fixed names, in any letter case and with a hyphen or a space for an underscore."""
    return re.sub(r"[- ]", "_", text.strip().lower())


def whole_if_exact(value: Any) -> Any:
    """For a setting that counts something. TOML reads 1e6 as a float, and 2.000 too, which is refused."""
    if isinstance(value, _MaybeThousands):
        raise _in_doubt(f"{value:.3f}")
    return int(value) if isinstance(value, float) and value.is_integer() else value


def split_options(text: str) -> list[str]:
    """Items with commas between them. The comma in `worlds=1,000` divides nothing."""
    return re.split(r",(?!\d{3}\b)", text)


def read_toml_float(text: str) -> float:
    """The `parse_float` for TOML, which lets `whole_if_exact` tell 2.000 from 2.0."""
    return _MaybeThousands(text) if _MAYBE_THOUSANDS.fullmatch(text) else float(text)
