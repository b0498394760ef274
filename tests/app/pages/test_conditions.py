"""Whatever changes a figure's meaning is printed in every form of it."""

import csv
import html
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from belote_agents import compare, head_to_head, play_rows, run_suite, split_margin, tournament
from belote_env import Deal, GameRecord, write_records
from page_samples import command, write_run


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Broken:
    def act(self, view):
        raise RuntimeError("out of ideas")


def printed(*sources):
    """What a reader sees in each form of a report. Each LaTeX caption counts as one."""
    for suffix in "txt", "md", "csv", "tex", "html", "svg":
        command("report", *sources, "--out", f"out.{suffix}", "--overwrite")
        text = Path(f"out.{suffix}").read_text(encoding="utf-8")
        if suffix in ("html", "svg"):
            text = " ".join(html.unescape(re.sub("<.*?>", "", text, flags=re.DOTALL)).split())
        yield from re.findall(r"\\caption\{.*", text) if suffix == "tex" else [text]


def with_draws():
    result = head_to_head("basic", "random", matches=1)
    return replace(result, bots=tuple(replace(bot, drawn_matches=2) for bot in result.bots))


@pytest.mark.parametrize(
    ("contest", "phrases"),
    [
        (lambda: head_to_head(Broken, "basic", deals=2, rules="ffb"), ["Broken forfeited games", "the rules ffb"]),
        (lambda: tournament(["random"], deals=2, bidder="heuristic"), ["bidder on both sides is heuristic-v1"]),
        (lambda: compare(Broken, "random", deals=2), ["Broken forfeited games", "random is a single agent"]),
        (lambda: split_margin("oracle", "basic", deals=1, allow_cheating=True), ["sees every hand"]),
        (lambda: run_suite("random", deals=2), ["random is partial: the first 2"]),
        (with_draws, ["2 unfinished matches"]),
    ],
)
def test_a_contests_conditions_are_in_every_form(contest, phrases):
    Path("r.json").write_text(contest().to_json())
    assert all(phrase in text for text in printed("r.json") for phrase in phrases)


def test_an_ordinary_contest_has_no_conditions():
    assert head_to_head("heuristic", "basic", deals=5).conditions == ()


def test_the_conditions_of_runs_are_in_every_form_whatever_their_order():
    write_run(Path("a"), [1], finished=False)
    write_run(Path("b"), [2], rules="contree", learn="bidding", fixed="heuristic-v1")
    final = {"margin": 1, "ci95": [0, 2], "deals": 9, "cautions": ["It forfeited 3 games."]}
    write_run(Path("c"), [3], seed=5).write_result({"margins": {"basic": final}})
    forms = list(printed("a", "b", "c"))
    phrases = "not comparable", "b plays under the rules contree", "a has not finished", "only its bids", "forfeited 3"
    command("report", "a", "b", "c", "--out", "out.json")
    assert all(phrase in text for text in [*forms, Path("out.json").read_text()] for phrase in phrases)
    assert list(printed("c", "b", "a")) == forms


def test_a_replay_names_a_forfeit_and_the_rules():
    head_to_head(Broken, "basic", deals=1, rules="ffb", record="games.jsonl")
    command("replay", "games.jsonl")
    page = Path("games.html").read_text(encoding="utf-8")
    assert all(words in page for words in ('"Broken"', '"reason":"It raised an error."', '"rules":"ffb"'))


def test_rows_name_the_rules_the_partners_and_forfeits():
    head_to_head("heuristic", "basic", deals=1, rules="ffb", partner="random", record="a.jsonl")
    assert {(row["rules"], row["partner"], row["opponent_partner"]) for row in play_rows("a.jsonl")} == {
        ("ffb", "random", "random")
    }
    (deal := Deal.from_seed(1)).apply("pass")
    write_records("b.jsonl", [GameRecord(deal, info={"forfeit": {"seat": deal.to_act}})])
    command("export", "b.jsonl", "--out", "b.csv", "--rows", "decisions")
    (row,) = csv.DictReader(Path("b.csv").read_text().splitlines())
    assert (row["outcome"], row["rules"]) == ("forfeit", "standard")


def test_the_columns_of_an_export_do_not_depend_on_the_order_of_its_files():
    deals = {f"{rules}.jsonl": Deal.from_seed(1, rules=rules) for rules in ("standard", "ffb-declarations", "contree")}
    for name, deal in deals.items():
        write_records(name, [deal])
    command("export", *deals, "--out", "forwards.csv")
    command("export", *reversed(deals), "--out", "backwards.csv")
    (header,) = {Path(name).read_text().splitlines()[0] for name in ("forwards.csv", "backwards.csv")}
    assert all(list(row) == header.split(",") for row in play_rows(deals.values()))
    with pytest.raises(ValueError, match="named twice"):
        command("export", "standard.jsonl", "./standard.jsonl", "--out", "twice.csv")
    with pytest.raises(FileExistsError):
        command("export", "standard.jsonl", "--out", "forwards.csv")


def test_a_seed_that_handed_back_its_start_counts_as_what_it_trained():
    write_run(Path("runs/seed-1"), [5], seed=1)
    failed = write_run(Path("runs/seed-2"), [5], seed=2)
    failed.last_file.touch()
    command("report", "runs", "--out", "unknown.csv")
    mean, *_ = csv.DictReader(Path("unknown.csv").read_text().splitlines())
    assert not mean["margin/basic"] and "kept no margins" in mean["conditions"]
    trained = {"basic": {"margin": -52.5, "ci95": [-54.0, -51.0], "deals": 4000}}
    failed.result_file.write_text(json.dumps(json.loads(failed.result_file.read_text()) | {"trained": trained}))
    assert all("handed back its start" in text for text in printed("runs"))
    assert [row["margin/basic"] for row in csv.DictReader(Path("out.csv").read_text().splitlines())] == [
        "-20.0",
        "12.5",
        "-52.5",
    ]
