"""Every decision of a deal, with what each choice costs against the solver and what an agent thinks of it."""

from dataclasses import dataclass

from belote_agents.solver.api import card_costs
from belote_agents.table.advisers import Adviser
from belote_env.game.deal import Deal, positions


@dataclass(frozen=True)
class Choice:
    """A legal action. `cost` is the card-point margin that it gives up with open cards; bids have none."""

    action: int
    cost: int | None
    preference: float | None


def review(deal: Deal, adviser: Adviser | None) -> list[list[Choice]]:
    """The choices that were open before each action of the deal."""
    if adviser is not None:
        adviser.reset()
    return [_choices(position, adviser) for position in list(positions(deal))[:-1]]


def _choices(position: Deal, adviser: Adviser | None) -> list[Choice]:
    legal = position.legal_actions()
    if len(legal) == 1:
        return [Choice(legal[0], 0, None if adviser is None else 1.0)]
    costs = card_costs(position)
    chances = None if adviser is None else adviser.probabilities([position.view(position.to_act)])[0]
    return [
        Choice(
            action,
            costs.get(action),
            None if chances is None else round(float(chances[action]), 3),
        )
        for action in legal
    ]
