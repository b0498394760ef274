"""Removing luck afterwards, from the recorded games of a named player."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from belote_agents.arena.play.pairing import is_erratic
from belote_agents.arena.results.figures import Interval, LuckFree
from belote_agents.arena.results.luck import luck_free_estimate
from belote_agents.arena.results.statistics import estimate
from belote_agents.arena.results.tables import Grid, Sheet, estimate_cells, luck_cells, luck_notes, margin_rows
from belote_agents.luck.judge import Judge
from belote_agents.luck.margins import REFERENCE, PlayedDeal, imagined, judged, played_deals, unfinished_deals
from belote_agents.registry.specs import built_in_spec, members_of
from belote_agents.table.players import Bot
from belote_env import Rules
from belote_env.checks import unknown
from belote_env.engine.state import Array, side_of
from belote_env.game.rules import worst_margin
from belote_env.seeding import checked_seed
from belote_env.storage.circumstances import rules_text
from belote_env.storage.records import PlayedGames, records_in


@dataclass(frozen=True, kw_only=True)
class RecordedMargin:
    """How a player fared in recorded games, in points a deal.

    Attributes:
        player: Its name in the records.
        others: The names of those who sat with it.
        deals: Its deals. The reference plays on for it in any that is unfinished.
        decks: How many different decks they had. The deals of one deck are one sample.
        margin: The mean of its side's real margins.
        ci95: That margin's 95% interval.
        luck_free: The same margin with luck removed.
        conditions: Whatever changes the meaning of the figures, in sentences.
    """

    player: str
    others: tuple[str, ...]
    deals: int
    decks: int
    margin: float
    ci95: Interval
    luck_free: LuckFree
    conditions: tuple[str, ...]

    def sheet(self) -> Sheet:
        """Its table, with `to_csv`, `to_json`, `to_markdown`, `to_latex` and `to_text`."""
        title = f"{self.player} with {', '.join(self.others)}, {self.deals:,} deals of {self.decks:,} decks"
        rows = [
            ["", "Estimate", "95% interval"],
            *margin_rows("deal", self.margin, self.ci95, self.luck_free, self.decks),
        ]
        row = {"player": self.player, "others": " ".join(self.others), "deals": self.deals, "decks": self.decks}
        row |= estimate_cells("margin", self.margin, self.ci95) | luck_cells(self.luck_free)
        return Sheet([Grid(title, rows)], luck_notes(self.luck_free, self.decks), [row], self.conditions)

    def __str__(self) -> str:
        return self.sheet().to_text(120)


class _Seats(NamedTuple):
    names: tuple[str, ...]
    side: int  # The tested player's.


def remove_luck(
    games: PlayedGames,
    player: str,
    *,
    others: Bot | Mapping[str, Bot] | None = None,
    reference: Bot = REFERENCE,
    seed: int = 0,
    allow_code: bool = False,
) -> RecordedMargin:
    """A player's margin in recorded games, as it was and with luck removed. The games need not be duplicate.

    Args:
        games: One record file or several, or records, all under the same rules.
        player: The tested player's name in the records. It may be a person or any honest bot.
        others: The bot that played at its tables, or a mapping from names in the records to bots. A name that is a
            built-in bot's needs none.
        reference: The policy that stands in for the tested player.
        seed: Seeds the sampling.
        allow_code: Let a policy file import its custom network.
    """
    records, seed = list(records_in(games)), checked_seed(seed)
    names = [record.players_in(number) for record in records for number in range(len(record.deals))]
    tables = defaultdict[_Seats, list[PlayedDeal]](list)
    for seated, played in zip(names, played_deals(records), strict=True):
        if player in seated:
            tables[_seats(seated, player)].append(played)
    rules = _common_rules(tables, player, {name for seated in names for name in seated})
    met = [name for name in dict.fromkeys(name for seats in tables for name in seats.names) if name != player]
    bots = {name: imagined(_bot_named(name, others), rules, allow_code) for name in met}
    stand_in = imagined(reference, rules, allow_code)
    on_side = [{each.deal.deck for seats in tables if seats.side == side for each in tables[seats]} for side in (0, 1)]
    totals = defaultdict[tuple[int, ...], Array](lambda: np.zeros(4))  # By deck: deals, margin, luck, departures.
    for seats, deals in tables.items():
        judge = Judge(
            [[bots.get(name)] * 2 for name in seats.names], stand_in, seed, duplicate=on_side[0] == on_side[1]
        )
        for played, margin, free, departures in zip(deals, *judged(judge, deals), strict=True):
            totals[played.deal.deck] += 1, margin, margin - free, departures
    sizes, margins, luck, departures = np.array(list(totals.values())).T
    margins, luck = _as_samples(margins, sizes), _as_samples(luck, sizes)
    bound, is_reference = worst_margin(rules), built_in_spec(player) == stand_in.spec
    erratic = built_in_spec(player) is None
    value, interval = estimate(margins, bound, erratic=erratic or any(map(is_erratic, bots.values())))
    departing = len(sizes) if is_reference else int(np.count_nonzero(departures))
    conditions = [f"Played under the rules {rules_text(rules)}."] * (rules != Rules())
    cut_short = [played.margin for deals in tables.values() for played in deals if not played.deal.is_over]
    if unfinished := cut_short.count(None):
        conditions.append(unfinished_deals(unfinished, stand_in.spec))
    if forfeits := len(cut_short) - unfinished:
        conditions.append(f"Forfeited deals are scored as the worst possible loss: {forfeits:,}.")
    return RecordedMargin(
        player=player,
        others=tuple(met),
        deals=int(sizes.sum()),
        decks=len(sizes),
        margin=value,
        ci95=interval,
        luck_free=luck_free_estimate(
            player,
            stand_in.spec,
            margins,
            luck,
            np.ones(len(sizes)),
            interval,
            bound=bound,
            departing=departing,
            erratic=erratic,
        ),
        conditions=tuple(conditions),
    )


def _as_samples(sums: Array, sizes: Array) -> Array:
    """One for each deck, with the mean of all the deals. Its distance from that counts in proportion to its deals."""
    mean = sums.sum() / sizes.sum()
    return np.asarray(mean + (sums - mean * sizes) / sizes.mean())


def _seats(names: tuple[str, ...], player: str) -> _Seats:
    side, *other = {side_of(seat) for seat, name in enumerate(names) if name == player}
    if other:
        raise ValueError(f"{player} sits on both sides of a game, so it has no margin there.")
    return _Seats(names, side)


def _common_rules(tables: Mapping[_Seats, list[PlayedDeal]], player: str, names: set[str]) -> Rules:
    if names and player not in names:
        raise unknown("player", player, sorted(names))
    if not tables:
        raise ValueError(f"The records hold no deal that names {player} as a player.")
    rules, *other = dict.fromkeys(played.deal.rules for deals in tables.values() for played in deals)
    if other:
        raise ValueError(f"Margins under {rules_text(rules)} and {rules_text(other[0])} do not mix. Split the records.")
    return rules


def _bot_named(name: str, others: Bot | Mapping[str, Bot] | None) -> Bot:
    """A record is a stranger's text, so its names lead to built-in bots alone, and never to a file or to code."""
    bot = others.get(name) if isinstance(others, Mapping) else others
    if bot is None and not all(built_in_spec(half) for member in members_of(name) for half in member.split("+")):
        raise ValueError(
            f"The records do not say which bot {name!r} is. Give its spec as --others NAME=BOT (others= in Python)."
        )
    return name if bot is None else bot
