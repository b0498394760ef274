"""Who plays Belote: baselines, an exact solver, search bots, trained policies and the arena."""

from typing import TYPE_CHECKING

from belote_agents.gym import register as _register_gymnasium
from belote_agents.protocol.agent import Agent
from belote_agents.registry.making import make
from belote_env.lazy import lazy_exports

if TYPE_CHECKING:
    from belote_agents.arena import head_to_head, load_result, run_suite, tournament
    from belote_agents.driver.batch_play import choose_actions
    from belote_agents.search.sampler import sample_deals
    from belote_agents.solver import best_line, solve, solve_batch

# A lazy export has a row here, a name in __all__ and an import under TYPE_CHECKING.
_HOMES = {
    "arena": ("head_to_head", "load_result", "run_suite", "tournament"),
    "driver.batch_play": ("choose_actions",),
    "search.sampler": ("sample_deals",),
    "solver": ("best_line", "solve", "solve_batch"),
}
__getattr__ = lazy_exports(__name__, _HOMES)
_register_gymnasium()

__all__ = [
    "Agent",
    "best_line",
    "choose_actions",
    "head_to_head",
    "load_result",
    "make",
    "run_suite",
    "sample_deals",
    "solve",
    "solve_batch",
    "tournament",
]
