"""Measuring the luck of a leg's games, so that it can be taken out of their margins."""

import re
from dataclasses import replace

import numpy as np

from belote_agents.arena.play.leg import Leg
from belote_agents.arena.play.pairing import FIRST, SECOND, Pairing, Terms
from belote_agents.baselines.agents import Baseline
from belote_agents.baselines.kernels import BASELINES
from belote_agents.luck import REFERENCE
from belote_agents.luck.judge import Judge
from belote_agents.luck.known import UnknownChoicesError, known_agent
from belote_agents.registry.built_ins import BUILT_INS
from belote_agents.table.players import Player, enter
from belote_env.engine.state import BIDDING, PLAYING, Array, as_bytes


def _policy_behind(player: Player) -> str | None:
    """The shipped policy of a `pretrained`, an `expert` or a `response` bot."""
    if player.spec.startswith("response-v1"):
        return "pretrained-v3"
    found = re.match(r"(?:pretrained|expert)(-v\d+)", player.spec) if player.parts[0].kind == "built_in" else None
    return name if found and (name := f"pretrained{found[1]}") in BUILT_INS else None


def _need_of_testing(player: Player, terms: Terms, reference: Player | None) -> tuple[bool, bool, int]:
    """A black box must be the tested bot. Otherwise, the one that is more like the reference has less luck left."""
    phases = [phase for phase, common in ((BIDDING, terms.bidder), (PLAYING, terms.player)) if not common]
    try:
        agents = [known_agent(player.at(seat), phase) for phase in phases for seat in (0, 2)]
    except UnknownChoicesError:
        return True, False, 0
    strength = sum(agent.kind if isinstance(agent, Baseline) else len(BASELINES) for agent in agents)
    return False, player.spec == (reference.spec if reference else _policy_behind(player)), strength


def with_luck_removed(pairing: Pairing, reference: Player | None, *, tests_first: bool = False) -> Pairing:
    """Choose the tested bot, and a reference if none is given. If luck cannot be removed, refuse before any deal."""
    for player in pairing.players:
        if player.cheats:
            raise ValueError(f"Luck cannot be removed, because {player.name} sees every hand.")
    first, second = (_need_of_testing(player, pairing.terms, reference) for player in (pairing.first, pairing.second))
    tested = SECOND if second > first and not tests_first else FIRST
    reference = reference or enter(_policy_behind(pairing.players[tested]) or REFERENCE, pairing.terms.rules)
    pairing = replace(pairing, terms=replace(pairing.terms, reference=reference), tested=tested)
    _judge(pairing, 0)
    return pairing


def _judge(pairing: Pairing, half: int) -> Judge:
    terms, tested = pairing.terms, pairing.tested
    assert terms.reference is not None
    bots = [None if pairing.role(half, seat) == tested else pairing.contestant(half, seat) for seat in range(4)]
    others = [(terms.bidder or bot, terms.player or bot) for bot in bots]
    return Judge(others, terms.reference, terms.seed, duplicate=True)


def luck_of(leg: Leg, pairing: Pairing, half: int) -> tuple[Array, Array]:
    """What luck gave the first bot in each game, whose expectation is zero, and each game's departures.

    A match's luck is the sum of its deals'.
    """
    games = np.concatenate([games for games, _ in leg.ends])
    ends = np.concatenate([as_bytes(ends) for _, ends in leg.ends]).view(leg.states.dtype)[:, 0]
    judge = _judge(pairing, half)
    margins, departures, _ = judge.verdicts(ends)
    luck = ends["scores"][:, half] - ends["scores"][:, 1 - half] - (margins if judge.side == half else -margins)
    return np.bincount(games, luck), np.bincount(games, departures)
