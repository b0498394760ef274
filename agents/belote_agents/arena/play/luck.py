"""Measuring the luck of a leg's games, so that it can be taken out of their margins."""

import re

import numpy as np

from belote_agents.arena.play.leg import Leg
from belote_agents.arena.play.pairing import FIRST, SECOND, Pairing
from belote_agents.baselines.agents import Baseline
from belote_agents.baselines.kernels import BASELINES
from belote_agents.luck import REFERENCE
from belote_agents.luck.judge import Judge
from belote_agents.luck.known import UnknownChoicesError, known_agent
from belote_agents.registry.built_ins import BUILT_INS
from belote_agents.table.players import Player
from belote_env.engine.state import BIDDING, PLAYING, Array, as_bytes


def _policy_behind(player: Player) -> str | None:
    """The shipped policy of a `pretrained` or an `expert` bot."""
    found = re.match(r"(?:pretrained|expert)(-v\d+)", player.spec) if player.parts[0].kind == "built_in" else None
    return name if found and (name := f"pretrained{found[1]}") in BUILT_INS else None


def _need_of_testing(player: Player, pairing: Pairing) -> tuple[bool, bool, int]:
    """A black box must be the tested bot. Otherwise, the one that is more like the reference has less luck left."""
    terms = pairing.terms
    phases = [phase for phase, common in ((BIDDING, terms.bidder), (PLAYING, terms.player)) if not common]
    try:
        agents = [known_agent(player, phase) for phase in phases]
    except UnknownChoicesError:
        return True, False, 0
    strength = sum(agent.kind if isinstance(agent, Baseline) else len(BASELINES) for agent in agents)
    return False, player.spec == (terms.reference.spec if terms.reference else _policy_behind(player)), strength


def tested_role(pairing: Pairing) -> int:
    """Which of the two bots the reference stands in for."""
    first, second = (_need_of_testing(player, pairing) for player in (pairing.first, pairing.second))
    return SECOND if second > first else FIRST


def default_reference(pairing: Pairing) -> str:
    return _policy_behind(pairing.players[tested_role(pairing)]) or REFERENCE


def judge_of(pairing: Pairing, half: int) -> Judge:
    """It refuses a pairing whose luck cannot be removed."""
    terms, tested = pairing.terms, tested_role(pairing)
    assert terms.reference is not None
    for player in pairing.players:
        if player.cheats:
            raise ValueError(f"Luck cannot be removed, because {player.name} sees every hand.")
    bots = [None if pairing.role(half, seat) == tested else pairing.contestant(half, seat) for seat in range(4)]
    others = [(terms.bidder or bot, terms.player or bot) for bot in bots]
    return Judge(others, terms.reference, terms.seed, duplicate=True)


def luck_of(leg: Leg, pairing: Pairing, half: int) -> tuple[Array, Array]:
    """What luck gave the first bot in each game, whose expectation is zero, and each game's departures.

    A match's luck is the sum of its deals'.
    """
    games = np.concatenate([games for games, _ in leg.ends])
    ends = np.concatenate([as_bytes(ends) for _, ends in leg.ends]).view(leg.states.dtype)[:, 0]
    judge = judge_of(pairing, half)
    margins, departures = judge.verdicts(ends)
    luck = ends["scores"][:, half] - ends["scores"][:, 1 - half] - (margins if judge.side == half else -margins)
    return np.bincount(games, luck), np.bincount(games, departures)
