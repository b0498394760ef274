import json
import os
import subprocess
import sys
import tracemalloc
from functools import partial
from pathlib import Path

import pytest

from arena_bots import KillsItsWorker, python
from belote_agents import head_to_head, tournament
from belote_agents.arena.running import chunks
from belote_agents.arena.running.cluster import local_instance
from sample_policies import small_policy


def test_workers_give_the_same_result_and_records(tmp_path):
    small_policy().save(tmp_path / "policy.safetensors")
    bots = ["random", tmp_path / "policy.safetensors", python("raise SystemExit(1)")]
    alone, shared = (tournament(bots, deals=60, workers=n, record=tmp_path / f"{n}.jsonl") for n in (1, 2))
    assert alone == shared and alone.bots[2].faults["retired"]
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()


@pytest.mark.parametrize("name", ["games.jsonl", "games.jsonl.gz"])
def test_a_stopped_contest_resumes_without_repeating_work(tmp_path, monkeypatch, name):
    monkeypatch.setattr("belote_agents.arena.play.pairing.Pairing.chunk_size", 10)
    contest = partial(tournament, ["random", "heuristic"], deals=25)
    files = {"record": tmp_path / name, "checkpoint": tmp_path / "work"}
    expected, starts, play_chunk = contest(record=tmp_path / f"whole-{name}"), [], chunks.play_chunk

    def stop_once(pairing, start, *rest):
        starts.append(start)
        if len(starts) == 5:
            raise KeyboardInterrupt
        return play_chunk(pairing, start, *rest)

    monkeypatch.setattr(chunks, "play_chunk", stop_once)
    with pytest.raises(KeyboardInterrupt):
        contest(**files)
    with files["record"].open("ab") as file:
        file.write(b'{"half a li')
    with pytest.raises(ValueError, match="differs in: seed"):
        contest(seed=1, **files)
    assert contest(**files) == expected
    assert starts == [0, 10, 20, 0, 10, 10, 20, 0, 10, 20]
    assert files["record"].read_bytes() == (tmp_path / f"whole-{name}").read_bytes()


def test_a_file_that_is_not_a_checkpoint_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("{}")
    with pytest.raises(ValueError, match="Cannot resume"):
        head_to_head("basic", "basic", checkpoint=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "{}"


def test_memory_does_not_grow_with_the_number_of_deals():
    peaks = []
    for deals in (10, 10_000, 50_000):
        tracemalloc.start()
        head_to_head("basic", "random", deals=deals)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.03 * peaks[1]


@pytest.mark.slow
def test_a_killed_worker_is_reported_and_the_contest_resumes(tmp_path):
    contest = partial(head_to_head, partial(KillsItsWorker, tmp_path / "killed"), "basic", deals=120)
    with pytest.raises(OSError, match="worker process died"):
        contest(workers=2, checkpoint=tmp_path / "work")
    assert contest(workers=2, checkpoint=tmp_path / "work") == contest()


@pytest.mark.slow
def test_ray_gives_the_local_result_although_a_worker_is_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=os.pathsep)
    pytest.importorskip("ray")
    small_policy().save(policy := tmp_path / "policy.safetensors")

    def bots():
        yield policy
        policy.rename(tmp_path / "hidden")  # From here on, the workers can only have been sent it.
        yield partial(KillsItsWorker, tmp_path / "killed")

    on_ray = tournament(bots(), deals=120, ray="local")
    assert (tmp_path / "killed").exists()
    (tmp_path / "hidden").rename(policy)
    assert on_ray == tournament(bots(), deals=120)


@pytest.mark.slow
def test_the_command_joins_a_running_cluster():
    pytest.importorskip("ray")
    with local_instance() as address:
        assert address.startswith("127.0.0.1:")
        command = [sys.executable, "-m", "belote_app", "arena", "random", "basic", "--deals", "9000", "--json"]
        printed = subprocess.run([*command, "--ray", address], capture_output=True, check=True).stdout
    assert tuple(json.loads(printed)["ci95"]) == head_to_head("random", "basic", deals=9000).ci95
