"""The turns of a match between a person and three bots."""

from collections.abc import Callable, Mapping

import numpy as np

from belote_agents.agent import Agent, act_in_games, probabilities, reset
from belote_app.terminal.moves import read_move
from belote_app.terminal.screen import HELP, PERSON, Screen
from belote_env.errors import IllegalActionError, NotationError
from belote_env.match import Match
from belote_env.view import View, Views

_QUIT_WORDS = ("quit", "exit", "stop")
_HINTS_SHOWN, _LEAST_HINT = 3, 0.01


class Game:
    def __init__(
        self, match: Match, bots: Mapping[int, Agent], adviser: Agent, screen: Screen, save: Callable[[], None]
    ) -> None:
        self._match, self._bots, self._adviser, self._screen, self._save = match, bots, adviser, screen, save

    def play(self) -> None:
        """Play to the end, saving after every move. If the person leaves first, this raises `EOFError`."""
        for agent in (*self._bots.values(), self._adviser):
            reset(agent)
        while not self._match.is_over:
            self._play_deal()
        self._screen.match_over(self._match)

    def _play_deal(self) -> None:
        deal = self._match.deal
        self._screen.new_deal(len(self._match.deals), deal.view(PERSON))
        while not deal.is_over:
            if deal.to_act == PERSON:
                self._persons_turn(deal.view(PERSON))
            else:
                # A bot that cheats is seated only if the person allowed it.
                (action,) = act_in_games(self._bots[deal.to_act], deal._states, np.arange(1), allow_cheating=True)
                deal.apply(action)
            self._save()
            self._screen.moved(deal.view(PERSON))
        self._screen.deal_over(deal)
        self._screen.score_sheet(self._match)

    def _persons_turn(self, view: View) -> None:
        requests: dict[str, Callable[[], None]] = {
            "?": lambda: self._hint(view),
            "hint": lambda: self._hint(view),
            "help": lambda: self._screen.say(HELP),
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
                return self._match.apply(read_move(typed, view))
            except (NotationError, IllegalActionError) as error:
                self._screen.say(_addressed_to_person(error), "yellow")

    def _hint(self, view: View) -> None:
        chances = probabilities(self._adviser, Views([view]))[0]
        best = np.argsort(-chances, kind="stable")[:_HINTS_SHOWN].tolist()
        self._screen.hint([(action, float(chances[action])) for action in best if chances[action] >= _LEAST_HINT])


def _addressed_to_person(error: ValueError) -> str:
    text = str(error).partition(" Legal actions")[0].replace(f"Seat {PERSON} cannot", "You cannot")
    return text.replace(": it must", ": you must").replace(": it does not", ": you do not")
