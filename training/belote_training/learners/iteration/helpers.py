"""Threads that share the caller's work without changing its result."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")


class Helpers:
    def __init__(self, count: int) -> None:
        self._pool = ThreadPoolExecutor(count, thread_name_prefix="belote-helper") if count else None

    def in_order(self, jobs: Sequence[Callable[[], T]]) -> Generator[T, None, None]:
        """The jobs' results. Helpers work ahead, and a caller who would have to wait takes the next free job."""
        if self._pool is None or len(jobs) == 1:
            yield from (job() for job in jobs)
            return
        futures, taken = [self._pool.submit(job) for job in jobs], dict[int, T]()
        try:
            for number, future in enumerate(futures):
                for later in range(number, len(jobs)):
                    if future.done():
                        break
                    if later not in taken and futures[later].cancel():
                        taken[later] = jobs[later]()
                yield taken.pop(number) if number in taken else future.result()
        finally:
            wait([future for future in futures if not future.cancel()])
