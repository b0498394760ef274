"""The bots that come with the package."""

import importlib
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from belote_agents.registry.options import POLICY_OPTIONS, Readers


@dataclass(frozen=True)
class BuiltIn:
    """A released bot. `factory` names a callable that takes `fixed`, then `seed=` and the options."""

    factory: str
    fixed: tuple[Any, ...] = ()
    options: Readers = field(default_factory=dict)
    cheats: bool = False
    weights: str | None = None  # The shipped policy that is the whole of this bot.

    def load(self) -> Any:
        module, _, name = self.factory.partition(":")
        return getattr(importlib.import_module(module), name)


_BASELINE = "belote_agents.baselines.agents:Baseline"


def _shipped(name: str) -> BuiltIn:
    return BuiltIn("belote_agents.networks.pretrained:Pretrained", (name,), POLICY_OPTIONS, weights=name)


def _search_on(name: str) -> BuiltIn:
    options: Readers = {"worlds": int, "ms": float, "policy": str}
    return BuiltIn("belote_agents.search.policy_search:PolicySearch", (name,), options)


# A name with its version plays the same for ever. The bare name means the last version listed.
BUILT_INS = {
    "random-v1": BuiltIn(_BASELINE, ("random",)),
    "basic-v1": BuiltIn(_BASELINE, ("basic",)),
    "heuristic-v1": BuiltIn(_BASELINE, ("heuristic",)),
    "pimc-v1": BuiltIn("belote_agents.search.pimc:Pimc", options={"worlds": int, "ms": float}),
    "ismcts-v1": BuiltIn("belote_agents.search.ismcts:Ismcts", options={"iterations": int, "ms": float}),
    "pretrained-v1": _shipped("pretrained-v1"),
    "pretrained-v2": _shipped("pretrained-v2"),
    "pretrained-v3": _shipped("pretrained-v3"),
    "pretrained-v4": _shipped("pretrained-v4"),
    "oracle-v1": BuiltIn("belote_agents.search.oracle:Oracle", cheats=True),
    "expert-v1": BuiltIn("belote_agents.search.expert:ExpertV1", options={"worlds": int, "ms": float}),
    "expert-v2": BuiltIn("belote_agents.search.expert:ExpertV2", options={"worlds": int, "ms": float}),
    "expert-v3": _search_on("pretrained-v3"),
    "expert-v4": _search_on("pretrained-v4"),
    "response-v1": BuiltIn("belote_agents.search.response:Response", options={"worlds": int, "ms": float, "to": str}),
}
NEWEST = {name.rpartition("-v")[0]: name for name in BUILT_INS}
HUB_PREFIX, COMMIT = "hf://", re.compile("[0-9a-f]{40}")
_MEANINGS = ContextVar("meanings", default=NEWEST)


def meanings() -> dict[str, str]:
    """The version behind each bare name, and the commit behind each branch on the Hub. Unfinished work stores this."""
    return dict(_MEANINGS.get())


@contextmanager
def using_meanings(stored: object) -> Iterator[None]:
    """Names keep the meanings that some unfinished work stored. Work that stored none knew only version 1."""
    known = stored if isinstance(stored, Mapping) else {bare: f"{bare}-v1" for bare in NEWEST}
    versions = {bare: known[bare] if str(known.get(bare)) in BUILT_INS else NEWEST[bare] for bare in NEWEST}
    commits = {name: str(commit) for name, commit in known.items() if name.startswith(HUB_PREFIX)}
    token = _MEANINGS.set(versions | {name: commit for name, commit in commits.items() if COMMIT.fullmatch(commit)})
    try:
        yield
    finally:
        _MEANINGS.reset(token)


def settled_meaning(name: str, look_up: Callable[[], str]) -> str:
    """Inside `using_meanings` a name is looked up at most once, and elsewhere every time."""
    if (known := _MEANINGS.get()) is NEWEST:
        return look_up()
    return known.get(name) or known.setdefault(name, look_up())


def built_in_name(spec: str) -> str | None:
    """The versioned name of the built-in bot in a single spec."""
    name = spec.partition(":")[0].strip().lower()
    return name if name in BUILT_INS else _MEANINGS.get().get(name)
