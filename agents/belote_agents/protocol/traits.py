"""What an agent declares about itself. Every place that seats one reads it from here."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import NamedTuple

from belote_agents.protocol.agent import Agent, has_memory
from belote_agents.protocol.lineup import parts_of
from belote_env.engine.deal import GAMES_BY_NAME
from belote_env.errors import WithFields


class Pace(IntEnum):
    """How much work a decision is. It sets the size of the arena's chunks.

    A built-in bot declares `COMPILED` or `SEARCH` as the class attribute `pace`. The others follow from the methods.
    """

    COMPILED, BATCHED, SINGLE, SEARCH = range(4)


class Traits(NamedTuple):
    pace: Pace
    batches: bool  # It can be in many games at once. One with `reset`, or only `act`, may keep track of a game.
    remembers: bool  # It has `reset()`.
    cheats: bool  # It has the one door to hidden cards, `act_with_open_cards(deal)`.
    has_memory: bool = False  # It has rows of `memory=`, which let it follow many games at once.


def declared_pace(kind: object) -> Pace | None:
    pace = getattr(kind, "pace", None)
    return pace if isinstance(pace, Pace) else None


def only_game(agent: Agent) -> str | None:
    """The game that an agent is tied to. A policy declares it as `learned_game`."""
    return next(filter(None, (getattr(part, "learned_game", None) for part in parts_of(agent))), None)


class OtherGameError(WithFields):
    """A bot was asked to play a game other than the one that it `learned`."""

    learned: str
    reason: str


def require_game(name: object, learned: str | None, game: str) -> None:
    if learned not in (None, game):
        reason = f"{name} learned the game {learned}, and cannot play {game}: the two have other bids and observations."
        advice = f"Give --rules {next(iter(GAMES_BY_NAME[str(learned)].presets))}, or choose a bot for {game}."
        raise OtherGameError(f"{reason} {advice}", learned=learned, reason=reason)


@contextmanager
def with_fixed_rules() -> Iterator[None]:
    """Where records set the rules, it is no use advising others."""
    try:
        yield
    except OtherGameError as error:
        raise ValueError(f"{error.reason} Choose another bot.") from None


def require_honest(name: object, agent: Agent, allow_cheating: bool) -> None:
    if not allow_cheating and traits_of(agent).cheats:
        raise ValueError(
            f"{name} cheats: it sees every hand. A contest, a match or an environment can seat it with "
            "--allow-cheating (allow_cheating=True in Python)."
        )


def refuse_cheat(name: object, agent: Agent) -> None:
    if traits_of(agent).cheats:
        raise ValueError(f"{name} cheats: it sees every hand. Training and advice cannot use it. Choose another bot.")


def traits_of(agent: Agent) -> Traits:
    """A pair is as slow as its slower part, and remembers or cheats if either does."""
    parts = parts_of(agent)
    remembers = any(hasattr(part, "reset") and not has_memory(part) for part in parts)
    batches = not remembers and all(hasattr(part, "act_batch") for part in parts)
    usual = Pace.BATCHED if batches else Pace.SINGLE
    pace = max(usual if (own := declared_pace(type(part))) is None else own for part in parts)
    cheats = any(hasattr(part, "act_with_open_cards") for part in parts)
    return Traits(pace, batches, remembers, cheats, any(map(has_memory, parts)))
