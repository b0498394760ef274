"""Any Python that a `cmd:` bot starts runs this first, and so reports the files that the bot is made of."""

import importlib.util
import os
import sys
from contextlib import suppress
from pathlib import Path


def _report_files(folder: Path) -> None:
    spec = importlib.util.spec_from_file_location("belote_file_use", folder.parents[1] / "protocol" / "file_use.py")
    assert spec is not None and spec.loader is not None
    spec.loader.exec_module(file_use := importlib.util.module_from_spec(spec))
    file_use.report_to(os.environ[file_use.REPORT_VARIABLE])


def _run_the_usual_one(folder: Path) -> None:
    sys.path[:] = [entry for entry in sys.path if Path(entry) != folder]
    this = sys.modules.pop(__name__)
    try:
        with suppress(ImportError):
            importlib.import_module(__name__)
    finally:
        sys.modules.setdefault(__name__, this)


if __name__ == "sitecustomize":
    _run_the_usual_one(Path(__file__).parent)
    with suppress(Exception):  # The bot plays on, even under a Python that is too old to report.
        _report_files(Path(__file__).parent)
