"""What it takes to send a study to strangers."""

import asyncio
import cProfile
import csv
import io
import json
import pstats
import shlex
import shutil
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import pytest

from belote_agents import decision_rows, make, play_rows
from belote_app.browser.frames import Seen
from belote_app.browser.game_thread import GameThread
from belote_app.playing.match import LiveMatch
from belote_app.playing.saving import SavedGames
from belote_app.study import pace
from belote_app.study.plan import Study
from belote_env import Deal, GameRecord, Match, read_records
from page_samples import command
from table_visits import QUICK_BOTS, Visitor, refused, served

FOLDER, FORMATS = Path("club"), Path(__file__).parents[2] / "data" / "formats"
AGAIN = ("study", "--out", FOLDER)
STUDY = (*AGAIN, *QUICK_BOTS, "--decks", 2, "--seed", 5)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch, no_rate_limit):
    monkeypatch.chdir(tmp_path)


def about(guest):
    assert guest.call("about") == 200
    return json.loads(guest.heard[-1])


def rows_of(*arguments):
    return list(csv.DictReader(io.StringIO(command(*arguments, "--format", "csv").output)))


def test_the_code_and_the_redirect_cannot_be_had_before_the_last_card():
    ending = ("--code", "C0DE", "--redirect", "https://survey.example/done?who={guest}")
    with served(*STUDY, "--labels", "ann & co,bob", *ending) as links:
        ann, bob = map(Visitor, links)
        assert ann.call("") == 200 and not about(ann)["begun"] and not list(FOLDER.glob("*.jsonl"))
        while ann.play(0).frame["legal"]:
            assert about(ann)["completion"] is None and ann.call("end") == 303
            ann.play(1)
        assert not [text for text in ann.heard if "C0DE" in text or "survey" in text]
        assert about(ann)["completion"] == {
            "code": "C0DE",
            "redirect": "https://survey.example/done?who=ann%20%26%20co",
        }
        assert about(bob)["completion"] is None
    with served(*AGAIN, "--code", "NEW", "--redirect", ""):
        assert about(ann)["completion"] == {"code": "NEW", "redirect": ""}


@pytest.mark.parametrize(("code", "way_out"), [((), "https://survey.example/"), (("--code", "C0DE"), "./")])
def test_a_redirect_never_skips_a_code(code, way_out):
    with served(*STUDY, "--guests", 1, "--redirect", "https://survey.example/", *code) as (link,):
        guest = Visitor(link).play()
        with closing(HTTPConnection(guest.link.netloc)) as connection:
            connection.request("GET", f"{guest.link.path}end")
            assert connection.getresponse().headers["Location"] == way_out
        assert about(guest)["completion"]["code"] == "".join(code[1:])


def test_a_report_counts_one_deck():
    with served(*AGAIN, *QUICK_BOTS, "--guests", 1, "--decks", 1, "--seed", 5) as (link,):
        Visitor(link).play()
    assert "played 1 deck under" in command("study-report", FOLDER).output


def test_a_lost_or_older_plan_loses_no_link():
    with served(*STUDY, "--guests", 1):
        older = (FOLDER / "study.json").read_text()
    with served(*AGAIN, "--guests", 3) as links:
        Visitor(links[2]).play(1)
    (FOLDER / "study.json").unlink()
    kept = (FOLDER / "links.json").read_text()
    with pytest.raises(ValueError, match="Put it back"):
        refused(*STUDY, "--guests", 1, "--url", "https://belote.example")
    assert (FOLDER / "links.json").read_text() == kept
    (FOLDER / "study.json").write_text(older)
    with served(*AGAIN) as fewer:
        assert fewer == links[:1]
    with served(*AGAIN, "--guests", 3) as again:
        assert again == links


