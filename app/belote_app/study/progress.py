"""How far each guest of a study has come."""

from typing import Any

import numpy as np

from belote_agents.arena.results.tables import Grid, Sheet
from belote_app.study.plan import Study
from belote_env.storage.circumstances import thinking_time


def progress_sheet(study: Study) -> Sheet:
    """It needs none of the bots. Those who have not finished come first."""
    rows = sorted((_row(study, guest) for guest in range(len(study.plan.guests))), key=lambda row: row["finished"])
    cells = [
        [
            row["guest"],
            "finished" if row["finished"] else "not finished" if row["begun"] else "not begun",
            f"{row['deals']} of {study.plan.decks}",
            "-" if row["median_seconds"] is None else f"{row['median_seconds']:.1f}",
        ]
        for row in rows
    ]
    title = f"Guests who have finished: {sum(row['finished'] for row in rows)} of {len(rows)}"
    return Sheet([Grid(title, [["Guest", "State", "Deals", "Median seconds a move"], *cells])], [], rows)


def _row(study: Study, guest: int) -> dict[str, Any]:
    games = study.games(guest)
    deals = sum(record.game.is_over for record in games)
    times = np.array([thinking_time(each, 0, move) for each in games for move in range(len(each.deals[0].actions))])
    return {
        "guest": study.plan.guests[guest],
        "begun": bool(games),
        "finished": deals == study.plan.decks,
        "deals": deals,
        "median_seconds": float(np.nanmedian(times)) if np.isfinite(times).any() else None,
    }
