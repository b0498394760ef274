import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import belote_agents
from belote_app.pages.page import check_destination
from belote_app.pages.replay import ShownDeal, replay_page
from belote_app.pages.training import training_report
from belote_env import Match
from belote_env.storage.records import GameRecord, write_records
from page_samples import MARKUP_FOLDER, QUICK_REVIEW, basic_deal, command, write_games, write_run, write_tournament


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def page(name="report.html"):
    html = Path(name).read_text(encoding="utf-8")
    assert "<img" not in html
    assert not re.search(r"https?:|<link(?! rel=.icon. href=.data:,.)|@import|url\((?!#)", html)
    return html


def replayed(name):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page(name))[1])["deals"]


def test_a_replay_holds_the_solvers_costs_and_the_agents_choices():
    deals = write_games("games.jsonl.gz")
    command("replay", "games.jsonl.gz", "--agent", "basic", *QUICK_REVIEW)
    shown = replayed("games.html")
    assert shown[2]["score"]["result"] == "thrown_in" and shown[3]["score"] is None
    for deal, data in zip(deals[:2], shown[:2], strict=True):
        frames = data["decisions"]
        assert tuple(frame["action"] for frame in frames) == deal.actions
        lost = [0, 0]
        for frame in frames:
            (chosen,) = (choice for choice in frame["choices"] if choice["action"] == frame["action"])
            assert chosen["preference"] == 1
            lost[frame["seat"] % 2] += chosen["cardPoints"] or 0
        # The costs explain exactly how the result differs from that of perfect play.
        start = GameRecord(deal).position(len(deal.bids))
        side = start.to_act % 2
        perfect = max(belote_agents.solve(start).values())
        assert sum(lost) > 0
        assert deal.points[side] - deal.points[1 - side] == perfect - lost[side] + lost[1 - side]


def test_a_replay_reads_no_further_than_it_shows():
    match = Match(1)
    for _ in range(16):
        match.apply("pass")
    write_records("games.jsonl", [basic_deal(0), match])
    with Path("games.jsonl").open("a") as file:
        file.write("damaged\n")
    assert "--skip 4" in command("replay", "games.jsonl", "--skip", 2, "--deals", 2).output
    assert [deal["title"] for deal in replayed("games.html")] == ["Match 2, deal 2", "Match 2, deal 3"]
    with pytest.raises(ValueError, match="line 3"):
        command("replay", "games.jsonl", "--out", "all.html")
    assert not Path("all.html").exists()


def test_a_replay_finishes_its_last_match_or_says_that_it_does_not():
    match = Match(1)
    for _ in range(24):
        match.apply("pass")
    write_records("games.jsonl", [Match(1)] * 49 + [match, match])
    assert "--skip 53" in command("replay", "games.jsonl", *QUICK_REVIEW).output
    assert len(replayed("games.html")) == 53 and "Deals 1 to 53 of the file.<" in page("games.html")
    command("replay", "games.jsonl", "--skip", 50, "--deals", 2, "--out", "cut.html", *QUICK_REVIEW)
    assert "began before this page. The last match goes on after this page: see the rest with --skip 52" in page(
        "cut.html"
    )


def test_a_lone_deal_is_reviewed_by_default_and_a_replay_takes_any_expert():
    deal = basic_deal(0)
    html = replay_page([ShownDeal(deal, "Deal", "abcd")], title="", note="", adviser_for=None, agent_name=None)
    Path("deal.html").write_text(html, encoding="utf-8")
    shown = [(each["verdict"], each["openCost"]) for each in replayed("deal.html")[0]["decisions"]]
    assert shown == [(each.verdict, each.open_cost) for each in belote_agents.review(deal)]
    write_records("games.jsonl", [GameRecord(deal).position(4)])
    command("replay", "games.jsonl", "--adviser", "expert-v1:worlds=9", "--agent", "expert:worlds=9", "--worlds", 100)
    assert "100 worlds, and the adviser expert-v1" in page("games.html")


