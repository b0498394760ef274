"""The bots that come with the package."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class BuiltIn:
    """A released bot. `factory` names a callable that takes `fixed`, then `seed=` and the options."""

    factory: str
    fixed: tuple[Any, ...] = ()
    options: dict[str, Callable[[str], Any]] = field(default_factory=dict)
    cheats: bool = False

    def load(self) -> Any:
        module, _, name = self.factory.partition(":")
        return getattr(importlib.import_module(module), name)


_BASELINE = "belote_agents.baselines.agents:Baseline"

# A name with its version plays the same for ever. The bare name means the last version listed.
BUILT_INS = {
    "random-v1": BuiltIn(_BASELINE, ("random",)),
    "basic-v1": BuiltIn(_BASELINE, ("basic",)),
    "heuristic-v1": BuiltIn(_BASELINE, ("heuristic",)),
    "pimc-v1": BuiltIn("belote_agents.search.pimc:Pimc", options={"worlds": int, "ms": float}),
    "ismcts-v1": BuiltIn("belote_agents.search.ismcts:Ismcts", options={"iterations": int, "ms": float}),
    "pretrained-v1": BuiltIn("belote_agents.networks.pretrained:pretrained", options={"temperature": float}),
    "oracle-v1": BuiltIn("belote_agents.search.oracle:Oracle", cheats=True),
    "expert-v1": BuiltIn("belote_agents.search.expert:Expert", options={"worlds": int, "ms": float}),
}
NEWEST = {name.rpartition("-v")[0]: name for name in BUILT_INS}


def built_in_name(spec: str) -> str | None:
    """The versioned name of the built-in bot in a single spec."""
    name = spec.partition(":")[0].strip().lower()
    return name if name in BUILT_INS else NEWEST.get(name)
