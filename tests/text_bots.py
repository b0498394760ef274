"""Stand-ins for a language model."""

import re
import time
from pathlib import Path
from urllib.error import URLError

from belote_agents import from_text


def spec(name):
    return f"py:{__file__}:{name}"


def last_legal(prompt):
    return f"I think that this is best.\nMove: {re.findall('Legal moves: (.*)[.]', prompt)[-1].split(', ')[-1]}"


def second_try(prompt):
    return last_legal(prompt) if "held no legal move" in prompt else "Let me think."


def seat():
    return from_text(second_try)


def unreliable(prompt):
    """It answers as many prompts as the file `service` says. The files `hangs` and `dies` say how it then fails."""
    if (left := int(Path("service").read_text())) <= 0:
        time.sleep(60 * Path("hangs").exists())
        if Path("dies").exists():
            raise SystemExit
        raise RuntimeError("the service is down")
    Path("service").write_text(str(left - 1))
    return last_legal(prompt)


def served():
    return from_text(unreliable)


class Caller:
    def act(self, view):
        raise URLError("the service is down")


def mute():
    return from_text(lambda _: "No idea.", retries=3, name="mute")
