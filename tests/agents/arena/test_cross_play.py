import shutil
from pathlib import Path

import numpy as np
import pytest

from belote_agents import cross_play, head_to_head, load_result, team
from belote_agents.arena.partners import estimates_of
from belote_agents.networks.pretrained import shipped_file
from page_samples import command

BOTS = ["basic", "heuristic", "pretrained-v1"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_cell_is_that_teams_contest_and_the_means_are_the_matrixs():
    result = cross_play(BOTS, against="heuristic", deals=60, seed=4)
    margins = np.array([[score.margin for score in row] for row in result.matrix.values()])
    assert margins[0, 2] == head_to_head(team(BOTS[0], BOTS[2]), "heuristic", deals=60, seed=4).margin != margins[2, 0]
    own, mixed = margins.trace() / 3, (margins.sum() - margins.trace()) / 6
    for estimates in (result.estimates, result.decks_only):
        assert [each.value for each in estimates] == pytest.approx([own, mixed, own - mixed])
    assert np.ptp(result.self_play.ci95) > 2 * np.ptp(result.decks_only[0].ci95)


@pytest.mark.parametrize("seeds", [3, 5])
def test_the_intervals_cover_the_luck_of_seeds_and_of_their_fit(seeds):
    random, decks, held = np.random.default_rng(seeds), 250, []
    for _ in range(200):
        strength, fit = random.normal(0, 2, seeds), np.triu(random.normal(-4, 2, (seeds, seeds)), 1)
        truth = 10 + strength + strength[:, None] + fit + fit.T
        matrix = truth[..., None] + random.normal(0, 20, decks) + random.normal(0, 10, (seeds, seeds, decks))
        found = estimates_of(matrix, decks, 272)
        held.append([[e.ci95[0] < t < e.ci95[1] for e, t in zip(each, (10, 6, 4), strict=True)] for each in found])
    over_seeds, decks_only = np.mean(held, axis=0)
    assert over_seeds.min() > 0.89 and decks_only.max() < 0.8


def test_a_folder_of_seeds_gives_every_table_a_figure_and_a_page():
    Path("seeds").mkdir()
    for name in ("pretrained-small-v1", "pretrained-small-v2"):
        shutil.copy(shipped_file(name), f"seeds/<{name}>.safetensors")
    command("cross-play", "seeds", "--deals", 8, "--out", "r.json")
    assert load_result("r.json") == cross_play("seeds", deals=8)
    for suffix in "txt", "md", "csv", "tex", "html", "svg":
        command("report", "r.json", "--out", f"out.{suffix}")
        text = Path(f"out.{suffix}").read_text(encoding="utf-8")
        assert "fewer than 3 bots" in text and "small-v2" in text
        assert suffix == "svg" or "Gap" in text
        assert suffix in ("txt", "csv") or "/<pretrained" not in text


@pytest.mark.parametrize(
    ("bots", "message"),
    [
        ("basic", "two bots or more"),
        (["basic", "basic-v1"], "the same agent"),
        (["team:basic,random", "basic"], "makes the teams itself"),
    ],
)
def test_what_makes_no_matrix_is_refused(bots, message):
    with pytest.raises(ValueError, match=message):
        cross_play(bots, deals=2)
