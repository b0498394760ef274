import csv
import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from belote_agents import compare, head_to_head, load_result, make, split_margin, tournament
from belote_agents.arena.results.statistics import over_seeds_and_decks
from belote_agents.arena.running import ledger
from belote_agents.networks.pretrained import shipped_file

FORMATS = Path(__file__).parents[2] / "data" / "formats"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_single_bots_give_the_paired_interval_over_decks_and_say_what_it_leaves_out():
    result = compare("pretrained-v1", "heuristic", deals=300, seed=2, keep_margins=True)
    first, second = (
        head_to_head(bot, "basic", deals=300, seed=2, keep_margins=True) for bot in ("pretrained-v1", "heuristic")
    )
    assert result.difference == pytest.approx(first.margin - second.margin)
    assert result.ci95 == result.decks_only_ci95
    assert result.ci95 == pytest.approx(stats.ttest_rel(first.margins, second.margins).confidence_interval())
    assert sum("luck of its training seed" in caution for caution in result.cautions) == 2


def test_seeds_that_differ_widen_the_interval_and_folders_are_read():
    for name, weights in {"a/seed-1": "pretrained-v2", "a/seed-2": "pretrained-small-v1"}.items():
        Path(name).mkdir(parents=True)
        shutil.copy(shipped_file(weights), Path(name, "policy.safetensors"))
    Path("a/seed-2/config.toml").touch()
    result = compare("a", ["heuristic", "random"], deals=100, names=["mine", "theirs"])
    assert result.seeds == (2, 2) and np.ptp(result.ci95) > 5 * np.ptp(result.decks_only_ci95)
    assert result.cautions == (f"The run {Path('a/seed-2')} has not finished, so its policy is not its last.",)
    assert len(result.sha256) == 2 and "mine (2 seeds)" in str(result)
    assert any("more than once" in caution for caution in compare(["basic", "basic-v1"], "random", deals=5).cautions)
    Path("a/seed-1/config.toml").write_text("minutes = 9")
    cautions = " ".join(compare("a", Path("a").glob("*"), deals=5).cautions)
    assert "they differ in minutes" in cautions and "in both set-ups" in cautions
    Path("empty").mkdir()
    with pytest.raises(ValueError, match="empty has no agent"):
        compare("empty", "basic")


@pytest.mark.parametrize("seeds", [3, 5])
def test_the_interval_covers_the_truth_where_one_over_decks_does_not(seeds):
    random, both, alone = np.random.default_rng(0), [], []
    for _ in range(600):
        luck = random.normal(0, 40, 100)
        a, b = (luck + random.normal(0, 8, (seeds, 1)) + random.normal(0, 20, (seeds, 100)) for _ in range(2))
        both.append(np.prod(over_seeds_and_decks([a, -b], 100, 544)[1]) < 0)
        alone.append(np.prod(over_seeds_and_decks([(a - b).mean(axis=0, keepdims=True)], 100, 544)[1]) < 0)
    assert 0.93 < np.mean(both) < 0.985 and np.mean(alone) < 0.6


def test_the_parts_of_a_split_add_up_to_the_arenas_margin():
    split, whole = (
        split_margin("heuristic", "basic", deals=500, seed=3),
        head_to_head("heuristic", "basic", deals=500, seed=3),
    )
    assert (split.total.value, *split.total.ci95) == pytest.approx((whole.margin, *whole.ci95))
    assert split.bidding.value == pytest.approx(head_to_head("heuristic+basic", "basic", deals=500, seed=3).margin)
    assert split.bidding.value + split.card_play.value == pytest.approx(split.total.value)
    assert split.as_taker.value + split.as_defender.value == pytest.approx(split.card_play.value)


class CarelessDefender:
    """`basic`, except that it defends with its lowest card."""

    def act_batch(self, views):
        usual = make("basic").act_batch(views)
        defends = [view.taker is not None and (view.taker - view.seat) % 2 for view in views]
        return np.where(defends, views.action_mask().argmax(axis=1), usual)

    def act(self, view):
        return self.act_batch([view])[0]


def test_a_split_blames_only_the_part_that_differs():
    split = split_margin(CarelessDefender, "basic", deals=300)
    assert split.bidding.ci95 == split.as_taker.ci95 == (0, 0) and split.as_defender.ci95[1] < 0


def test_an_interrupted_split_resumes_with_its_margins(monkeypatch):
    whole, add = split_margin("heuristic", "basic", deals=50), ledger.Ledger.add

    def add_and_stop(self, *chunk):
        add(self, *chunk)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ledger.Ledger, "add", add_and_stop)
        split_margin("heuristic", "basic", deals=50, checkpoint="c")
    assert split_margin("heuristic", "basic", deals=50, checkpoint="c") == whole


@pytest.mark.parametrize(("kind", "study"), [("comparison", compare), ("split", split_margin)])
def test_a_stored_study_opens_whole(kind, study):
    stored = load_result(FORMATS / f"result-{kind}-v1.json")
    again = study("heuristic-v1", "random-v1", deals=50, keep_margins=True)
    assert stored.scores == again.scores and [e.name for e in stored.estimates] == [e.name for e in again.estimates]
    rows = [row for row in csv.DictReader(io.StringIO(stored.to_csv())) if row["row"] == "estimate"]
    assert [float(row["margin_low"]) for row in rows] == pytest.approx([each.ci95[0] for each in again.estimates])


def test_latex_keeps_names_as_text_and_csv_has_every_interval():
    result = tournament({"[a]_b & \\input{x} 5% ~^#$--\n": "random"}, deals=50)
    latex = result.to_latex()
    assert r"{[}a{]}\_b \& \textbackslash{}input\{x\} 5\% \textasciitilde{}\textasciicircum{}\#\$-{}- & $-$" in latex
    assert r"\input" not in latex and latex.count(r"\begin{table}") == 3 < latex.count(r"\toprule") and latex.isascii()
    row = next(csv.DictReader(io.StringIO(result.to_csv())))
    assert (float(row["vs basic low"]), float(row["vs basic high"])) == result.scores[0].ci95
