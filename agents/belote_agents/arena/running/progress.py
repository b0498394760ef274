"""Showing how far a contest is, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_LINES, _SECONDS_BETWEEN_REMARKS = 5, 0.2


@contextmanager
def progress_display(
    shown: bool, done: int, total: int, unit: str, remark: Callable[[], str] = str, *, may_stop: bool = False
) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the number finished: a bar on a terminal, and a line now and then in a log.

    `remark` gives a few words on the result so far.
    """
    if not shown:
        yield lambda _: None
        return
    if done:
        print(f"Resuming after {done:,} of {total:,} {unit}.", file=sys.stderr)
    began = last = time.monotonic()
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress, TextColumn

        def draw(finished: int) -> None:
            nonlocal last
            bar.update(task, completed=finished)
            if last == began or time.monotonic() - last >= _SECONDS_BETWEEN_REMARKS:
                bar.update(task, remark=remark())
                last = time.monotonic()

        columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TextColumn("{task.fields[remark]}"))
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(unit.capitalize(), total=total, completed=done, remark="")
            yield draw
        return

    def log(finished: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            left = (last - began) * (total - finished) / (finished - done)
            parts = f"{finished:,} of {total:,} {unit}", f"{'at most' if may_stop else 'about'} {left:,.0f} s left"
            print(*filter(None, (*parts, remark())), sep=", ", file=sys.stderr, flush=True)

    yield log
