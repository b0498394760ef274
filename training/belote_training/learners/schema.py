"""The pieces from which each learner builds its settings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from belote_env.typed import whole_if_exact

Whole = Annotated[int, BeforeValidator(whole_if_exact)]
Count = Annotated[Whole, Field(ge=1, le=10**15)]
Widths = Annotated[list[Annotated[Whole, Field(ge=1, le=1 << 20)]], Field(max_length=1000)]
Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Needs:
    """Marks a setting that only some runs read. The others refuse it, since it would silently change nothing."""

    holds: Callable[[Any], object]  # Of the whole run's settings.
    otherwise: str  # What the other runs lack, and how to add it.


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    @classmethod
    def needs(cls) -> dict[str, list[Needs]]:
        """Each setting by dotted name, with what a run must have to read it."""
        return dict(cls._walk("", []))

    @classmethod
    def _walk(cls, prefix: str, outer: list[Needs]) -> Iterator[tuple[str, list[Needs]]]:
        for name, field in cls.model_fields.items():
            needs = outer + [mark for mark in field.metadata if isinstance(mark, Needs)]
            if isinstance(field.annotation, type) and issubclass(field.annotation, Section):
                yield from field.annotation._walk(f"{name}.", needs)  # noqa: SLF001
            else:
                yield prefix + name, needs
