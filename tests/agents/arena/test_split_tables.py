"""A table that is too wide is split, but an estimate keeps its intervals and its row's names."""

import re

import pytest

from belote_agents.arena.results.tables import Grid, Sheet

HEADER = ["Guest", "Against", "Deals", "First", "95% interval", "Second", "95% over seeds", "95% over decks alone"]


def sheet(name):
    return Sheet([Grid("Margins", [HEADER, [name, "run-1", "20", "+1.5", "1 to 2", "+3.5", "-", "3 to 4"]], 2)], [], [])


@pytest.mark.parametrize("length", range(1, 19, 3))
def test_wherever_the_split_falls(length):
    name = "n" * length
    for text in (sheet(name).to_text(80), sheet(name).to_latex()):
        rows = [" ".join(re.sub(r"[&\\]", "", line).split()) for line in text.splitlines() if "run" in line]
        assert len(rows) > 1 and all(row.startswith(f"{name} run-1 ") for row in rows)
        assert sum("+1.5 1 to 2" in row for row in rows) == sum("+3.5 - 3 to 4" in row for row in rows) == 1
