"""The replay page. Whatever needs the rules is worked out here, so that its script only shows things."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeAlias

from markupsafe import Markup

from belote_agents.table.advisers import Adviser
from belote_app.pages.page import render
from belote_app.pages.review import review
from belote_env import Rules, View, read_records
from belote_env.engine.state import Array
from belote_env.game.deal import Deal, positions
from belote_env.game.notation import names
from belote_env.game.raw import game_in
from belote_env.rendering import cards
from belote_env.rendering.vector import svg_elements
from belote_env.rendering.wording import (
    RESULT_WORDS,
    action_label,
    contract_heading,
    declaration_note,
    in_hand_order,
    last_bid,
    strain_label,
)
from belote_env.storage.circumstances import forfeiting_seat, rules_text

Guess: TypeAlias = Callable[[View], Array]  # Who holds each card, as `card_probabilities` gives it.


@dataclass(frozen=True)
class ShownDeal:
    deal: Deal
    title: str
    players: Sequence[str]
    forfeiting_seat: int | None = None


def recorded_deals(path: Path) -> Iterator[ShownDeal]:
    """The deals of a file of records, read only as far as they are asked for."""
    for game, record in enumerate(read_records(path), 1):
        for number, deal in enumerate(record.deals, 1):
            title = f"Deal {game}" if isinstance(record.game, Deal) else f"Match {game}, deal {number}"
            title += f" (rules {rules_text(deal.rules)})" * (deal.rules != Rules())
            players = record.players_in(number - 1) or [f"seat {seat}" for seat in range(4)]
            yield ShownDeal(deal, title, players, forfeiting_seat(record, deal))


def replay_page(
    deals: Iterable[ShownDeal],
    *,
    title: str,
    note: str,
    adviser_for: Callable[[Rules], Adviser] | None,
    agent_name: str | None,
    guess: Guess | None = None,
) -> str:
    deals = list(deals)
    games = {game_in(shown.deal) for shown in deals}
    data = {
        "labelsByGame": {
            game.name: [action_label(action, game) for action in range(game.num_actions)]
            for game in sorted(games, key=lambda game: game.name)
        },
        "back": cards.BACK,
        "agent": agent_name,
        "deals": [_deal_data(shown, adviser_for(shown.deal.rules) if adviser_for else None, guess) for shown in deals],
    }
    faces = [
        Markup(svg_elements(cards.card_shapes(card, cards.WIDTH / 2, cards.HEIGHT / 2)))
        for card in range(cards.BACK + 1)
    ]
    return render(
        "replay.html",
        title=title,
        note=note,
        data=data,
        faces=faces,
        card_size=(cards.WIDTH, cards.HEIGHT),
        guesses=guess is not None,
    )


def _deal_data(shown: ShownDeal, adviser: Adviser | None, guess: Guess | None) -> dict[str, Any]:
    deal = shown.deal
    frames = [_frame(position) | _holders(position, guess) for position in positions(deal)]
    for frame, action, choices in zip(frames, deal.actions, review(deal, adviser), strict=False):
        frame |= {"action": action, "choices": [asdict(choice) for choice in choices]}
    ending = f"{RESULT_WORDS[deal.result]}: {deal.scores[0]} to {deal.scores[1]}" if deal.result else "Unfinished"
    if shown.forfeiting_seat is not None:
        ending = f"Forfeited by {shown.players[shown.forfeiting_seat]}, at seat {shown.forfeiting_seat}"
    return {
        "title": shown.title,
        "game": deal.rules.game,
        "players": list(shown.players),
        "dealer": deal.dealer,
        "turned": deal.turned,
        "bids": len(deal.bids),
        "totals": deal.totals,
        "ending": ending,
        "frames": frames,
    }


def _said(position: Deal, seat: int) -> str:
    notes = last_bid(position, seat), declaration_note(position, seat), names(position.shown[seat])
    return ", ".join(filter(None, notes))


def _frame(position: Deal) -> dict[str, Any]:
    strain, title, detail = contract_heading(position)
    return {
        "heading": ["?" if strain is None else strain_label(strain), title, detail],
        "seat": position.to_act,
        "trump": position.trump,
        "hands": [in_hand_order(hand, position.trump) for hand in position.hands],
        "said": [_said(position, seat) for seat in range(4)],
        "trick": position.tricks[-1]._asdict() if position.plays else None,
        "points": position.points,
    }


def _holders(position: Deal, guess: Guess | None) -> dict[str, Any]:
    """For each card that the seat to act has not seen: its id, then each seat's chance in percent."""
    if guess is None or position.is_over:
        return {}
    chances = guess(view := position.view(position.to_act))
    unseen = [card for card in range(chances.shape[1]) if chances[:, card].any() and card not in view.hand]
    return {
        "holders": [
            [card, *(round(100 * p) for p in chances[:, card].tolist())] for card in in_hand_order(unseen, view.trump)
        ]
    }
