"""Stand-ins for a language model."""

import re

from belote_agents import from_text


def spec(name):
    return f"py:{__file__}:{name}"


def last_legal(prompt):
    return f"I think that I will play {re.findall('Legal moves: (.*)[.]', prompt)[-1].split(', ')[-1]}."


def second_try(prompt):
    return last_legal(prompt) if "held no legal move" in prompt else "Let me think."


def seat():
    return from_text(second_try)


def mute():
    return from_text(lambda _: "No idea.", retries=3, name="mute")