def test_guests_are_added_and_the_earlier_ones_keep_their_links_files_and_opponents():
    with served(*STUDY, "--opponents", "random", "--guests", 2) as links:
        frame = Visitor(links[1]).play(3).frame
    planned = [Study.read(FOLDER).unplayed(guest, deck).to_json() for guest in range(2) for deck in range(2)]
    with served(*AGAIN, "--guests", 100) as more:
        assert more[:2] == links and len(set(more)) == 100
        assert Visitor(links[1]).play(0).frame == frame
        Visitor(more[99]).play(1)
    with served(*AGAIN, "--labels", "guest-02,late") as most:
        assert most[:100] == more and len(most) == 101
    study = Study.read(FOLDER)
    assert study.plan.guests[98:] == ["guest-99", "guest-100", "late"]
    assert planned == [study.unplayed(guest, deck).to_json() for guest in range(2) for deck in range(2)]
    assert sorted(file.name for file in FOLDER.glob("*.jsonl")) == ["guest-02.jsonl", "guest-100.jsonl"]


def test_the_researcher_sees_who_has_not_finished_and_how_long_they_thought():
    with served(*STUDY, "--labels", "done,slow,absent") as links:
        Visitor(links[0]).play(), Visitor(links[1]).play(2)
    assert [list(row.values()) for row in rows_of("study-progress", FOLDER)] == [
        ["slow", "True", "False", "0", "1.5"],
        ["absent", "False", "False", "0", ""],
        ["done", "True", "True", "2", "1.5"],
    ]
    assert "absent not begun 0 of 2" in " ".join(command("study-progress", FOLDER).output.split())

    command("export", FOLDER / "guest-01.jsonl", "--rows", "decisions", "--out", "moves.csv")
    rows = list(csv.DictReader(Path("moves.csv").read_text().splitlines()))
    assert {(row["seat"] == "0", row["seconds"]) for row in rows} == {(True, "1.5"), (False, "")}
    own_moves = sum(row["seat"] == "0" for row in rows)
    assert sum(row["seconds"] for row in play_rows(FOLDER / "guest-01.jsonl")) == 1.5 * own_moves
    untimed = Deal.from_seed(1)
    untimed.apply("pass")
    assert "seconds" not in decision_rows(untimed)[0]
    assert decision_rows([untimed, FOLDER / "guest-01.jsonl"])[0]["seconds"] is None


def test_a_slow_agent_and_a_quick_one_answer_at_the_same_pace(monkeypatch):
    """On a clock that moves only when the slow agent has a choice to think about, or when the server waits."""
    clock, shown_at, tell, sleep = SimpleNamespace(now=0), {}, GameThread._tell, asyncio.sleep

    def wait(seconds):
        clock.now += seconds
        return sleep(0)

    def note_time(game):
        shown_at.update({frame["at"]: shown_at.get(frame["at"], clock.now) for frame in game.seen.frames})
        tell(game)

    monkeypatch.setattr(pace, "time", SimpleNamespace(perf_counter=lambda: clock.now, clock=clock))
    monkeypatch.setattr(asyncio, "sleep", wait)
    monkeypatch.setattr(GameThread, "_tell", note_time)
    Path("slow.py").write_text(
        "from belote_app.study import pace\n"
        "class Bot:\n"
        "    def act(self, view):\n"
        "        pace.time.clock.now += 2 * (len(view.legal_actions()) > 1)\n"
        "        return view.legal_actions()[-1]\n"
    )
    with served(*STUDY, "--opponents", "py:slow.py:Bot", "--guests", 1) as (link,):
        Visitor(link).play()
    at, waits = 0, {}
    for record in read_records(FOLDER / "guest-01.jsonl"):
        for move in range(len(record.game.actions)):
            position = record.position(move)
            if position.to_act and len(position.hands[position.to_act]) > 1:
                gap = shown_at[at + move + 1] - shown_at[at + move]
                waits.setdefault(record.players[position.to_act], set()).add(gap)
        at += len(record.game.actions) + 1
    assert waits == {"basic": {2}, "heuristic": {2}, "py:slow.py:Bot": {2}}


