"""Tables that the tests serve on loopback, and a visitor who calls them as the page does."""

import asyncio
import io
import json
import subprocess
import sys
import threading
from contextlib import contextmanager, redirect_stdout
from http.client import HTTPConnection
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

from belote_app.browser import server
from belote_env.game.deal import positions
from page_samples import command

QUICK_BOTS = ("--opponents", "basic", "--partner", "heuristic")


@contextmanager
def served(*arguments):
    """Run a command that serves, in a thread of this process, and give its links."""
    asked, ready, stop = [], threading.Event(), []

    def serve(links, places, _announce):
        async def run():
            stopped = asyncio.Event()
            stop.extend([asyncio.get_running_loop(), stopped.set])
            async with server.serving(links, places):
                asked.append(links.addresses)
                ready.set()
                await stopped.wait()

        asyncio.run(run())

    def run_command():
        from typer.main import get_command

        from belote_app.cli import app

        try:
            get_command(app).main(list(map(str, arguments)), standalone_mode=False)
        except Exception as error:
            asked.append(error)
        ready.set()

    with mock.patch.object(server, "serve", serve):
        (thread := threading.Thread(target=run_command)).start()
        ready.wait()
    if isinstance(asked[0], Exception):
        raise asked[0]
    try:
        yield asked[0]
    finally:
        stop[0].call_soon_threadsafe(stop[1])
        thread.join()


@contextmanager
def served_by_process(*arguments, links=1):
    """The real command. It is killed at the end, with no chance to tidy up."""
    line = [sys.executable, "-m", "belote_app", *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield [process.stdout.readline().split()[-1] for _ in range(links)]
        finally:
            process.kill()


def refused(*arguments):
    """Run a command that must refuse before it serves."""
    with mock.patch.object(server, "serve", side_effect=AssertionError("It served.")):
        command(*arguments)


def printed_by_example(
    page,
):
    """What the manual's example prints, now that there are games for it to read."""
    code = (Path(__file__).parents[1] / "docs" / page).read_text(encoding="utf-8").split("```python")[1].split("```")[0]
    with redirect_stdout(io.StringIO()) as printed:
        exec(code, {})
    return printed.getvalue()


class Visitor:
    """`heard` keeps the body of every reply."""

    def __init__(self, link):
        self.link, self.heard, self.news, self.frame = urlsplit(link), [], None, None

    def call(self, path, body=None, headers=(), whole_path=False):
        connection = HTTPConnection(self.link.hostname, self.link.port, timeout=200)
        content = body if isinstance(body, bytes | None) else json.dumps(body)
        headers = {"Content-Type": "application/json", **dict(headers)}
        connection.request(
            "GET" if body is None else "POST", self.link.path * (not whole_path) + path, content, headers
        )
        reply = connection.getresponse()
        self.heard.append(reply.read().decode())
        connection.close()
        return reply.status

    def listen(self):
        assert self.call("news" + (f"?after={self.news['mark']}" if self.news else "")) == 200
        self.news = json.loads(self.heard[-1])
        self.frame = [self.frame, *self.news["frames"]][-1]
        if not (self.frame or self.news["heldUp"]):  # The game is not open yet.
            self.listen()

    def wait_for_turn(self):
        """Whether there is one: the game may have ended, or be held up."""
        self.listen()
        while not (self.news["over"] or self.news["heldUp"] or self.frame["legal"]):
            self.listen()
        return not (self.news["over"] or self.news["heldUp"])

    @property
    def place(self):
        return {"match": self.news["match"], "at": self.frame["at"]}

    def move(self, action=None, **more):
        return self.call("move", self.place | {"action": self.frame["legal"][0] if action is None else action} | more)

    def play(self, moves=10**6):
        """Make the first legal move so many times. The visitor is then at a turn, unless play has stopped."""
        has_turn = (self.frame and self.frame["legal"]) or self.wait_for_turn()
        while has_turn and moves:
            assert self.move(seconds=1.5) == 204
            has_turn, moves = self.wait_for_turn(), moves - 1
        return self

    def review(self, deal):
        while (status := self.call(f"review/{self.news['match']}/{deal}")) == 202:
            pass
        return status


# Each key of a reply either holds cards, or is known to hold none. Any other fails the check.
_WITH_CARDS = {"hands", "cards", "tops", "turned", "legal", "action", "bids"}
_WITHOUT_CARDS = set(
    """mark match over heldUp decks reviews players frames earlierScores at deal scene score hint chance game dealer
    toAct trump contract seat strain value doubled tricks leader winner belotes declarations kinds points totals
    carried target rules result count lines name scores gains before after held label hasValue offer games targets
    classic contree compiling""".split()  # noqa: SIM905
)


def _cards_in(value, key=None):
    if isinstance(value, dict):
        assert value.keys() <= _WITH_CARDS | _WITHOUT_CARDS
        return {card for name, inner in value.items() for card in _cards_in(inner, name)}
    if key == "hands":  # A hidden hand is given by its size.
        return {card for hand in value if isinstance(hand, list) for card in hand}
    if isinstance(value, list):
        return {card for each in value for card in _cards_in(each, key)}
    return {value} if key in _WITH_CARDS and value is not None and value < 32 else set()


def _known_cards(position):
    shown = [card for cards in position.shown for card in cards]
    return {*position.hands[0], *position.plays, *shown, position.turned}


def check_nothing_hidden(replies, deals, seed):
    """Every card in a JSON reply was seat 0's to see at that position. Returns the number of frames checked."""
    known = [_known_cards(position) for deal in deals for position in positions(deal)]
    checked, latest = 0, 0
    for text in replies:
        assert str(seed) not in text
        if not text.startswith("{"):
            continue
        reply = json.loads(text)
        for frame in reply.pop("frames", []):
            assert _cards_in(frame) <= known[frame["at"]]
            checked, latest = checked + 1, frame["at"]
        for deal, score in zip(deals, reply.pop("earlierScores", []), strict=False):
            assert deal.is_over and _cards_in(score) <= _known_cards(deal)
        assert _cards_in(reply) <= known[latest]
    return checked
