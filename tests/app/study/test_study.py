import csv
import io
import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from belote_agents import make
from belote_agents.luck import luck_free_margins
from belote_app.study.intervals import over_guests_and_decks
from belote_app.study.margins import study_margins
from belote_app.study.plan import GuestGames, Study, new_plan, numbered_labels
from belote_env import GameRecord, Rules, read_records, write_records
from page_samples import command
from table_visits import Visitor, check_nothing_hidden, printed_by_example, refused, served

SEED, FOLDER = 9_876_543_211, Path("club")
AGENTS = ("--opponents", "basic-v1", "--opponents", "heuristic-v1", "--partner", "random-v1")
STUDY = ("study", "--out", FOLDER, *AGENTS, "--decks", 3, "--labels", "=ann, <b>ob", "--seed", SEED)
FORMATS = Path(__file__).parents[2] / "data" / "formats"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch, no_rate_limit):
    monkeypatch.chdir(tmp_path)


def games(number):
    return list(read_records(FOLDER / f"guest-0{number}.jsonl"))


def played_study(guest_bot, decks, opponents, partner="basic-v1", guests=1):
    """A bot plays for every guest."""
    FOLDER.mkdir()
    study, bot = (
        Study(FOLDER, new_plan(Rules(), 1, decks, partner, opponents, numbered_labels(guests))),
        make(guest_bot),
    )
    study.create(bots := study.enter(study.plan.bots, allow_code=True))
    for guest in range(guests):
        live = GuestGames(study, guest, bots).open()
        live.save = lambda: None
        while not live.is_over:
            live.play(bot.act(live.deal.view(0))) if live.awaits_person else live.move_bots()
        live.file.save(live.records)
    return study


def test_guests_play_the_same_decks_blind_and_in_their_own_time():
    with served(*STUDY) as links:
        ann, bob = (Visitor(link).play(12) for link in links)
        assert ann.call("hint", ann.place) == ann.call("next-match", {"match": 1}) == 404 and ann.review(1) == 403
        assert not ann.news["reviews"]
    with served("study", "--out", FOLDER) as same:
        assert same == links
        ann.play()
        assert ann.news["reviews"] and ann.review(3) == 200 and bob.review(1) == 403
        assert not games(2)[-1].game.is_over
        bob.play()
    assert [record.game.deck for record in games(1)] == [record.game.deck for record in games(2)]
    assert all(first.players[1] != second.players[1] for first, second in zip(games(1), games(2), strict=True))
    for number, guest in enumerate((ann, bob), 1):
        assert check_nothing_hidden(guest.heard, [record.game for record in games(number)], SEED) > 50
        assert not [name for name in ("basic", "heuristic", "random-", "=ann", "<b>ob") if name in "".join(guest.heard)]
        assert {key for record in games(number) for key in record.info} == {"seed", "deck", "meanings", "seconds"}

    command("export", *sorted(FOLDER.glob("*.jsonl")), "--out", "games.npz")
    arrays = np.load("games.npz")
    np.testing.assert_array_equal(arrays["seconds"], np.where(arrays["seat"] == 0, 1.5, np.nan))
    assert "guest-02 1.5 seconds" in printed_by_example("study.md")

    rows = list(csv.DictReader(io.StringIO(command("study-report", FOLDER, "--format", "csv").output)))
    assert [row["row"] for row in rows] == ["group", "group", "difference", *["guest"] * 4]
    assert {row["guest"] for row in rows} == {"", "'=ann", "<b>ob"}
    met = [record.game for record in games(1) + games(2) if record.players[1] == "basic-v1"]
    assert float(rows[0]["margin"]) == pytest.approx(np.mean([deal.scores[0] - deal.scores[1] for deal in met]))
    judged = luck_free_margins(met, 0, {1: "basic-v1", 2: "random-v1", 3: "basic-v1"})
    assert float(rows[0]["luck_free"]) == pytest.approx(judged.mean())
    assert float(rows[2]["luck_free"]) == pytest.approx(float(rows[0]["luck_free"]) - float(rows[1]["luck_free"]))


def test_every_guest_and_every_deck_meets_each_opponent_equally():
    study = Study(FOLDER, new_plan(Rules(), 1, 12, "basic", ["a", "b", "c"], numbered_labels(6)))
    met = np.array([[study.opponent(guest, deck) for deck in range(12)] for guest in range(6)])
    assert all(set(Counter(row).values()) == {4} for row in met)
    assert all(set(Counter(column).values()) == {2} for column in met.T)


def test_against_a_black_box_the_luck_of_the_deal_is_still_removed():
    Path("bot.py").write_text("from belote_agents import make\nclass Bot:\n    act = make('heuristic-v1').act\n")
    study = played_study("heuristic-v1", 24, ["py:bot.py:Bot"], "heuristic-v1")
    Path("bot.py").write_text("raise SystemExit('The report ran it.')")
    (margins,) = study_margins(study, allow_code=False)
    assert margins.of_cards_alone and margins.luck_free.std() < margins.plain.std()
    low, high = over_guests_and_decks([margins.luck_free], 272)[1]
    assert low < 0 < high  # The four players are the same bot.


def test_a_partner_who_searches_is_judged_with_the_guest():
    study = played_study("basic-v1", 2, ["basic-v1"], "pimc-v1:worlds=1")
    (margins,) = study_margins(study, allow_code=False)
    np.testing.assert_allclose(margins.luck_free[0], luck_free_margins(study.games(0), (0, 2), "basic-v1"))


