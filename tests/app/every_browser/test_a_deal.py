"""A deal at the table and its replay, by real clicks, in each browser. Screenshots are left in pytest's tmp_path."""

import itertools
import re
from functools import partial
from pathlib import Path

import pytest

from belote_agents.analysis.judging import Reviewer
from belote_app.browser import messages, places
from belote_app.pages import replay
from page_samples import QUICK_REVIEW, command
from table_people import FILE, OUT_OF_VIEW, TABLE, saved
from table_visits import QUICK_BOTS, served

pytestmark = pytest.mark.browsers

# WebKit's driver reports no errors, so each page's first script is made to keep them.
WATCH = """window.faults = [];
for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
    addEventListener(kind, (event) => faults.push(`${kind}: ${event.message ?? event.reason ?? event.blockedURI}`));"""
POSSIBLE_EMOJI = re.compile("[♠♥♦♣◀▶](?!\ufe0e)")


def watched(code):
    return code.replace('"use strict";', f'"use strict"; {WATCH}', 1)


def hurried(code):
    """Unlike the instant pace, this keeps the animations."""
    return f"{code} for (const step in WAIT_MS) WAIT_MS[step] = 0;"


@pytest.fixture(autouse=True)
def watched_table(tmp_path, monkeypatch, no_rate_limit):
    monkeypatch.chdir(tmp_path)
    for name, change in {"felt.js": watched, "table.js": hurried}.items():
        (script := tmp_path / name).write_text(change(messages._FILES[name].read_text("utf-8")), "utf-8")
        monkeypatch.setitem(messages._FILES, name, script)
    monkeypatch.setattr(places, "review_page", lambda *deal, **how: watched(replay.review_page(*deal, **how)))
    monkeypatch.setattr(replay, "Reviewer", partial(Reviewer, adviser="heuristic-v1", worlds=100))


class Window:
    """A pop-up, since no desktop browser lets its main window be as narrow as a phone."""

    def __init__(self, driver, width, height):
        self.driver, self._depths = driver, itertools.cycle((10, 24))
        driver.switch_to.window(driver.window_handles[0])
        self.follow(lambda: driver.execute_script(f"open('about:blank', '', 'width={width},height={height}')"))

    def until(self, is_so):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.driver, 300, 0.05).until(lambda _: is_so())  # A first use may compile.

    def follow(self, open_a_window):
        before = set(self.driver.window_handles)
        open_a_window()
        self.driver.switch_to.window(*self.until(lambda: set(self.driver.window_handles) - before))

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def wait_for(self, selector):
        self.until(lambda: self.all(selector) or self.driver.execute_script("return window.faults"))
        self.check()

    def click(self, selector):
        """Near the left edge, as the next card covers the rest. Twice on one spot would be a double click."""
        from selenium.webdriver import ActionChains

        find = "const node = document.querySelector(arguments[0]); node.scrollIntoView({ block: 'nearest' });"
        settle = "document.getAnimations().forEach((animation) => animation.finish());"
        box = self.driver.execute_script(f"{find} {settle} return node.getBoundingClientRect().toJSON()", selector)
        mouse = ActionChains(self.driver, duration=0)
        mouse.w3c_actions.pointer_action.move_to_location(box["x"] + 12, box["y"] + next(self._depths)).click()
        mouse.perform()

    def check(self):
        faults, text = self.driver.execute_script("return [window.faults, document.body.innerText]")
        assert faults == [], faults
        assert not POSSIBLE_EMOJI.search(text)

    def screenshot(self, name):
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        self.driver.save_screenshot(f"{name}.png")

    def gains(self):
        return tuple(int(cell.text) for cell in self.all(".gains td"))

    def play_deal(self):
        """It takes, or opens the bidding in hearts."""
        for turn in itertools.count():
            self.wait_for("#status.mine, #result[open]")
            assert not self.driver.execute_script(f"return ({OUT_OF_VIEW})()")
            if self.all("#result[open]"):
                return self.screenshot("result")
            if turn in (0, 4):
                self.screenshot(f"turn-{turn}")
            if not turn and self.all("[data-name=strain-1]"):
                self.click("[data-name=strain-1]")
            before = FILE.read_bytes()
            self.click(next(filter(self.all, (".playable", ".take", "[data-name=bid]:enabled", "[data-name=pass]"))))
            self.until(lambda before=before: FILE.read_bytes() != before)


@pytest.mark.parametrize(
    ("rules", "size"), [("ffb-declarations", (1280, 720)), ("contree", (390, 664))], ids=["laptop", "phone"]
)
def test_a_deal_is_played_reviewed_and_replayed(driver, rules, size):
    window = Window(driver, *size)
    with served(*TABLE, *QUICK_BOTS, "--rules", rules) as (link,):
        driver.get(link)
        window.play_deal()
        deal = saved().deals[0]
        assert window.gains() == deal.scores and len(deal.plays) == 32 and set(deal.bids) != {32}
        table = driver.current_window_handle
        window.follow(lambda: window.click("#review"))
        window.wait_for("#caption *")
        driver.close()
        driver.switch_to.window(table)

    command("replay", FILE, "--deals", 1, "--out", page := Path("replay.html").resolve(), *QUICK_REVIEW)
    page.write_text(watched(page.read_text("utf-8")), "utf-8")
    driver.get(page.as_uri())
    for step in range(len(deal.actions)):
        if step == 18:
            window.screenshot("replay")
        window.click("#forward")
        window.until(lambda step=step: driver.current_url.endswith(f"#1-{step + 1}"))
        window.check()
    assert window.gains() == deal.scores
    driver.close()


def test_a_scripts_error_is_noticed(driver, tmp_path):
    (page := tmp_path / "faulty.html").write_text(watched('<script>"use strict"; undefined.cards;</script>'))
    window = Window(driver, 400, 400)
    driver.get(page.as_uri())
    with pytest.raises(AssertionError, match="error: "):
        window.wait_for("#never")
    driver.close()
