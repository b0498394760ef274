"""Whatever is saved comes back whole, and saving destroys nothing."""

import copy
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

from belote_agents import decision_rows, play_rows
from belote_env import Deal, GameRecord, Match, RecordError, read_records, record_arrays, seeded_deck, write_records

SAMPLE = Path(__file__).parents[2] / "data" / "formats" / "games-v2.jsonl"
FIRST, SECOND = ("a", "b", "c", "d"), ("a", "e", "c", "e")
DECKS = [seeded_deck(99, slot) for slot in range(4)]


def reread(record):
    return GameRecord.from_json(record.to_json())


@pytest.mark.parametrize("rules", ["ffb", "ffb-declarations", {"game": "contree", "target": 20_000}])
@pytest.mark.parametrize(
    "keep", [copy.copy, lambda m: pickle.loads(pickle.dumps(m)), lambda m: reread(GameRecord(m)).game]
)
def test_a_match_that_is_put_away_after_every_move_ends_as_one_that_is_not(rules, keep):
    chance, whole = random.Random(1), Match(5, rules, dealer=1, decks=DECKS, slot=3, episode=2)
    kept = whole.copy()
    while not whole.is_over and len(whole.deals) <= len(DECKS) + 1:
        action, before = chance.choice(whole.legal_actions()[:3]), kept
        kept = keep(kept)
        for match in (whole, kept):
            match.apply(action)
        assert (kept.deals, kept.totals, kept.held) == (whole.deals, whole.totals, whole.held)
        assert before.deals != kept.deals
    assert [list(deal.deck) for deal in kept.deals[:4]] == DECKS


def test_held_points_come_back():
    for seed in range(1000):
        match = Match(seed, "ffb")
        while len(match.deals) == 1:
            match.apply(match.legal_actions()[-1])
        if match.held:
            break
    kept = reread(GameRecord(match)).game
    assert kept.held == kept.deal.carried == match.held > 0


def test_each_move_keeps_its_player():
    record = GameRecord(deal := Deal.from_seed(1), SECOND).continued_by(FIRST)
    deal.apply("pass")
    assert record.continued_by(SECOND).continued_by(FIRST) == record == GameRecord(deal, FIRST)
    record = record.continued_by(SECOND)
    deal.apply("pass")
    assert [reread(record).players_at(action) for action in range(3)] == [FIRST, SECOND, SECOND]
    assert record.player_names == set("abcde")
    with pytest.raises(RecordError, match="substitution's action"):
        GameRecord.from_json(record.to_json().replace('"action": 1', '"action": 3'))


def test_the_stored_sample_opens():
    (record,) = read_records(SAMPLE)
    assert [record.players_at(7), record.players_at(2, deal=1), record.players_at(3, deal=1)] == [FIRST, FIRST, SECOND]
    for _ in range(5):
        record.game.apply("pass")
    assert list(record.game.deal.deck) == DECKS[2]


def test_info_comes_back_or_is_refused_before_anything_is_written(tmp_path):
    deal, path, deep = Deal.from_seed(1), tmp_path / "games.jsonl", []
    for _ in range(20):
        deep = [deep]
    for info, cause in (({1: 2}, "as text"), (deep, "nests"), (object(), "not JSON"), ("x" * 2**24, "longer than")):
        with pytest.raises(ValueError, match=cause):
            write_records(path, [GameRecord(deal, info={"mine": info})])
    write_records(path, [GameRecord(deal, info={"seed": np.int64(3), "odds": np.full(300_000, 0.25)})])
    assert next(read_records(path)).info == {"seed": 3, "odds": [0.25] * 300_000}


@pytest.mark.parametrize("name", ["games.jsonl", "games.jsonl.gz"])
def test_a_file_is_replaced_only_on_request_and_only_by_a_whole_one(tmp_path, name):
    path, deals = tmp_path / name, [Deal.from_seed(seed) for seed in range(3)]
    write_records(path, deals)
    for games, options in (
        ([deals[0], "no game"], {"overwrite": True}),
        (iter(()), {"overwrite": True}),
        (deals, {"overwrite": "false"}),
        (deals, {"overwrite": True, "append": True}),
    ):
        with pytest.raises(ValueError, match=r"holds a Deal|only once|True or False|not both"):
            write_records(path, games, **options)
    write_records(path, (record for record in read_records(path) if record.game != deals[1]), overwrite=True)
    assert [record.game for record in read_records(path)] == deals[::2] and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("name", "renamed"), [("a.jsonl", "a.gz"), ("a.gz", "a.jsonl")])
def test_a_renamed_file_can_be_added_to(tmp_path, name, renamed):
    write_records(tmp_path / name, [deal := Deal.from_seed(1)])
    write_records((tmp_path / name).rename(tmp_path / renamed), [deal], append=True)
    assert [record.game for record in read_records(tmp_path / renamed)] == [deal, deal]


def test_rows_and_arrays_name_whoever_made_each_move():
    deal = Deal.from_seed(1)
    record = GameRecord(deal, FIRST)
    while not deal.is_over:
        record = record.continued_by(SECOND) if len(deal.actions) == 9 else record
        deal.apply(deal.legal_actions()[-1])
    rows = decision_rows([record])
    assert all(row["bot"] == (FIRST if row["number"] < 9 else SECOND)[row["seat"]] for row in rows)
    assert len(record_arrays([record], player="e")["action"]) == sum(row["bot"] == "e" for row in rows) == 12
    assert play_rows([record])[0]["opponent"] == "b, then e"
