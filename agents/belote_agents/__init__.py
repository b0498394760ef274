"""Who plays Belote: baselines, an exact solver, search bots, trained policies and the arena."""

from typing import TYPE_CHECKING

from belote_agents.gym import register as _register_gymnasium
from belote_agents.networks.functions import from_function
from belote_agents.protocol.agent import Agent
from belote_agents.registry.making import make
from belote_env.game.sampler import sample_deals
from belote_env.lazy import lazy_exports

if TYPE_CHECKING:
    from belote_agents.analysis.advice import Advice, advise
    from belote_agents.analysis.judging import Judgement, review
    from belote_agents.analysis.rows import decision_rows, play_rows
    from belote_agents.arena import (
        compare,
        cross_play,
        head_to_head,
        load_result,
        remove_luck,
        run_suite,
        split_margin,
        tournament,
    )
    from belote_agents.batches.cards import card_probabilities
    from belote_agents.batches.choices import action_probabilities, choose_actions
    from belote_agents.batches.values import action_values
    from belote_agents.batches.worlds import sample_worlds
    from belote_agents.export.saving import save_policy
    from belote_agents.language.agent import from_text
    from belote_agents.luck import luck_free_margins
    from belote_agents.solver import best_line, solve, solve_batch
    from belote_agents.table.teams import team

# A lazy export has a row here, a name in __all__ and an import under TYPE_CHECKING.
_HOMES = {
    "analysis.advice": ("Advice", "advise"),
    "analysis.judging": ("Judgement", "review"),
    "analysis.rows": ("decision_rows", "play_rows"),
    "arena": (
        "compare",
        "cross_play",
        "head_to_head",
        "load_result",
        "remove_luck",
        "run_suite",
        "split_margin",
        "tournament",
    ),
    "batches.cards": ("card_probabilities",),
    "batches.choices": ("action_probabilities", "choose_actions"),
    "batches.values": ("action_values",),
    "batches.worlds": ("sample_worlds",),
    "table.teams": ("team",),
    "export.saving": ("save_policy",),
    "language.agent": ("from_text",),
    "luck": ("luck_free_margins",),
    "solver": ("best_line", "solve", "solve_batch"),
}
__getattr__ = lazy_exports(__name__, _HOMES)
_register_gymnasium()

__all__ = [
    "Advice",
    "Agent",
    "Judgement",
    "action_probabilities",
    "action_values",
    "advise",
    "best_line",
    "card_probabilities",
    "choose_actions",
    "compare",
    "cross_play",
    "decision_rows",
    "from_function",
    "from_text",
    "head_to_head",
    "load_result",
    "luck_free_margins",
    "make",
    "play_rows",
    "remove_luck",
    "review",
    "run_suite",
    "sample_deals",
    "sample_worlds",
    "save_policy",
    "solve",
    "solve_batch",
    "split_margin",
    "team",
    "tournament",
]
