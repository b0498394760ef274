"""What differs between Linux, macOS and Windows must give the same result on each."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import arena_bots
from belote_agents import head_to_head, load_result, make
from belote_agents.arena.tournament_file import read_tournament
from belote_agents.networks.pretrained import shipped_file
from belote_agents.outside.command_lines import join_line
from belote_app.pages.training import training_report
from belote_env import Deal, write_records
from belote_env.storage import files
from processes import descendants, eventually, in_a_terminal, is_running, only_on_windows, press_ctrl_c

TESTS = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "form",
    ["{}", "{}:temperature=0", "{}+basic", "basic+{}", "{0}+{0}:temperature=0", "team:{0},{0}", "team:basic,{}+basic"],
)
def test_a_whole_path_with_spaces_works_in_a_spec(form, tmp_path):
    (run := tmp_path / "my runs" / "new é").mkdir(parents=True)
    shutil.copy(policy := shipped_file("pretrained-small-v2", "classic"), run / "policy.safetensors")
    shutil.copy(policy, "plain")
    by_path, by_name = (head_to_head(form.format(place), "basic", deals=3) for place in (run, "plain"))
    assert by_path.ci95 == by_name.ci95


def test_a_whole_path_works_as_an_option_and_for_a_class(tmp_path):
    (folder := tmp_path / "my bots").mkdir()
    policy = shutil.copy(shipped_file("pretrained-small-v2", "classic"), folder)
    for spec in f"expert:policy={policy},worlds=2", f"response:to={policy}":
        make(spec)
    (folder / "bot.py").write_text("class Bot:\n    def act(self, view): return view.legal_actions()[-1]")
    assert head_to_head(f"py:{folder / 'bot.py'}:Bot", arena_bots.Highest, deals=1, partner="basic").margin == 0


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (r"C:\runs\missing", "no policy file"),
        (r"expert:policy=C:\runs\missing", "no policy file"),
        (r"py:C:\bots\bot.py", "Write package.module:Class"),
        ("runs\train-1", "taken for an escape"),
    ],
)
def test_a_mistake_in_a_windows_path_is_explained(spec, message):
    with pytest.raises(ValueError, match=message):
        make(spec)


def test_a_backslash_that_toml_cannot_read_is_explained():
    Path("t.toml").write_text(r'bots = ["C:\Users\me\run"]')
    with pytest.raises(ValueError, match="single quotes"):
        read_tournament(Path("t.toml"), allow_code=False)


def test_files_may_be_far_apart():
    """Under Wine, the tests and the temporary folder are on two drives."""
    run = TESTS / "data" / "formats" / "run-v2-iteration"
    assert "copied" in training_report([run, Path(shutil.copytree(run, "copied"))], each_seed=True).page()
    spec = arena_bots.python("pass", TESTS / "arena_bots.py", TESTS / "conftest.py")
    first, resumed = (head_to_head(spec, "basic", deals=1, checkpoint="saved") for _ in range(2))
    assert first == resumed and any(name.endswith("conftest.py") for name in first.bots[0].sha256)


def test_a_file_is_replaced_once_its_reader_has_finished():
    (path := Path("policy")).write_bytes(b"old")
    with path.open("rb") as reader:
        threading.Timer(0.2, reader.close).start()
        files.write_atomically(path, b"new")
    assert [file.read_bytes() for file in Path().iterdir()] == [b"new"]


@only_on_windows("elsewhere an open file can be replaced")
def test_a_file_that_stays_open_is_kept_and_named(monkeypatch):
    monkeypatch.setattr(files, "PATIENCE", 0.1)
    (path := Path("table.csv")).write_bytes(b"old")
    with path.open("rb"), pytest.raises(OSError, match=r"table\.csv .* Close it"):
        files.write_atomically(path, b"new")
    assert [file.read_bytes() for file in Path().iterdir()] == [b"old"]


def test_a_name_that_windows_forbids_is_refused_there(monkeypatch):
    monkeypatch.setattr(files, "_IS_WINDOWS", True)
    with pytest.raises(ValueError, match="allows no :"):
        write_records("games-12:30.jsonl", [Deal.from_seed(0)])
    with pytest.raises(ValueError, match="allows no :"):
        head_to_head("basic", "basic", deals=1, record="games-12:30.jsonl")
    assert not list(Path().iterdir())


def test_a_users_script_can_print_to_a_pipe_in_the_windows_encoding():
    text = f"{Deal.from_seed(0)}\n{head_to_head('heuristic', 'basic', deals=20)}"
    assert text.encode("cp1252", "replace").decode("cp1252") == text


def test_the_terminal_game_plays_through_pipes_that_are_not_utf8():
    command = [sys.executable, "-m", "belote_app", "play", "--seed", "1", "--out", "my match.jsonl"]
    command += [f"--{role}=basic" for role in ("opponents", "partner", "hints")]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, input="trèfle\nhelp\n", env=environment, capture_output=True, encoding="cp1252")
    assert (done.returncode, done.stderr) == (0, "") and "hearts, D, trèfle" in done.stdout
    assert "\\u" not in done.stdout and join_line(["--resume", "my match.jsonl"]) in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("stop", [press_ctrl_c, subprocess.Popen.kill], ids=["ctrl-c", "kill"])
def test_no_process_outlives_a_contest_that_is_stopped_in_a_move(stop, tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_LOG", str(log := tmp_path / "log"))
    flags = "--timeout", 500, "--workers", 2, "--deals", 2
    with in_a_terminal("arena", arena_bots.spec("Hangs"), "basic", *flags) as arena:
        bot_and_child = eventually(lambda: arena_bots.notes(log), 300)[0]
        family = descendants(arena)
        stop(arena)
        assert "Traceback" not in arena.communicate(timeout=60)[0]
    assert set(bot_and_child) < set(family) and eventually(lambda: not any(map(is_running, family)))


@pytest.mark.slow
@pytest.mark.parametrize("stop", [press_ctrl_c, subprocess.Popen.kill], ids=["ctrl-c", "kill"])
def test_a_contest_holds_its_lock_until_it_is_stopped_and_then_resumes(stop):
    Path("bot.py").write_text(
        "import json, os, sys, time\nfor message in map(json.loads, sys.stdin):\n"
        "    while os.path.exists('wait') and os.path.exists('games.jsonl') and os.path.getsize('games.jsonl'):\n"
        "        open('waiting', 'w').close(); time.sleep(0.05)\n"
        "    reply = dict(version=1, id=message.get('id'), action=message.get('legal', [0])[-1])\n"
        "    if message['type'] != 'new_game': print(json.dumps(reply), flush=True)\n"
    )
    Path("wait").touch()
    bots = f"cmd:{join_line([sys.executable, '-S', 'bot.py'])}", "basic"
    command = "arena", *bots, "--deals", 60, "--timeout", 500, "--out", "result.json", "--record", "games.jsonl"
    with in_a_terminal(*command) as arena:
        assert eventually(Path("waiting").exists, 300)
        with pytest.raises(ValueError, match="Another contest"):
            head_to_head(*bots, checkpoint="result.json.checkpoint")
        stop(arena)
        said = arena.communicate(timeout=60)[0]
    assert stop is not press_ctrl_c or (arena.returncode, "--resume" in said) == (130, True)
    Path("wait").unlink()
    with in_a_terminal(*command, "--resume") as arena:
        assert "Resuming after 50" in arena.communicate()[0]
    whole = head_to_head(*bots, deals=60, timeout=500, record="whole.jsonl")
    assert load_result("result.json") == whole
    assert Path("games.jsonl").read_bytes() == Path("whole.jsonl").read_bytes()
    assert not list(Path().glob("*checkpoint*"))


@pytest.mark.slow
def test_ctrl_c_stops_a_table():
    with in_a_terminal("table", "--no-browser", "--opponents=basic", "--partner=basic", "--hints=basic") as table:
        assert any("Ctrl-C stops" in line for line in table.stdout)
        press_ctrl_c(table)
        said = table.communicate(timeout=60)[0]
    assert table.returncode == 0 and "To continue" in said and "Traceback" not in said
