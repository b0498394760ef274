"""A person at the table in a real browser, and the positions that tests sit them down to."""

import random
from importlib.resources import files
from itertools import count
from pathlib import Path

from belote_app.playing.saving import read_match
from belote_env import GameRecord, Match, write_records

SEED, FILE = 7_654_321_987, Path("matches/match-1.jsonl")
TABLE = ("table", "--port", 0, "--no-browser", "--hints", "basic", "--seed", SEED)
PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True, "locale": "fr-FR"}
LAPTOP = {"viewport": {"width": 1280, "height": 720}, "locale": "en-GB"}
CORNER = {"x": 12, "y": 20}  # The next card covers the rest.
STATIC = {
    file.read_text(encoding="utf-8")
    for folder in ("browser/static", "pages/templates")
    for file in files("belote_app").joinpath(folder).iterdir()
}
# Whatever is off the screen, too small for its words, or under something else. A hand or a trick counts as one thing.
OUT_OF_VIEW = """() => {
    document.getAnimations().forEach((animation) => animation.finish());
    const all = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.offsetWidth);
    const dialog = all("dialog[open]").length > 0;
    const onTable = ".card[data-card], .plate, .bubble, .tally, .contract > *, .cross, .second-round";
    const parts = all(dialog ? "dialog footer > *, .scrolling" : `header > *, #status, #bidding button, ${onTable}`);
    const box = (node) => node.getBoundingClientRect();
    const name = (node) => node.className + " " + node.textContent.slice(0, 30);
    const isInside = (a, b) => Math.min(a.left - b.left, a.top - b.top, b.right - a.right, b.bottom - a.bottom) > -1;
    const isCut = (node) => node.scrollWidth > node.clientWidth + 1
        || (node.id === "status" && node.scrollHeight > node.clientHeight + 1);
    const overlap = (a, b) => Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top) > 2;
    const areFanned = (a, b) => a.matches(".card") && b.matches(".card") && a.parentNode === b.parentNode;
    const covers = all("#bidding").filter(() => !dialog);
    return parts.flatMap((node, place) => [
        !isInside(box(node), new DOMRect(0, 0, innerWidth, innerHeight)) && `off the screen: ${name(node)}`,
        node.closest(".felt") && !isInside(box(node), box(node.closest(".felt"))) && `off the felt: ${name(node)}`,
        node.matches(":not(.hinted):is(button, h1, #status, .scrolling)") && isCut(node) && `cut: ${name(node)}`,
        ...[...parts.slice(place + 1), ...covers.filter((cover) => !cover.contains(node))]
            .filter((other) => overlap(box(node), box(other)) && !areFanned(node, other))
            .map((other) => `${name(node)} meets ${name(other)}`),
    ]).filter(Boolean);
}"""


class Person:
    """One browser, which keeps every response. A script's error, or a request to anywhere else, fails the test."""

    def __init__(self, browser, device):
        self.context, self.taps, self.faults, self.heard = browser.new_context(**device), "has_touch" in device, [], []
        self.context.add_init_script("localStorage.pace ??= '0'")
        self.context.set_default_timeout(120_000)  # A first use may compile.

    def open(self, link, address=""):
        self.page = page = self.context.new_page()
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("request", lambda request: request.url.startswith(link) or self.faults.append(request.url))
        page.on("requestfinished", lambda request: self.heard.append(request.response()))
        page.goto(link + address)
        return self.wait()

    def wait(self):
        self.page.wait_for_selector("#status.mine, #result[open]")
        return self

    def hurry(self):
        """A study has no quicker pace to choose."""
        self.page.evaluate("for (const step in WAIT_MS) WAIT_MS[step] = 0")
        return self

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.page.locator(selector).all_inner_texts()]

    def press(self, target):
        (self.page.tap if self.taps else self.page.click)(target, position=CORNER)

    def move(self):
        """By touch, the hinted move if hints are on. With a keyboard, the first one that an arrow finds."""
        assert not self.page.evaluate(OUT_OF_VIEW)
        if not self.taps:
            self.page.keyboard.press("ArrowRight")
            self.page.keyboard.press("Enter")
        elif self.page.is_visible("#hint"):
            self.press("#hint")
            self.press(".hinted")
        else:
            self.press(".playable, [data-name=pass]")
        self.wait()

    def play_deal(self):
        while not self.page.is_visible("#result"):
            self.move()
        assert not self.page.evaluate(OUT_OF_VIEW)
        return tuple(map(int, self.page.locator("#result .gains td").all_inner_texts()))

    def next_deal(self):
        self.press("#go-on") if self.taps else self.page.keyboard.press("Enter")
        self.page.wait_for_selector("#status.mine")

    def reach_a_card(self):
        while not self.page.is_visible(".playable"):
            self.next_deal() if self.page.is_visible("#result") else self.move()

    def hand(self):
        return self.page.locator(".south .card").evaluate_all("cards => cards.map(card => Number(card.dataset.card))")

    def replies(self):
        """The bodies of all that was not one of the package's fixed files."""
        bodies = [response.text() for response in self.heard if response.status != 204]
        assert all(body in STATIC or body.startswith("{") for body in bodies)
        return [body for body in bodies if body not in STATIC]

    def review(self, target):
        with self.context.expect_page() as opened:
            self.press(target)
        opened.value.wait_for_selector(".card")
        text = opened.value.content()
        opened.value.close()
        return text


def saved(file=FILE):
    return read_match(file)[0]


def set_up(rules, is_wanted):
    """Save the first position of some random matches that is the wanted one, and give its match."""
    for seed in count():
        match, generator = Match(seed, rules), random.Random(seed)
        while not match.is_over and not is_wanted(match):
            legal = match.legal_actions()
            # Low bids and many passes, as people make them.
            match.apply(generator.choice([legal[0]] * 6 + legal[1:7] + legal[-1:] if legal[0] == 32 else legal))
        if is_wanted(match):
            FILE.parent.mkdir(exist_ok=True)
            FILE.unlink(missing_ok=True)
            write_records(FILE, [GameRecord(match, ("you", "basic", "basic", "basic"))])
            return match
        assert seed < 1000, "No match has that position."
