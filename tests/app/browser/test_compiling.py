"""The table compiles ahead of the person, and says so when they have to wait for it."""

import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from belote_app.browser import own_place, places, rehearsal, server
from belote_app.playing.bots import BotChoices
from belote_app.playing.folder import MatchFolder
from belote_app.playing.match import LiveMatch
from processes import eventually, in_a_terminal, not_on_windows
from table_people import LAPTOP, OUT_OF_VIEW, PHONE, TABLE
from table_visits import QUICK_BOTS, served

# Numba takes its lock to compile a function, and also to load one, so this needs no empty cache.
AFTER_A_REHEARSAL = """
import pathlib
from numba.core import event
from belote_app.browser.frames import Seen
from belote_app.browser.rehearsal import rehearse_review, rehearsed_play
from belote_app.pages.replay import review_page
from belote_app.playing.bots import BotChoices
from belote_app.playing.folder import MatchFolder
from belote_app.playing.hints import hint

folder, seen = MatchFolder(pathlib.Path(), BotChoices(), None, 1), Seen()
live = folder.open()
list(rehearsed_play(folder.bots, BotChoices()))
with event.install_recorder("numba:compiler_lock") as playing:
    while not any(len(deal.plays) == 32 for deal in live.deals):
        seen = seen.brought_up_to(live)
        live.play(hint(folder.bots.adviser, seen.view)[0][0]) if live.awaits_person else live.move_bots()
    seen.brought_up_to(live)
rehearse_review(folder.bots.rules)
with event.install_recorder("numba:compiler_lock") as reviewing:
    review_page(live.deals[-2], 1, in_match=True)
print(len(playing.buffer), len(reviewing.buffer))
"""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_a_rehearsal_leaves_nothing_to_compile():
    assert subprocess.check_output([sys.executable, "-c", AFTER_A_REHEARSAL], text=True).split() == ["0", "0"]


@pytest.mark.parametrize("role", ["partner", "hints"])
def test_a_rehearsal_never_asks_the_users_own_bot(role):
    Path("bot.py").write_text(
        "import pathlib\nclass Bot:\n    def seed(self, n): pass\n    def act(self, view):\n"
        "        pathlib.Path('asked').touch()\n        return view.legal_actions()[0]\n"
    )
    choices = BotChoices(**{"opponents": "basic", "partner": "basic", "hints": "basic", role: "py:bot.py:Bot"})
    bots = MatchFolder(Path(), choices, None, 1).bots
    Path("asked").unlink(missing_ok=True)
    assert list(rehearsal.rehearsed_play(bots, choices))[-1].is_over and not Path("asked").exists()


@pytest.mark.slow
@not_on_windows("It has no signal that asks a process to end.")
def test_the_process_that_compiles_reviews_ends_with_the_table():
    def reviewers():
        return [child for child in psutil.Process(table.pid).children() if rehearsal.__name__ in child.cmdline()]

    with in_a_terminal(*TABLE, *QUICK_BOTS) as table:
        (reviewer,) = eventually(reviewers, 300)
        reviewer.suspend()  # So that it cannot end by itself.
        table.terminate()
        assert table.wait(60) == 0 and not reviewer.is_running()


@contextmanager
def compiling_in(owner, name):
    """That function waits until the end of the block, and meanwhile the engine seems to be compiling."""
    done, function = threading.Event(), getattr(owner, name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(server, "is_compiling", lambda: True)
        patch.setattr(owner, name, lambda *given, **named: done.wait() and function(*given, **named))
        try:
            yield
        finally:
            done.set()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("person", "words"),
    [(LAPTOP, "The engine is compiling"), (PHONE, "Le moteur se compile")],
    indirect=["person"],
    ids=["laptop", "phone"],
)
def test_the_page_says_that_the_engine_is_compiling_and_never_that_the_table_is_lost(person, words, monkeypatch):
    def says_so(selector, for_seconds=0):
        page.wait_for_selector(f"{selector}:has-text('{words}')")
        for _ in range(2 * for_seconds):
            page.wait_for_timeout(500)
            assert words in page.inner_text(selector) and not page.locator(".fault").count()
        assert not page.evaluate(OUT_OF_VIEW)

    monkeypatch.setattr(places, "review_page", lambda *_, **__: "<p class=card>Ready</p>")
    is_patient = not person.taps  # For longer than the page waits before it gives a request up.
    with served(*TABLE, *QUICK_BOTS) as (link,):
        page = person.page = person.context.new_page()
        page.on("pageerror", person.faults.append)
        with compiling_in(MatchFolder, "open"):
            page.goto(link)
            says_so("#status", 7 * is_patient)
        person.wait()
        with compiling_in(own_place, "hint"):
            person.press("#hint")
            says_so("#status")
        page.wait_for_selector(".hinted")
        with compiling_in(LiveMatch, "play"):
            person.press(".take")
            says_so("#status", 15 * is_patient)
        person.wait()
        with compiling_in(LiveMatch, "move_bots"):
            person.press(".playable")
            says_so("#status", 2)
        person.wait().play_deal()
        with compiling_in(places, "review_page"), person.context.expect_page() as opened:
            person.press("#review")
            opened.value.wait_for_selector(f"text={words}")
        opened.value.wait_for_selector("text=Ready")
        person.next_deal()
        person.press("#open-new-match")
        with compiling_in(MatchFolder, "open"):
            person.press("#start")
            says_so("#new-match-note", 7 * is_patient)
        page.wait_for_selector("#new-match", state="hidden")
        assert words not in person.wait().page.inner_text("#status")
