"""The turns of a match between a person and three bots."""

from collections.abc import Callable, Mapping
from contextlib import closing
from itertools import islice

import numpy as np

from belote_agents.table.advisers import Adviser
from belote_agents.table.games import Table
from belote_agents.table.kernels import LEARNER, NO_ACTION
from belote_agents.table.players import Player
from belote_agents.table.seating import Seating
from belote_app.terminal.moves import read_move
from belote_app.terminal.screen import HELP, PERSON, Screen
from belote_env import Deal, Match, View
from belote_env.errors import NotationError, RuleError
from belote_env.game.deal import positions
from belote_env.game.raw import game_in, match_slots, records_of

_QUIT_WORDS = ("quit", "exit", "stop", "quitter")
_HINTS_SHOWN, _LEAST_HINT = 3, 0.01


class Game:
    def __init__(
        self, match: Match, bots: Mapping[int, Player], adviser: Adviser, screen: Screen, save: Callable[[], None]
    ) -> None:
        self._match, self._adviser, self._screen, self._save = match, adviser, screen, save
        seating = Seating.fixed([bots.get(seat, LEARNER) for seat in range(4)])
        self._table = Table(records_of(match.deal), match_slots(match), seating, match.seed, asks_forced=True)

    def play(self) -> None:
        """Play to the end, saving after every move. If the person leaves first, this raises `EOFError`."""
        with closing(self._table.seating):
            while not self._match.is_over:
                self._play_deal()
        self._screen.match_over(self._match)

    def _play_deal(self) -> None:
        deal, table, action = self._match.deal, self._table, NO_ACTION
        self._screen.new_deal(len(self._match.deals), deal.view(PERSON))
        table.take_over(records_of(deal), match_slots(self._match), same_episodes=True)
        while True:
            shown = len(deal.actions)
            table.advance(table.games, np.array([action]))
            self._save()
            for position in islice(positions(deal), shown + 1, None):
                self._screen.moved(position.view(PERSON))
            if deal.is_over:
                break
            action = self._next_action(deal)
        self._screen.deal_over(deal)
        self._screen.score_sheet(self._match)

    def _next_action(self, deal: Deal) -> int:
        if (code := self._table.movers.item()) == LEARNER:
            return self._ask_person(deal.view(PERSON))
        with self._table.asking():
            return int(self._table.ask(code, self._table.games)[0])

    def _ask_person(self, view: View) -> int:
        requests: dict[str, Callable[[], None]] = {
            "?": lambda: self._hint(view),
            "hint": lambda: self._hint(view),
            "help": lambda: self._screen.say(HELP),
            "aide": lambda: self._screen.say(HELP),
            "score": lambda: self._screen.score_sheet(self._match),
            "tricks": lambda: self._screen.tricks(view),
        }
        self._screen.turn(view)
        while True:
            typed = self._screen.ask(view).strip()
            if typed.lower() in _QUIT_WORDS:
                raise EOFError
            if request := requests.get(typed.lower()):
                request()
                continue
            try:
                action = read_move(typed, view)
                self._match.deal.copy().apply(action)
                return action
            except NotationError as error:
                self._screen.say(str(error), "yellow")
            except RuleError as error:
                self._screen.say(f"You cannot {error.attempt}: {error.reason.format(it='you', does='do')}.", "yellow")

    def _hint(self, view: View) -> None:
        chances = self._adviser.probabilities([view])[0]
        best = np.argsort(-chances, kind="stable")[:_HINTS_SHOWN].tolist()
        ranked = [(action, float(chances[action])) for action in best if chances[action] >= _LEAST_HINT]
        self._screen.hint(ranked, game_in(view))
