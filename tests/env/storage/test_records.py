import gzip
import json
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import belote_env
from belote_env import Deal, Encoding, GameRecord, Match, RecordError, Views, read_records, record_arrays, write_records
from belote_env.storage.imitation import export_arrays
from belote_env.storage.records import MAX_RECORD_BYTES

SAMPLE = Path(__file__).parents[2] / "data" / "formats" / "games-v1.jsonl"
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)


def played(game, actions=10**6, seed=0):
    chance = random.Random(seed)
    for _ in range(actions):
        if game.is_over:
            break
        game.apply(chance.choice(game.legal_actions()))
    return game


def deal_fields():
    return json.loads(GameRecord(played(Deal.from_seed(1))).to_json())


def error_for(tmp_path, line):
    path = tmp_path / "games.jsonl"
    path.write_text(f"{json.dumps(deal_fields())}\n\n{line if isinstance(line, str) else json.dumps(line)}")
    reader = read_records(path)
    assert next(reader).game.is_over
    with pytest.raises(RecordError, match="line 3") as caught:
        next(reader)
    return str(caught.value)


@pytest.mark.parametrize("name", ["games.jsonl", "games.jsonl.gz"])
def test_finished_and_unfinished_games_come_back_exactly(tmp_path, name):
    games = [
        played(Deal.from_seed(1)),
        played(Deal(belote_env.seeded_deck(2), 1, {"tie": "litige"}, totals=(500, 20), carried=81), 9),
        played(Match(3, "ffb")),
        played(Match(4, slot=2), 50),
    ]
    records = [GameRecord(game, ("Zoé", "b\n", "=c", "d"), {"note": [1]}) for game in games]
    assert write_records(tmp_path / name, records[:1]) + write_records(tmp_path / name, records[1:], append=True) == 4
    read = list(read_records(tmp_path / name))
    assert [(r.deals, r.players, r.info) for r in read] == [(r.deals, r.players, r.info) for r in records]
    assert played(read[3].game).deals == played(games[3]).deals  # The match goes on with the same decks.
    with pytest.raises(FileExistsError):
        write_records(tmp_path / name, games)


def test_a_record_gives_a_starting_position():
    record = GameRecord(played(Match(3)))
    position = record.position(7, deal=2)
    assert position.actions == record.deals[2].actions[:7]
    assert position.totals == record.deals[2].totals != (0, 0)
    with pytest.raises(ValueError, match="number of actions"):
        record.position(99)


def test_the_stored_sample_opens():
    deal, unfinished, match = read_records(SAMPLE)
    assert (deal.game.scores, unfinished.game.is_over, match.game.is_over) == ((22, 140), False, True)


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: b"\r\n" + data.replace(b"\n", b"\r\n \r\n"),
        lambda data: data.replace(b"\n", b"\r").replace(b'"version": 1', b'"version": 1.0'),
        bytes.upper,
        bytes.lower,
        bytes.rstrip,
        gzip.compress,
    ],
)
def test_files_are_read_as_people_save_them(tmp_path, resave):
    path = tmp_path / "games.jsonl"
    path.write_bytes(resave(SAMPLE.read_bytes()).replace(b"TRUE", b"true").replace(b"FALSE", b"false"))
    assert [record.deals for record in read_records(path)] == [record.deals for record in read_records(SAMPLE)]


def test_bad_records_are_reported_with_their_line_and_action(tmp_path):
    fields = deal_fields()
    actions = fields["actions"].split()
    repeated = " ".join([*actions[:12], actions[11], *actions[13:]])
    assert f"action 13 ('{actions[11]}')" in error_for(tmp_path, fields | {"actions": repeated})
    assert "action 21 is missing" in error_for(tmp_path, fields | {"actions": actions[:20]})
    assert "replaying the game gives" in error_for(tmp_path, fields | {"scores": [1, 1]})
    assert "Did you mean 'rules'" in error_for(tmp_path, fields | {"rule": "ffb"})
    assert "Upgrade" in error_for(tmp_path, fields | {"version": 3})
    line = json.dumps(fields)
    assert "after action 5" in error_for(tmp_path, line[: line.index(fields["actions"]) + len(" ".join(actions[:5]))])
    match = json.loads(GameRecord(played(Match(3))).to_json())
    del match["deals"][1]
    assert 'deal 2: "dealer"' in error_for(tmp_path, match)


def test_limits_are_enforced(tmp_path):
    assert "longer than the limit" in error_for(tmp_path, "x" * (MAX_RECORD_BYTES + 10))
    assert "nests deeper" in error_for(tmp_path, "[" * 100_000)
    assert "not JSON" in error_for(tmp_path, "[]" * 20 + '"' + '\\"' * 400_000)
    assert GameRecord.from_json(json.dumps(deal_fields() | {"info": {"text": "[" * 50}})).info == {"text": "[" * 50}


