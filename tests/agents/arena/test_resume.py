"""A resume continues the same contest or refuses, and never destroys what it did not write."""

import json
import shutil
import sys
import threading
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from belote_agents import head_to_head, make
from belote_agents.arena.running import chunks
from belote_agents.registry.contents import file_hashes
from sample_policies import small_policy

FORMATS = Path(__file__).parents[2] / "data" / "formats"
BOT = """
import helper

WEIGHTS = "weights.npy"

class Bot:
    def act(self, view):
        return view.legal_actions()[helper.PICK]
"""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def bot_files():
    Path("mybot.py").write_text(BOT)
    Path("helper.py").write_text("PICK = 0")
    np.save("weights.npy", np.zeros(2))


@contextmanager
def stopped_at_deck(deck):
    play_chunk = chunks.play_chunk

    def stop(pairing, start, *rest):
        if start == deck:
            raise KeyboardInterrupt
        return play_chunk(pairing, start, *rest)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(chunks, "play_chunk", stop)
        yield


class Picks:
    def __init__(self, index):
        self.weights = np.array([index])

    def act(self, view):
        return view.legal_actions()[self.weights[0]]


def with_class_attribute(index):
    class Bot:
        PICK = index

        def act(self, view):
            return view.legal_actions()[self.PICK]

    return Bot


def with_closure(setting):
    return lambda seed: Picks(setting["index"] if isinstance(setting, dict) else setting)


@pytest.mark.parametrize(
    "pair",
    [
        lambda: (make("random"), make("heuristic")),
        lambda: (Picks(0), Picks(-1)),
        lambda: (partial(lambda index, seed: Picks(index), 0), partial(lambda index, seed: Picks(index), -1)),
        lambda: (lambda seed: Picks(0), lambda seed: Picks(-1)),
        lambda: (with_class_attribute(0), with_class_attribute(-1)),
        lambda: (with_closure(0), with_closure(-1)),
        lambda: (with_closure({"index": 0}), with_closure({"index": -1})),
    ],
    ids=["built-in objects", "weights", "bound arguments", "code", "class attribute", "closure", "closed table"],
)
def test_another_object_under_the_same_name_is_refused(pair):
    first, second = pair()
    result = head_to_head(first, "basic", deals=4, checkpoint="c")
    assert head_to_head(pair()[0], "basic", deals=4, checkpoint="c") == result
    with pytest.raises(ValueError, match="has changed since"):
        head_to_head(second, "basic", deals=4, checkpoint="c")


def test_an_object_that_cannot_be_read_resumes_with_a_warning(caplog):
    def locked(seed):
        bot = Picks(0)
        bot.lock = threading.Lock()
        return bot

    for _ in range(2):
        head_to_head(locked, "basic", deals=2, checkpoint="c")
    assert "cannot tell whether" in caplog.text


@pytest.mark.parametrize("edited", ["mybot.py", "helper.py", "weights.npy"])
def test_an_edited_bot_is_refused_by_the_files_name(bot_files, edited):
    contest = partial(head_to_head, "py:mybot:Bot", "basic", deals=1, checkpoint="c", allow_code=True)
    assert set(contest().sha256) == {"py:mybot:Bot", "helper.py", "weights.npy"}
    with Path(edited).open("a") as file:
        file.write("\n")
    with pytest.raises(ValueError, match=f"changed since, in: .*{Path(edited).stem}"):
        contest()


@pytest.mark.parametrize(
    "spec", ["py:mybot.py:Bot", "cmd:python mybot.py", "cmd:python -m mybot", "basic+py:mybot:Bot"]
)
def test_every_way_to_name_a_bot_finds_its_files(bot_files, spec):
    assert len(file_hashes(spec)) == 3 and "mybot" not in sys.modules


@pytest.mark.parametrize("role", ["partner", "bidder", "player"])
def test_a_shared_bots_weights_count_too(role):
    small_policy().save("shared.safetensors")
    contest = partial(head_to_head, "random", "basic", deals=2, checkpoint="c", **{role: "shared.safetensors"})
    contest()
    small_policy(hidden=(5,)).save("shared.safetensors")
    with pytest.raises(ValueError, match=r"shared\.safetensors has changed"):
        contest()


def test_an_altered_total_is_refused():
    head_to_head("random", "basic", deals=10, checkpoint="c")
    stored = json.loads(Path("c").read_text())
    stored["tallies"][0]["sums"][1] ^= 1
    Path("c").write_text(json.dumps(stored))
    with pytest.raises(ValueError, match="damaged"):
        head_to_head("random", "basic", deals=10, checkpoint="c")


@pytest.mark.parametrize("name", ["games.jsonl", "games.jsonl.gz"])
def test_another_contests_records_are_left_whole(monkeypatch, name):
    monkeypatch.setattr("belote_agents.arena.play.pairing.Pairing.chunk_size", 10)
    contest = partial(head_to_head, "random", "basic", deals=30, record=name, checkpoint="c")
    with stopped_at_deck(10):
        contest()
    Path(name).unlink()
    head_to_head("heuristic", "basic", deals=60, record=name)
    theirs = Path(name).read_bytes()
    with pytest.raises(ValueError, match="holds other records"):
        contest()
    assert Path(name).read_bytes() == theirs


def test_records_that_were_added_after_the_stop_are_set_aside(monkeypatch):
    monkeypatch.setattr("belote_agents.arena.play.pairing.Pairing.chunk_size", 10)
    contest = partial(head_to_head, "random", "basic", deals=20, record="games.jsonl", checkpoint="c")
    with stopped_at_deck(10):
        contest()
    with Path("games.jsonl").open("a") as file:
        file.write("mine\n")
    contest()
    assert Path("games.jsonl.uncounted-1").read_text() == "mine\n"
    assert len(Path("games.jsonl").read_text().splitlines()) == 40


@pytest.mark.parametrize("version", [1, 2])
def test_the_stored_samples_resume(version):
    shutil.copy(FORMATS / f"checkpoint-v{version}.json", "c")
    stored = json.loads(Path("c").read_text())
    assert (stored["version"], stored["tallies"][0]["sums"][0]) == (version, 4096)
    assert head_to_head("basic", "random", deals=5000, checkpoint="c") == head_to_head("basic", "random", deals=5000)


def test_settings_and_packages_count_as_part_of_a_bot_but_its_own_output_does_not():
    Path("pkg").mkdir()
    for name in ("pkg/__init__.py", "pkg/core.py", "settings.json", "w.npy"):
        Path(name).touch()
    Path("reads.py").write_text("from pkg.core import x\nopen('settings.json')")
    Path("writes.py").write_text("open('settings.json', 'w')")
    assert set(file_hashes("py:reads:Bot")) == {"py:reads:Bot", "pkg/__init__.py", "pkg/core.py", "settings.json"}
    assert len(file_hashes("py:writes:Bot")) == len(file_hashes("cmd:node --weights=w.npy")) == 1


def test_a_record_file_that_is_replaced_during_a_contest_stops_it(monkeypatch):
    def replacing(*arguments, play_chunk=chunks.play_chunk):
        Path("games.jsonl").unlink()
        Path("games.jsonl").write_text("theirs")
        return play_chunk(*arguments)

    monkeypatch.setattr(chunks, "play_chunk", replacing)
    with pytest.raises(ValueError, match="removed or replaced"):
        head_to_head("random", "basic", deals=2, record="games.jsonl")
    assert Path("games.jsonl").read_text() == "theirs"
