"""Running totals for a pairing. They are whole numbers of a fixed size, so they add up exactly and memory is flat."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from belote_agents.arena.play.counts import COUNTS, DEALS
from belote_agents.arena.play.leg import Leg
from belote_agents.arena.play.luck import luck_of
from belote_agents.arena.play.pairing import PARTNER, Pairing
from belote_agents.outside.fault import FAULT_KINDS
from belote_env import GameRecord
from belote_env.engine.state import Array

BINS = 1000
"""Deck `i` falls in bin `i % BINS`. The bootstrap resamples bins."""
LUCK_UNITS = 1024
"""Luck is counted in this many parts of a point."""
SUMS = ("decks", "margin", "margin_squared", "play_squared", "wins", "wins_squared")
_SIDE_COUNTS = [COUNTS.index(name) for name in ("thrown_in", "capots")] + [DEALS]
_EXAMPLES = 3


def _zeros(*shape: int) -> Callable[[], Array]:
    return lambda: np.zeros(shape, np.int64)


@dataclass
class Tally:
    """A deck's margin is the sum over its two plays, and its wins are the first bot's wins minus its losses."""

    sums: Array = field(default_factory=_zeros(len(SUMS)))
    bins: Array = field(default_factory=_zeros(BINS))
    counts: Array = field(default_factory=_zeros(3, len(COUNTS)))  # By role.
    faults: Array = field(default_factory=_zeros(3, len(FAULT_KINDS)))
    examples: list[list[str]] = field(default_factory=lambda: [[], [], []])
    differing: int | None = 0  # The decks whose margin is not zero. Unknown after a version 1 checkpoint.
    retired: int | None = None  # The seat that retired, as it is numbered in half 0.
    luck: Array | None = None  # If it is being removed: the first bot's, by bin.
    departing: int = 0  # The decks in which the tested bot left the reference's line.
    # Only on request, since they grow: each deck's margin, then the part of it from plays in which the first bot took.
    kept: list[list[int]] = field(default_factory=list)
    games: list[GameRecord] = field(default_factory=list)

    @property
    def decks(self) -> int:
        return int(self.sums[0])

    def add(self, later: "Tally") -> None:
        self.sums += later.sums
        self.bins += later.bins
        self.counts += later.counts
        self.faults += later.faults
        self.examples = [(ours + new)[:_EXAMPLES] for ours, new in zip(self.examples, later.examples, strict=True)]
        self.retired = later.retired
        self.kept += later.kept
        if later.luck is not None:
            self.luck = later.luck + (0 if self.luck is None else self.luck)
            self.departing += later.departing
        self.differing = None if self.differing is None or later.differing is None else self.differing + later.differing

    def to_json(self) -> dict[str, Any]:
        left_out = ["games", *["kept"] * (not self.kept), *["luck", "departing"] * (self.luck is None)]
        stored = {name: value for name, value in vars(self).items() if name not in left_out}
        return {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in stored.items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Tally":
        tally = cls()
        arrays: dict[str, Any] = {
            name: np.array(stored[name], np.int64) for name in ("sums", "bins", "counts", "faults")
        }
        arrays["counts"] = np.pad(arrays["counts"], [(0, 0), (0, len(COUNTS) - len(stored["counts"][0]))])
        tally.add(cls(**arrays, examples=stored["examples"], differing=stored["differing"], retired=stored["retired"]))
        tally.kept = stored.get("kept", [])
        if "luck" in stored:
            tally.luck, tally.departing = np.array(stored["luck"], np.int64), stored["departing"]
        return tally

    def add_leg(self, pairing: Pairing, start: int, half: int, leg: Leg) -> None:
        for seat in range(4):
            role, counts = pairing.role(half, seat), leg.counts[seat].copy()
            if seat >= 2 and role != PARTNER:
                counts[_SIDE_COUNTS] = 0  # Its other seat has counted these.
            self.counts[role] += counts
        for game, (seat, kind, detail) in sorted(leg.forfeits.items()):
            role = pairing.role(half, seat)
            self.faults[role, FAULT_KINDS.index(kind)] += 1
            if len(self.examples[role]) < _EXAMPLES and kind != "retired":
                self.examples[role].append(f"deck {start + game}, seat {seat}, {kind}: {detail}")


def play_chunk(pairing: Pairing, start: int, retired: int | None, keep_records: bool) -> tuple[Tally, bytes]:
    """Play both legs of the chunk that begins at deck `start`. Returns its tally and its lines of records."""
    tally, legs = Tally(retired=retired), []
    for half in range(2):
        leg = Leg(pairing, start, half, None if tally.retired is None else tally.retired ^ half, keep_records)
        leg.play()
        tally.retired = None if leg.retired is None else leg.retired ^ half
        tally.add_leg(pairing, start, half, leg)
        legs.append(leg)
    plays = np.stack([leg.margins() for leg in legs])
    margins, wins = plays.sum(axis=0), np.sign(plays).sum(axis=0)
    tally.sums[:] = len(margins), margins.sum(), margins @ margins, (plays * plays).sum(), wins.sum(), wins @ wins
    tally.differing = int(np.count_nonzero(margins))
    if pairing.terms.keep_margins:
        tally.kept = np.column_stack([margins, (plays * [leg.took() for leg in legs]).sum(axis=0)]).tolist()
    np.add.at(tally.bins, bins := (start + np.arange(len(margins))) % BINS, margins)
    if pairing.terms.reference:
        luck, departures = np.sum([luck_of(leg, pairing, half) for half, leg in enumerate(legs)], axis=0)
        tally.luck, tally.departing = np.zeros(BINS, np.int64), int(np.count_nonzero(departures))
        np.add.at(tally.luck, bins, np.rint(LUCK_UNITS * luck).astype(np.int64))
    pairs = zip(*(leg.records() for leg in legs), strict=True)
    return tally, "".join(f"{first}\n{second}\n" for first, second in pairs).encode()
