"""The place of a study's guest: a page that says what is asked, then the table, then the way out."""

from dataclasses import asdict
from functools import cache
from urllib.parse import quote

from aiohttp import web

from belote_app.browser.messages import json_reply
from belote_app.browser.places import Place, Routes
from belote_app.study.pace import CommonPace
from belote_app.study.plan import GuestGames
from belote_env import Rules
from belote_env.engine.cards import STRAINS, card_points, card_power


class GuestPlace(Place):
    front_page = "guest.html"

    def __init__(self, games: GuestGames, pace: CommonPace) -> None:
        self._study, self._label = games.study, games.study.plan.guests[games.guest]
        self._rules = {"rules": asdict(self._study.rules), "rankings": _rankings(self._study.rules)}
        super().__init__(games, self._label, games.study.plan.decks, pace)

    def routes(self) -> Routes:
        return {("GET", "about"): self._about, ("GET", "end"): self._end}

    async def _about(self, _request: web.Request) -> web.Response:
        """What the front page says."""
        plan, seen = self._study.plan, self.game.seen
        task = {"decks": plan.decks, "welcome": plan.welcome} | self._rules
        has_begun = bool(seen.scores) or any(frame["legal"] for frame in seen.frames[:-1])
        return json_reply(task | {"begun": has_begun, "played": len(seen.scores), "completion": self._completion()})

    async def _end(self, _request: web.Request) -> web.Response:
        """A guest who has a code to note is shown it first, on the front page."""
        completion = self._completion()
        redirect = completion and not completion["code"] and completion["redirect"]
        return web.Response(status=303, headers={"Location": redirect or "./"})

    def _completion(self) -> dict[str, str] | None:
        """These are the proof that a guest has played every deck."""
        if not self.game.seen.is_over:
            return None
        plan = self._study.plan
        return {"code": plan.code, "redirect": plan.redirect.replace("{guest}", quote(self._label, safe=""))}


@cache
def _rankings(rules: Rules) -> dict[str, list[tuple[int, int]]]:
    """Each kind of suit's ranks, from the strongest, with their points. They are read off the spades."""
    strains = {"trumps": "S", "plain": "H"} | ({"noTrump": "NT", "allTrump": "AT"} if rules.no_trump else {})

    def ranking(trump: int) -> list[tuple[int, int]]:
        return [
            (card, card_points(card, trump)) for card in sorted(range(8), key=lambda card: -card_power(card, trump))
        ]

    return {kind: ranking(STRAINS.index(strain)) for kind, strain in strains.items()}