@pytest.mark.parametrize(("of_guests", "of_decks", "missing"), [(25, 0, 0), (0, 25, 0), (15, 15, 0.5), (0, 0, 0)])
def test_the_interval_covers_guests_and_decks(of_guests, of_decks, missing):
    luck, covered = np.random.default_rng(1), []
    for _ in range(300):
        table = luck.normal(0, of_guests, (10, 1)) + luck.normal(0, of_decks, 20) + 30 - luck.exponential(30, (10, 20))
        table[np.arange(20) >= np.where(luck.random((10, 1)) < missing, luck.integers(1, 20, (10, 1)), 20)] = np.nan
        low, high = over_guests_and_decks([table], 272)[1]
        covered.append(low < 0 < high)
        assert high - low < 100
    assert np.mean(covered) > 0.92


@pytest.mark.parametrize("guests", [2, 3])
def test_the_interval_covers_with_few_guests(guests):
    luck = np.random.default_rng(0)
    tables = (
        luck.normal(0, 25, (600, guests, 1)) + luck.normal(0, 8, (600, 1, 20)) + luck.normal(0, 25, (600, guests, 20))
    )
    assert np.mean([np.prod(over_guests_and_decks([table], 272)[1]) < 0 for table in tables]) >= 0.93


@pytest.mark.parametrize(("guests", "distinct", "rate"), [(1, 1, 0.1), (10, 10, 0.012), (10, 1, 0.1)])
def test_the_interval_covers_a_rare_costly_error_even_if_the_guests_are_alike(guests, distinct, rate):
    luck, shape = np.random.default_rng(0), (400, distinct, 20)
    tables = np.where(luck.random(shape) < rate, -272, luck.normal(0, 10, shape)).repeat(guests // distinct, axis=1)
    assert (
        np.mean([np.prod(over_guests_and_decks([table], 272)[1] + np.array(272 * rate)) < 0 for table in tables])
        >= 0.93
    )


@pytest.mark.parametrize("opponent", ["basic-v1", "pimc-v1:worlds=1"])
def test_a_deal_that_a_guest_leaves_counts(opponent):
    study = played_study("basic-v1", 2, [opponent])
    first, last = study.games(0)
    write_records(study.file(0), [first, GameRecord(last.position(2), last.players, last.info)], overwrite=True)
    (margins,) = study_margins(study, allow_code=False)
    assert margins.unfinished == 1 and np.isfinite([margins.plain, margins.luck_free]).all()
    assert "Unfinished deals count" in command("study-report", FOLDER).output


def test_a_difference_is_paired_and_one_deck_says_nothing():
    luck = np.random.default_rng(1)
    first = luck.normal(0, 40, (20, 1)) + luck.normal(0, 10, (20, 40))
    halves = np.add.outer(np.arange(20), np.arange(40)) % 2 == 0
    value, (low, high) = over_guests_and_decks(
        [np.where(halves, first + 9, np.nan), -np.where(halves, np.nan, first)], 272
    )
    assert 0 < low < 9 < high and value == pytest.approx(9, abs=3)
    assert over_guests_and_decks([first[:, :1]], 272)[1] == (-272, 272)


def test_the_stored_study_is_reported_with_its_conditions():
    shutil.copytree(FORMATS / "study-v1", FOLDER)
    output = " ".join(command("study-report", FOLDER, "--out", "report.json").output.split())
    assert "Unfinished deals count" in output
    group, *guests = json.loads(Path("report.json").read_text())
    assert (group["deals"], [guest["deals"] for guest in guests]) == (4, [2, 2])
    with pytest.raises(ValueError, match="already exists"):
        command("study-report", FOLDER, "--out", "report.json")
    with pytest.raises(ValueError, match="is an input"):
        command("study-report", FOLDER, "--out", FOLDER / "study.json", "--overwrite")
    (FOLDER / "guest-02.jsonl").write_text((FOLDER / "guest-01.jsonl").read_text().splitlines()[1])
    with pytest.raises(ValueError, match="not the one that this study deals"):
        command("study-report", FOLDER)


def test_a_study_goes_on_only_as_it_began():
    shutil.copy(FORMATS / "policy-v1.safetensors", "mine.safetensors")
    with served("study", "--out", FOLDER, "--guests", 2, "--opponents", "mine.safetensors", "--partner", "basic"):
        pass
    with pytest.raises(ValueError, match="has begun a deal yet"):
        command("study-report", FOLDER)
    for option in (("--guests", 1), ("--rules", "ffb"), ("--opponents", "basic"), ("--decks", 5)):
        with pytest.raises(ValueError, match=f"has {option[0]}"):
            refused("study", "--out", FOLDER, *option)
    with pytest.raises(ValueError, match="holds a study"):
        refused("table", "--out", FOLDER)
    shutil.copy(FORMATS / "policy-v2.safetensors", "mine.safetensors")
    with pytest.raises(ValueError, match="has changed since the study began"):
        refused("study", "--out", FOLDER)
    plan = FOLDER / "study.json"
    plan.write_text(json.dumps(json.loads(plan.read_text()) | {"partner": "py:bot.py:Bot"}))
    with pytest.raises(ValueError, match="--allow-code"):
        refused("study", "--out", FOLDER)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "how many --guests"),
        (("--guests", 3, "--labels", "a,b"), "a label for each"),
        (("--labels", "a,a"), "named twice"),
        (("--labels", "a,pretrained"), "named twice"),
        (("--labels", "a,,b"), "a line of text"),
        (("--guests", 1, "--decks", 0), "number of decks"),
        (("--guests", 1, "--opponents", "oracle"), "a study cannot seat it"),
    ],
)
def test_bad_options_write_nothing(options, message):
    with pytest.raises(ValueError, match=message):
        refused("study", "--out", FOLDER, *options)
    assert not list(Path().iterdir())