def test_a_cut_gzip_file_is_reported(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(SAMPLE.read_bytes())[:-30])
    with pytest.raises(RecordError, match="cut short"):
        list(read_records(tmp_path / "cut.gz"))


@given(st.data())
def test_damaged_bytes_are_refused_or_leave_a_legal_game(data):
    line = bytearray(data.draw(st.sampled_from(SAMPLE.read_bytes().splitlines())))
    start = data.draw(st.integers(0, len(line) - 1))
    line[start : start + data.draw(st.integers(0, 6))] = data.draw(st.binary(max_size=4))
    try:
        record = GameRecord.from_json(bytes(line))
    except RecordError:
        return
    assert GameRecord.from_json(record.to_json()).deals == record.deals


@settings(max_examples=20)
@given(JSON_VALUES)
def test_any_value_in_any_field_is_refused_or_read(value):
    for line in SAMPLE.read_text().splitlines():
        fields = json.loads(line)
        changes = [{key: value} for key in [*fields, "totals", "carried"]]
        changes += [{"deals": [first | {key: value}]} for first in fields.get("deals", [])[:1] for key in first]
        for change in changes:
            try:
                record = GameRecord.from_json(json.dumps(fields | change))
            except RecordError:
                continue
            assert record.deals


@pytest.mark.parametrize("suit_order", ["absolute", "trump_first", "sorted"])
def test_exported_arrays_replay_in_the_environment(suit_order):
    deal = played(Deal.from_seed(1))
    arrays = record_arrays([GameRecord(deal)], Encoding(suit_order=suit_order))
    env = belote_env.env(suit_order=suit_order)
    env.reset(options={"deck": deal.deck, "dealer": deal.dealer})
    for row, action in enumerate(arrays["action"]):
        seen, seat = env.last()[0], arrays["seat"][row]
        assert env.agent_selection == f"player_{seat}"
        assert np.array_equal(seen["observation"], arrays["observation"][row])
        assert np.array_equal(seen["action_mask"], arrays["action_mask"][row])
        env.step(action)
    assert round(env.rewards[f"player_{seat}"] * 162) == arrays["margin"][-1] != 0


def test_the_export_file_holds_the_same_arrays(tmp_path):
    records = [GameRecord(played(Deal.from_seed(0, slot), 3), ("a", "b", "a", "b")) for slot in range(300)]
    rows = export_arrays(records, tmp_path / "a.npz", Encoding(), "a")
    stored, expected = np.load(tmp_path / "a.npz"), record_arrays(records, player="a")
    assert rows == 450 and set(stored["seat"]) == {0, 2} and stored["format"] == "belote-arrays"
    assert all(np.array_equal(stored[name], array) for name, array in expected.items())
    with pytest.raises(ValueError, match="Choose from: a, b"):
        export_arrays(records, tmp_path / "c.npz", Encoding(), "c")
    assert [path.name for path in tmp_path.iterdir()] == ["a.npz"]


def test_a_lone_game_in_place_of_records_is_refused_and_leaves_no_file(tmp_path):
    with pytest.raises(ValueError, match=r"\[game\]"):
        write_records(tmp_path / "games.jsonl", Deal.from_seed(1))
    assert not list(tmp_path.iterdir())


def test_nothing_comes_back_empty_or_partial_in_silence(tmp_path):
    deal = Deal.from_seed(1)
    deal.apply("pass")
    named = [GameRecord(deal, ("heuristic",) * 4)]
    with pytest.raises(ValueError, match="Did you mean 'heuristic'"):
        record_arrays(named, player="Heuristic")
    for call, message in [
        (lambda: record_arrays([*named, GameRecord(deal)], player="heuristic"), "1 records name no players"),
        (lambda: record_arrays([*named, GameRecord(deal, ("heuristic-v1",) * 4)], player="heuristic"), "heuristic-v1"),
    ]:
        with pytest.warns(UserWarning, match=message):
            call()


def test_one_thing_is_not_taken_for_a_collection_nor_an_iterator_for_nothing(tmp_path):
    deal = Deal.from_seed(1)
    assert len(Views(deal.view(deal.to_act) for _ in range(2))) == 2
    for call in (
        lambda: write_records(tmp_path / "games.jsonl", "text"),
        lambda: Views(deal.view(deal.to_act)),
        lambda: Match(decks="7S 8S"),
    ):
        with pytest.raises(ValueError, match=r"Write \[\w+\] for one"):
            call()
