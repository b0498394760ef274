"""ESLint and Stylelint hold every script and style to the browsers in linters/.browserslistrc."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT, LINTERS = Path(__file__).parents[3], Path(__file__).with_name("linters")
TOO_NEW = {
    "lookbehind.js": "/(?<=a)b/.test(text);",
    "lookbehind-in-text.js": 'new RegExp("(?<!a)b");',
    "regex-flag.js": "/[a--b]/v.test(text);",
    "static-block.js": "class Table { static {} }",
    "method.js": "cards.toSorted();",
    "built-in.js": "Object.groupBy(cards, suitOf);",
    "web-function.js": "requestIdleCallback(draw);",
    "web-static.js": "AbortSignal.timeout(5);",
    "web-method.js": "node.showPopover();",
    "container.css": "@container (min-width: 1px) { p { color: red; } }",
    "unit.css": "p { width: 3cqw; }",
    "colour.css": "p { color: color-mix(in srgb, red, blue); }",
    "script.html": '<script type="module">{% include "felt.js" %} cards.toSorted();</script>',
    "style.html": "<style>{% block style %}{% endblock %} p { text-wrap: balance; }</style>",
    "attribute.html": '<p style="text-wrap: balance">',
}


def scripts_and_styles(file):
    """Each piece of code in a file, after its suffix. What a template includes is checked as a file of its own."""
    text = file.read_text(encoding="utf-8")
    if file.suffix != ".html":
        return [(file.suffix, text)]
    text = re.sub(r"\{%.*?%\}", "", text)
    return [
        *((".js", code) for code in re.findall(r"<script(?![^>]*application/json)[^>]*>(.*?)</script>", text, re.S)),
        *((".css", code) for code in re.findall(r"<style[^>]*>(.*?)</style>", text, re.S)),
        *((".css", f"p {{ {code} }}") for code in re.findall(r' style="([^"]*)"', text)),
    ]


def complaints(files, folder):
    """What the linters say, by the name of the file."""
    shutil.copytree(LINTERS, folder)
    (folder / "node_modules").symlink_to(os.environ["BELOTE_NODE_MODULES"])
    sources = {}
    for file in files:
        for suffix, code in scripts_and_styles(file):
            sources[name := f"{len(sources)}{suffix}"] = file.name
            (folder / name).write_text(code, encoding="utf-8")

    def report(linter, *options):
        line = [folder / "node_modules/.bin" / linter, *options, "--output-file", f"{linter}.json"]
        done = subprocess.run(line, cwd=folder, capture_output=True, text=True)
        assert (folder / f"{linter}.json").exists(), done.stderr
        return json.loads((folder / f"{linter}.json").read_text(encoding="utf-8"))

    results = [(each["filePath"], each["messages"]) for each in report("eslint", "*.js", "--format", "json")]
    results += [(each["source"], each["warnings"]) for each in report("stylelint", "*.css", "--formatter", "json")]
    assert {Path(path).name for path, _ in results} == sources.keys()
    return {sources[Path(path).name]: messages for path, messages in results if messages}


@pytest.mark.browsers
def test_the_pages_use_nothing_that_the_oldest_browsers_lack(tmp_path):
    files = [file for file in (ROOT / "app").rglob("*") if file.suffix in (".js", ".css", ".html")]
    assert {"table.js", "replay.js", "felt.css", "waiting.html"} <= {file.name for file in files}
    assert not complaints(files, tmp_path / "linted")


@pytest.mark.browsers
def test_the_linters_catch_what_is_too_new(tmp_path):
    for name, code in TOO_NEW.items():
        (tmp_path / name).write_text(code, encoding="utf-8")
    assert complaints([tmp_path / name for name in TOO_NEW], tmp_path / "linted").keys() == TOO_NEW.keys()


def test_the_manual_names_the_browsers_that_the_linters_check():
    _comment, *others, last = (LINTERS / ".browserslistrc").read_text(encoding="utf-8").splitlines()
    manual = " ".join((ROOT / "docs/table.md").read_text(encoding="utf-8").split())
    assert f"at least {', '.join(others)} or {last}." in manual
