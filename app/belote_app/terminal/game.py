"""The turns of a match between a person and three bots."""

from collections.abc import Callable
from contextlib import closing
from itertools import islice

from belote_agents.table.advisers import Adviser
from belote_app.playing.hints import hint
from belote_app.playing.match import LiveMatch
from belote_app.playing.saving import PERSON
from belote_app.terminal.moves import read_move
from belote_app.terminal.screen import HELP, Screen
from belote_env import Match, View
from belote_env.errors import NotationError, RuleError
from belote_env.game.deal import positions
from belote_env.game.raw import game_in

_QUIT_WORDS = ("quit", "exit", "stop", "quitter")


class Game:
    def __init__(self, live: LiveMatch, match: Match, adviser: Adviser, screen: Screen) -> None:
        self._live, self._match, self._adviser, self._screen = live, match, adviser, screen

    def play(self) -> None:
        """Play to the end. If the person leaves first, this raises `EOFError`."""
        with closing(self._live):
            while not self._live.is_over:
                self._play_deal()
        self._screen.match_over(self._match)

    def _play_deal(self) -> None:
        live, deal = self._live, self._live.deal
        self._screen.new_deal(len(live.deals), deal.view(PERSON))
        while not deal.is_over:
            shown = len(deal.actions)
            if live.awaits_person:
                live.play(self._ask_person(deal.view(PERSON)))
            else:
                live.move_bots()
            for position in islice(positions(deal), shown + 1, None):
                self._screen.moved(position.view(PERSON))
        self._screen.deal_over(deal)
        self._screen.score_sheet(self._match)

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
        self._screen.hint(hint(self._adviser, view), game_in(view))
