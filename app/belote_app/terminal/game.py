"""The turns of a match between a person and three bots."""

from collections.abc import Callable, Mapping

import numpy as np

from belote_agents.driver.driver import Conduct, Driver
from belote_agents.driver.kernels import STOP_AFTER_DEAL
from belote_agents.driver.player import Player
from belote_agents.protocol.agent import Agent, probabilities, reset
from belote_app.terminal.moves import read_move
from belote_app.terminal.screen import HELP, PERSON, Screen
from belote_env import Match, View, Views
from belote_env.errors import NotationError, RuleError
from belote_env.game.raw import game_in, match_slots, records_of

_QUIT_WORDS = ("quit", "exit", "stop", "quitter")
_HINTS_SHOWN, _LEAST_HINT = 3, 0.01


class Game:
    """It is also the agent at the person's seat."""

    def __init__(
        self, match: Match, bots: Mapping[int, Agent], adviser: Agent, screen: Screen, save: Callable[[], None]
    ) -> None:
        self._match, self._adviser, self._screen, self._save = match, adviser, screen, save
        # A bot that cheats is seated only if the person allowed it.
        self._players = [Player(bots.get(seat, self), allow_cheating=True) for seat in range(4)]

    def play(self) -> None:
        """Play to the end, saving after every move. If the person leaves first, this raises `EOFError`."""
        for agent in (*(player.agent for player in self._players), self._adviser):
            reset(agent)
        while not self._match.is_over:
            self._play_deal()
        self._screen.match_over(self._match)

    def _play_deal(self) -> None:
        deal = self._match.deal
        self._screen.new_deal(len(self._match.deals), deal.view(PERSON))
        driver = Driver(records_of(deal), match_slots(self._match), self._players, Conduct(ending=STOP_AFTER_DEAL))
        driver.advance(driver.games)
        while driver.waits_for_players:
            for seat, game in driver.round():
                driver.advance(game, driver.ask(seat, game))
                self._save()
                self._screen.moved(deal.view(PERSON))
        self._screen.deal_over(deal)
        self._screen.score_sheet(self._match)

    def act(self, view: View) -> int:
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
        chances = probabilities(self._adviser, Views([view]))[0]
        best = np.argsort(-chances, kind="stable")[:_HINTS_SHOWN].tolist()
        ranked = [(action, float(chances[action])) for action in best if chances[action] >= _LEAST_HINT]
        self._screen.hint(ranked, game_in(view))
