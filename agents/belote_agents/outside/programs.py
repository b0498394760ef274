"""Agents that live in a child process."""

from typing import Any

from belote_agents.outside import protocol
from belote_agents.outside.channel import Channel, child_environment
from belote_agents.outside.command_lines import read_command
from belote_agents.outside.fault import BotFault, BotNotFound, BotUnavailable
from belote_agents.outside.hosts import host_for
from belote_env import View
from belote_env.engine.deal import GAMES
from belote_env.game.raw import game_in, records_of
from belote_env.seeding import CountedDraws, derive_seed

STARTUP_SECONDS = 120.0
"""Loading a model has nothing to do with the time for a move, so it has this long, or three timeouts if longer."""


class ChildAgent:
    """Speaks the bot protocol. The process starts when it is first needed, and again after a fault."""

    def __init__(self, target: str, seed: int, timeout: float) -> None:
        self._target, self._seed, self._timeout = target, seed, timeout
        self._draws = CountedDraws(derive_seed(seed, "moves"))  # A table gives it a key for each decision.
        self._channel: Channel | None = None
        self.greeting: dict[str, Any] = {}
        self._starts = self._requests = 0
        self._game_is_new = True
        self.log = ""

    def _launch(self) -> Channel:
        raise NotImplementedError

    def _describe(self, view: View) -> dict[str, Any]:
        return protocol.describe(view)

    def start(self) -> Channel:
        """Start the process and greet it, unless it is running."""
        if self._channel is None:
            is_hosted, self._game_is_new = isinstance(self, HostedAgent), True
            self._channel = self._launch()
            self._starts += 1
            hello = protocol.hello(derive_seed(self._seed, "start", self._starts))
            try:
                limit = max(STARTUP_SECONDS, 3 * self._timeout + 2)
                reply = protocol.read_reply(self._channel.ask(protocol.encode(hello), limit))
                if "not_found" in reply and is_hosted:
                    self._kill()
                    raise BotNotFound(str(reply["not_found"]))
                protocol.check_greeting(reply)
            except BotFault as fault:
                self._kill()
                raise fault if isinstance(fault, BotUnavailable) else BotFault("startup", fault.detail) from None
            self.greeting = reply
        return self._channel

    @property
    def asks_model(self) -> bool:
        return self.greeting.get("asks_model") is True

    def seed(self, seed: int) -> None:
        self._draws = CountedDraws(seed)

    def reset(self) -> None:
        self.start()  # Now, so that starting is not timed as a decision.
        self._game_is_new = True

    def act(self, view: View) -> int:
        channel = self.start()
        self._requests += 1
        seed = derive_seed(self._draws.key, self._draws.drawn)
        self._draws.drawn += 1
        request = protocol.encode(protocol.act(self._requests, seed) | self._describe(view))
        if self._game_is_new:
            channel.tell(protocol.encode(protocol.NEW_GAME))
            self._game_is_new = False
        try:
            reply = protocol.read_reply(channel.ask(request, self._timeout))
            return protocol.read_action(reply, self._requests, view.legal_actions(), game_in(view))
        except BotFault as fault:
            if fault.kind not in ("illegal", "error"):  # After those two, requests and replies are still in step.
                self._kill()
            raise

    def _kill(self) -> None:
        if self._channel is not None:
            self._channel.kill()
            self.log, self._channel = self._channel.log, None

    def close(self) -> bool:
        """End the process. Returns whether it left by itself when its input closed."""
        left = self._channel is None or self._channel.close()
        self._kill()
        return left

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_channel": None}  # A copy starts a process of its own.


class ProgramAgent(ChildAgent):
    """A command line, split as a shell would split it but run without one."""

    def __init__(self, target: str, seed: int, timeout: float) -> None:
        super().__init__(target, seed, timeout)
        self._command = read_command(target)

    def _launch(self) -> Channel:
        try:
            return Channel(self._command, child_environment())
        except OSError as error:
            raise BotNotFound(f"Cannot run the program {self._command[0]!r}: {error.strerror}.") from None


class HostedAgent(ChildAgent):
    """A Python class. Its host is sent the view's own bytes, from which hidden cards have been erased."""

    def _launch(self) -> Channel:
        return host_for(self._target)

    def _describe(self, view: View) -> dict[str, Any]:
        return {"view": records_of(view).tobytes().hex(), "game": GAMES.index(game_in(view))}
