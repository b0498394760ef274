"""Bots that behave, misbehave or try to cheat. Contests load them by `spec(name)`."""

import json
import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from belote_agents.outside.command_lines import join_line


def spec(name):
    return f"py:{__file__}:{name}"


def python(code, *arguments):
    """The spec of a program that starts quickly."""
    return f"cmd:{join_line([sys.executable, '-S', '-c', code, *arguments])}"


def note(line):
    """Add a line to the file that the test is watching."""
    with Path(os.environ["ARENA_LOG"]).open("a") as log:
        log.write(json.dumps(line) + "\n")


def notes(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def send_half_a_chunk(marker):
    """In a worker: begin a reply to the pool, and never finish it."""
    os.write(sys._getframe(1).f_locals["result_queue"]._writer.fileno(), (20_000).to_bytes(4, "big"))
    Path(marker).touch()
    time.sleep(60)


class Highest:
    def act(self, view):
        return view.legal_actions()[-1]


class Chatty(Highest):
    def act(self, view):
        print("thinking")
        os.write(1, b"still thinking\n")
        return super().act(view)


class GlobalDice:
    def act(self, view):
        return random.choice(view.legal_actions())


class Faulty(Highest):
    """Misbehaves at its first card, whenever a heart is turned."""

    def act(self, view):
        return self.misbehave() if view.turned // 8 == 1 and view.trump is not None else super().act(view)


class Raises(Faulty):
    def misbehave(self):
        raise RuntimeError("\x1b[2Jout of ideas")


class Illegal(Faulty):
    def misbehave(self):
        return "pass"


class ReturnsNothing(Faulty):
    def misbehave(self):
        return None


class Exits(Faulty):
    def misbehave(self):
        sys.exit(3)


class Hangs:
    def seed(self, _):
        """So that it hangs in a game, and not in a trial deal."""

    def act(self, view):
        if "ARENA_LOG" in os.environ:
            note([os.getpid(), subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"]).pid])
        time.sleep(600)


class Rememberer(Highest):
    """Keeps every hand that it sees in class state, and tells when it has seen a deck before."""

    seen = {}  # noqa: RUF012

    def seed(self, _):
        """So that it is shown no trial deals."""

    def act(self, view):
        if view.trump is None and len(view.bids) < 4:
            deck = (view.turned, view.dealer, view.opening_hand)
            note({"pid": os.getpid(), "seat": view.seat, "again": deck in self.seen, "known": len(self.seen)})
            self.seen[deck] = True
        return super().act(view)


class KillsItsWorker:
    """Plays at random, and kills its own process the first time that any copy of it makes a 100th decision."""

    def __init__(self, marker, seed):
        self.marker, self.random, self.decisions = Path(marker), random.Random(seed), 0

    def act(self, view):
        self.decisions += 1
        if self.decisions == 100:
            with suppress(FileExistsError):
                self.marker.touch(exist_ok=False)
                os._exit(1)
        return self.random.choice(view.legal_actions())
