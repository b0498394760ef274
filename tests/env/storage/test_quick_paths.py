"""The quick ways to read and export records give what the plain ones do."""

import gzip
import random

import pytest

from belote_env import Deal, Encoding, GameRecord, Match, RecordError, Views, read_records, record_arrays
from belote_env.game.deal import positions

RULES = ("standard", "ffb-declarations", "contree,no_trump=true")


def played(game, moves=1000):
    draw = random.Random(moves)
    for _ in range(moves):
        if not game.is_over:
            game.apply(draw.choice(game.legal_actions()))
    return game


def lines_under(rules):
    deals = [played(Deal.from_seed(3, slot, rules=rules), moves) for slot, moves in enumerate((0, 2, 17, 90, 91))]
    tables = [(), ("a", "b", "a", 'é, "dealer": 1'), ("a",) * 4]
    infos = [{}, {"seed": 1, "Forfeit": {"seat": [2.5]}}, {"info": {"dealer": 0}}]
    return [GameRecord(deal, tables[at % 3], infos[at // 2]).to_json() for at, deal in enumerate(deals)]


def test_lines_as_they_are_written_are_read_in_a_batch(tmp_path, monkeypatch):
    lines = [line for rules in RULES for line in lines_under(rules)] * 30
    (tmp_path / "games").write_text("\n".join(lines))
    expected = list(map(GameRecord.from_json, lines))
    monkeypatch.delattr(GameRecord, "from_json")
    assert list(read_records(tmp_path / "games")) == expected


@pytest.mark.parametrize("rules", RULES)
def test_a_changed_line_gives_the_record_or_the_error_that_it_gives_alone(rules, tmp_path):
    draw, lines, path, refused = random.Random(0), lines_under(rules), tmp_path / "games", 0
    pieces = ["", *' 1"}{,é', "7S", "pass", ', "info": {}', ', "dealer": 1', ', "totals": [1, 0]']
    for _ in range(200):
        line = draw.choice(lines)
        at = draw.choice([at for at, mark in enumerate(line) if not mark.isalpha()])
        line = line[:at] + draw.choice(pieces) + line[at + draw.choice((0, 0, 1, 3)) :]
        path.write_text(f"{lines[3]}\n{line}\n", encoding="utf-8")
        records = read_records(path)
        assert next(records).to_json() == lines[3]
        try:
            expected = GameRecord.from_json(f"{line}\n")
        except RecordError as error:
            refused += 1
            with pytest.raises(RecordError) as caught:
                next(records)
            assert str(caught.value) == f"{path}, line 2: {error}"
        else:
            assert next(records) == expected
    assert 50 < refused < 195


def test_the_records_before_damage_to_a_gzipped_file_are_still_given(tmp_path):
    (tmp_path / "games").write_bytes(gzip.compress(f"{lines_under('standard')[3]}\n".encode() * 100)[:-6])
    read = []
    with pytest.raises(RecordError, match="line 101: the compressed data is cut short"):
        read.extend(read_records(tmp_path / "games"))
    assert len(read) == 100


@pytest.mark.parametrize("rules", RULES)
def test_arrays_hold_each_position_as_it_stood(rules):
    match = played(Match(5, rules), 150)
    steps = [step for deal in match.deals for step in zip(positions(deal), deal.actions, strict=False)]
    views, arrays = Views([deal.view(deal.to_act) for deal, _ in steps]), record_arrays(match, Encoding("history"))
    observations, masks = views.encode(Encoding("history", game=match.rules.game))
    assert (arrays["observation"] == observations).all() and (arrays["action_mask"] == masks).all()
    assert arrays["action"].tolist() == [action for _, action in steps]
