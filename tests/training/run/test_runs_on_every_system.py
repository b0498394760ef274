from contextlib import ExitStack

import pytest

from belote_training import train
from belote_training.run.checkpoint import load_checkpoint
from belote_training.run.folder import RunFolder
from belote_training.run.settings import build_config
from processes import eventually, in_a_terminal, press_ctrl_c
from tiny_runs import tiny


def test_a_spreadsheet_that_holds_the_metrics_open_does_not_stop_a_run(tmp_path):
    folder, rows = RunFolder(tmp_path / "run"), []
    with ExitStack() as spreadsheet:

        def look(row):
            rows.append(row)
            spreadsheet.enter_context(folder.metrics_file.open("rb"))
            if row["progress"] >= 1:
                spreadsheet.close()

        train(folder.path, tiny("iteration"), quiet=True, on_metrics=look)
    assert len(rows) > 1 and [row["steps"] for row in folder.read_metrics()] == [row["steps"] for row in rows]


@pytest.mark.slow
def test_a_run_holds_its_lock_until_ctrl_c_and_then_resumes_to_the_same_policy(tmp_path):
    settings, folder = tiny("iteration", steps=40_000, checkpoint_seconds=0), RunFolder(tmp_path / "my run")
    (config := tmp_path / "settings.toml").write_text(build_config(settings).to_toml())
    with in_a_terminal("train", "--out", folder.path, "--config", config) as run:
        assert eventually(lambda: folder.metrics_file.exists() or run.poll() is not None, 600)
        with pytest.raises(ValueError, match="Another process"), folder.locked():
            pass
        press_ctrl_c(run)
        said = run.communicate()[0]
    assert run.returncode == 130 and "--resume" in said and "Traceback" not in said
    assert 0 < load_checkpoint(folder.checkpoint_file).counters.steps < 40_000
    resumed, whole = train(folder.path, resume=True, quiet=True), train(tmp_path / "whole", settings, quiet=True)
    assert resumed.policy.read_bytes() == whole.policy.read_bytes()
