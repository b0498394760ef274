"""One leg of a chunk: each of its decks once, with one agent at each seat. The other leg swaps the sides."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from belote_agents.arena.play.counts import (
    COUNTS,
    DECISIONS,
    NANOSECONDS,
    POINTS_LOST,
    PROMPTS,
    RETRIES,
    close_deals,
    count_decisions,
)
from belote_agents.arena.play.pairing import Pairing, stopped_by
from belote_agents.outside.fault import BotFault, BotUnavailable, is_outage
from belote_agents.protocol.agent import ChoiceError
from belote_agents.protocol.asking import counting_prompts
from belote_agents.registry.built_ins import using_meanings
from belote_agents.registry.specs import searched_policy, with_searched_policy
from belote_agents.table.games import Table
from belote_agents.table.kernels import ENDED
from belote_agents.table.players import enter
from belote_agents.table.seating import Seating
from belote_env import Deal, IllegalActionError, NotationError, Rules
from belote_env.engine.episode import RUNNING, TERMINATED
from belote_env.engine.state import Array, take_states
from belote_env.envs.episodes import EpisodeOptions
from belote_env.game.deal import positions
from belote_env.game.raw import deal_from, records_of
from belote_env.storage.record_text import deal_entries, entries, match_entries, whole
from belote_env.storage.records import opening_entries

MAX_STALLS = 3
"""After this many timeouts or failed starts in one leg, a side retires."""


class Forfeit(NamedTuple):
    seat: int
    kind: str
    detail: str


class Leg(Table):
    """The games in which the first bot holds side `half`. `retired` is a seat whose side has stopped playing."""

    def __init__(self, pairing: Pairing, start: int, half: int, retired: int | None, keep_records: bool) -> None:
        self._pairing, self._start, self._half, self.retired = pairing, start, half, retired
        terms, count = pairing.terms, pairing.chunk_at(start)
        super().__init__(*terms.episodes.begin(count, terms.seed, first_slot=start), pairing.seating(half), terms.seed)
        self._deals: dict[int, list[str]] | None = defaultdict(list) if keep_records else None
        self._stalls, self._decisions, self._compiled_nanoseconds = [0, 0], np.zeros((4, 2), np.int64), 0
        self.counts = np.zeros((4, len(COUNTS)), np.int64)
        self.forfeits: dict[int, Forfeit] = {}
        self.ends: list[tuple[Array, Array]] = []  # To remove luck: games, and the record of a deal that each ended.

    def play(self) -> None:
        super().advance(self.games[:0])  # So that compiling is not timed.
        with using_meanings(self._pairing.terms.meanings), closing(self.seating):
            for part in self.seating.parts:
                if part.kind == "built_in":
                    _warm_up(part.spec, self._pairing.terms.rules)
                elif part.kind == "policy" and searched_policy(part.spec):
                    _warm_up(with_searched_policy(part.spec, "pretrained"), self._pairing.terms.rules)
            for games in self.groups():
                self._play_games(games)
        self.counts[:, DECISIONS], self.counts[:, NANOSECONDS] = self._decisions.sum(axis=1), self._time_by_seat()

    def _play_games(self, games: Array) -> None:
        if self.retired is not None:
            self._forfeit(games, self.retired, BotFault("retired", f"it stalled {MAX_STALLS} times, and retired"))
            return
        while len(games):
            self.play_on(games)
            count_decisions(self.states, games, self._decisions)
            if self.forfeits:
                games = games[[game not in self.forfeits for game in games.tolist()]]
            self._keep(games)
            for game in games.tolist() if self._pairing.terms.solver_loss else ():
                self.counts[:, POINTS_LOST] += _points_lost(deal_from(self.states, game))
            close_deals(self.states, self.slots, games, self.counts)
            games = games[self.slots["status"][games] == RUNNING]

    def advance(self, games: Any, actions: Any = None) -> None:
        began = time.perf_counter_ns()
        super().advance(games, actions)
        self._compiled_nanoseconds += time.perf_counter_ns() - began

    def _time_by_seat(self) -> Array:
        """A player's time is shared out over its decisions. A baseline's cannot be told from the engine's."""
        codes, decisions = self.seats[0], self._decisions
        each = np.full((4, 2), self._compiled_nanoseconds / max(decisions.sum(), 1))
        for code, instances in enumerate(self.seating.instances):
            each[codes == code] = instances.nanoseconds / max(decisions[codes == code].sum(), 1)
        return np.asarray((each * decisions).sum(axis=1))

    def ask(self, code: int, games: Any) -> Array:
        with counting_prompts() as asked:
            try:
                return super().ask(code, games)
            finally:
                if asked.prompts:
                    self.counts[self.states["to_act"][games[0]], [PROMPTS, RETRIES]] += asked.prompts, asked.retries

    def move(self, code: int, games: Array) -> None:
        try:
            actions = self.ask(code, games)
        except (Exception, SystemExit) as error:
            if isinstance(fault := self._as_fault(error, code), BotUnavailable):
                seat, phase = self.states[["to_act", "phase"]][games[0]].tolist()
                bot = self._pairing.decider(self._half, seat, phase)
                raise stopped_by(bot, f"could not answer on deck {self._start + games[0]}: {fault.detail}") from error
            if len(games) == 1:
                self._forfeit(games, int(self.states["to_act"][games[0]]), fault, self.states["phase"][games[0]])
            else:  # Find the games that are at fault, and play on in the others.
                for game in games[:, None]:
                    self.move(code, game)
            return
        self.advance(games, actions)

    def _as_fault(self, error: BaseException, code: int) -> BotFault:
        if isinstance(error, BotFault):
            return error
        if not (part := self.seating.parts[code]).runs_user_code or part.kind == "outside":
            raise error  # A bug in this package must not pass for a forfeit.
        if is_outage(error):
            return BotUnavailable(f"{type(error).__name__}: {error}")
        if isinstance(error, IllegalActionError | NotationError):
            return BotFault("illegal", error.choice if isinstance(error, ChoiceError) else str(error))
        return BotFault("exit" if isinstance(error, SystemExit) else "error", f"{type(error).__name__}: {error}")

    def _forfeit(self, games: Array, seat: int, fault: BotFault, phase: int | None = None) -> None:
        if phase is not None and (role := self._pairing.shared_role(seat, phase)):
            name, deck = self._pairing.terms.shared[role].name, self._start + games[0]
            raise ValueError(  # A forfeit would be charged to a contestant that did nothing wrong.
                f"The {role} that both sides share, {name}, failed on deck {deck} ({fault.kind}): "
                f"{fault.detail.rstrip('.')}. Fix it, or choose another {role}."
            )
        self.forfeits |= dict.fromkeys(games.tolist(), Forfeit(seat, fault.kind, fault.detail))
        self.movers[games] = ENDED
        self._keep(games)
        if fault.kind in ("timeout", "startup"):
            self._stalls[seat % 2] += 1
            if self._stalls[seat % 2] == MAX_STALLS:
                self.retired = seat

    def _keep(self, games: Array) -> None:
        if self._pairing.terms.reference:
            self.ends.append((games.copy(), take_states(self.states, games)))
        if self._deals is not None:
            for game, deal in zip(games.tolist(), deal_entries(take_states(self.states, games)), strict=True):
                self._deals[game].append(deal)

    def margins(self) -> Array:
        """The first bot's margin in each game."""
        matches, worst = self._pairing.terms.matches, self._pairing.terms.worst_margin
        scores = self.states["totals" if matches else "scores"].astype(np.int64)
        margins = (scores[:, self._half] - scores[:, 1 - self._half]).clip(-worst, worst)
        margins[self.slots["status"] != TERMINATED] = 0  # Endless passes make a match a draw.
        for game, forfeit in self.forfeits.items():
            margins[game] = -worst if forfeit.seat % 2 == self._half else worst
        return np.asarray(margins)

    def took(self) -> Array:
        """Whether the first bot's side took, in each game's last deal."""
        return np.isin(self.states["taker"], (self._half, self._half + 2))

    def records(self) -> Iterator[str]:
        """Each game's line, as `GameRecord.to_json` would write it."""
        terms = self._pairing.terms
        opening = opening_entries(terms.rules, self._pairing.names(self._half)) if self._deals else ""
        for game, deals in sorted((self._deals or {}).items()):
            deck = self._start + game
            forfeit = f", {entries({'forfeit': self.forfeits[game]._asdict()})}" if game in self.forfeits else ""
            info = f'"info": {{"seed": {terms.seed}, "deck": {deck}, "half": {self._half}{forfeit}}}'
            yield whole(opening, match_entries(terms.seed, deck, 0, deals) if terms.matches else deals[0], info)


@cache
def _warm_up(spec: str, rules: Rules) -> None:
    """Have a spare copy bid and play a card, once in each process, so that compiling is not timed as a decision."""
    states, slots = EpisodeOptions(rules).begin(1, 0)
    table = Table(states, slots, Seating.fixed([enter(spec, rules, allow_cheating=True)] * 4), 0)
    deal = deal_from(states)
    while not deal.is_over:
        if not deal.actions or len(deal.plays) == 24:
            table.take_over(records_of(deal), slots)
            with table.asking():
                table.ask(0, table.games)
        deal.apply(deal.legal_actions()[-1])


def _points_lost(deal: Deal) -> list[int]:
    """How far each seat's cards fall short of the solver's best."""
    from belote_agents.solver.api import card_costs

    lost = [0] * 4
    for position, action in zip(positions(deal), deal.actions, strict=False):
        if position.trump is not None and len(position.legal_actions()) > 1:
            lost[position.to_act] += card_costs(position)[action]
    return lost
