"""Which requests are let in. A refusal costs no work, and says nothing about any game."""

import hashlib
import time
from collections.abc import Mapping
from typing import Generic, TypeVar
from urllib.parse import urlsplit

from aiohttp import web

MOST_BYTES = 512
BURST, REQUESTS_A_SECOND = 100, 25  # A person needs about two a second.

_REFUSALS: dict[str, tuple[type[web.HTTPException], str, str]] = {
    "host": (
        web.HTTPForbidden,
        "This table answers only under the host name in its link.",
        "Cette table ne répond que sous le nom d'hôte qui figure dans son lien.",
    ),
    "site": (web.HTTPForbidden, "This table answers only its own page.", "Cette table ne répond qu'à sa propre page."),
    "link": (
        web.HTTPForbidden,
        "This link opens no seat. Use the whole link that you were given.",
        "Ce lien n'ouvre aucune place. Utilisez en entier le lien que vous avez reçu.",
    ),
    "rate": (web.HTTPTooManyRequests, "Too many requests. Wait a second.", "Trop de demandes. Patientez un instant."),
    "page": (web.HTTPNotFound, "There is no such page.", "Cette page n'existe pas."),
    "early review": (
        web.HTTPForbidden,
        "Reviews open once you have played every deal.",
        "Les analyses s'ouvrent une fois toutes les donnes jouées.",
    ),
    "review": (
        web.HTTPNotFound,
        "Only a finished deal of the current match can be reviewed here.",
        "Seule une donne terminée de la partie en cours peut être analysée ici.",
    ),
}

_Seat = TypeVar("_Seat")


class _Allowance:
    """A token bucket."""

    def __init__(self) -> None:
        self._left, self._since = float(BURST), time.monotonic()

    def spend(self) -> bool:
        now = time.monotonic()
        self._left, self._since = min(BURST, self._left + (now - self._since) * REQUESTS_A_SECOND), now
        self._left -= (allowed := self._left >= 1)
        return allowed


class Guard(Generic[_Seat]):
    """Each link has an allowance of its own, so that nobody can use up another's."""

    def __init__(self, origin: str, seats_by_secret: Mapping[str, _Seat]) -> None:
        self._origin, self._host = origin, urlsplit(origin).netloc
        self._seats = {_digest(secret): (seat, _Allowance()) for secret, seat in seats_by_secret.items()}

    def admit(self, request: web.Request) -> _Seat:
        """The seat that the request's link opens. Otherwise this raises the refusal."""
        headers = request.headers
        if headers.get("Host", "").lower() != self._host:
            raise refusal(request, "host")
        # A link may be followed from anywhere, such as an email, but no other site's page may call the table.
        is_foreign = headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        is_visit = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
        if headers.get("Origin", self._origin) != self._origin or (is_foreign and not is_visit):
            raise refusal(request, "site")
        if (found := self._seats.get(_digest(request.match_info.get("secret", "")))) is None:
            raise refusal(request, "link")
        seat, allowance = found
        if not allowance.spend():
            raise refusal(request, "rate")
        if (request.content_length or 0) > MOST_BYTES:
            raise web.HTTPRequestEntityTooLarge(MOST_BYTES, request.content_length or 0)
        return seat


def refusal(request: web.Request, reason: str) -> web.HTTPException:
    """One that a person may read, so it is in the language of their table or their browser."""
    kind, english, french = _REFUSALS[reason]
    language = request.query.get("language") or request.headers.get("Accept-Language", "")
    headers = {"Retry-After": "1"} if reason == "rate" else None
    return kind(text=french if language.lower().startswith("fr") else english, headers=headers)


def _digest(secret: str) -> bytes:
    """Secrets are looked up by their hash, so the time that it takes gives none of their letters away."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()
