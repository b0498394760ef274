"""An agent that asks a function from a prompt to a reply."""

from collections.abc import Callable
from typing import Any

from belote_agents.language import prompt_v1
from belote_agents.language.replies import READER, move_in
from belote_agents.outside.fault import BotFault, BotUnavailable
from belote_agents.protocol.asking import note_asked
from belote_env import View
from belote_env.checks import whole_number
from belote_env.game.notation import names
from belote_env.game.raw import game_in
from belote_env.storage.parsing import brief

_PROMPTS = {1: prompt_v1}
_MOST_RETRIES = 100


class TextAgent:
    asks_model = True

    def __init__(self, function: Callable[[str], str], retries: int, name: str, version: int) -> None:
        self._function, self._retries, self._version = function, retries, version
        self.__name__ = f"{name} (prompt {version}, {READER})"

    def __deepcopy__(self, memo: Any) -> "TextAgent":
        return self  # A model may be large, or impossible to copy.

    def prompt(self, view: View) -> str:
        """What the function is first asked in this position."""
        return str(_PROMPTS[self._version].first(view))

    def act(self, view: View) -> int:
        if not (legal := view.legal_actions()):
            raise ValueError(f"Seat {view.seat} has no action to choose. Use deal.view(deal.to_act).")
        if len(legal) == 1:
            return legal[0]
        prompt = self.prompt(view)
        for attempt in range(self._retries + 1):
            note_asked(1, attempt > 0)
            reply = self._reply_to(prompt)
            if (move := move_in(reply, legal, game_in(view))) is not None:
                return move
            prompt = _PROMPTS[self._version].again(view, reply, attempt + 1)
        detail = (
            f"asked {self._retries + 1} times for one of {names(legal, game_in(view))}, it last said {brief(reply)}"
        )
        raise BotFault("illegal", detail)

    def _reply_to(self, prompt: str) -> str:
        """A failure to get a reply says nothing of how the model plays, so it is never a forfeit."""
        try:
            reply = self._function(prompt)
        except Exception as error:
            raise BotUnavailable(f"{type(error).__name__}: {error}") from error
        if not isinstance(reply, str):
            raise BotUnavailable(f"its function must return the reply as text, not {brief(reply)}")
        return reply


def from_text(
    function: Callable[[str], str], *, retries: int = 2, name: str | None = None, prompt_version: int = 1
) -> TextAgent:
    """Make an agent from a language model, or from any function that answers a prompt.

    The prompt has the rules, all that the seat knows and its legal moves. A reply must end in a `Move:` line or a
    boxed answer, or be a bare move or a JSON object with a `move`. A forced move is played without asking.

    Args:
        function: Takes the prompt and returns the reply. Every prompt is complete in itself. All seats share the one
            function, so it must keep no memory: a chat history would show it the cards of other seats. If it raises
            an exception, a contest stops, and can be resumed.
        retries: How often to ask again when a reply declares no legal move. After that, its side forfeits the game in a
            contest, and elsewhere the agent raises a `ValueError`. Results count the retries.
        name: What results call it, before the versions of the prompt and the reader. By default, the function's name.
        prompt_version: A version's wording never changes, so that scores can be compared.
    """
    if not callable(function):
        raise ValueError(f"from_text needs a function from a prompt to a reply, not {brief(function)}.")
    return TextAgent(
        function,
        whole_number("The number of retries", retries, 0, _MOST_RETRIES),
        name or str(getattr(function, "__name__", type(function).__name__)),
        whole_number("The prompt's version", prompt_version, 1, max(_PROMPTS)),
    )
