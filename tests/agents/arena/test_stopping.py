import json
import threading

import numpy as np
import pytest

from arena_bots import send_half_a_chunk
from belote_agents import head_to_head, load_result
from belote_agents.arena.results.statistics import mean_interval, sequence_factor
from belote_agents.arena.running import ledger, progress, workers
from belote_env import read_records
from page_samples import command
from processes import eventually, not_on_windows

PAIR = "heuristic-v1", "basic-v1"


def test_the_sequence_holds_at_every_count_at_once_and_wastes_little():
    samples, counts = np.random.default_rng(0).normal(size=(2000, 2000)), np.arange(1, 2001)
    means = samples.cumsum(axis=1) / counts
    errors = np.sqrt(((samples**2).cumsum(axis=1) / counts - means**2)[:, 1:] / counts[:-1])
    ever_missed = (abs(means[:, 1:]) > errors * list(map(sequence_factor, counts[1:].tolist()))).any(axis=1)
    assert 0.02 < ever_missed.mean() <= 0.05


def test_a_bot_that_gains_a_little_and_seldom_loses_it_all_is_not_called_better():
    random = np.random.default_rng(0)
    contests = random.normal(4, 6, (200, 600)) - 200 * (random.random((200, 600)) < 0.02)

    def is_decided(margins):
        low, high = mean_interval(margins, len(margins), margins @ margins, 272, sequential=True)
        return low > 0 or high < 0

    assert np.mean([any(is_decided(each[:decks]) for decks in range(20, 601, 20)) for each in contests]) <= 0.05


def test_it_stops_once_the_sign_is_known(tmp_path):
    result = head_to_head(*PAIR, deals=20_000, until="decided", record=tmp_path / "games.jsonl")
    fixed = head_to_head(*PAIR, deals=result.deals)
    assert result.deals < 1000
    assert (result.margin, result.bots) == (fixed.margin, fixed.bots)
    assert 0 < result.ci95[0] < fixed.ci95[0]
    assert len(list(read_records(tmp_path / "games.jsonl"))) == 2 * result.deals
    assert head_to_head(*PAIR[::-1], deals=20_000, until="decided").deals == result.deals


def test_it_stops_at_a_half_width():
    result = head_to_head(*PAIR, deals=10**9, until=3)
    assert 2.8 < result.ci95[1] - result.margin <= 3
    assert result.stop.reached


@pytest.mark.parametrize("bot", ["basic-v1", "random-v1"])
def test_equal_bots_play_to_the_cap(bot):
    result = head_to_head(bot, bot, deals=333, until="decided")
    assert (result.deals, result.stop.reached) == (333, False)
    assert "at its cap of 333 duplicate deals, before the sign" in result.conditions[0]


def test_the_win_rate_of_matches_is_valid_at_the_stop_too():
    result = head_to_head(*PAIR, matches=5000, until="decided")
    assert result.deals < 500
    assert result.win_rate_ci95[0] < head_to_head(*PAIR, matches=result.deals).win_rate_ci95[0]


def test_the_luck_free_interval_decides():
    result = head_to_head(*PAIR, deals=20_000, until="decided", remove_luck=True, reference="heuristic-v1")
    assert result.ci95[0] < 0 < result.luck_free.ci95[0]


@pytest.mark.slow
def test_workers_do_not_move_the_stop():
    options = {"deals": 20_000, "until": 5.0, "remove_luck": True, "reference": "heuristic-v1"}
    assert head_to_head(*PAIR, **options, workers=2) == head_to_head(*PAIR, **options)


@pytest.mark.slow
@not_on_windows("its pipes carry whole messages")
def test_stopping_does_not_wait_for_a_chunk_that_is_half_sent(tmp_path, monkeypatch):
    def stop_early():
        with workers.in_processes(2, []) as pool:
            pool.submit(tmp_path / "sent")
            eventually((tmp_path / "sent").exists)

    monkeypatch.setattr(workers, "play", send_half_a_chunk)
    (contest := threading.Thread(target=stop_early, daemon=True)).start()
    contest.join(90)
    assert (tmp_path / "sent").exists()
    assert not contest.is_alive()


def test_a_resumed_contest_stops_at_the_same_deck(tmp_path, monkeypatch):
    options = {"deals": 20_000, "until": 12.0, "remove_luck": True, "reference": "heuristic-v1"}
    whole, add, checkpoint = head_to_head(*PAIR, **options), ledger.Ledger.add, tmp_path / "saved"

    def interrupted(self, *chunk):
        add(self, *chunk)
        if self.tallies[0].decks == 30:
            raise KeyboardInterrupt

    monkeypatch.setattr(ledger.Ledger, "add", interrupted)
    with pytest.raises(KeyboardInterrupt):
        head_to_head(*PAIR, **options, checkpoint=checkpoint)
    for change, name in ({"until": 2.0}, "until"), ({"reference": "basic-v1"}, "luck removal"):
        with pytest.raises(ValueError, match=f"differs in: {name}"):
            head_to_head(*PAIR, **options | change, checkpoint=checkpoint)
    for _ in range(2):  # The second time, it has already stopped.
        assert head_to_head(*PAIR, **options, checkpoint=checkpoint) == whole


@pytest.mark.parametrize("until", [0, -1, True, float("nan"), float("inf"), "soon", "1.0"])
def test_a_bad_rule_is_explained(until):
    with pytest.raises(ValueError, match="until is 'decided', or"):
        head_to_head(*PAIR, until=until)


def test_progress_shows_the_margin_so_far(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    result = head_to_head(*PAIR, deals=20_000, until="decided", progress=True)
    assert f"margin {result.margin:+.1f} ± " in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize(("typed", "until"), [("Decided", "decided"), ("7,5", 7.5)])
def test_the_flag_and_every_format(typed, until, tmp_path):
    command("arena", *PAIR, "--deals", "20k", "--until", typed, "--out", tmp_path / "result.json")
    assert json.loads((tmp_path / "result.json").read_text())["stop"] == {
        "until": until,
        "cap": 20_000,
        "reached": True,
    }
    result = load_result(tmp_path / "result.json")
    for text in (str(result), result.to_csv(), result.to_markdown(), result.to_latex()):
        assert "It stopped once" in text
