"""Showing how far a contest is, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def progress_display(shown: bool, done: int, total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the number finished: a bar on a terminal, and a line now and then in a log."""
    if not shown:
        yield lambda _: None
        return
    if done:
        print(f"Resuming after {done:,} of {total:,} {unit}.", file=sys.stderr)
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(unit.capitalize(), total=total, completed=done)
            yield lambda finished: bar.update(task, completed=finished)
        return
    began = last = time.monotonic()

    def log(finished: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            left = (last - began) * (total - finished) / (finished - done)
            print(f"{finished:,} of {total:,} {unit}, about {left:,.0f} s left", file=sys.stderr, flush=True)

    yield log
