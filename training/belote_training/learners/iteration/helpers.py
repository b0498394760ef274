"""Threads that share the caller's work without changing its result."""

import itertools
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from queue import Empty, PriorityQueue
from typing import Any, TypeVar

T = TypeVar("T")


class Helpers:
    """Work that can wait fills the gaps in the rest, so no thread is idle while another takes a step alone."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count, thread_name_prefix="belote-helper") if count else None
        self._waiting: PriorityQueue[tuple[bool, int, Future[Any], Callable[[], Any]]] = PriorityQueue()
        self._numbers = itertools.count()

    def _take_a_job(self) -> bool:
        try:
            *_, future, job = self._waiting.get_nowait()
        except Empty:
            return False
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)
        return True

    def in_order(self, jobs: Sequence[Callable[[], T]], *, can_wait: bool = False) -> Generator[T, None, None]:
        """The jobs' results. Helpers work ahead, and a caller who would have to wait takes the next free job."""
        if self._pool is None or len(jobs) == 1:
            yield from (job() for job in jobs)
            return
        futures = [Future[T]() for _ in jobs]
        for future, job in zip(futures, jobs, strict=True):
            self._waiting.put((can_wait, next(self._numbers), future, job))
            self._pool.submit(self._take_a_job)
        try:
            for future in futures:
                while not future.done() and self._take_a_job():
                    pass
                yield future.result()
        finally:
            wait([future for future in futures if not future.cancel()])

    def run(self, jobs: Sequence[Callable[[], T]]) -> list[T]:
        return list(self.in_order(jobs))
