import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from belote_app.cli import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda words: CliRunner().invoke(app, words.split(), catch_exceptions=False)


def league(lines):
    Path("league.toml").write_text(f'bots = ["basic", "random"]\n{lines}')


@pytest.mark.parametrize(
    "words",
    [
        "tournament league.toml --rules target=500",
        "arena basic random --deals 2 --rules contree --rules target=500",
        "arena basic random --deals 2 --rules target=500 --rules contree --deals 2",
    ],
)
def test_a_switch_changes_only_itself(run, words):
    league('deals = 2\nrules = "contree"')
    result = json.loads(run(f"{words} --json --quiet").stdout)
    assert (result["rules"]["game"], result["rules"]["target"], result["deals"]) == ("contree", 500, 2)


def test_a_flag_leaves_the_rest_of_a_tournament_file(run):
    league('deals = 50\nseed = 7\ntimeout = 2.000\nrules = "ffb,target=200"')
    result = json.loads(run("tournament league.toml --matches 2 --json --quiet").stdout)
    assert (result["seed"], result["rules"]["target"], result["rules"]["tie"]) == (7, 200, "litige")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("arena basic random --seed 1 --seed=2", "--seed is given twice, as 1 and 2"),
        ("arena basic random --rules ffb --rules contree", "several presets"),
        ("arena basic random --json --format csv", "ask for different things"),
        ("export a.jsonl --out a.npz --declarations --no-declarations", "given twice"),
        ("tournament league.toml", "deals: 2.000 could mean 2 or 2000"),
    ],
)
def test_what_could_mean_two_things_is_refused(run, words, cause):
    league("deals = 2.000")
    with pytest.raises(ValueError, match=cause):
        run(words)


@pytest.mark.parametrize("words", ["advise --hand x --ms 1.500", "arena basic random --timeout 1,500"])
def test_a_doubtful_fraction_is_refused(run, words):
    refused = run(words)
    assert refused.exit_code == 2 and "could mean 1.5 or 1500" in refused.output
