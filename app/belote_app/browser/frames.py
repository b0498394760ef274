"""All that a browser is ever told of a game in progress. It is made from the person's view, and from nothing else."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeAlias

from belote_app.pages.felt import bids_by_game, scene
from belote_app.pages.score_sheet import deal_score
from belote_app.playing.match import LiveMatch
from belote_app.playing.saving import PERSON
from belote_env import View
from belote_env.game.deal import positions

Frame: TypeAlias = dict[str, Any]
"""One position: `at` numbers it within the match, and `deal` numbers its deal from 1. A deal's last has its `score`."""


@dataclass(frozen=True)
class Seen:
    """What the person may know, as of the last save. It never changes, so any thread may read it.

    Attributes:
        frames: Every position of the current deal and of the one before it.
        scores: Those of all the finished deals.
        view: The last frame's.
    """

    frames: tuple[Frame, ...] = ()
    scores: tuple[dict[str, Any], ...] = ()
    view: View | None = None

    @property
    def at(self) -> int:
        return int(self.frames[-1]["at"]) if self.frames else -1

    @property
    def legal(self) -> list[int]:
        return list(self.frames[-1]["legal"]) if self.frames else []

    @property
    def is_over(self) -> bool:
        return bool(self.frames) and "score" in self.frames[-1]

    def brought_up_to(self, live: LiveMatch) -> "Seen":
        """Only what is new is worked out, however many deals came before."""
        deals = live.deals_from(len(self.scores))
        scores = (*self.scores, *(deal_score(deal.view(PERSON)) for deal in deals if deal.is_over))
        frames, latest = list(self.frames), len(self.scores) + len(deals)
        first = next((frame["at"] for frame in frames if frame["deal"] > len(self.scores)), 0)
        for number, deal in enumerate(deals, len(self.scores) + 1):
            known, count = max(0, self.at + 1 - first), len(deal.actions) + 1
            if number >= latest - 1 and known < count:
                new = [deal] if known == count - 1 else islice(positions(deal), known, None)
                for at, view in enumerate((position.view(PERSON) for position in new), first + known):
                    frame = {"at": at, "deal": number, "scene": scene(view), "legal": view.legal_actions()}
                    frames.append(frame | ({"score": scores[number - 1]} if view.is_over else {}))
            first += count
        return Seen(tuple(frame for frame in frames if frame["deal"] >= latest - 1), scores, live.deal.view(PERSON))

    def until(self, at: int) -> "Seen":
        """Without the frames that follow number `at`."""
        return replace(self, frames=tuple(frame for frame in self.frames if frame["at"] <= at))

    def since(self, at: int | None) -> dict[str, Any]:
        """The frames that follow number `at`. A browser that has none, or is too far behind, starts afresh."""
        if self.view is None:
            return {"frames": []}
        if at is not None and self.frames[0]["at"] - 1 <= at <= self.at:
            return {"frames": self.frames[at + 1 - self.frames[0]["at"] :]}
        frames = self.frames[self._fresh_start() :]
        earlier = self.scores[: frames[0]["deal"] - 1]
        return {"frames": frames, "earlierScores": earlier, "bids": bids_by_game([self.view])}

    def _fresh_start(self) -> int:
        """The latest frame. Until the person has moved in this deal, they may not have seen how the last one ended."""
        start = next(place for place, frame in enumerate(self.frames) if frame["deal"] == self.frames[-1]["deal"])
        has_moved = any(frame["legal"] for frame in self.frames[start:-1])
        return len(self.frames) - 1 if has_moved else max(start - 1, 0)
