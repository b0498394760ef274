"""The luck-free margins of played deals, for one way of seating the players."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from belote_agents.baselines.agents import Baseline
from belote_agents.luck.fit import require_fit
from belote_agents.luck.history import Decisions, decisions_in
from belote_agents.luck.known import Known, known_agent
from belote_agents.luck.walks import TESTED, other_worlds
from belote_agents.table.games import Table
from belote_agents.table.kernels import NO_ACTION, baseline_code
from belote_agents.table.players import Player
from belote_agents.table.seating import Seating
from belote_env.engine.deal import start_deal
from belote_env.engine.episode import new_slots
from belote_env.engine.jit import jit
from belote_env.engine.random import draw, shuffle
from belote_env.engine.state import BIDDING, OVER, PLAYING, Array, as_bytes, copy_states, side_of, take_states
from belote_env.game.raw import views_from
from belote_env.seeding import derive_seed

# More of any of these leaves less noise, and costs more time. None changes the expectation.
_DUPLICATE_DECKS, _SINGLE_DECKS = 64, 256
_BID_WORLDS, _CARD_WORLDS = 128, 48
_SWAPS_AMONG_BASELINES, _SWAPS_AMONG_POLICIES = 128, 16

_DEALS_AT_ONCE = 64


class Verdicts(NamedTuple):
    margins: Array  # For a deal that was cut short, add what it was scored.
    departures: Array
    endings: Array  # For a deal that was cut short, its margin if the reference plays on at the tested seats.


@jit
def _deal_afresh(states: Array, keys: Array) -> None:
    for row in range(len(states)):
        shuffle(states[row].deck, keys[row], 0, 0, 0)
        start_deal(states[row], states[row].dealer)


@jit
def _draw_each(keys: Array, numbers: Array, drawn: Array) -> None:
    for row in range(len(keys)):
        drawn[row] = draw(keys[row], numbers[row])


def _drawn(keys: Array, numbers: Array | int) -> Array:
    drawn = np.empty(len(keys), np.int64)
    _draw_each(np.array(keys), np.full(len(keys), numbers), drawn)
    return drawn


class Judge:
    """Gives the tested side's margins.

    Args:
        others: For each seat, who bids and who plays the cards, with `None` where that is the tested player.
        reference: The bot that stands in for the tested player.
        duplicate: Whether each deck is also judged with the sides swapped. The two then share their fresh decks,
            whose luck cancels, so fewer are needed.

    Attributes:
        side: The tested side.
    """

    def __init__(
        self, others: Sequence[Sequence[Player | None]], reference: Player, seed: int, *, duplicate: bool
    ) -> None:
        self._tested = np.array([[player is None for player in seat] for seat in others])
        self.side, self._seed = side_of(int(self._tested.any(axis=1).argmax())), seed
        self._players = [
            ((bidder or reference).at(seat), (card_player or reference).at(seat))
            for seat, (bidder, card_player) in enumerate(others)
        ]
        self._seating, self._decks = Seating.fixed(self._players), _DUPLICATE_DECKS if duplicate else _SINGLE_DECKS
        self._reference, self._agents = reference, dict[tuple[int, int], Known]()
        self._policies: list[Known] = []
        self._codes, made = np.full((4, 2), TESTED), dict[tuple[int, int], Known]()
        for seat, phase in np.ndindex(4, 2):
            if (role := (id(self._players[seat][phase]), phase)) not in made:
                made[role] = known_agent(self._players[seat][phase], phase)
            self._agents[seat, phase] = made[role]
            if not self._tested[seat, phase]:
                self._codes[seat, phase] = self._code(made[role])

    def _code(self, agent: Known) -> int:
        if isinstance(agent, Baseline):
            return int(baseline_code(agent.kind))
        if agent not in self._policies:
            self._policies.append(agent)
        return self._policies.index(agent)

    def require_fit(self, ends: Array) -> None:
        """Raise `MisfitError` unless the bots that are not tested could have made their seats' moves."""
        others = [place for place in self._agents if not self._tested[place]]
        bots = {(seat, phase): (self._players[seat][phase].spec, self._agents[seat, phase]) for seat, phase in others}
        reference = [known_agent(self._reference.at(0), phase) for phase in (BIDDING, PLAYING)]
        require_fit(ends, decisions_in(ends, self._tested), bots, reference)

    def verdicts(self, ends: Array) -> Verdicts:
        """For engine records of deals. A deal's random numbers follow from the seed and its deck alone."""
        found = [self._verdicts(ends[at : at + _DEALS_AT_ONCE]) for at in range(0, len(ends), _DEALS_AT_ONCE)]
        return Verdicts(*map(np.concatenate, zip(*found, strict=True)))

    def _verdicts(self, ends: Array) -> Verdicts:
        keys = np.array([derive_seed(self._seed, "luck", *deck) for deck in ends["deck"].tolist()])
        margins, keys = self._reference_means(ends, keys), _drawn(~keys, self.side)
        (positions, facts), usual = self._departures(decisions_in(ends, self._tested), keys)
        if len(facts):
            gains = self._mean_gains(Decisions(positions, facts), usual, _drawn(~keys[facts["deal"]], facts["move"]))
            margins += np.bincount(facts["deal"], gains, len(ends))
        endings = np.zeros(len(ends))
        if (cut_short := ends["phase"] != OVER).any():
            endings[cut_short] = self._finished(take_states(ends, cut_short), NO_ACTION, keys[cut_short])
        return Verdicts(margins - endings, np.bincount(facts["deal"], minlength=len(ends)) + cut_short, endings)

    def _finished(self, states: Array, actions: Array | int, keys: Array) -> Array:
        """The margins after these actions, with the reference at the tested seats. The deals are played in place."""
        slots = new_slots(len(states), 0, 0, 0)
        slots["index"] = 0  # So that a deal's random numbers follow from its key, wherever it stands among the others.
        table = Table(states, slots, self._seating, 0)
        table.keys[:] = keys
        table.play_on(table.games, np.full(len(states), actions))
        return np.asarray(states["scores"][:, self.side] - states["scores"][:, 1 - self.side], float)

    def _reference_means(self, ends: Array, keys: Array) -> Array:
        """On fresh decks, with each deal's dealer and match score."""
        rows, numbers = np.divmod(np.arange(len(ends) * self._decks), self._decks)
        states, keys = take_states(ends, rows), _drawn(keys[rows], numbers)
        _deal_afresh(states, keys)
        return np.asarray(self._finished(states, NO_ACTION, keys).reshape(len(ends), -1).mean(axis=1))

    def _departures(self, decisions: Decisions, keys: Array) -> tuple[Decisions, Array]:
        """The tested seats' moves that the reference would not have made, and what it would have."""
        positions, facts = decisions
        usual, keys = facts["action"].copy(), _drawn(keys[facts["deal"]], facts["move"])
        for seat, phase in np.argwhere(self._tested).tolist():
            if len(rows := np.flatnonzero((positions["to_act"] == seat) & (positions["phase"] == phase))):
                usual[rows] = self._agents[seat, phase].act_with_keys(views_from(positions, rows), keys[rows])
        departs = usual != facts["action"]
        return Decisions(take_states(positions, departs), facts[departs]), usual[departs]

    def _mean_gains(self, departures: Decisions, usual: Array, keys: Array) -> Array:
        positions, facts = departures
        counts = np.where(positions["phase"] == BIDDING, _BID_WORLDS, _CARD_WORLDS)
        swaps = _SWAPS_AMONG_POLICIES if self._policies else _SWAPS_AMONG_BASELINES
        worlds = other_worlds(positions, facts["pinned"], counts, keys, self._codes, self._policies, swaps)
        # A walk that stays where it is needs no new play-outs.
        rows, content = np.repeat(np.arange(len(counts)), counts), as_bytes(worlds).view(np.int64)
        new = np.flatnonzero(np.r_[True, (content[1:] != content[:-1]).any(axis=1) | (rows[1:] != rows[:-1])])
        worlds, stays, rows = take_states(worlds, new), np.diff(new, append=len(rows)), rows[new]
        draws = _drawn(~keys[rows], new - (counts.cumsum() - counts)[rows])
        gains = self._finished(copy_states(worlds), facts["action"][rows], draws)
        gains -= self._finished(worlds, usual[rows], draws)
        return np.asarray(np.bincount(rows, gains * stays) / counts)
