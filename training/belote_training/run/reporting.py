"""Showing a run as it goes: the progress bar, TensorBoard, the CSV file and the caller's function."""

from collections.abc import Callable
from contextlib import suppress
from types import TracebackType
from typing import Self, TypeAlias

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from belote_env.storage.files import FileInUseError
from belote_training.run.checkpoint import Counters
from belote_training.run.event_file import EventFile
from belote_training.run.folder import Row, RunFolder

COLLAPSED_THROWN_IN_RATE = 0.3  # Good players throw in about 3% of deals.
OVERBID_MADE_RATE = 0.4

OnMetrics: TypeAlias = Callable[[Row], object]


def console(*, quiet: bool = False) -> Console:
    return Console(stderr=True, markup=False, highlight=False, emoji=False, quiet=quiet)


class Reporter:
    """An error from `on_metrics` waits in `failure`, so that the run can be saved before it is raised."""

    def __init__(
        self, folder: RunFolder, counters: Counters, on_metrics: OnMetrics | None, *, quiet: bool, self_play: bool
    ) -> None:
        self._on_metrics = on_metrics
        self.failure: BaseException | None = None
        self._folder, self._quiet, self._self_play = folder, quiet, self_play
        self._console = console()
        self._events = EventFile(folder.tensorboard, first_step=counters.steps + 1)
        columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
        self._bar = Progress(*columns, console=self._console, disable=quiet, refresh_per_second=2)
        self._task = self._bar.add_task("compiling", total=1.0)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._bar.stop()

    def show(self, progress: float, counters: Counters) -> None:
        speed = counters.steps / max(counters.seconds, 1e-9)
        self._bar.update(self._task, completed=progress, description=f"{counters.steps:,} decisions, {speed:,.0f}/s")

    def log(self, rows: list[Row]) -> None:
        """Record the newest of the rows."""
        row = rows[-1]
        with suppress(FileInUseError):  # A spreadsheet must not stop the run. The next row, or the end, catches up.
            self._folder.write_metrics(rows, wait=False)
        self._events.add(int(row["steps"]), row)
        opponents = [name.removeprefix("margin/") for name in row if name.startswith("margin/")]
        if opponents and not self._quiet:
            margins = ", ".join(
                f"{row[f'margin/{name}']:+.1f} ± {row[f'margin_high/{name}'] - row[f'margin/{name}']:.1f} vs {name}"
                for name in opponents
            )
            bids = f", bids of {row['mean_value']:.0f}, {row['made_rate']:.0%} made" if "mean_value" in row else ""
            self._console.print(f"{row['progress']:4.0%}  {margins}; {row['thrown_in_rate']:.0%} thrown in{bids}")
        # A young network often bids badly at its first evaluation, and then recovers.
        is_late = sum("thrown_in_rate" in each for each in rows) > 1 or row["progress"] >= 0.5
        if "thrown_in_rate" in row and is_late:
            self._warn_of_bidding(row)
        if self._on_metrics is not None and self.failure is None:
            try:
                self._on_metrics(dict(row))
            except BaseException as error:
                self.failure = error

    def _warn_of_bidding(self, row: Row) -> None:
        if row["thrown_in_rate"] > COLLAPSED_THROWN_IN_RATE:
            fault = f"collapsing into passing: {row['thrown_in_rate']:.0%} of self-play deals are thrown in"
        elif "mean_value" in row and row["made_rate"] < OVERBID_MADE_RATE:
            fault = f"running away: only {row['made_rate']:.0%} of self-play contracts are made"
        else:
            return
        baselines = ", or add baselines with --opponent" if self._self_play else ""  # exploit takes no such flag.
        advice = f"A young network often recovers. If it does not, train for longer{baselines}."
        self._console.print(f"Warning: bidding is {fault}. {advice}", style="yellow")
