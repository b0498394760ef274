"""Every decision of a deal as the replay page shows it: the review's verdict, and the choices worth listing."""

import math
from typing import Any

from belote_agents.analysis.judging import Judgement, Reviewer
from belote_agents.solver.api import card_costs
from belote_agents.table.advisers import Adviser
from belote_env.game.deal import Deal, positions

_LEAST_PREFERENCE, _MOST_PREFERRED_BIDS = 0.005, 5


def decisions(deal: Deal, reviewer: Reviewer, agent: Adviser | None) -> list[dict[str, Any]]:
    """One for each action. `agent` is asked which choices it prefers."""
    if agent is not None:
        agent.reset()
    return [
        {
            "seat": judgement.seat,
            "action": judgement.action,
            "verdict": judgement.verdict,
            "openCost": judgement.open_cost,
            "choices": _choices(position, judgement, agent),
            **_grounds(judgement),
        }
        for position, judgement in zip(positions(deal), reviewer.review(deal), strict=False)
    ]


def _grounds(judgement: Judgement) -> dict[str, Any]:
    """What `templates/reasons.js` puts into words."""
    return {
        "compared": next((action for action in judgement.averages if action != judgement.action), None),
        "cost": round(judgement.cost, 1),
        "reach": judgement.ci95 and math.ceil(judgement.cost - judgement.ci95[0]),
        "highestCost": math.ceil(judgement.highest_cost),
        "reason": judgement.reason,
        "averages": {
            action: {name: round(mean, 3) for name, mean in means.items()}
            for action, means in judgement.averages.items()
        },
    }


def _choices(position: Deal, judgement: Judgement, agent: Adviser | None) -> list[dict[str, Any]]:
    """Every legal card. Of the bids, which may be dozens, those that the review compared or that the agent favours."""
    legal, preferences = position.legal_actions(), dict[int, float]()
    if agent is not None:
        chances = [1.0] if len(legal) == 1 else agent.probabilities([position.view(position.to_act)])[0][legal]
        preferences = {action: round(float(chance), 3) for action, chance in zip(legal, chances, strict=True)}
    favourites = sorted(preferences, key=lambda action: -preferences[action])[:_MOST_PREFERRED_BIDS]
    listed = {*judgement.open_costs, *(action for action in favourites if preferences[action] >= _LEAST_PREFERENCE)}
    card_points = card_costs(position)
    return [
        {
            "action": action,
            "openCost": judgement.open_costs.get(action),
            "cardPoints": card_points.get(action),
            "preference": preferences.get(action),
        }
        for action in sorted(listed)
    ]
