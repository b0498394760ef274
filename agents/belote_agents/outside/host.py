"""The far end of a `py:` bot in a contest: the loop that its host runs, and the server that forks hosts."""

import json
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, NoReturn

import numpy as np
from numba.core import event

from belote_agents.outside import protocol
from belote_agents.outside.channel import COMPILED, COMPILING
from belote_agents.outside.fault import BotFault, BotNotFound, is_outage
from belote_agents.outside.global_seeds import GlobalSeeds
from belote_agents.outside.python_bots import build_bot, find_factory, listed_files, seeding_of
from belote_agents.protocol.agent import reset
from belote_agents.protocol.asking import Asked, asks_model, counting_prompts
from belote_agents.protocol.loading import HelperClashError, prefer_own_helpers
from belote_agents.protocol.randomness import give_seed
from belote_env import Deal, View, action_name
from belote_env.engine.deal import GAMES
from belote_env.seeding import derive_seed
from belote_env.storage.parsing import brief


class _CompilingNotice(event.Listener):  # type: ignore[misc]
    """Tells the arena while Numba compiles or reads its cache, which is no part of a move."""

    def __init__(self, send: Callable[[bytes], object]) -> None:
        self._send, self._depth = send, 0

    def on_start(self, _: object) -> None:
        self._depth += 1
        if self._depth == 1:
            self._send(COMPILING + b"\n")

    def on_end(self, _: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._send(COMPILED + b"\n")

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        self.on_start(None)
        try:
            yield
        finally:
            self.on_end(None)


def _explained(error: Exception) -> str:
    traceback.print_exception(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {str(error)[:300]} ({frame.filename}, line {frame.lineno})"


def _failure(error: Exception) -> dict[str, Any]:
    return {"error": _explained(error)} | ({"kind": "unavailable"} if is_outage(error) else {})


def _named(action: Any, view: View) -> str:
    try:
        return action_name(action, view.rules)
    except ValueError:
        return brief(action)


def _replies(reference: str, lines: Iterable[bytes], notice: _CompilingNotice) -> Iterator[dict[str, Any]]:
    messages = map(json.loads, lines)
    seed = next(messages)["seed"]
    global_seeds = GlobalSeeds(seed)
    try:
        prefer_own_helpers(reference)
        agent = build_bot(reference, seed)
        declared: dict[str, Any] = {"files": listed_files(agent), "seeding": seeding_of(agent, find_factory(reference))}
        declared |= {"asks_model": asks_model(agent)}
    except Exception as error:
        is_not_found = isinstance(error, BotNotFound | HelperClashError)
        yield {"not_found": str(error)[:600]} if is_not_found else _failure(error)
        return
    yield {"version": protocol.PROTOCOL.version, **declared}
    game_is_new = has_begun = False
    for message in messages:
        if message == protocol.NEW_GAME:
            game_is_new = True
            continue
        state = np.frombuffer(bytearray.fromhex(message["view"]), GAMES[message["game"]].record)
        view = View(state, state["to_act"][0])
        asked = Asked()
        try:
            if game_is_new:
                game_is_new = False
                global_seeds.set(key := derive_seed(message["seed"], "reset"))
                give_seed(agent, key)
                with nullcontext() if has_begun else notice.clock_stopped():  # Many bots load on their first reset.
                    has_begun = True
                    reset(agent)
            global_seeds.set(message["seed"])
            give_seed(agent, message["seed"])
            with counting_prompts() as asked:
                reply = {"id": message["id"], "action": _named(agent.act(view), view)}
        except BotFault as fault:
            reply = {"error": fault.detail, "kind": fault.kind}
        except Exception as error:
            reply = _failure(error)
        yield reply | (vars(asked) if asked.prompts else {})


def _load_engine() -> None:
    deal = Deal.from_seed(0)
    while not deal.is_over:
        view = deal.view(deal.to_act)
        protocol.describe(view)
        deal.apply(view.legal_actions()[-1])


def host(replies: int, *, is_loaded: bool = False) -> NoReturn:
    """Play for the bot that the first line of standard input names, until that closes."""
    try:
        # The protocol keeps private pipes, so that the bot may print, and reads nothing from standard input.
        lines, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(replies, "wb", buffering=0)
        os.set_inheritable(replies, False)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        sys.stdout = sys.stderr = os.fdopen(2, "w", 1, encoding="utf-8", errors="backslashreplace", closefd=False)
        if not is_loaded:
            _load_engine()
        bot = json.loads(lines.readline())
        os.chdir(bot["folder"])
        sys.path[:] = bot["path"]
        event.register("numba:compiler_lock", notice := _CompilingNotice(answers.write))
        for reply in _replies(bot["reference"], lines, notice):
            answers.write(protocol.encode(reply))
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def serve_forks() -> None:
    """Fork a host for each process group, with its three standard streams, that comes over standard input."""
    _load_engine()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with suppress(ConnectionError), socket.socket(fileno=0) as connection:
        while True:
            group, pipes, _, _ = socket.recv_fds(connection, 32, 3)
            if not group:
                return
            if os.fork() == 0:
                try:
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    os.setpgid(0, int(group))
                    for pipe, stream in ((pipes[0], 0), (pipes[2], 1), (pipes[2], 2)):
                        os.dup2(pipe, stream)
                    os.close(pipes[0])
                    os.close(pipes[2])
                    host(pipes[1], is_loaded=True)
                finally:
                    os._exit(0)
            for pipe in pipes:
                os.close(pipe)
            connection.send(b"!")
