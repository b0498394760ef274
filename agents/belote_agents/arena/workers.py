"""Where chunks are played: in this process, in a pool of processes, or on a Ray cluster."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, TypeAlias

from threadpoolctl import threadpool_limits

from belote_agents.arena.pairing import Pairing
from belote_agents.arena.tally import Tally, play_chunk
from belote_env.errors import import_extra

Pending: TypeAlias = Callable[[], tuple[Tally, bytes]]
"""Waits for a chunk, and returns what `play_chunk` gave."""

_CHUNKS_PER_WORKER = 8  # Chunks are collected in order, so a slow one must not leave the other workers idle.


class Workers(NamedTuple):
    """`submit(pairing, start, keep_records)` sends off a chunk; `window()` is how many may be out at once."""

    submit: Callable[[Pairing, int, bool], Pending]
    window: Callable[[], int]


def _play(pairing: Pairing, start: int, keep_records: bool) -> tuple[Tally, bytes]:
    return play_chunk(pairing, start, None, keep_records)


@contextmanager
def in_this_process() -> Iterator[Workers]:
    # One thread, as in the workers: the order of a threaded sum could change a policy's choice.
    with threadpool_limits(1):
        yield Workers(lambda *chunk: partial(_play, *chunk), lambda: 1)


def _start_worker(lifeline: Connection) -> None:
    def leave_with_the_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threadpool_limits(1)
    os.environ["OMP_NUM_THREADS"] = "1"  # For libraries that are yet to be loaded.
    threading.Thread(target=leave_with_the_parent, daemon=True).start()


@contextmanager
def in_processes(count: int, pairings: Sequence[Pairing]) -> Iterator[Workers]:
    for entrant in (entrant for pairing in pairings for entrant in pairing.entrants if entrant.has("object")):
        try:
            pickle.dumps(entrant)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise ValueError(
                f"Cannot send {entrant.name} to the workers ({error}). "
                "Define it at the top of a module, or use one worker."
            ) from error
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, initializer=_start_worker, initargs=(lifeline,))
    try:
        yield Workers(lambda *chunk: pool.submit(_play, *chunk).result, lambda: count * _CHUNKS_PER_WORKER)
    except BrokenProcessPool as error:
        raise OSError(
            "A worker process died. If it was killed, run the contest again; one with a checkpoint resumes. "
            'A script that uses workers must start them under `if __name__ == "__main__":`.'
        ) from error
    finally:
        held_end.close()  # Ends the workers at once, even in the middle of a chunk.
        pool.shutdown(cancel_futures=True)
        lifeline.close()


def _play_on_ray(pairing: Pairing, start: int, keep_records: bool, version: str) -> tuple[Tally, bytes]:
    import belote_env

    if belote_env.__version__ != version:
        raise ValueError(f"A Ray worker has belote-env {belote_env.__version__}. Install {version} on every node.")
    with threadpool_limits(1):
        return _play(pairing, start, keep_records)


@contextmanager
def on_ray(address: str) -> Iterator[Workers]:
    """Ray plays a chunk again if its worker dies, and the second try gives the same result."""
    from belote_env import __version__

    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = import_extra("ray", "ray", "Running a contest on Ray")
    joined_here = not ray.is_initialized()
    if joined_here:
        options = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"} if address == "local" else {}
        ray.init(address=address, log_to_driver=False, logging_level="error", **options)
    task = ray.remote(num_cpus=1, max_retries=10)(_play_on_ray)
    stored: dict[int, Any] = {}
    out: set[Any] = set()

    def collect(chunk: Any) -> tuple[Tally, bytes]:
        try:
            played: tuple[Tally, bytes] = ray.get(chunk)
        except ray.exceptions.RayError as error:
            raise OSError(f"A chunk failed on Ray: {getattr(error, 'cause', error)}") from error
        out.remove(chunk)
        return played

    def submit(pairing: Pairing, start: int, keep_records: bool) -> Pending:
        if id(pairing) not in stored:
            stored[id(pairing)] = ray.put(pairing)  # With its policies' weights, once for each node.
        out.add(chunk := task.remote(stored[id(pairing)], start, keep_records, __version__))
        return partial(collect, chunk)

    try:
        yield Workers(submit, lambda: max(1, int(ray.cluster_resources().get("CPU", 1))) * _CHUNKS_PER_WORKER)
    finally:
        for chunk in out:
            ray.cancel(chunk)
        if joined_here:
            ray.shutdown()
