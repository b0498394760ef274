"""Each finished deal of a study: its margin for the guest, as it fell and with luck removed."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from belote_agents.luck import REFERENCE, UnknownChoicesError, luck_free_margins
from belote_agents.registry.built_ins import using_meanings
from belote_agents.registry.making import make
from belote_agents.registry.specs import runs_code
from belote_agents.table.players import Player
from belote_app.study.plan import Study
from belote_env import Deal
from belote_env.engine.state import Array


@dataclass(frozen=True)
class Margins:
    """Against one opponent, by guest and deck, with NaN where no deal was finished.

    Attributes:
        of_cards_alone: The opponent's choices are unknown, so less luck could be removed.
    """

    opponent: str
    plain: Array
    luck_free: Array
    of_cards_alone: bool


def study_margins(study: Study, *, allow_code: bool) -> list[Margins]:
    """For each opponent against which a deal has been finished. No outside bot is run."""
    plan, finished = study.plan, dict[tuple[int, int], Deal]()
    for guest in range(len(plan.guests)):
        deals = (record.deals[0] for record in study.games(guest))
        finished |= {(guest, deck): deal for deck, deal in enumerate(deals) if deal.is_over}
    bots, found = study.enter([spec for spec in plan.bots if not runs_code(spec)], allow_code=allow_code), []
    for opponent in plan.opponents:
        if met := {place: deal for place, deal in finished.items() if study.opponent(*place) == opponent}:
            (plain, luck_free), places = (
                np.full((2, len(plan.guests), plan.decks), np.nan),
                tuple(zip(*met, strict=True)),
            )
            plain[places] = [_margin(deal) for deal in met.values()]
            with using_meanings(plan.meanings):
                judged = _judged(list(met.values()), bots.get(opponent), bots.get(plan.partner))
            luck_free[places] = plain[places] - _luck_of_the_cards(list(met.values())) if judged is None else judged
            found.append(Margins(opponent, plain, luck_free, of_cards_alone=judged is None))
    return found


def _margin(deal: Deal) -> int:
    return deal.scores[0] - deal.scores[1]


def _judged(deals: list[Deal], opponent: Player | None, partner: Player | None) -> Array | None:
    """A partner whose choices are unknown is judged together with the guest."""
    if opponent and partner:
        with suppress(UnknownChoicesError):
            return luck_free_margins(deals, 0, {1: opponent, 2: partner, 3: opponent})
    if opponent:
        with suppress(UnknownChoicesError):
            return luck_free_margins(deals, (0, 2), opponent)
    return None


def _luck_of_the_cards(deals: list[Deal]) -> Array:
    """How much more than on other decks the reference wins on each, when it holds all four seats. Its mean is zero."""
    again = {(deal.deck, deal.dealer): Deal(deal.deck, deal.dealer, deal.rules) for deal in deals}
    reference = make(REFERENCE)
    for deal in again.values():
        while not deal.is_over:
            deal.apply(reference.act(deal.view(deal.to_act)))
    usual = luck_free_margins(again.values(), 0, REFERENCE)
    luck = {key: _margin(deal) - mean for (key, deal), mean in zip(again.items(), usual, strict=True)}
    return np.array([luck[deal.deck, deal.dealer] for deal in deals])
