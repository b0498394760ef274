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

from arena_bots import python
from belote_agents import head_to_head, make, tournament
from belote_agents.arena.running import chunks
from belote_agents.registry.contents import file_hash
from processes import not_on_windows
from sample_policies import small_policy

FORMATS = Path(__file__).parents[2] / "data" / "formats"
BOT = """
import helper

WEIGHTS = open("weights.npy", "rb").read()

class Bot:
    def files(self):
        return [helper.__file__, "weights.npy"]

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


def test_an_object_that_cannot_be_read_resumes_in_silence(caplog):
    def locked(seed):
        bot = Picks(0)
        bot.lock = threading.Lock()
        return bot

    first, again = (head_to_head(locked, "basic", deals=2, checkpoint="c") for _ in range(2))
    assert first == again and not caplog.text


def test_a_change_that_no_hash_sees_is_found_in_the_moves(monkeypatch):
    Path("bot.py").write_text(
        "import os\nclass Bot:\n    def act(self, view): return view.legal_actions()[int(os.environ['PICK'])]\n"
    )
    contest = partial(head_to_head, "py:bot.py:Bot", "basic", deals=4, checkpoint="c")
    monkeypatch.setenv("PICK", "0")
    result = contest()
    monkeypatch.setenv("PICK", "-1")
    with pytest.raises(ValueError, match="plays deck 0 with other moves"):
        contest()
    monkeypatch.setenv("PICK", "0")
    assert contest() == result


def test_a_bot_that_is_edited_during_a_contest_stops_it(bot_files, monkeypatch):
    def editing(pairing, start, *rest, play_chunk=chunks.play_chunk):
        if start:
            Path("helper.py").write_text("PICK = -1")
        return play_chunk(pairing, start, *rest)

    monkeypatch.setattr("belote_agents.arena.play.pairing.Pairing.chunk_size", 1)
    monkeypatch.setattr(chunks, "play_chunk", editing)
    with pytest.raises(ValueError, match=r"helper\.py changed during the contest"):
        head_to_head("py:mybot.py:Bot", "basic", deals=3)


@pytest.mark.parametrize("edited", ["mybot.py", "helper.py", "weights.npy"])
def test_an_edited_bot_is_refused_by_the_files_name(bot_files, edited):
    contest = partial(head_to_head, "py:mybot:Bot", "basic", deals=1, checkpoint="c", allow_code=True)
    assert set(contest().sha256) == {"py:mybot:Bot", "helper.py", "weights.npy"}
    with Path(edited).open("a") as file:
        file.write("\n")
    with pytest.raises(ValueError, match=f"changed since, in: .*{Path(edited).stem}"):
        contest()


@pytest.mark.parametrize(
    "spec",
    ["py:mybot.py:Bot", "basic+py:mybot:Bot", python("pass", "mybot.py", "helper.py", "-w=weights.npy")],
    ids=["file", "module", "command"],
)
def test_every_way_to_name_a_bot_finds_its_files(bot_files, spec):
    hashes = head_to_head(spec, "basic", deals=1).sha256.values()
    assert {file_hash(name) for name in ("mybot.py", "helper.py", "weights.npy")} <= set(hashes)
    assert "mybot" not in sys.modules


def test_an_object_may_list_its_files_too(bot_files):
    class Listing(Picks):
        def files(self):
            return [Path("weights.npy")]

    contest = partial(head_to_head, Listing(0), "basic", deals=1, checkpoint="c")
    assert contest().sha256 == {"weights.npy": file_hash("weights.npy")}
    np.save("weights.npy", np.ones(2))
    with pytest.raises(ValueError, match=r"changed since, in: weights\.npy"):
        contest()
    Path("weights.npy").unlink()
    with pytest.raises(ValueError, match="which is not a file"):
        contest()


def test_a_file_that_a_program_has_made_since_is_no_part_of_it(every_chunk_saved):
    contest = partial(
        head_to_head, python("print(file=open('trace.txt', 'a'))", "trace.txt"), "basic", deals=20, checkpoint="c"
    )
    with stopped_at_deck(10):
        contest()
    Path("trace.txt").write_text("more")
    assert contest().deals == 20


@pytest.mark.parametrize("role", ["partner", "bidder", "player"])
def test_a_shared_bots_weights_count_too(role):
    small_policy().save("shared.safetensors")
    contest = partial(head_to_head, "random", "basic", deals=2, checkpoint="c", **{role: "shared.safetensors"})
    contest()
    small_policy(hidden=(5,)).save("shared.safetensors")
    with pytest.raises(ValueError, match=r"changed since, in: shared\.safetensors"):
        contest()


@pytest.fixture
def every_chunk_saved(monkeypatch):
    monkeypatch.setattr("belote_agents.arena.play.pairing.Pairing.chunk_size", 10)
    monkeypatch.setattr("belote_agents.arena.running.ledger.SECONDS_BETWEEN_SAVES", 0)


@pytest.mark.parametrize(
    "damage",
    [
        lambda lines: [*lines[:2], lines[2].replace('"sums":[10,', '"sums":[11,'), *lines[3:]],
        lambda lines: [*lines[:2], *lines[3:]],
        lambda lines: [*lines[:2], *lines[1:]],
        lambda lines: [*lines[:-1], lines[-1][:40]],
    ],
    ids=["altered", "lost", "repeated", "torn"],
)
def test_a_damaged_save_is_played_again(every_chunk_saved, damage):
    contest = partial(head_to_head, "random", "basic", deals=40, checkpoint="c")
    whole, lines = contest(), Path("c").read_text().splitlines(keepends=True)
    assert damage(lines) != lines
    Path("c").write_text("".join(damage(lines)))
    assert contest() == whole


def test_a_damaged_header_is_refused_and_kept():
    head_to_head("random", "basic", deals=10, checkpoint="c")
    Path("c").write_text(damaged := Path("c").read_text().replace('"seed": 0', '"seed": 1'))
    with pytest.raises(ValueError, match="damaged"):
        head_to_head("random", "basic", deals=10, seed=1, checkpoint="c")
    assert Path("c").read_text() == damaged


def test_a_checkpoint_only_grows_and_by_the_work_alone(every_chunk_saved):
    bots = {f"b{number}": "random" for number in range(4)}
    with stopped_at_deck(10):
        tournament(bots, deals=20, checkpoint="c")
    begun = Path("c").read_text()
    assert tournament(bots, deals=20, checkpoint="c") == tournament(bots, deals=20)
    saves = Path("c").read_text().splitlines()[1:]
    assert Path("c").read_text().startswith(begun) and len(saves) == 20 and max(map(len, saves)) < 1000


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


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_the_stored_samples_resume(version):
    shutil.copy(FORMATS / f"checkpoint-v{version}.json", "c")
    header, *saves = map(json.loads, Path("c").read_text().splitlines())
    decks, total = (saves[0][1] if saves else header)["tallies"][0]["sums"][:2]
    assert (header["version"], decks) == (version, 4096)
    later = head_to_head("basic", "random", deals=5000, keep_margins=True).margins[4096:]
    for _ in range(2):  # The second time, it has been converted.
        assert head_to_head("basic", "random", deals=5000, checkpoint="c").margin == (total / 2 + sum(later)) / 5000


@not_on_windows("nobody can remove a file that is open")
def test_a_record_file_that_is_replaced_during_a_contest_stops_it(monkeypatch):
    def replacing(*arguments, play_chunk=chunks.play_chunk):
        Path("games.jsonl").unlink()
        Path("games.jsonl").write_text("theirs")
        return play_chunk(*arguments)

    monkeypatch.setattr(chunks, "play_chunk", replacing)
    with pytest.raises(ValueError, match="removed or replaced"):
        head_to_head("random", "basic", deals=2, record="games.jsonl")
    assert Path("games.jsonl").read_text() == "theirs"


def test_a_stored_contest_of_an_object_plays_only_the_decks_that_are_left():
    hands = set()

    class Stopper:
        def seed(self, _): ...

        def act(self, view):
            hands.add(view.opening_hand)
            return view.legal_actions()[0]

    shutil.copy(FORMATS.parent / "golden" / "contest.checkpoint", "c")
    assert head_to_head(Stopper, "random-v1", deals=170, seed=1, checkpoint="c").deals == 170
    assert 0 < len(hands) <= 4 * 70
