"""How often an agent had to ask its model for a move. Whoever calls the agent may listen, however it is wrapped."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class Asked:
    prompts: int = 0
    retries: int = 0  # The prompts that followed a reply with no legal move.


_LISTENER = ContextVar[Asked | None]("asked", default=None)


def note_asked(prompts: int, retries: int) -> None:
    if asked := _LISTENER.get():
        asked.prompts += prompts
        asked.retries += retries


@contextmanager
def counting_prompts() -> Iterator[Asked]:
    token = _LISTENER.set(asked := Asked())
    try:
        yield asked
    finally:
        _LISTENER.reset(token)


def asks_model(agent: object) -> bool:
    return getattr(agent, "asks_model", False) is True
