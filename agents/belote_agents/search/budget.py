"""How long a search goes on."""

import math
from collections.abc import Iterator
from time import perf_counter

from belote_env.checks import whole_number

MAX_WORK = 10**9


class Budget:
    """A limit in units of work, in milliseconds, or in both, when the first one reached ends the search."""

    def __init__(self, unit: str, work: int | None, ms: float | None, *, default: int) -> None:
        if ms is not None and not 0 < ms < math.inf:
            raise ValueError(f"The time budget ms must be a finite number above zero, as in ms=50, not {ms!r}.")
        if work is None:
            work = default if ms is None else MAX_WORK
        self._work = whole_number(f"The budget {unit}", work, 1, MAX_WORK)
        self._seconds = math.inf if ms is None else ms / 1000

    def batches(self, smallest: int, largest: int, share: float = 1.0) -> Iterator[range]:
        """Number the units in a `share` of one decision's work, a batch at a time. There is at least one batch."""
        work, seconds = math.ceil(share * self._work), share * self._seconds
        timed = seconds < math.inf
        started, done, size = perf_counter(), 0, smallest if timed else largest
        while size >= smallest and done < work:
            batch = range(done, min(done + size, work))
            yield batch
            done = batch.stop
            if timed:
                spent = max(perf_counter() - started, 1e-9)
                affordable = done * (seconds - spent) / spent
                # Take a part of what seems to fit, since some units cost far more than others.
                size = 0 if affordable < smallest / 2 else int(min(max(affordable / 2, smallest), done, largest))
