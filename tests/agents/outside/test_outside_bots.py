import json
import pickle
import shutil
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena_bots
from arena_bots import notes, python, spec
from belote_agents import head_to_head, make, tournament
from belote_agents.outside import hosts, protocol
from belote_agents.outside.check import check_bot
from belote_agents.outside.command_lines import join_line
from belote_agents.outside.fault import BotFault
from belote_env import Deal, read_records
from belote_env.engine.classic.game import CLASSIC
from processes import descendants, eventually, is_running

EXAMPLE = f"cmd:{join_line(['node', Path(__file__).parents[3] / 'examples' / 'bot.js'])}"
GREETING = """import os, sys, time; input(); print('{"version": 1}', flush=True)\n"""


def flood(text, stream=1):
    return f"{GREETING}while True: os.write({stream}, {text!r} * 1000)"


@pytest.fixture
def shared_hosts(monkeypatch):
    """Starting the first takes a second."""
    monkeypatch.setattr(hosts.HOSTS, "stop", lambda: None)


@pytest.fixture
def log(tmp_path, monkeypatch):
    hosts.HOSTS.stop()  # Its children inherit the environment that it started with.
    monkeypatch.setenv("ARENA_LOG", str(tmp_path / "log"))
    return tmp_path / "log"


@pytest.mark.usefixtures("shared_hosts")
class TestPythonBots:
    def test_one_in_a_child_process_plays_as_it_does_in_this_one(self):
        hosted, local = (head_to_head(bot, "basic", deals=4) for bot in (spec("Chatty"), arena_bots.Highest))
        assert (hosted.ci95, hosted.bots[0].faults) == (local.ci95, {})
        assert isinstance(make("py:arena_bots:Highest"), arena_bots.Highest)

    def test_the_global_generator_is_seeded(self):
        first, again = (head_to_head(spec("GlobalDice"), "basic", deals=2) for _ in range(2))
        assert first == again

    @pytest.mark.parametrize("hosted", [True, False])
    @pytest.mark.parametrize(
        ("name", "kind"),
        [("Raises", "error"), ("Illegal", "illegal"), ("ReturnsNothing", "illegal"), ("Exits", "exit")],
    )
    def test_a_fault_forfeits_that_game_alone(self, tmp_path, hosted, name, kind):
        bot = spec(name) if hosted else getattr(arena_bots, name)
        result = head_to_head(bot, "basic", deals=3, record=tmp_path / "faulty.jsonl")
        head_to_head(arena_bots.Highest, "basic", deals=3, record=tmp_path / "sound.jsonl")
        margins = []
        for faulty, sound in zip(*(read_records(tmp_path / f"{f}.jsonl") for f in ("faulty", "sound")), strict=True):
            half, scores = sound.info["half"], sound.game.scores
            assert ("forfeit" in faulty.info) == (sound.game.turned // 8 == 1) == (faulty.game != sound.game)
            margins.append(-272 if "forfeit" in faulty.info else scores[half] - scores[1 - half])
        assert result.margin == sum(margins) / 6
        assert (result.bots[0].faults, result.bots[1].faults) == ({kind: 2}, {})
        assert "\x1b" not in str(result)

    def test_an_entry_point_names_a_bot(self, tmp_path, monkeypatch):
        (folder := tmp_path / "my_bots-1.0.dist-info").mkdir()
        (folder / "METADATA").write_text("Name: my-bots\nVersion: 1.0\n")
        (folder / "entry_points.txt").write_text("[belote_env.agents]\nhighest = arena_bots:Highest\n")
        monkeypatch.syspath_prepend(tmp_path)
        assert head_to_head("py:highest", arena_bots.Highest, deals=1).margin == 0
        with pytest.raises(ValueError, match="found: highest"):
            make("py:lowest")

    @pytest.mark.parametrize(
        ("bot", "message"),
        [(spec("Missing"), "defines no"), ("py:nowhere.py:Bot", "no file"), ("cmd:no-such-program", "Cannot run")],
    )
    def test_a_bot_that_cannot_be_loaded_stops_the_contest_at_once(self, bot, message):
        with pytest.raises(ValueError, match=message):
            head_to_head(bot, "basic")


def test_a_batch_with_one_bad_move_forfeits_only_that_game():
    class Batched(arena_bots.Illegal):
        def act_batch(self, views):
            return [32 if self.act(view) == "pass" else self.act(view) for view in views]

    batched, single = (head_to_head(bot, "basic", deals=8) for bot in (Batched, arena_bots.Illegal))
    assert (batched.ci95, batched.bots[0].faults) == (single.ci95, single.bots[0].faults)


def test_a_forfeit_is_as_bad_as_the_worst_real_result(tmp_path):
    head_to_head("random", "heuristic", deals=1500, record=tmp_path / "games.jsonl")
    scores = [json.loads(line)["scores"] for line in (tmp_path / "games.jsonl").read_text().splitlines()]
    assert head_to_head(python("pass"), "basic", deals=2).margin == -max(abs(a - b) for a, b in scores)
    lost = head_to_head(python("pass"), "basic", matches=2)
    assert (lost.win_rate, lost.margin) == (0, -1272)


@pytest.mark.parametrize(
    ("script", "faults"),
    [
        ("raise SystemExit(1)", {"startup": 3, "retired": 5}),
        (GREETING + "time.sleep(600)", {"timeout": 3, "retired": 5}),
        (flood(b"y\n", stream=2), {"timeout": 3, "retired": 5}),
        (GREETING, {"exit": 8}),
        (flood(b"y\n"), {"protocol": 8}),
        (flood(b"\n"), {"protocol": 8}),
        (flood(b"\0"), {"protocol": 8}),
        (flood(b'{"id": 0, "action": "pass"}\n'), {"protocol": 8}),
    ],
    ids=["fails", "sleeps", "logs", "exits", "babbles", "blank lines", "one endless line", "wrong id"],
)
def test_a_broken_program_forfeits_and_the_contest_ends(script, faults):
    result = head_to_head("basic", python(script), deals=4, seed=3, timeout=0.05 if "timeout" in faults else 10)
    assert (result.margin, result.bots[1].faults) == (272, faults)


def test_a_bot_cannot_remember_decks_across_seats_halves_or_pairings(log):
    tournament([spec("Rememberer"), "heuristic"], deals=3)
    seen = notes(log)
    seats = {(note["pid"], note["seat"]) for note in seen}
    assert len(seats) == len({pid for pid, _ in seats}) == 8
    assert not any(note["again"] for note in seen)
    assert max(note["known"] for note in seen) > 0  # It does remember what its own seat saw.
    assert eventually(lambda: not any(is_running(pid) for pid, _ in seats))


def test_no_process_outlives_a_contest_that_ends(tmp_path):
    script = (
        "import os, subprocess, sys\n"
        "child = subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(600)'])\n"
        f"with open(sys.argv[1], 'a') as pids: print(os.getpid(), child.pid, file=pids)\n{GREETING}child.wait()"
    )
    head_to_head(python(script, tmp_path / "pids"), "basic", deals=1, timeout=0.05)
    pids = (tmp_path / "pids").read_text().split()
    assert len(pids) >= 4 and eventually(lambda: not any(map(is_running, pids)))


@pytest.mark.slow
def test_hosts_that_are_spawned_play_the_same_and_leave_no_spare_behind(monkeypatch):
    spawned = hosts.SpawnedHosts()
    monkeypatch.setattr(hosts, "HOSTS", spawned)
    monkeypatch.setattr("belote_agents.arena.running.runner.HOSTS", spawned)
    monkeypatch.setattr(hosts, "usable_cores", lambda: 2)
    before = set(descendants(psutil.Process()))
    hosted, local = (
        head_to_head(bot, "basic", deals=2, partner="basic") for bot in (spec("Chatty"), arena_bots.Highest)
    )
    assert (hosted.ci95, hosted.bots[0].faults) == (local.ci95, {})
    assert eventually(lambda: not any(map(is_running, set(descendants(psutil.Process())) - before)))


def test_a_bot_is_sent_nothing_that_its_seat_cannot_see():
    deck = list(Deal.from_seed(1).deck)
    deals = Deal(deck), Deal(deck[:3] + deck[3:12][::-1] + deck[12:21] + deck[21:][::-1])
    assert deals[0].hands != deals[1].hands
    assert protocol.describe(deals[0].view(0)) == protocol.describe(deals[1].view(0))


@given(st.binary(max_size=8), st.integers(0, 25), st.integers(0, 8))
def test_a_damaged_reply_is_a_fault_or_a_legal_action(noise, start, length):
    line = b'{"id": 7, "action": "JH"}'
    try:
        action = protocol.read_action(
            protocol.read_reply(line[:start] + noise + line[start + length :]), 7, [12, 13], CLASSIC
        )
    except BotFault as fault:
        assert str(pickle.loads(pickle.dumps(fault))).isprintable()
    else:
        assert action in (12, 13)


@pytest.mark.parametrize("action", ["true", "1.5", "null", "[12]", "99", "-1", '"AS"'])
def test_odd_actions_are_illegal(action):
    with pytest.raises(BotFault, match="illegal"):
        protocol.read_action(protocol.read_reply(b'{"id": 1, "action": %s}' % action.encode()), 1, [1, 12], CLASSIC)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_example_program_passes_the_check():
    assert [finding.status for finding in check_bot(EXAMPLE, 4, 10)] == ["ok"] * 4


def test_the_check_explains_a_failure():
    *_, finding = check_bot(
        python(GREETING + "os.write(2, b'my log'); os.write(1, b'thinking\\n'); sys.stdin.read()"), 4, 10
    )
    assert finding.status == "FAILED" and "thinking" in finding.text and "my log" in finding.text
