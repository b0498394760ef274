"""Arrays say what their margins are worth, whatever the order of the records."""

from pathlib import Path

import numpy as np
import pytest

from belote_env import Deal, Encoding, GameRecord, read_records, record_arrays
from belote_env.storage.imitation import export_arrays

FORMATS = Path(__file__).parents[2] / "data" / "formats"


def played(moves=99, rules="standard"):
    deal = Deal.from_seed(1, rules=rules)
    while not deal.is_over and len(deal.actions) < moves:
        deal.apply(deal.legal_actions()[-1])
    return deal


def test_forfeited_unfinished_and_cheated_games_are_marked():
    records = [
        GameRecord(played()),
        GameRecord(played(9), info={"forfeit": {"seat": 1}}),
        GameRecord(played(9)),
        GameRecord(played(), ("oracle (cheating)", "b", "c", "d")),
    ]
    arrays = record_arrays(records)
    games = {name: set(arrays["game"][arrays[name]]) for name in ("finished", "forfeited", "cheating")}
    assert games == {"finished": {0, 3}, "forfeited": {1}, "cheating": {3}}
    forfeit = arrays["forfeited"]
    assert np.array_equal(arrays["margin"][forfeit], np.where(arrays["seat"][forfeit] % 2, -272, 272))


def test_the_order_of_the_records_changes_only_the_order_of_the_rows(tmp_path):
    records = [GameRecord(played(rules=rules)) for rules in ("standard", "ffb-declarations", "ffb")]
    forwards, backwards = record_arrays(records), record_arrays(records[::-1])
    order = np.argsort(-backwards["game"], kind="stable")
    assert forwards["observation"].shape[1] == 704
    assert all(np.array_equal(forwards[name], backwards[name][order]) for name in forwards.keys() - {"game"})
    export_arrays(iter(records), tmp_path / "a.npz", Encoding())
    stored = np.load(tmp_path / "a.npz")
    assert all(np.array_equal(stored[name], array) for name, array in forwards.items())
    assert list(stored["rule_names"][stored["rules"]]) == [records[g].game.rules.to_json() for g in stored["game"]]


def test_thinking_times_are_exported_whatever_the_order_and_the_info(tmp_path):
    infos = [{}, {"seconds": [[1.5, None, 2]]}, {"seconds": "long"}, {"seconds": [[True, -1, "3", 10**400]]}]
    records = [GameRecord(played(4), info=info) for info in infos]
    expected = np.full(16, np.nan)
    expected[[4, 6]] = 1.5, 2
    export_arrays(records, tmp_path / "a.npz", Encoding())
    for arrays in (record_arrays(records), np.load(tmp_path / "a.npz")):
        np.testing.assert_array_equal(arrays["seconds"], expected)
    assert "seconds" not in record_arrays(records[2:])


@pytest.mark.parametrize("rules", ["standard", "contree"])
def test_a_deck_has_one_number_wherever_its_cards_were_dealt(rules):
    def deck_of(cards, dealer=3):
        (deal := Deal(cards, dealer, rules)).apply("pass")
        return int(record_arrays(deal)["deck"][0])

    cards = Deal.from_seed(1).deck
    assert deck_of(cards) == deck_of(cards, dealer=0) == deck_of([cards[1], cards[0], *cards[2:]]) < 10**15
    assert len({deck_of(Deal.from_seed(seed, slot).deck) for seed in range(10) for slot in range(10)}) == 100


def test_arrays_that_would_be_empty_by_mistake_are_refused():
    with pytest.raises(ValueError, match="only once"):
        record_arrays(iter(()))
    with pytest.raises(ValueError, match="Unknown player 'mine'"):
        record_arrays([GameRecord(played(), ("basic",) * 4)], player="mine")
    with pytest.raises(ValueError, match="mix the games classic and contree"):
        record_arrays([GameRecord(played(0, rules)) for rules in ("contree", "standard")])
    assert record_arrays([GameRecord(played(0))])["observation"].shape == (0, 512)


@pytest.mark.parametrize(("version", "columns"), [(1, 6), (2, 10), (3, 11)])
def test_the_stored_arrays_match_the_stored_games(version, columns):
    stored, arrays = (
        np.load(FORMATS / f"arrays-v{version}.npz"),
        record_arrays(read_records(FORMATS / "games-v1.jsonl")),
    )
    assert stored["version"] == version
    for name in list(arrays)[:columns]:
        assert np.array_equal(stored[name], arrays[name]) and stored[name].dtype == arrays[name].dtype
