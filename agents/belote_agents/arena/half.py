"""Playing one half of a chunk: each deck once, with one agent at each seat."""

import time
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from belote_agents.agent import Agent, act_in_games, reset
from belote_agents.arena.entrants import members, plays_batches
from belote_agents.arena.kernels import COUNTS, DECISIONS, NANOSECONDS, POINTS_LOST, apply_actions, close_deals
from belote_agents.arena.pairing import Pairing
from belote_agents.baselines.agents import Baseline
from belote_agents.outside.fault import BotFault
from belote_agents.outside.programs import ChildAgent
from belote_env.deal import Deal
from belote_env.engine.episode import RUNNING, TERMINATED
from belote_env.engine.scoring import BELOTE_POINTS, CAPOT_POINTS
from belote_env.engine.state import NOBODY, PLAYING, Array, take_states
from belote_env.episodes import EpisodeOptions
from belote_env.errors import IllegalActionError, NotationError
from belote_env.match import Match
from belote_env.records import GameRecord
from belote_env.view import Views

WORST_DEAL = CAPOT_POINTS + BELOTE_POINTS
MAX_STALLS = 3
"""After this many timeouts or failed starts in one half of a chunk, a side retires."""


class Forfeit(NamedTuple):
    seat: int
    kind: str
    detail: str


def worst_margin(pairing: Pairing) -> int:
    """What a forfeit costs. No deal can be lost by more, and the margin of a match is capped here."""
    return WORST_DEAL + (pairing.terms.rules.target if pairing.terms.matches else 0)


class Half:
    """The games of one half. `retired` is the seat, if any, whose side has stopped playing."""

    def __init__(self, pairing: Pairing, start: int, half: int, retired: int | None, keep_records: bool) -> None:
        self._pairing, self._start, self._half, self.retired = pairing, start, half, retired
        terms, count = pairing.terms, min(pairing.chunk_size, pairing.count - start)
        options = EpisodeOptions(terms.rules, "match" if terms.matches else "deal")
        self._states, self._slots = options.begin(count, terms.seed, first_slot=start)
        self._to_act = np.full(count, NOBODY, np.int8)
        self._deals: dict[int, list[Deal]] | None = defaultdict(list) if keep_records else None
        self._stalls = [0, 0]
        self.counts = np.zeros((4, len(COUNTS)), np.int64)
        self.forfeits: dict[int, Forfeit] = {}

    def play(self) -> None:
        games = np.arange(len(self._states))
        self._agents = [self._pairing.build(self._start, self._half, seat) for seat in range(4)]
        try:
            for batch in [games] if all(map(plays_batches, self._agents)) else games[:, None]:
                self._play_games(batch)
        finally:
            for member in (member for agent in self._agents for member in members(agent)):
                if isinstance(member, ChildAgent):
                    member.close()

    def _play_games(self, games: Array) -> None:
        if self.retired is not None:
            self._forfeit(games, self.retired, BotFault("retired", f"it stalled {MAX_STALLS} times, and retired"))
            return
        for seat, agent in enumerate(self._agents):
            try:
                reset(agent)
            except (Exception, SystemExit) as error:
                self._forfeit(games, seat, self._as_fault(error, seat))
                return
        while len(games):
            self._to_act[games] = self._states["to_act"][games]
            while self._to_act.max() != NOBODY:
                for seat in range(4):
                    if len(waiting := np.flatnonzero(self._to_act == seat)):
                        self._move(seat, waiting)
            if self.forfeits:
                games = games[[game not in self.forfeits for game in games.tolist()]]
            self._keep(games)
            close_deals(self._states, self._slots, games, self.counts)
            games = games[self._slots["status"][games] == RUNNING]

    def _move(self, seat: int, games: Array) -> None:
        began = time.perf_counter_ns()
        try:
            actions = _act(self._agents[seat], self._states, games)
        except (Exception, SystemExit) as error:
            fault = self._as_fault(error, seat)
            if len(games) == 1:
                self._forfeit(games, seat, fault)
            else:  # Find the games that are at fault, and play on in the others.
                for game in games[:, None]:
                    self._move(seat, game)
            return
        self.counts[seat, NANOSECONDS] += time.perf_counter_ns() - began
        self.counts[seat, DECISIONS] += len(games)
        if self._pairing.terms.solver_loss:
            self.counts[seat, POINTS_LOST] += _points_lost(take_states(self._states, games), actions)
        apply_actions(self._states, games, actions, self._to_act)

    def _as_fault(self, error: BaseException, seat: int) -> BotFault:
        if isinstance(error, BotFault):
            return error
        if not any(bot.runs_user_code_here for bot in self._pairing.deciders(self._half, seat)):
            raise error  # A bug in this package must not pass for a forfeit.
        if isinstance(error, IllegalActionError | NotationError):
            return BotFault("illegal", str(error).partition(", in this position")[0])
        return BotFault("exit" if isinstance(error, SystemExit) else "error", f"{type(error).__name__}: {error}")

    def _forfeit(self, games: Array, seat: int, fault: BotFault) -> None:
        self.forfeits |= dict.fromkeys(games.tolist(), Forfeit(seat, fault.kind, fault.detail))
        self._to_act[games] = NOBODY
        self._keep(games)
        if fault.kind in ("timeout", "startup"):
            self._stalls[seat % 2] += 1
            if self._stalls[seat % 2] == MAX_STALLS:
                self.retired = seat

    def _keep(self, games: Array) -> None:
        if self._deals is not None:
            for game in games.tolist():
                self._deals[game].append(Deal._of_record(self._states[game : game + 1]))

    def margins(self) -> Array:
        """The first bot's margin in each game."""
        matches, worst = self._pairing.terms.matches, worst_margin(self._pairing)
        scores = self._states["totals" if matches else "scores"].astype(np.int64)
        margins = (scores[:, self._half] - scores[:, 1 - self._half]).clip(-worst, worst)
        margins[self._slots["status"] != TERMINATED] = 0  # Endless passes make a match a draw.
        for game, forfeit in self.forfeits.items():
            margins[game] = -worst if forfeit.seat % 2 == self._half else worst
        return np.asarray(margins)

    def records(self) -> Iterator[GameRecord]:
        pairing, terms = self._pairing, self._pairing.terms
        players = tuple("+".join(bot.label for bot in pairing.deciders(self._half, seat)) for seat in range(4))
        for game, deals in sorted((self._deals or {}).items()):
            info: dict[str, object] = {"seed": terms.seed, "deck": self._start + game, "half": self._half}
            if game in self.forfeits:
                info["forfeit"] = self.forfeits[game]._asdict()
            if not pairing.terms.matches:
                yield GameRecord(deals[0], players, info)
                continue
            match = Match(terms.seed, terms.rules, slot=self._start + game)
            for action in (action for deal in deals for action in deal.actions):
                match.apply(action)
            yield GameRecord(match, players, info)


def _act(agent: Agent, states: Array, games: Array) -> Array:
    if type(agent) is Baseline:  # These pick from the legal set, and checking again would cost a fifth of the time.
        return agent.act_batch(Views._of_games(states, games))
    return act_in_games(agent, states, games, allow_cheating=True)


def _points_lost(states: Array, actions: Array) -> int:
    """How far the cards among these actions fall short of the solver's best."""
    from belote_agents.solver import card_values

    playing = states["phase"] == PLAYING
    values = card_values(take_states(states, playing))
    return int((values.max(axis=1) - values[np.arange(len(values)), actions[playing]]).sum())
