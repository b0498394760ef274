"""Where chunks are played: in this process, or in a pool of processes."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import NamedTuple, TypeAlias

from threadpoolctl import threadpool_limits

from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.running.chunks import Chunk, play
from belote_agents.arena.running.identity import players_of

Pending: TypeAlias = Callable[[], Chunk]
"""Waits for a chunk."""

CHUNKS_PER_WORKER = 8  # Chunks are collected in order, so a slow one must not leave the other workers idle.
_MOST_ON_WINDOWS = 61  # A pool cannot wait for more processes there.


class Workers(NamedTuple):
    """`submit(pairing, start, keep_records)` sends off a chunk; `window()` is how many may be out at once."""

    submit: Callable[[Pairing, int, bool], Pending]
    window: Callable[[], int]


@contextmanager
def in_this_process() -> Iterator[Workers]:
    # One thread, as in the workers: the order of a threaded sum could change a policy's choice.
    with threadpool_limits(1):
        yield Workers(lambda *chunk: partial(play, *chunk), lambda: 1)


def _start_worker(lifeline: Connection) -> None:
    def leave_with_the_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threadpool_limits(1)
    os.environ["OMP_NUM_THREADS"] = "1"  # For libraries that are yet to be loaded.
    threading.Thread(target=leave_with_the_parent, daemon=True).start()


def _result(chunk: Future[Chunk]) -> Chunk:
    while not chunk.done():
        wait([chunk], 0.2)  # On Windows, Ctrl-C is not seen until a wait ends.
    return chunk.result()


@contextmanager
def in_processes(count: int, pairings: Sequence[Pairing]) -> Iterator[Workers]:
    for player in (player for player in players_of(pairings) if player.has("object")):
        try:
            pickle.dumps(player)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise ValueError(
                f"Cannot send {player.name} to the workers ({error}). "
                "Define it at the top of a module, or use one worker."
            ) from error
    count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, initializer=_start_worker, initargs=(lifeline,))
    try:
        yield Workers(lambda *chunk: partial(_result, pool.submit(play, *chunk)), lambda: count * CHUNKS_PER_WORKER)
    except BrokenProcessPool as error:
        raise OSError(
            "A worker process died. If it was killed, run the contest again; one with a checkpoint resumes. "
            'A script that uses workers must start them under `if __name__ == "__main__":`.'
        ) from error
    finally:
        held_end.close()  # Ends the workers at once, even in the middle of a chunk.
        # One may die halfway through sending a chunk. The pool waits for the rest while our end of the pipe is open.
        vars(pool)["_result_queue"]._writer.close()  # noqa: SLF001
        pool.shutdown(cancel_futures=True)
        lifeline.close()
