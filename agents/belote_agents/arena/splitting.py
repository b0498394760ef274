"""Splitting a margin into bidding and card play, and card play by role."""

from dataclasses import replace
from typing import Any

import numpy as np

from belote_agents.arena.contests import checked_count
from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.results.figures import Estimate
from belote_agents.arena.results.statistics import estimate
from belote_agents.arena.results.studies import SplitResult
from belote_agents.arena.running.runner import running
from belote_agents.arena.scoring import score
from belote_agents.arena.summary import common_fields
from belote_agents.table.players import Bot, Player
from belote_env.engine.state import Array
from belote_env.game.rules import RulesLike


def split_margin(
    a: Bot, b: Bot, *, deals: int | None = None, seed: int = 0, rules: RulesLike = "standard", **options: Any
) -> SplitResult:
    """Say how much of A's margin over B comes from bidding, from card play as taker, and from card play as defender.

    B meets A, and then A's bidding with B's own card play, on the same decks. The second contest measures the
    bidding. The two reach the same contracts, so their difference on each deck measures the card play.

    The other arguments are those of `head_to_head` from `solver_loss` on.
    """
    count, keeps = checked_count(deals, None), options.get("keep_margins", False)
    with running(rules, **options | {"keep_margins": True}) as runner:
        terms, first, second = runner.terms(seed), runner.enter(a), runner.enter(b)
        hybrid = Player.pair(f"{first.name}'s bids with {second.name}'s cards", first, second)
        pairings = [Pairing(first, second, count, terms), Pairing(hybrid, second, count, terms)]
        tallies = runner.play(pairings)
    whole, bids = (np.array(tally.kept) / 2 for tally in tallies)
    cards, as_taker = (whole - bids).T

    same_bids, same_cards = (_phase(first, at).is_same_bot(_phase(second, at)) for at in (0, -1))

    def part(name: str, margins: Array, contests: int, alike: bool) -> Estimate:
        value, interval = estimate(margins, contests * terms.worst_margin, alike=alike, erratic=pairings[0].is_erratic)
        return Estimate(name=name, value=value, ci95=interval)

    return SplitResult(
        **common_fields([first, second, hybrid], pairings, tallies),
        a=first.label,
        b=second.label,
        deals=count,
        scores=tuple(each if keeps else replace(each, margins=None) for each in map(score, pairings, tallies)),
        total=part("Whole margin", whole[:, 0], 1, same_bids and same_cards),
        bidding=part("Bidding", bids[:, 0], 1, same_bids),
        card_play=part("Card play", cards, 2, same_cards),
        as_taker=part("Card play as taker", as_taker, 2, same_cards),
        as_defender=part("Card play as defender", cards - as_taker, 2, same_cards),
    )


def _phase(bot: Player, part: int) -> Player:
    """A bot's first part, which bids, or its last, which plays the cards."""
    if bot.members:
        return Player.team(bot.name, *(_phase(member, part) for member in bot.members))
    return replace(bot, parts=(bot.parts[part],))
