import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from belote_app.pages.charts import HeatMap
from belote_app.pages.figures import inline_svg
from belote_app.pages.training import training_report
from page_samples import MARKUP_NAME, command, write_games, write_run, write_tournament

POSITION = "--hand", "JH 9H AS TS 7C", "--turned", "AH"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def texts(path):
    return ["".join(node.itertext()) for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def two_set_ups():
    for seed in range(3):
        write_run(Path(f"runs/_a $x$/seed-{seed}"), [seed, 10 + seed], seed=seed, evaluation={"count": 1 + seed})
        write_run(Path(f"runs/b/seed-{seed}"), [5, 6], seed=seed, minutes=9)


def test_the_suffix_chooses_the_format():
    write_tournament(Path("r.json"))
    starts = {"pdf": b"%PDF", "svg": b"<?xml", "png": b"\x89PNG", "tex": b"% Needs", "csv": b"bot,", "HTML": b"<!"}
    for suffix, start in starts.items():
        command("report", "r.json", "--out", f"out.{suffix}")
        assert Path(f"out.{suffix}").read_bytes().startswith(start)
    command("report", "r.json", "--out", "cross.svg", "--chart", "cross-table")
    assert MARKUP_NAME in texts("out.svg") and texts("cross.svg").count(MARKUP_NAME) == 2
    write_games(Path("games.jsonl"))
    for arguments in ("report", "r.json", "--out", "r.docx"), ("replay", "games.jsonl", "--out", "r.pdf"):
        with pytest.raises(ValueError, match="must end in"):
            command(*arguments)
    with pytest.raises(ValueError, match="Unknown chart"):
        command("report", "r.json", "--out", "r.pdf", "--chart", "pie")


def test_a_cross_table_of_many_bots_is_drawn_without_figures_or_images():
    score = write_tournament(Path("r.json")).scores[0]
    names = [f"bot {number}" for number in range(21)]
    picture = inline_svg(HeatMap("Row over column", names, dict.fromkeys(names, [score] * 21)))
    assert picture.count(">bot 20<") == 2 and "±" not in picture and "<image" not in picture


def test_seeds_make_one_curve_and_band_for_each_set_up():
    two_set_ups()
    paths = sorted(Path("runs").glob("*/*"))
    first, second = training_report(paths, each_seed=False).charts["margin/basic"].series
    assert (first.name, second.name) == ("_a $x$ (3 seeds)", "b (3 seeds)")
    assert [(point.x, point.y) for point in first.points] == [(1000, 1), (2000, 11)]
    assert first.points[0].high - 1 == pytest.approx((4.3027**2 / 3 + 3**2) ** 0.5, abs=1e-3)
    assert second.points[0].high == pytest.approx(8)
    assert len(training_report(paths, each_seed=True).charts["margin/basic"].series) == 6
    for name in "r.svg", "r.csv", "r.tex", "r.html":
        command("report", "runs", "--out", name)
    assert first.name in texts("r.svg") and r"\_a \$x\$ (3 seeds) & +12.5 $\pm$ 1.5" in Path("r.tex").read_text()
    with Path("r.csv").open() as file:
        assert [row["seeds"] for row in csv.DictReader(file)] == ["3", "3", *"111111"]


@pytest.mark.parametrize("study", ["compare", "split"])
def test_a_study_is_saved_shown_and_charted(study):
    printed = command(study, "heuristic", "random", "--deals", 50, "--out", "r.json", "--quiet").stdout
    assert command("show", "r.json").stdout == printed
    assert r"\toprule" in command("show", "r.json", "--format", "latex").stdout
    command("report", "r.json")
    command("report", "r.json", "--out", "r.svg")
    last = {"compare": "Difference", "split": "Card play as defender"}[study]
    assert last in printed and last in texts("r.svg") and last in Path("report.html").read_text()


def test_advice_and_rows_on_the_command_line():
    rows = json.loads(command("advise", *POSITION, "--worlds", 100, "--adviser", "heuristic", "--json").stdout)
    assert [row["name"] for row in rows] == ["H", "pass"] and rows[1]["gap_low"] > 0
    assert "Gap to the best" in command("advise", *POSITION, "--worlds", 20, "--belote-caller", "None").stdout
    with pytest.raises(ValueError, match="turn of seat 1"):
        command("advise", *POSITION, "--actions", "pass")
    deals = write_games(Path("games.jsonl"))
    assert "4 plays" in command("export", "games.jsonl", "--out", "plays.csv").stdout
    count = sum(len(deal.actions) for deal in deals)
    assert (
        f"{count} decisions"
        in command("export", "games.jsonl", "--out", "d.csv", "--rows", "decisions", "--cost").stdout
    )
