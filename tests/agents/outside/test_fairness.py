"""An outside bot is itself and no other, repeats with its seed, and pays only for its own time."""

import sys
from pathlib import Path

import pytest

from belote_agents import head_to_head, make
from belote_agents.outside.command_lines import join_line
from belote_agents.protocol.loading import load_object
from belote_env import Deal

PROGRAM = """
import json, os, random, signal, subprocess, sys, time
{start}
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps(dict(version=1)), flush=True)
    elif message["type"] == "act":
        {move}
        action = random.Random(message["seed"]).choice(message["legal"])
        print(json.dumps(dict(id=message["id"], action=action)), flush=True)
"""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def program(start="", move="pass"):
    Path("program.py").write_text(PROGRAM.format(start=start, move=move))
    return f"cmd:{join_line([sys.executable, '-S', 'program.py'])}"


def test_two_versions_each_get_their_own_helper():
    for version, pick in (("old", 0), ("new", -1)):
        Path(version).mkdir()
        Path(version, "choices.py").write_text(f"PICK = {pick}")
        Path(version, "bot.py").write_text(
            "class Bot:\n    def act(self, view):\n        import choices\n"
            "        return view.legal_actions()[choices.PICK]\n"
        )
    view, specs = Deal.from_seed(1).view(0), ("py:old/bot.py:Bot", "py:new/bot.py:Bot")
    assert [make(spec).act(view) for spec in specs] == view.legal_actions()
    assert any(head_to_head(*specs, deals=4, keep_margins=True).margins)


def test_loading_is_not_held_to_the_time_for_a_move():
    assert (
        not head_to_head(program(start="time.sleep(3)"), "basic", deals=1, timeout=0.2, partner="basic").bots[0].faults
    )


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells whether a process could run.")
@pytest.mark.parametrize(
    ("pause", "faults"), [("os.kill(os.getpid(), signal.SIGSTOP)", {}), ("time.sleep(9)", {"timeout": 2})]
)
def test_a_bot_pays_for_sleeping_but_not_for_being_suspended(pause, faults):
    waker = "subprocess.Popen(['sh', '-c', f'sleep 1.2; kill -CONT {os.getpid()}'])"
    bot = program(move=f"if message['id'] == 1: {waker}; {pause}")
    assert head_to_head(bot, "basic", deals=1, timeout=0.4, partner="basic").bots[0].faults == faults


@pytest.mark.parametrize("draw", ["random.random()", "np.random.rand()", "OWN.random()", "float(torch.rand(1))", None])
def test_a_game_depends_on_the_seed_and_not_on_the_chunks(draw, monkeypatch):
    imports = "import random, numpy as np\n" + "import torch\n" * ("torch" in str(draw))
    Path("dice.py").write_text(
        f"{imports}OWN = random.Random()\nclass Dice:\n    def seed(self, n): OWN.seed(n)\n    def act(self, view):\n"
        f"        return view.legal_actions()[int({draw} * len(view.legal_actions()))]\n"
    )
    bot = "py:dice.py:Dice" if draw else program()
    whole = head_to_head(bot, "basic", deals=2, partner="basic", keep_games=True)
    monkeypatch.setattr("belote_agents.arena.play.pairing.Pairing.chunk_size", 1)
    cut = head_to_head(bot, "basic", deals=2, partner="basic", keep_games=True)
    assert not whole.bots[0].faults and whole.games == cut.games


@pytest.mark.parametrize(
    "finds_its_pick",
    [
        "self.pick = pickle.loads(b'cknobs\\nPICK\\n.')",
        "self.pick = importlib.import_module('parts.deep').PICK",
        "sys.path.insert(0, os.path.dirname(__file__) + '/lib'); import extra; self.pick = extra.PICK",
    ],
    ids=["unpickled", "in a package", "in an added folder"],
)
def test_helpers_are_kept_apart_however_they_are_found(finds_its_pick):
    for version, pick in (("old", 0), ("new", -1)):
        for name in ("knobs.py", "parts/deep.py", "lib/extra.py"):
            (file := Path(version, name)).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"PICK = {pick}")
        Path(version, "bot.py").write_text(
            f"import importlib, os, pickle, sys\nclass Bot:\n    def __init__(self): {finds_its_pick}\n"
            "    def act(self, view): return view.legal_actions()[self.pick]\n"
        )
    view = Deal.from_seed(1).view(0)
    moves = [make(f"py:{version}/bot.py:Bot").act(view) for version in ("old", "new", "old", "new")]
    assert moves == 2 * view.legal_actions()


def test_a_clash_that_no_child_process_can_solve_is_refused():
    Path("net").mkdir()
    Path("net/numba.py").write_text("")
    Path("net/bot.py").write_text("class Bot:\n    def act(self, view): ...")
    for use in (lambda: load_object("net/bot.py:Bot"), lambda: head_to_head("py:net/bot.py:Bot", "basic")):
        with pytest.raises(ValueError, match=r"helper called numba.*Rename"):
            use()


def test_a_helper_keeps_its_own_name_and_an_edit_of_the_main_file_is_loaded():
    Path("only_here.py").write_text("class Table: ...")
    for size in (1, 2):
        Path("bot.py").write_text(
            f"import only_here\nclass Bot:\n    table, size = only_here.Table, {size}\n    def act(self, view): ..."
        )
        assert (make("py:bot.py:Bot").table.__module__, make("py:bot.py:Bot").size) == ("only_here", size)


def test_loading_in_the_first_reset_is_not_charged():
    Path("bot.py").write_text(
        "import time\nclass Bot:\n    def reset(self): time.sleep(1)\n"
        "    def act(self, view): return view.legal_actions()[0]\n"
    )
    assert not head_to_head("py:bot.py:Bot", "basic", deals=1, timeout=0.3, partner="basic").bots[0].faults
