import csv
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from belote_agents import head_to_head, load_result, tournament
from belote_agents.arena.running import chunks
from belote_agents.arena.tournament_file import read_tournament
from belote_app.cli import main
from processes import not_on_windows
from sample_policies import small_policy

FORMATS = Path(__file__).parents[2] / "data" / "formats"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder. Gives its standard output, or its standard error if it should fail."""
    monkeypatch.chdir(tmp_path)

    def command(line, *more, fails=False):
        monkeypatch.setattr("sys.argv", ["belote-env", *line.split(), *map(str, more)])
        with pytest.raises(SystemExit) as ended:
            main()
        output = capsys.readouterr()
        assert bool(ended.value.code) == fails, output.err
        return output.err if fails else output.out

    return command


def test_arena_prints_json_alone_and_saves_what_it_printed(run):
    printed = json.loads(run("arena heuristic basic --deals 50 --seed 1 --rules FFB,target=500 --json --out r.json"))
    expected = head_to_head("heuristic", "basic", deals=50, seed=1, rules=printed["rules"])
    assert (printed["margin"], printed["ci95"]) == (expected.margin, list(expected.ci95))
    assert (printed["rules"]["tie"], printed["rules"]["target"]) == ("litige", 500)
    assert load_result("r.json") == expected
    assert [path.name for path in Path().iterdir()] == ["r.json"]
    assert f"{expected.margin:+.2f}" in run("show r.json --format markdown")


def test_files_are_never_overwritten(run):
    for name in ("r.json", "g.jsonl", "s.json.checkpoint"):
        Path(name).write_text("mine")
    assert "already exists" in run("arena basic basic --out r.json", fails=True)
    assert "already exists" in run("arena basic basic --record g.jsonl", fails=True)
    assert "--resume" in run("arena basic basic --out s.json", fails=True)
    assert "--out" in run("arena basic basic --resume", fails=True)
    assert [path.read_text() for path in Path().iterdir()] == ["mine"] * 3


def test_a_tournament_file_finds_its_policies_and_yields_to_flags(run):
    Path("league").mkdir()
    small_policy().save("league/mine.safetensors")
    text = 'Deals = 30\r\nseed = 4\r\n[bots]\r\n"Zoé" = "basic+mine.safetensors"\r\n'
    Path("league/t.toml").write_bytes(text.encode("utf-8-sig"))
    result = json.loads(run("tournament league/t.toml --deals 10 --json"))
    assert (result["deals"], result["seed"], result["bots"][0]["name"]) == (10, 4, "Zoé")
    assert list(result["sha256"]) == [str(Path("league/mine.safetensors"))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('bots = ["cmd:touch ran"]', "--allow-code"),
        ('bots = ["basic+py:bot.py:Bot"]', "--allow-code"),
        ('bots = ["random"]\npartner = " cmd:touch ran"', "--allow-code"),
        ('bots = ["random"]\ndeal = 5', "Did you mean 'deals'"),
        ('bots = ["random"]\ndeals = "5"', "deals: input should be a valid integer"),
        ('bots = ["random", "random"]', "twice"),
        ('version = 2\nbots = ["random"]', "Upgrade"),
        ("deals = 5", "needs bots"),
        ("bots = [", "Invalid"),
        ("bots = " + "[" * 5000, "nests too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_tournament_file_is_refused(run, text, message):
    Path("t.toml").write_text(text)
    assert message in run("tournament t.toml", fails=True)
    assert not Path("ran").exists()


@not_on_windows("a name cannot hold a colon")
def test_a_file_name_cannot_smuggle_a_command_into_a_tournament(run):
    Path("cmd:touch ran").touch()
    Path("t.toml").write_text('bots = ["./cmd:touch ran+basic"]')
    assert "--allow-code" in run("tournament t.toml", fails=True)


def test_a_contest_that_cannot_start_leaves_no_files(run):
    Path("bot").touch(0o755)
    assert "Cannot run" in run("arena cmd:./bot basic --out r.json --record g.jsonl", fails=True)
    assert [path.name for path in Path().iterdir()] == ["bot"]


def test_a_result_that_scores_an_unlisted_bot_is_refused(run):
    Path("r.json").write_text((FORMATS / "result-tournament-v1.json").read_text().replace('"a": "heur', '"a": "Heur'))
    assert "'Heuristic', which is not among" in run("show r.json", fails=True)


def test_records_are_exported(run):
    run("arena heuristic basic --deals 3 --record g.jsonl.gz")
    run("export g.jsonl.gz --out g.npz --player heuristic --suit-order trump_first")
    arrays = np.load("g.npz")
    assert set(arrays["game"]) == set(range(6))
    assert arrays["action_mask"][np.arange(len(arrays["action"])), arrays["action"]].all()


def test_the_suite_and_the_check_have_commands(run):
    assert json.loads(run("suite heuristic --json"))["suite"] == "classic-v1"
    run("check-bot cmd:true", fails=True)


def test_a_narrow_terminal_splits_tables_and_keeps_every_figure_whole():
    result = load_result(FORMATS / "result-tournament-v1.json")
    wide, narrow = result.to_text(200), result.to_text(60)
    assert max(map(len, narrow.splitlines())) <= 60 < max(map(len, wide.splitlines()))
    assert {word for word in wide.split() if "--" not in word} <= set(narrow.split())


def test_bot_names_stay_text():
    names = ['=HYPERLINK("x"),1', "[bold]a|b<i>\x1b[2J", "-1"]
    result = tournament(dict.fromkeys(names, "random"), deals=2)
    rows = list(csv.DictReader(io.StringIO(result.to_csv())))
    assert [row["bot"] for row in rows] == ["'" + names[0], "[bold]a|b<i> [2J", "'-1", "basic"]
    assert float(rows[0]["vs basic"]) == result.score(names[0], "basic").margin
    assert r"\[bold\]a\|b\<i\>" in result.to_markdown()
    assert "[bold]a|b<i> [2J" in str(result)


@pytest.mark.parametrize("kind", ["head-to-head", "luck-free", "tournament", "suite", "suite-with-parts", "cross-play"])
def test_the_stored_results_open_and_print(kind):
    path = FORMATS / f"result-{kind}-v1.json"
    result = load_result(path)
    assert json.loads(result.to_json()) == json.loads(path.read_text())
    assert all("heuristic" in text for text in (str(result), result.to_csv(), result.to_markdown()))


def test_the_stored_tournament_file_and_the_example_open():
    for path in (FORMATS / "tournament-v1.toml", FORMATS.parents[2] / "examples" / "tournament.toml"):
        assert len(tournament(**read_tournament(path, allow_code=False) | {"deals": 2}).ratings) == 4


@given(st.data())
def test_damaged_results_and_tournament_files_are_refused_by_name_or_read(tmp_path, data):
    readers = {"result-tournament-v1.json": lambda path: str(load_result(path))}
    readers["tournament-v1.toml"] = lambda path: read_tournament(path, allow_code=False)
    for name, read in readers.items():
        words = re.split(rb"([\w.]+)", (FORMATS / name).read_bytes())
        words[data.draw(st.integers(0, len(words) - 1))] = data.draw(
            st.sampled_from([b"null", b"[]", b"0", b"\xff", b""])
        )
        (path := tmp_path / name).write_bytes(b"".join(words))
        try:
            assert read(path)
        except ValueError as error:
            assert name in str(error)


def test_a_file_that_appears_at_out_is_kept_and_so_is_the_result(run, monkeypatch):
    def play_then_appear(*chunk, play=chunks.play_chunk):
        Path("r.json").write_text("mine")
        return play(*chunk)

    monkeypatch.setattr(chunks, "play_chunk", play_then_appear)
    assert "appeared during the contest" in run("arena random basic --deals 50 --out r.json", fails=True)
    Path("r.json").rename("mine.txt")
    run("arena random basic --deals 50 --out r.json --resume")
    assert Path("mine.txt").read_text() == "mine" and load_result("r.json").deals == 50


def test_numbers_and_switches_are_read_as_typed(run):
    result = json.loads(run("arena basic random --deals 1e3 --rules Belote-Called=yes,target=1,500 --json"))
    assert (result["deals"], result["rules"]["belote_called"], result["rules"]["target"]) == (1000, True, 1500)
    assert "given twice" in run("arena basic random --rules target=500,target=700", fails=True)


def test_a_partial_suites_page_counts_the_decks_that_were_played(run):
    run("suite heuristic --deals 5 --out r.json")
    run("report r.json --out r.html")
    page = Path("r.html").read_text(encoding="utf-8")
    assert "5 decks a pairing" in page and "is partial: the first 5 of" in page
