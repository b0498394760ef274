"""A report: tables and charts, which can be written apart or together as a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from belote_agents.arena.results.kinds import Result
from belote_agents.arena.results.tables import Sheet
from belote_app.pages.charts import Chart
from belote_app.pages.page import render


@dataclass(frozen=True)
class Section:
    """Charts, by the names that `--chart` takes. A page folds away a section that is not `shown`."""

    title: str
    charts: Mapping[str, Chart]
    shown: bool = True


@dataclass(frozen=True)
class Report:
    title: str
    summary: str
    tables: Result | Sheet
    sections: Sequence[Section]

    @property
    def charts(self) -> dict[str, Chart]:
        return {name: chart for section in self.sections for name, chart in section.charts.items()}

    def page(self) -> str:
        from belote_app.pages.figures import inline_svg  # Matplotlib is slow to import, and tables do not need it.

        sheet = self.tables
        grids, notes = (sheet.grids(), sheet.notes()) if isinstance(sheet, Result) else (sheet.grids, sheet.notes)
        return render("report.html", title=self.title, report=self, grids=grids, notes=notes, inline_svg=inline_svg)