@pytest.mark.parametrize("is_match", [False, True])
def test_a_move_takes_no_more_work_after_many_deals_and_the_file_stays_whole(is_match):
    def calls_for_a_move(deals):
        bot, names = make("basic"), ("you", "basic", "basic", "basic")
        games = [Match(1, "target=30000")] if is_match else [Deal.from_seed(1, 4 * deck) for deck in range(deals + 1)]
        for game in games if is_match else games[:-1]:
            while not game.is_over and not (is_match and len(game.deals) > deals):
                game.apply(bot.act(game.view(game.to_act)))
        records = [GameRecord(game, names, {"é": 1, "seconds": [[2.5]] * (deals - 1) * is_match}) for game in games]
        live = LiveMatch(SavedGames(Path(f"{deals}.jsonl")), records, {})
        live.save()
        seen = Seen().brought_up_to(live)
        with cProfile.Profile() as profile:
            live.play(32, 1.5)
            seen.brought_up_to(live)
        assert live.file.path.read_text() == "".join(f"{record.to_json()}\n" for record in live.records)
        return pstats.Stats(profile).total_calls

    few, many = calls_for_a_move(4), calls_for_a_move(44)
    assert many - few <= 3 * 40  # Only the joining of the kept text.


def test_a_relative_policy_path_is_found_from_any_folder(monkeypatch, tmp_path):
    for name in ("lab", "elsewhere"):
        Path(name).mkdir()
    shutil.copy(FORMATS / "policy-v1.safetensors", "lab/mine.safetensors")
    shutil.copy(FORMATS / "policy-v2.safetensors", "elsewhere/mine.safetensors")
    monkeypatch.chdir("lab")
    options = ("--guests", 1, "--decks", 2, "--partner", "basic", "--opponents", "mine.safetensors")
    with served("study", "--out", "studies/club", *options) as (link,):
        guest = Visitor(link).play(3)
    expected = rows_of("study-report", "studies/club")
    for folder in (tmp_path, tmp_path / "elsewhere"):
        monkeypatch.chdir(folder)
        assert rows_of("study-report", tmp_path / "lab/studies/club") == expected and Path.cwd() == folder
    with served("study", "--out", "../lab/studies/club"):
        assert guest.play().news["over"]


def test_a_typed_spec_does_not_vouch_for_a_file_in_another_folder(monkeypatch, capsys):
    Path("bot.py").write_text("from belote_agents import make\nclass Bot:\n    act = make('basic').act\n")
    with served(*AGAIN, "--guests", 1, "--partner", "basic", "--opponents", "py:bot.py:Bot") as links:
        pass
    with served(*shlex.split(capsys.readouterr().err.rpartition("same links: belote-env ")[2])) as same:
        assert same == links
    monkeypatch.chdir(FOLDER)
    with pytest.raises(ValueError, match="--allow-code"):
        refused("study", "--out", ".", "--opponents", "py:bot.py:Bot")


@pytest.mark.parametrize(("version", "code"), [(1, ""), (2, "C0DE1234")])
def test_a_stored_study_goes_on(version, code):
    shutil.copytree(FORMATS / f"study-v{version}", FOLDER)
    plan, first = (FOLDER / "study.json").read_text(), (FOLDER / "guest-02.jsonl").read_text().splitlines()[0]
    with served(*AGAIN) as links:
        guest = Visitor(links[1])
        assert about(guest)["begun"] and about(guest)["played"] == 1
        assert about(guest.play())["completion"]["code"] == code
    assert (FOLDER / "study.json").read_text() == plan and (FOLDER / "guest-02.jsonl").read_text().startswith(first)


def test_a_large_study_of_version_1_keeps_its_file_names():
    FOLDER.mkdir()
    fields = json.loads((FORMATS / "study-v1/study.json").read_text()) | {"guests": list(map(str, range(100)))}
    (FOLDER / "study.json").write_text(json.dumps(fields))
    assert Study.read(FOLDER).file(0).name == "guest-001.jsonl"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--redirect", "javascript:alert(1)"), "begins with https://"),
        (("--redirect", "survey.example/done"), "begins with https://"),
        (("--code", "a\nb"), "a line of text"),
        (("--welcome", "word.txt"), "not plain text in UTF-8"),
        (("--welcome-fr", "empty.txt"), "is empty"),
    ],
)
def test_bad_words_for_the_guests_begin_no_study(options, message):
    Path("word.txt").write_text("Été", encoding="utf-16")
    Path("empty.txt").touch()
    with pytest.raises(ValueError, match=message):
        refused(*STUDY, "--guests", 1, *options)
    assert not FOLDER.exists()
