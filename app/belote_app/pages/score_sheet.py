"""A finished deal's score as a sum that adds up. `templates/felt.js` puts it into words.

The engine gives only the result. These are the steps to it, so a change to the scoring belongs in both.
"""

from dataclasses import asdict
from typing import Any, NamedTuple

from belote_app.pages.felt import declarations
from belote_env import Rules
from belote_env.engine.cards import ALL_TRUMP, KING, QUEEN
from belote_env.engine.contree.auction import CAPOT_VALUE
from belote_env.engine.game import Contract
from belote_env.engine.play import LAST_TRICK_BONUS
from belote_env.engine.scores import BELOTE_POINTS, CAPOT_POINTS, DEAL_POINTS
from belote_env.game.position import Position
from belote_env.game.rules import PRESETS

_CAPOT_BONUS = CAPOT_POINTS - DEAL_POINTS
_ROUNDED_DEAL_POINTS = 160


class Line(NamedTuple):
    """One term of a sum: its name in `felt.js`, and what it gives to sides 0 and 1."""

    name: str
    points: tuple[int, int]


def deal_score(deal: Position) -> dict[str, Any]:
    """How a finished deal, or any seat's view of it, was scored. Every pair of numbers is by side.

    Returns:
        `count`, the lines that decided the contract, and `lines`, which add up to `gains`: the deal's `scores`, and any
        points that a litige had held. `before` and `after` are the match's totals, `held` is what stays on hold, and
        `winner` is the side that `after` would make the winner of a match to `target`.
    """
    if not deal.is_over:
        raise ValueError("A deal has no score until it is over.")
    contract, count, lines = deal.contract, list[Line](), list[Line]()
    if contract and deal.plays:
        count, lines = (_classic if contract.value is None else _contree)(deal, contract)
    gains = total(lines)
    after = deal.totals[0] + gains[0], deal.totals[1] + gains[1]
    is_won = max(after) >= deal.rules.target and after[0] != after[1]
    on_hold = deal.carried - sum(sum(line.points) for line in lines if line.name in ("held", "released"))
    return {
        "rules": rules_name(deal.rules),
        "result": deal.result,
        "contract": contract and contract._asdict(),
        "count": _listed(count),
        "lines": _listed(lines),
        "belotes": belote_holders(deal),
        "declarations": declarations(deal),
        "scores": deal.scores,
        "gains": gains,
        "before": deal.totals,
        "after": after,
        "held": 0 if is_won else on_hold,
        "target": deal.rules.target,
        "winner": after.index(max(after)) if is_won else None,
    }


def total(lines: list[Line]) -> tuple[int, int]:
    return sum(line.points[0] for line in lines), sum(line.points[1] for line in lines)


def rules_name(rules: Rules) -> str:
    """The nearest preset and the switches that differ from it, as `--rules` takes them. The target is left out."""
    switches = asdict(rules)
    spellings = (
        [name, *(f"{key}={_typed(value)}" for key, value in switches.items() if _differs(preset, key, value))]
        for name, preset in PRESETS.items()
        if preset.game == rules.game
    )
    shortest = min(spellings, key=len)
    return ",".join(shortest)


def _differs(preset: Rules, switch: str, value: object) -> bool:
    return switch != "target" and value != getattr(preset, switch)


def _typed(value: object) -> str:
    return ("no", "yes")[value] if isinstance(value, bool) else str(value)


def belote_holders(deal: Position) -> list[int | None]:
    """For each suit, the seat that has played both its king and its queen as trumps."""
    players = {card: (trick.leader + turn) % 4 for trick in deal.tricks for turn, card in enumerate(trick.cards)}
    pairs = [(players.get(8 * suit + KING), players.get(8 * suit + QUEEN)) for suit in range(4)]
    return [
        king if king == queen and deal.trump in (suit, ALL_TRUMP) else None for suit, (king, queen) in enumerate(pairs)
    ]


def _listed(lines: list[Line]) -> list[dict[str, Any]]:
    return [line._asdict() for line in lines if any(line.points)]


def _to(side: int, name: str, points: int) -> Line:
    return Line(name, (0, points) if side else (points, 0))


def _tricks(deal: Position) -> list[Line]:
    last = deal.tricks[-1].winner % 2
    bonuses = [
        _to(last, "lastTrick", LAST_TRICK_BONUS),
        _to(last, "capot", _CAPOT_BONUS * (CAPOT_POINTS in deal.points)),
    ]
    extra = total(bonuses)
    return [Line("cards", (deal.points[0] - extra[0], deal.points[1] - extra[1])), *bonuses]


def _belotes(deal: Position) -> Line:
    sides = [seat % 2 for seat in belote_holders(deal) if seat is not None]
    return Line("belote", (BELOTE_POINTS * sides.count(0), BELOTE_POINTS * sides.count(1)))


def _won_by(side: int, line: Line) -> list[Line]:
    """The line when one side takes all of it: its own part, and what it takes from the other side."""
    return [_to(side, line.name, line.points[side]), _to(side, f"{line.name}Taken", line.points[1 - side])]


def _classic(deal: Position, contract: Contract) -> tuple[list[Line], list[Line]]:
    takers, defenders = contract.seat % 2, 1 - contract.seat % 2
    belotes, declared = _belotes(deal), Line("declarations", deal.declared)
    is_capot = CAPOT_POINTS in deal.points
    won = [*_tricks(deal), *(_won_by(deal.points.index(CAPOT_POINTS), declared) if is_capot else [declared])]
    count = [*won, belotes] if deal.rules.belote_counts else won
    if deal.result == "made":
        return count, [*won, belotes, _to(takers, "released", deal.carried)]
    if deal.result == "litige":
        return count, [*won, belotes, _to(takers, "held", -total(won)[takers])]
    return count, [
        _to(defenders, "allPoints", DEAL_POINTS),
        _to(defenders, "capot", _CAPOT_BONUS * (deal.points[defenders] == CAPOT_POINTS)),
        *_won_by(defenders, declared),
        *([belotes] if deal.rules.belote_on_failure == "holder" else _won_by(defenders, belotes)),
        _to(defenders, "released", deal.carried),
    ]


def _contree(deal: Position, contract: Contract) -> tuple[list[Line], list[Line]]:
    takers, value, scoring = contract.seat % 2, contract.value or 0, deal.rules.scoring
    winners, tricks, belotes = takers if deal.result == "made" else 1 - takers, _tricks(deal), _belotes(deal)
    count, stake = [*tricks, belotes], [_to(winners, "contract", value)]
    if deal.result == "made" and not contract.doubled and scoring != "bids":
        first, second = ((points + 5) // 10 * 10 - points if scoring == "ffb" else 0 for points in deal.points)
        return count, [*count, Line("rounding", (first, second)), *stake]
    doubling = "surcoinche" if contract.doubled == 2 else "coinche"
    if scoring == "colver":
        capot = _to(winners, "capot", _CAPOT_BONUS * (deal.points[takers] == CAPOT_POINTS))
        again = _to(winners, f"{doubling}OfContract", contract.doubled * value)
        return count, [_to(winners, "allPoints", DEAL_POINTS), capot, *stake, again, *_won_by(winners, belotes)]
    if scoring == "ffb":
        stake.insert(0, _to(winners, "allPoints", CAPOT_VALUE if value == CAPOT_VALUE else _ROUNDED_DEAL_POINTS))
    stake.append(_to(winners, doubling, total(stake)[winners] * (2**contract.doubled - 1)))
    return count, [*stake, *(_won_by(winners, belotes) if scoring == "ffb" else [])]
