"""One leg of a chunk: each of its decks once, with one agent at each seat. The other leg swaps the sides."""

import time
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from belote_agents.arena.play.counts import COUNTS, DECISIONS, NANOSECONDS, POINTS_LOST, close_deals
from belote_agents.arena.play.pairing import Pairing
from belote_agents.driver.driver import Conduct, Driver
from belote_agents.driver.kernels import ENDED, STOP_AFTER_DEAL
from belote_agents.driver.player import Player
from belote_agents.outside.fault import BotFault
from belote_agents.outside.programs import ChildAgent
from belote_agents.protocol.agent import ChoiceError, reset
from belote_agents.protocol.paired import Paired, parts_of
from belote_env import Deal, GameRecord, IllegalActionError, Match, NotationError
from belote_env.engine.episode import RUNNING, TERMINATED
from belote_env.engine.state import BIDDING, PLAYING, Array, take_states
from belote_env.game.raw import deal_from

MAX_STALLS = 3
"""After this many timeouts or failed starts in one leg, a side retires."""
_CONDUCT = Conduct(ending=STOP_AFTER_DEAL, in_turn=True)


class Forfeit(NamedTuple):
    seat: int
    kind: str
    detail: str


class Leg:
    """The games in which the first bot holds side `half`. `retired` is a seat whose side has stopped playing."""

    def __init__(self, pairing: Pairing, start: int, half: int, retired: int | None, keep_records: bool) -> None:
        self._pairing, self._start, self._half, self.retired = pairing, start, half, retired
        terms, count = pairing.terms, min(pairing.chunk_size, pairing.count - start)
        self._states, self._slots = terms.episodes.begin(count, terms.seed, first_slot=start)
        self._deals: dict[int, list[Deal]] | None = defaultdict(list) if keep_records else None
        self._stalls = [0, 0]
        self.counts = np.zeros((4, len(COUNTS)), np.int64)
        self.forfeits: dict[int, Forfeit] = {}

    def play(self) -> None:
        self._agents = [self._pairing.build(self._start, self._half, seat) for seat in range(4)]
        players = [Player(agent, allow_cheating=True) for agent in self._agents]
        self._driver = Driver(self._states, self._slots, players, _CONDUCT)
        games = self._driver.games
        try:
            for batch in [games] if all(player.traits.batches for player in players) else games[:, None]:
                self._play_games(batch)
        finally:
            for member in (member for agent in self._agents for member in parts_of(agent)):
                if isinstance(member, ChildAgent):
                    member.close()

    def _play_games(self, games: Array) -> None:
        if self.retired is not None:
            self._forfeit(games, self.retired, BotFault("retired", f"it stalled {MAX_STALLS} times, and retired"))
            return
        for seat, agent in enumerate(self._agents):
            phases = (
                ((BIDDING, agent.bidder), (PLAYING, agent.player)) if isinstance(agent, Paired) else [(BIDDING, agent)]
            )
            for phase, part in phases:
                try:
                    reset(part)
                except (Exception, SystemExit) as error:
                    self._forfeit(games, seat, self._as_fault(error, seat), phase)
                    return
        while len(games):
            self._driver.advance(games)
            while self._driver.waits_for_players:
                for seat, waiting in self._driver.round():
                    self._move(seat, waiting)
            if self.forfeits:
                games = games[[game not in self.forfeits for game in games.tolist()]]
            self._keep(games)
            close_deals(self._states, self._slots, games, self.counts)
            games = games[self._slots["status"][games] == RUNNING]

    def _move(self, seat: int, games: Array) -> None:
        began = time.perf_counter_ns()
        try:
            actions = self._driver.ask(seat, games)
        except (Exception, SystemExit) as error:
            fault = self._as_fault(error, seat)
            if len(games) == 1:
                self._forfeit(games, seat, fault, self._states["phase"][games[0]])
            else:  # Find the games that are at fault, and play on in the others.
                for game in games[:, None]:
                    self._move(seat, game)
            return
        self.counts[seat, NANOSECONDS] += time.perf_counter_ns() - began
        self.counts[seat, DECISIONS] += len(games)
        if self._pairing.terms.solver_loss:
            self.counts[seat, POINTS_LOST] += _points_lost(take_states(self._states, games), actions)
        self._driver.advance(games, actions)

    def _as_fault(self, error: BaseException, seat: int) -> BotFault:
        if isinstance(error, BotFault):
            return error
        if not any(bot.runs_user_code_here for bot in self._pairing.deciders(self._half, seat)):
            raise error  # A bug in this package must not pass for a forfeit.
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
        self._driver.movers[games] = ENDED
        self._keep(games)
        if fault.kind in ("timeout", "startup"):
            self._stalls[seat % 2] += 1
            if self._stalls[seat % 2] == MAX_STALLS:
                self.retired = seat

    def _keep(self, games: Array) -> None:
        if self._deals is not None:
            for game in games.tolist():
                self._deals[game].append(deal_from(self._states, game))

    def margins(self) -> Array:
        """The first bot's margin in each game."""
        matches, worst = self._pairing.terms.matches, self._pairing.terms.worst_margin
        scores = self._states["totals" if matches else "scores"].astype(np.int64)
        margins = (scores[:, self._half] - scores[:, 1 - self._half]).clip(-worst, worst)
        margins[self._slots["status"] != TERMINATED] = 0  # Endless passes make a match a draw.
        for game, forfeit in self.forfeits.items():
            margins[game] = -worst if forfeit.seat % 2 == self._half else worst
        return np.asarray(margins)

    def took(self) -> Array:
        """Whether the first bot's side took, in each game's last deal."""
        return np.isin(self._states["taker"], (self._half, self._half + 2))

    def records(self) -> Iterator[GameRecord]:
        pairing, terms = self._pairing, self._pairing.terms
        players = pairing.players(self._half)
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


def _points_lost(states: Array, actions: Array) -> int:
    """How far the cards among these actions fall short of the solver's best."""
    from belote_agents.solver import card_values

    playing = states["phase"] == PLAYING
    values = card_values(take_states(states, playing))
    return int((values.max(axis=1) - values[np.arange(len(values)), actions[playing]]).sum())
