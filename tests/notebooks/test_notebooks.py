import json
import re
from pathlib import Path

import pytest

import belote_agents
import belote_env
import belote_training

FOLDER = Path(__file__).parents[2] / "notebooks"
each_notebook = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)


def test_the_manual_lists_all_six_notebooks():
    listed = re.findall(r"[\w-]+\.ipynb", (FOLDER.parent / "docs" / "looking.md").read_text(encoding="utf-8"))
    assert listed == sorted(path.name for path in FOLDER.glob("*.ipynb")) and len(listed) == 6


@each_notebook
def test_a_notebook_has_no_outputs_and_uses_public_names(path):
    cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    assert not any(cell["outputs"] for cell in cells)
    code = "\n".join("".join(cell["source"]) for cell in cells)
    assert not re.search(r"\w\._", code)
    for package in (belote_env, belote_agents, belote_training):
        assert set(re.findall(rf"{package.__name__}\.(\w+)", code)) <= set(package.__all__)


@pytest.mark.slow
@each_notebook
def test_a_notebook_runs_and_plots(path, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("BELOTE_SMALL_NOTEBOOKS", "1")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbclient.execute(nbformat.read(path, as_version=4), cwd=tmp_path, timeout=600)
    assert any("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", []))
