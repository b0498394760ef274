import csv
import io
import json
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
    assert sum("spread between training seeds" in condition for condition in result.conditions) == 2


def test_seeds_that_differ_widen_the_interval_and_folders_are_read():
    for name, weights in {"a/seed-1": "pretrained-v2", "a/seed-2": "pretrained-small-v1"}.items():
        Path(name).mkdir(parents=True)
        shutil.copy(shipped_file(weights), Path(name, "policy.safetensors"))
    result = compare("a", ["heuristic", "random"], deals=100, names=["mine", "theirs"])
    assert result.seeds == (2, 2) and np.ptp(result.ci95) > 5 * np.ptp(result.decks_only_ci95)
    assert len(result.sha256) == 2 and "mine (2 seeds)" in str(result)
    Path("empty").mkdir()
    with pytest.raises(ValueError, match="empty has no agent"):
        compare("empty", "basic")


def finished_seeds(*configs):
    for number, (weights, config) in enumerate(zip(("pretrained-v2", "pretrained-small-v1"), configs, strict=True), 1):
        (run := Path(f"a/seed-{number}")).mkdir(parents=True)
        shutil.copy(shipped_file(weights), run / "policy.safetensors")
        (run / "config.toml").write_text(config)
        (run / "result.json").touch()


@pytest.mark.parametrize(
    ("second", "message"),
    [("seed = 2\nminutes = 9", "differ in minutes"), ("seed = 1", "the same seed"), ("seed = ", "Cannot read")],
)
def test_runs_that_are_not_seeds_of_one_set_up_are_refused_unless_given_as_files(second, message):
    finished_seeds("seed = 1", second)
    with pytest.raises(ValueError, match=message):
        compare("a", "basic", deals=2)
    assert compare(Path("a").glob("*/policy.safetensors"), "basic", deals=2).seeds == (2, 1)


def test_an_unfinished_run_is_no_seed_and_is_marked_when_it_plays_alone():
    finished_seeds("seed = 1\nthreads = 1", "seed = 2\nthreads = 8")
    assert not compare("a", "basic", deals=2).cautions
    Path("a/seed-2/result.json").unlink()
    with pytest.raises(ValueError, match="seed-2 has not finished"):
        compare("a", "basic", deals=2)
    for spec in "a/seed-2", "a/seed-2/policy.safetensors+basic":
        assert "seed-2 has not finished" in head_to_head(spec, "basic", deals=2).to_csv()


def test_a_run_that_handed_back_its_start_is_compared_as_what_it_trained():
    finished_seeds("seed = 1", "seed = 2")
    shutil.copy(shipped_file("pretrained-small-v2"), last := "a/seed-1/last.safetensors")
    for run, trained in [("a/seed-1", last), ("a/seed-1:temperature=9", f"{last}:temperature=9"), ("a", last)]:
        result = compare(run, "basic", deals=20)
        assert result.scores[0].margin == head_to_head(trained, "basic", deals=20).margin
        assert "handed back its start" in result.cautions[0]
    for spec in "a/seed-1", "a/seed-1/policy.safetensors+basic":
        assert "what is scored here is its start" in head_to_head(spec, "basic", deals=2).conditions[0]
    assert "is its start" in compare("a/seed-1/policy.safetensors", "basic", deals=2).cautions[0]
    Path("a/seed-2/config.toml").write_text("seed = 1")
    with pytest.raises(ValueError, match="the same seed"):
        compare("a", "basic", deals=2)


@pytest.mark.parametrize("sides", [(["basic", "basic-v1"], "random"), (["basic", "random"], ["heuristic", "random"])])
def test_one_agent_cannot_count_as_two_seeds(sides):
    with pytest.raises(ValueError, match="are the same agent"):
        compare(*sides, deals=2)


def test_a_copy_of_a_policy_is_not_another_seed():
    for name in "one", "two":
        shutil.copy(shipped_file("pretrained-small-v1"), f"{name}.safetensors")
    with pytest.raises(ValueError, match="are the same agent"):
        compare(".", "basic", deals=2)
    assert compare(["one.safetensors", "one.safetensors:temperature=1"], "basic", deals=2).seeds == (2, 1)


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
    assert split.bidding.value == split.as_taker.value == 0 and split.as_defender.ci95[1] < 0
    assert split.bidding.ci95[0] < 0 < split.bidding.ci95[1]  # It might bid otherwise on a deck that was not dealt.
    assert split_margin("basic+heuristic", "basic", deals=20).bidding.ci95 == (0, 0)


def test_an_interrupted_split_resumes_with_its_margins(monkeypatch):
    whole, add = split_margin("heuristic", "basic", deals=50), ledger.Ledger.add

    def add_and_stop(self, *chunk):
        add(self, *chunk)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ledger.Ledger, "add", add_and_stop)
        split_margin("heuristic", "basic", deals=50, checkpoint="c")
    assert split_margin("heuristic", "basic", deals=50, checkpoint="c") == whole


@pytest.mark.parametrize("kind", ["comparison", "split"])
def test_a_stored_study_opens_whole(kind):
    path = FORMATS / f"result-{kind}-v1.json"
    stored = load_result(path)
    assert json.loads(stored.to_json()) == json.loads(path.read_text())
    rows = [row for row in csv.DictReader(io.StringIO(stored.to_csv())) if row["row"] == "estimate"]
    assert [float(row["margin_low"]) for row in rows] == [each.ci95[0] for each in stored.estimates]


def test_latex_keeps_names_as_text_and_csv_has_every_interval():
    result = tournament({"[a]_b & \\input{x} 5% ~^#$--\n": "random"}, deals=50)
    latex = result.to_latex()
    assert r"{[}a{]}\_b \& \textbackslash{}input\{x\} 5\% \textasciitilde{}\textasciicircum{}\#\$-{}- & $-$" in latex
    assert r"\input" not in latex and latex.count(r"\begin{table}") == 3 < latex.count(r"\toprule") and latex.isascii()
    row = next(csv.DictReader(io.StringIO(result.to_csv())))
    assert (float(row["vs basic low"]), float(row["vs basic high"])) == result.scores[0].ci95
