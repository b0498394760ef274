"""Each case runs a tiny package in new processes, because a stale or unusable cache shows only there."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import belote_env
from belote_env.engine import jit

CALLEE = "from belote_toy.jit import inline\n\n@inline\ndef bonus():\n    return {bonus}\n"
CALLER = """
from belote_toy.callee import bonus
from belote_toy.jit import jit

@jit
def total(points):
    return points + bonus()
"""
REPORT = "from belote_toy.caller import total; print(total(152), len(total.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "belote_toy"
    folder.mkdir()
    shutil.copy(jit.__file__, folder)
    (folder / "__init__.py").touch()
    (folder / "callee.py").write_text(CALLEE.format(bonus=10))
    (folder / "caller.py").write_text(CALLER)
    return folder


def printed(code, folder, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-B", "-c", code]
    finished = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout.split()


def test_the_cache_is_reused_until_a_callee_in_another_file_changes(package):
    assert printed(REPORT, package.parent) == ["162", "0"]
    assert printed(REPORT, package.parent) == ["162", "1"]
    (package / "callee.py").write_text(CALLEE.format(bonus=20))
    assert printed(REPORT, package.parent) == ["172", "0"]


def test_code_runs_with_no_writable_cache_folder(package):
    blocked = package / "__pycache__"
    blocked.touch()  # A file in the folder's place stops even the superuser.
    assert printed(REPORT, package.parent, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == ["162", "0"]
    assert not list(package.parent.rglob("*.nbi"))


IMPATIENT = "import sys, belote_toy.jit as jit; jit._Wait.SAID_AFTER = 0"
WATCHERS = {
    "terminal": "sys.stdout.isatty = lambda: True",
    "notebook": "import builtins; builtins.__IPYTHON__ = True",
    "log": "pass",
}


@pytest.mark.parametrize("watcher", WATCHERS)
def test_a_person_is_told_once_that_a_compilation_is_under_way(package, watcher):
    code = f"{IMPATIENT}; sys.stderr = sys.stdout; {WATCHERS[watcher]}; {REPORT}"
    cold, warm = (" ".join(printed(code, package.parent)) for _ in range(2))
    assert (cold.count("compiling"), cold.count("done once"), warm) == (watcher != "log", watcher != "log", "162 1")


def test_each_long_wait_is_explained_and_no_short_one(monkeypatch, capsys):
    wait, clock = jit._Wait(), SimpleNamespace(now=0)
    monkeypatch.setattr(jit, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    said = []
    for clock.now in (0, 0.5, 100, 102, 104, 200, 201.5):
        with wait.compiling():
            said.append("compiling" in capsys.readouterr().err)
    assert said == [False, False, False, True, False, False, True]


def test_a_stand_in_for_standard_error_needs_only_to_write(package):
    code = f"{IMPATIENT}; import types; sys.stderr = types.SimpleNamespace(write=len, flush=int); {REPORT}"
    assert printed(code, package.parent) == ["162", "0"]


def test_only_what_python_calls_becomes_machine_code_and_the_rest_is_compiled_once(package):
    (package / "other.py").write_text(CALLER.replace("points + bonus()", "points - bonus()"))
    code = """
import gc, belote_toy.jit as jit
compiled, run, thresholds = [], jit._Compiler.compile_extra, gc.get_threshold()
jit._Compiler.compile_extra = lambda self, function: compiled.append(function.__name__) or run(self, function)
from belote_toy.{} import bonus, total
print(total(152), len(bonus.overloads), *compiled, jit.is_compiling(), gc.get_threshold() == thresholds)
"""
    assert printed(code.format("caller"), package.parent) == ["162", "0", "total", "bonus", "False", "True"]
    assert printed(code.format("other"), package.parent) == ["142", "0", "total", "False", "True"]


def test_a_function_that_numba_compiles_in_its_own_way_can_call_ours(package):
    code = """
import numba, numpy
from belote_toy.caller import total
print(numba.njit(lambda points: numpy.full(2, total(points)).sum())(152))
"""
    assert printed(code, package.parent) == ["324"]


def test_a_new_process_plays_from_the_warm_cache(tmp_path):
    code = """
import belote_env
from belote_env.backends.single import step_game
env = belote_env.env()
env.reset(seed=1)
while not env.deal.is_over:
    env.step(env.view().legal_actions()[-1])
scores = env.deal.scores
"""
    here = {}
    exec(code, here)
    cache = {name: value for name, value in os.environ.items() if name == "NUMBA_CACHE_DIR"}
    source = str(Path(belote_env.__file__).parents[1])
    output = printed(code + "print(*scores, len(step_game.stats.cache_hits))", tmp_path, PYTHONPATH=source, **cache)
    assert output == [*map(str, here["scores"]), "1"]


def flip_a_late_bit(content):
    return content[:-99] + bytes([content[-99] ^ 4]) + content[-98:]


@pytest.mark.parametrize("damage", [lambda content: b"", flip_a_late_bit], ids=["empty", "flipped"])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_file_is_compiled_again(package, suffix, damage):
    printed(REPORT, package.parent)
    for file in package.rglob(f"*.{suffix}"):
        file.write_bytes(damage(file.read_bytes()))
    assert printed(REPORT, package.parent) == ["162", "0"]
    assert printed(REPORT, package.parent) == ["162", "1"]