def test_a_page_replaces_a_file_only_when_asked_and_never_its_input():
    write_records("games.jsonl", [Match(1)])
    Path("games.html").write_text("mine")
    with pytest.raises(ValueError, match="--overwrite"):
        command("replay", "games.jsonl")
    with pytest.raises(ValueError, match="is an input"):
        command("replay", "games.jsonl", "--out", "games.jsonl", "--overwrite")
    assert Path("games.html").read_text() == "mine"
    command("replay", "games.jsonl", "--overwrite")
    assert len(replayed("games.html")) == 1


def test_a_tournament_report_gives_every_rating_and_pairing():
    result = write_tournament(Path("result.json"))
    command("report", "result.json")
    html = page().replace("−", "-")
    for rating in result.ratings:
        assert rating.name == "basic" or f"{rating.ci95[0]:+.1f} to {rating.ci95[1]:+.1f}" in html
    for score in result.scores:
        assert f"<td>{score.margin:+.1f} ±" in html and f"<td>{-score.margin:+.1f} ±" in html
    assert all(f"{bot.take_rate_round_one:.1%}" in html for bot in result.bots)


def test_a_head_to_head_of_matches_has_a_report():
    result = belote_agents.head_to_head("basic", "random", matches=1, rules={"target": 200})
    Path("result.json").write_text(result.to_json())
    command("report", "result.json")
    assert "Points a match over random" in page() and "the rules {&#34;target&#34;: 200}" in page()


def test_runs_are_overlaid_with_their_intervals():
    write_run(Path("a/run"), [-7, 3, 17])
    write_run(Path("b", MARKUP_FOLDER), [0, float("nan"), 7], finished=False, rules="ffb")
    write_run(Path("c"), [], finished=False)
    command("report", "a/run", Path("b", MARKUP_FOLDER), "c")
    html = page()
    assert "+12.5 ± 1.5" in html and "not comparable" in html and html.count("<svg") == 4
    curves = training_report([Path("a/run"), Path("b", MARKUP_FOLDER)], False).charts["margin/basic"].series
    assert [[(point.x, point.y, point.high) for point in curve.points] for curve in curves] == [
        [(1000, -7, -4), (2000, 3, 6), (3000, 17, 20)],
        [(1000, 0, 3), (3000, 7, 10)],
    ]


def test_reading_a_run_needs_no_pytorch():
    write_run(Path("run"), [1])
    script = "import sys; sys.modules['torch'] = None; from belote_app.cli import main; main()"
    subprocess.run([sys.executable, "-c", script, "report", "run"], check=True)
    assert "Training run run" in page()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("report", "missing"), "no file or folder"),
        (("report", "empty"), "no training run"),
        (("report", "empty.jsonl"), "Cannot read the result"),
        (("report", "run", "empty.jsonl"), "one result file"),
        (("report", "run", "./run"), "named twice"),
        (("report", "run", "--out", "empty"), "is a folder"),
        (("report", "damaged"), "damaged"),
        (("report", "newer"), "Upgrade"),
        (("replay", "empty.jsonl"), "holds no deals"),
        (("replay", "games.jsonl", "--worlds", 0), "number of worlds"),
        (("replay", "games.jsonl", "--adviser", "oracle"), "every hand"),
    ],
)
def test_bad_sources_are_explained(arguments, message):
    Path("empty").mkdir()
    Path("empty.jsonl").touch()
    write_records("games.jsonl", [Match(1)])
    write_run(Path("run"), [1])
    write_run(Path("damaged"), [1]).result_file.write_text("[]")
    write_run(Path("newer"), [1]).write_result({"version": 99})
    with pytest.raises(ValueError, match=message):
        command(*arguments)
    assert not list(Path().glob("*.html"))


def test_the_name_that_a_refusal_suggests_is_allowed(tmp_path):
    with pytest.raises(ValueError, match=r"such as .*report\.md\.$"):
        check_destination(tmp_path, False, [], (".md", ".tex"))
