"""A guest who has nothing but a link, in a real browser on a phone."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from belote_env import Rules, read_records
from belote_env.game.rules import game_for
from table_visits import QUICK_BOTS, Visitor, served

pytestmark = pytest.mark.slow

STUDY = ("study", "--out", "club", *QUICK_BOTS, "--guests", 1, "--decks", 1, "--seed", 5)
FILE, MARKUP = Path("club/guest-01.jsonl"), "<b>Consent</b> & <script>alert(1)</script>\nÉté"


@pytest.fixture
def page(browser, tmp_path, monkeypatch, no_rate_limit):
    monkeypatch.chdir(tmp_path)
    context, faults = browser.new_context(viewport={"width": 320, "height": 568}, has_touch=True, locale="fr-FR"), []
    context.set_default_timeout(120_000)  # A first use may compile.
    (page := context.new_page()).on("pageerror", lambda error: faults.append(error))
    yield page
    context.close()
    assert not faults


@contextmanager
def proxy(strips_the_path):
    """A site on loopback that hands /lab/belote to the study, and answers for a survey anywhere else."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = 200, [("Content-Type", "text/plain")], f"Survey at {self.path}".encode()
            if self.path.startswith("/lab/belote/"):
                study = HTTPConnection("127.0.0.1", study_port())
                path = self.path.removeprefix("/lab/belote") if strips_the_path else self.path
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                study.request(self.command, path, sent, dict(self.headers))
                reply = study.getresponse()
                status, headers, body = reply.status, reply.getheaders(), reply.read()
                study.close()
            self.send_response_only(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def handle(self):
            with suppress(ConnectionError):  # A long poll is cut off when either end leaves.
                super().handle()

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def study_port():
    return json.loads(Path("club/links.json").read_text())["port"]


def test_the_first_page_says_what_is_asked_and_times_nothing(page):
    Path("en.txt").write_text(MARKUP, encoding="utf-8-sig", newline="\r\n")
    Path("fr.txt").write_text("Bienvenue", encoding="utf-8")
    with served(*STUDY, "--rules", "ffb", "--welcome", "en.txt", "--welcome-fr", "fr.txt", "--code", "C0DE") as (link,):
        page.clock.install()
        page.goto(link + "end")
        assert page.inner_text("#start") == "Commencer" and page.inner_text(".welcome") == "Bienvenue"
        assert "est reporté sur la donne" in page.inner_text("#rules") and "C0DE" not in page.content()
        page.tap("#language")
        assert page.inner_text(".welcome") == MARKUP and "What is recorded" in page.inner_text("main")
        assert " ".join(page.inner_text("#trumps").split()) == "Trumps J 9 A 10 K Q 8 7 20 14 11 10 4 3 0 0"
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        page.clock.fast_forward("30:00")
        page.tap("#start")
        with page.expect_response("**/move"):
            page.tap("[data-name=pass]")
        assert page.get_attribute("html", "lang") == "en"
        assert next(read_records(FILE)).info["seconds"][0][0] < 600

        page.goto(link)
        assert page.inner_text("#go-on") == "Continue"
        Visitor(link).play()
        page.goto(link + "end")
        assert page.inner_text(".code") == "C0DE" and not page.locator("#start").count()


def test_every_switch_changes_the_rules_that_a_guest_reads(page):
    variants = []
    for rules in map(Rules.of, ("standard", "contree")):
        game = game_for(rules)
        for name in asdict(rules).keys() - {"target", "game"}:
            if getattr(rules, name) is not None:
                variants += [replace(rules, **{name: value}) for value in game.choices.get(name, (False, True))]
    variants = set(variants)
    with served(*STUDY) as (link,):
        page.goto(link)
        page.wait_for_selector("#start")
        for _language in range(2):
            draw = "(rules) => rulesSection({ ...about, rules }).textContent"
            texts = {page.evaluate(draw, asdict(rules)) for rules in variants}
            assert len(texts) == len(variants) > 12 and not [text for text in texts if "undefined" in text]
            page.tap("#language")


@pytest.mark.parametrize("strips_the_path", [True, False])
def test_a_study_under_a_path_leads_from_the_link_to_the_redirect(page, strips_the_path):
    with proxy(strips_the_path) as site:
        addresses = ("--url", f"{site}/lab/belote/", "--redirect", f"{site}/survey?who={{guest}}")
        with served(*STUDY, *addresses) as (link,):
            assert link.startswith(f"{site}/lab/belote/")
            page.goto(link.rstrip("/") + "?PROLIFIC_PID=1")
            page.tap("#start")
            with page.expect_response("**/move") as move:
                page.tap("[data-name=pass]")
            assert move.value.ok
            page.goto(link)
            Visitor(link).play()
            page.reload()
            page.tap("#leave")
            page.wait_for_url(f"{site}/survey?who=guest-01")


def test_a_litige_promises_nothing_and_the_review_names_no_agent(page):
    bots = ("--opponents", "heuristic-v1", "--partner", "heuristic-v1")
    with served("study", "--out", "club", *bots, "--guests", 1, "--decks", 1, "--seed", 117, "--rules", "ffb") as links:
        guest = Visitor(links[0]).play()
        assert next(read_records(FILE)).game.held == 81
        page.goto(links[0] + "table")
        page.wait_for_selector("#result[open]")
        assert "points non marqués" in page.inner_text("#result")
        assert not re.search("remis en jeu|prochaine donne|en litige", page.inner_text("body"))
        assert guest.review(1) == 200 and not re.search("heuristic|pretrained|expert|pimc", guest.heard[-1])
