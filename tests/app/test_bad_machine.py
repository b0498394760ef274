"""Each case is a new process, with something wrong in its surroundings."""

import os
import subprocess
import sys

import pytest

needs_a_cap = pytest.mark.skipif(sys.platform != "linux", reason="caps a process's addresses")
CAPPED = "import resource; resource.setrlimit(resource.RLIMIT_AS, (6 << 30,) * 2)"
COMMAND = "from belote_app.cli import main; main()"


def run(code, line="", folder=None, **variables):
    command = [sys.executable, "-c", code, *line.split()]
    return subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, encoding="latin-1")


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_narrow_encoding_still_gets_the_result(encoding):
    done = run(COMMAND, "arena heuristic basic --deals 100", PYTHONIOENCODING=encoding)
    assert done.returncode == 0 and "heuristic" in done.stdout and "\\u" not in done.stdout


def test_help_needs_no_engine():
    assert run(f"import sys; sys.modules['numba'] = None; {COMMAND}", "train --help").returncode == 0


def test_a_disabled_compiler_is_refused_in_one_line():
    done = run(COMMAND, "arena basic basic", NUMBA_DISABLE_JIT="1")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "Unset NUMBA_DISABLE_JIT" in done.stderr


@needs_a_cap
def test_games_that_do_not_fit_under_a_cap_are_refused_by_name():
    code = """
import belote_env, gymnasium
for build in (belote_env.BatchEnv, lambda count: gymnasium.make_vec("belote_agents:BeloteSeat-v0", count)):
    for count in (8 * 10**6, 10**9):
        try:
            build(count)
        except ValueError as error:
            print(error)
"""
    errors = run(CAPPED + code).stdout.splitlines()
    assert len(errors) == 4
    assert "Lower num_games" in errors[0] and "num_games" in errors[1] and "Lower num_envs" in errors[2]


@needs_a_cap
@pytest.mark.parametrize("flags", ["--network mlp --hidden 20000,20000", "--network suits --hidden 20000,64,64"])
def test_a_network_that_does_not_fit_under_a_cap_is_refused_by_name(tmp_path, flags):
    done = run(f"{CAPPED}; {COMMAND}", f"train {flags}", tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "network.hidden" in done.stderr
    assert not list(tmp_path.iterdir())
