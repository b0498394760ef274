"""The replay page. Whatever needs the rules is worked out here, so that its script only shows things."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from belote_agents.analysis.judging import Reviewer
from belote_agents.table.advisers import Adviser
from belote_app.pages.felt import bids_by_game, scene
from belote_app.pages.page import render
from belote_app.pages.review import decisions
from belote_app.pages.score_sheet import deal_score, rules_name
from belote_env import GameRecord, Match, Rules, View, read_records
from belote_env.engine.state import Array
from belote_env.game.deal import Deal, positions
from belote_env.rendering.wording import in_hand_order
from belote_env.storage.circumstances import forfeiting_seat

Guess: TypeAlias = Callable[[View], Array]  # Who holds each card, as `card_probabilities` gives it.

_FAULTS = {
    "error": "It raised an error.",
    "illegal": "It chose an illegal action.",
    "timeout": "It ran out of time.",
    "exit": "Its program stopped.",
    "protocol": "Its reply could not be read.",
    "startup": "It failed to start.",
    "retired": "It had been retired for stalling.",
}


@dataclass(frozen=True)
class ShownDeal:
    """`record` is the game that the deal belongs to, and `number` its place there, from 0."""

    deal: Deal
    title: str
    players: Sequence[str]
    forfeiting_seat: int | None = None
    record: GameRecord | None = None
    number: int = 0

    @property
    def deals_to_come(self) -> int:
        """How many later deals its match has."""
        return 0 if self.record is None else len(self.record.deals) - self.number - 1


def recorded_deals(path: Path) -> Iterator[ShownDeal]:
    """The deals of a file of records, read only as far as they are asked for."""
    for game, record in enumerate(read_records(path), 1):
        for number, deal in enumerate(record.deals):
            title = f"Deal {game}" if isinstance(record.game, Deal) else f"Match {game}, deal {number + 1}"
            players = record.players_in(number) or [""] * 4
            yield ShownDeal(deal, title, players, forfeiting_seat(record, deal), record, number)


def replay_page(
    deals: Iterable[ShownDeal],
    *,
    title: str,
    note: str,
    adviser_for: Callable[[Rules], Adviser] | None,
    agent_name: str | None,
    guess: Guess | None = None,
    reviewer_for: Callable[[Rules], Reviewer] = Reviewer,
) -> str:
    """The page. Each deal is reviewed as `deals` yields it, so that a progress bar can wrap them."""
    reviewer_for, methods = cache(reviewer_for), dict[str, None]()
    described, sheets, record = [], list[list[dict[str, Any]]](), None
    bids: dict[str, Any] = {}
    for shown in deals:
        rules = shown.deal.rules
        data = _deal_data(shown, reviewer_for(rules), adviser_for(rules) if adviser_for else None, guess)
        if shown.record is not None and isinstance(shown.record.game, Match):
            if shown.record is not record:
                record = shown.record
                sheets.append([deal_score(deal) for deal in record.deals if deal.is_over])
            data["match"] = {"sheet": len(sheets) - 1, "number": shown.number, "toCome": shown.deals_to_come}
        described.append(data)
        bids |= bids_by_game([shown.deal])
        methods[str(reviewer_for(rules))] = None
    data = {"agent": agent_name, "deals": described, "sheets": sheets, "bids": bids, "tableDeal": None}
    return render("replay.html", title=title, note=note, data=data, guesses=guess is not None, methods=list(methods))


def review_page(deal: Deal, number: int, *, in_match: bool) -> str:
    """The page of a deal that a person has played at the table, in the table's names. It names no agent.

    Its script writes every word, in the language that follows `?language=` in its address.
    """
    described = _deal_data(ShownDeal(deal, "", [""] * 4), Reviewer(deal.rules), None, None) | {"inMatch": in_match}
    data = {"agent": None, "deals": [described], "sheets": [], "bids": bids_by_game([deal]), "tableDeal": number}
    return render("replay.html", title="", note="", data=data, guesses=False, methods=[])


def _deal_data(shown: ShownDeal, reviewer: Reviewer, agent: Adviser | None, guess: Guess | None) -> dict[str, Any]:
    deal = shown.deal
    return {
        "title": shown.title,
        "rules": rules_name(deal.rules),
        "players": list(shown.players),
        "forfeit": _forfeit(shown),
        "score": deal_score(deal) if deal.is_over else None,
        "scenes": [scene(position) for position in positions(deal)],
        "decisions": decisions(deal, reviewer, agent),
        "holders": guess and [_holders(position, guess) for position in positions(deal) if not position.is_over],
    }


def _forfeit(shown: ShownDeal) -> dict[str, Any] | None:
    """A record's `info` may hold anything, so only text is taken from it."""
    if shown.forfeiting_seat is None:
        return None
    noted = shown.record.info["forfeit"] if shown.record else {}
    kind, detail = (text if isinstance(text := noted.get(key), str) else "" for key in ("kind", "detail"))
    return {"seat": shown.forfeiting_seat, "reason": _FAULTS.get(kind, kind or "No reason is given."), "detail": detail}


def _holders(position: Deal, guess: Guess) -> list[list[int]]:
    """For each card that the seat to act has not seen: its id, then each seat's chance in percent."""
    chances = guess(view := position.view(position.to_act))
    unseen = [card for card in range(chances.shape[1]) if chances[:, card].any() and card not in view.hand]
    return [[card, *(round(100 * p) for p in chances[:, card].tolist())] for card in in_hand_order(unseen, view.trump)]
