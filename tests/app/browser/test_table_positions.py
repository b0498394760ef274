"""What the table shows and does in chosen positions."""

import re
import shlex
import threading
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import pytest

from belote_app.browser.guard import Guard
from belote_app.pages.page import render
from belote_app.pages.score_sheet import rules_name
from belote_app.playing.saving import read_match
from belote_env import Rules, read_records
from belote_env.game.rules import PRESETS, game_for
from belote_env.rendering.wording import in_hand_order
from table_people import CORNER, FILE, LAPTOP, OUT_OF_VIEW, PHONE, saved, set_up
from table_visits import QUICK_BOTS, Visitor, refused, served

pytestmark = pytest.mark.slow

TABLE = ("table", "--no-browser", "--hints", "basic")
PASS, COINCHE = 32, 93
SMALL_SCREENS = (375, 553), (320, 568), (844, 390)
FIRST_ACTION_BOT = "class Bot:\n    def act(self, view):\n        return view.legal_actions()[0]\n"
in_french = pytest.mark.parametrize("person", [PHONE], indirect=True, ids=["phone"])


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch, no_rate_limit):
    monkeypatch.chdir(tmp_path)


@contextmanager
def seated(person, rules, is_wanted, *options):
    """At the person's turn in a wanted deal."""
    match = set_up(rules, lambda match: match.deal.to_act == 0 and is_wanted(match.deal))
    with served(*TABLE, *options) as (link,):
        if person.open(link).page.is_visible("#result"):  # Until they have moved, they see how the last deal ended.
            person.next_deal()
        yield person.page, match.deal


def has_a_free_lead(deal):
    return len(deal.plays) == 8


def own_cards_played():
    return 8 - len(saved().deal.hands[0])


def test_a_move_to_a_stalled_server_gets_a_notice_and_is_played_once(person, monkeypatch):
    running, admit, sent = threading.Event(), Guard.admit, []
    monkeypatch.setattr(Guard, "admit", lambda *arguments: running.wait() and admit(*arguments))
    running.set()
    person.context.clock.install()
    with seated(person, "standard", has_a_free_lead) as (page, _):
        page.on("request", lambda request: request.url.endswith("/move") and sent.append(request.post_data))
        running.clear()
        try:
            person.press(".playable")
            page.clock.run_for(3100)
            assert person.texts("#status.fault") == ["The table is not answering. Your move will be sent again."]
            while len(sent) < 2:
                page.clock.run_for(4000)
        finally:
            running.set()
        person.wait()
        assert len(set(sent)) == 1 and own_cards_played() == 3 and len(person.hand()) == 5
        running.clear()  # With no move on its way, too.
        try:
            page.wait_for_timeout(100)
            page.clock.run_for(6100)
            assert "not answering" in page.inner_text("#status.fault")
        finally:
            running.set()
        person.wait()


@in_french
def test_a_move_made_offline_or_whose_reply_is_lost_is_played_once(person):
    with seated(person, "standard", has_a_free_lead) as (page, _):
        person.context.set_offline(True)
        person.press(".playable")
        assert page.inner_text("#status.fault") == "La table ne répond pas. Votre coup sera renvoyé."
        assert own_cards_played() == 2 and not page.evaluate(OUT_OF_VIEW)
        page.route("**/move", lambda route: (route.fetch(), route.abort()), times=1)
        with page.expect_response(lambda response: response.url.endswith("/move")) as again:
            person.context.set_offline(False)
        person.wait()
        assert again.value.status == 409 and own_cards_played() == 3 and len(person.hand()) == 5


@pytest.mark.parametrize("person", [PHONE, LAPTOP], indirect=True, ids=["phone", "laptop"])
def test_the_end_of_a_match_has_the_whole_sheet_and_stays_closed(person):
    match = set_up("standard,target=400", lambda match: match.is_over)
    with served(*TABLE) as (link,):
        page, language = person.open(link).page, "fr" if person.taps else "en"
        reviews = page.locator("#result .score-sheet a").evaluate_all("links => links.map(link => link.href)")
        assert reviews == [f"{link}review/1/{deal + 1}?language={language}" for deal in range(len(match.deals))]
        person.press("#close-result") if person.taps else page.keyboard.press("Escape")
        with page.expect_response(lambda response: "news" in response.url):
            page.evaluate("Line.startAfresh()")
        page.keyboard.press("Enter")
        person.press(".middle")
        assert not page.locator("dialog[open]").count() and not page.evaluate(OUT_OF_VIEW)
        assert tuple(map(int, person.texts(".tally td:last-child"))) == match.totals
        person.press("#status .main")
        person.press("#start")
        page.wait_for_selector("#status.mine")
        assert saved(FILE.with_name("match-2.jsonl")).rules == match.rules


@pytest.mark.parametrize(("rules", "stake"), [("contree", "(160 + {})"), ("contree,scoring=bids", "{}")])
def test_a_coinched_score_can_be_followed(person, rules, stake):
    def ends_surcoinched(match):
        return match.is_over and match.deal.contract.doubled == 2 and match.deal.contract.value <= 160

    deal = set_up(f"{rules},target=100", ends_surcoinched).deal
    with served(*TABLE) as (link,):
        person.open(link)
        assert person.texts(".scored .term th")[0].startswith(f"Surcoinche: {stake.format(deal.contract.value)} × 4")
        terms = [int(points) for points in person.texts(".scored .term td") if points]
        assert terms[0] == 4 * (deal.contract.value + 160 * ("160" in stake)) and sum(terms) == max(deal.scores)


def test_enter_plays_what_is_selected_and_a_hint_looks_different(person):
    look = """node => [getComputedStyle(node).outlineStyle, getComputedStyle(node, "::after").content]"""
    with seated(person, "standard", has_a_free_lead) as (page, deal):
        for key in ("h", "ArrowLeft"):
            page.keyboard.press(key)
            page.wait_for_selector(".hinted")
        assert page.locator(".hinted").evaluate(look) == ["none", '"★"']
        assert page.locator(":focus").evaluate(look) == ["solid", "none"]
        page.keyboard.press("h")
        hinted = int(page.get_attribute(".hinted:focus", "data-card"))
        page.keyboard.press("Enter")
        person.wait()
        assert saved().deal.plays[len(deal.plays)] == hinted


def test_a_late_hint_does_not_take_over_the_selection(person):
    with seated(person, "standard", has_a_free_lead) as (page, _):
        page.route("**/hint", lambda route: held.append(route))
        for key in ("ArrowLeft", "ArrowRight"):  # The two ends of the hand cannot both be the hint.
            held = []
            page.keyboard.press("h")
            page.keyboard.press(key)
            selected = page.get_attribute(".card:focus", "data-card")
            while not held:
                page.wait_for_timeout(10)
            held[0].continue_()
            page.wait_for_selector(".hinted")
            assert page.get_attribute(".card:focus", "data-card") == selected


@in_french
def test_a_winning_declaration_has_its_height_and_is_never_said_not_to_count(person):
    def leads_with_the_only_declaration(deal):
        return len(deal.plays) == 4 and deal.announced == (("tierce",), (), (), ())

    with seated(person, "ffb-declarations", leads_with_the_only_declaration) as (page, _):
        held, own = [], page.locator("#notes .declarations li").first
        page.route("**/move", lambda route: held.append(route), times=1)
        person.press(".playable")
        before = own.text_content()
        assert re.fullmatch(r"Vous · tierce (au|à) .*[♠♥♦♣]\ufe0e", before) and page.is_visible(".middle .from-south")
        while not held:
            page.wait_for_timeout(10)
        held[0].continue_()
        person.wait()
        assert own.text_content().startswith(before) and own.text_content().endswith("= 20")


@in_french
def test_the_turned_suit_is_sorted_as_trumps_and_the_second_round_can_be_seen(person):
    def holds_the_turned_suits_nine_and_ace(deal):
        suit = deal.turned // 8 * 8
        return deal.bids == (PASS,) * 3 and {suit + 2, suit + 7} <= set(deal.hands[0])

    Path("bot.py").write_text(FIRST_ACTION_BOT)
    passers = "--opponents", "py:bot.py:Bot", "--partner", "py:bot.py:Bot"
    with seated(person, "standard", holds_the_turned_suits_nine_and_ace, *passers) as (page, deal):
        assert person.hand() == in_hand_order(deal.hands[0], deal.turned // 8) != in_hand_order(deal.hands[0], None)
        assert person.texts(".bubble") == ["passe"] * 3 and page.is_hidden(".second-round")
        person.press("[data-name=pass]")
        page.wait_for_selector("#status.mine:has-text('Second tour')")
        assert person.texts(".bubble") == ["deux"] * 3 and page.is_visible(".second-round")
        assert person.hand() == in_hand_order(deal.hands[0], None)


def test_ones_own_belote_is_shown_without_a_call_and_the_led_card_is_marked(person):
    def is_last_with_a_belote(deal):
        return len(deal.plays) == 3 and {8 * deal.trump + 5, 8 * deal.trump + 6} <= set(deal.legal_actions())

    with seated(person, "standard", is_last_with_a_belote) as (page, deal):
        assert int(page.get_attribute(".middle .led", "data-card")) == deal.plays[0]
        assert page.locator(".middle .led").evaluate("node => getComputedStyle(node, '::before').content") == '"led"'
        assert "Belote" not in page.inner_text("main")
        page.evaluate("byId('pace').value = '1'")
        page.click(f".playable[data-card='{8 * deal.trump + 6}']", position=CORNER)
        page.wait_for_selector(".south .bubble:has-text('Belote')")
        assert person.texts("#notes .declarations li")[0].startswith("You · Belote")


def test_forced_cards_are_played_for_whoever_wishes(person):
    with seated(person, "standard", lambda deal: len(deal.plays) >= 28) as (page, deal):
        assert len(person.hand()) == 1 and saved().deal.plays == deal.plays
        page.keyboard.press("?")
        page.check("#forced")
        page.keyboard.press("Escape")
        page.wait_for_selector("#result[open]")
        assert "seconds" not in read_match(FILE)[1].info
        page.reload()
        person.wait().next_deal()
        assert page.is_checked("#forced") and len(saved().legal_actions()) > 1


@in_french
@pytest.mark.parametrize(
    ("rules", "is_wanted"),
    [
        ("ffb", lambda deal: deal.trump is None and len(deal.bids) == 7 and min(deal.totals) > 100),
        ("contree,no_trump=yes", lambda deal: len(deal.bids) > 4 and {COINCHE, 70} <= set(deal.legal_actions())),
        ("ffb-declarations", lambda deal: len(deal.plays) == 7 and len(deal.shown[1]) > 5),
        ("ffb-declarations", lambda deal: len(deal.plays) == 7 and deal.shown[0] and len(deal.shown[2]) > 3),
    ],
    ids=["second round", "auction", "their declarations", "our declarations"],
)
def test_everything_is_in_view_on_a_small_screen(person, rules, is_wanted):
    with seated(person, rules, is_wanted) as (page, _):
        for width, height in SMALL_SCREENS:
            page.set_viewport_size({"width": width, "height": height})
            person.press("#hint")
            page.wait_for_selector(".hinted")
            assert not page.evaluate(OUT_OF_VIEW)


@in_french
def test_the_longest_words_fit_the_narrowest_screen(person):
    capots = [{"action": action, "chance": 0.33} for action in (91, 90, 89)]
    with seated(person, "contree,no_trump=yes", lambda deal: {COINCHE, 91} <= set(deal.legal_actions())) as (page, _):
        page.set_viewport_size({"width": 320, "height": 568})
        page.route("**/hint", lambda route: route.fulfill(json={"hint": capots}))
        person.press("#hint")
        assert page.inner_text(".hinted") == "Annoncer Capot SA" and not page.evaluate(OUT_OF_VIEW)
        for trouble in ("terms.heldUp = true", "fault = 'offline'"):
            assert not page.evaluate(f"{trouble}; drawStatus(); ({OUT_OF_VIEW})()")
        assert page.locator("#sheet .players td").all_text_contents() == ["débutant"] * 3


@in_french
def test_a_new_match_has_the_chosen_game_and_one_that_the_bots_cannot_play_is_refused(person):
    Path("bot.py").write_text(f"{FIRST_ACTION_BOT}    learned_game = 'classic'\n")
    with seated(person, "tie=litige", has_a_free_lead, "--partner", "py:bot.py:Bot") as (page, _):
        before, hand = FILE.read_bytes(), person.hand()
        person.press("#open-new-match")
        assert person.texts("#games label:has(:checked)") == ["belote classique, avec litige"]
        page.check("[value=contree]")
        person.press("#start")
        assert "ne savent pas jouer" in page.inner_text("#new-match-note.fault")
        assert person.hand() == hand and [*FILE.parent.glob("match-*")] == [FILE]
        page.check("[value=ffb-declarations]")
        page.select_option("#target", "500")
        person.press("#start")
        page.wait_for_selector(".tally:has-text('En 500')")
    match, record = read_match(FILE.with_name("match-2.jsonl"))
    assert match.rules == Rules.of("ffb-declarations,target=500") and record.players[2] == "py:bot.py:Bot"
    assert FILE.read_bytes() == before


def test_the_printed_command_continues_the_same_match(capsys):
    for options in (("--rules", "standard"), ("--rules", "ffb"), ("--rules", "standard")):
        with served(*TABLE, *QUICK_BOTS, *options, "--out", "my matches") as (link,):
            before = Visitor(link).play(1)
    command = capsys.readouterr().err.rpartition("To continue: belote-env ")[2]
    with served(*shlex.split(command)) as (link,):
        after = Visitor(link).play(0)
    assert (after.news["match"], after.frame) == (1, before.frame) and "--hints basic" in command
    with pytest.raises(ValueError, match="There is no"):
        refused("table", "--out", "my matches", "--match", 3)
    with pytest.raises(ValueError, match="other rules"):
        refused("table", "--out", "my matches", "--match", 2, "--rules", "standard")


def test_a_guest_has_one_pace_and_is_timed_only_while_looking_at_the_table(person):
    person.context.add_init_script("localStorage.forced = 'true'")
    person.context.clock.install()
    hide = """hidden => { Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
        document.dispatchEvent(new Event("visibilitychange")); }"""
    with served("study", "--out", "study", *QUICK_BOTS, "--guests", 1, "--decks", 1, "--seed", 1) as (link,):
        page = person.open(link, "table").page
        assert page.evaluate("[pace(), playsForcedMoves()]") == [1, False]
        page.clock.fast_forward(1_000_000)
        page.keyboard.press("?")
        page.clock.fast_forward(10_000_000)
        page.keyboard.press("Escape")
        page.evaluate(hide, True)
        page.clock.fast_forward(10_000_000)
        page.evaluate(hide, False)
        page.goto(link)
        page.clock.fast_forward(10_000_000)
        page.goto(f"{link}table")
        person.wait().hurry()
        page.clock.fast_forward(2_000_000)
        person.wait().play_deal()
        with page.expect_request(f"{link}end"):
            person.press("#go-on")
    (record,) = read_records("study/guest-01.jsonl")
    assert 3000 <= next(seconds for seconds in record.info["seconds"][0] if seconds is not None) < 3500


@in_french
def test_everything_has_french_words(person):
    static, templates = (files("belote_app").joinpath(folder) for folder in ("browser/static", "pages/templates"))
    page = person.page = person.context.new_page()
    (waiting := Path("waiting.html").resolve()).write_text(render("waiting.html", is_compiling=False), "utf-8")
    for language, words in (("en", "The review"), ("fr", "analyse est")):
        page.goto(f"{waiting.as_uri()}?language={language}")
        assert words in page.inner_text("body") and page.inner_text("body").count("…") == 1
    page.goto("about:blank")
    page.add_script_tag(content=(templates / "felt.js").read_text("utf-8"))
    page.evaluate("Felt.addWords = (words) => { window.words = words; }; Felt.setLanguage('fr')")
    page.add_script_tag(content=(static / "words.js").read_text("utf-8"))
    assert page.evaluate("Object.keys(words.en)") == page.evaluate("Object.keys(words.fr)")
    names = set()
    for name, preset in PRESETS.items():
        game = game_for(preset)
        values = {switch: ("yes", "no") for switch, usual in game.switches.items() if isinstance(usual, bool)}
        for switch, choices in (values | dict(game.choices)).items():
            names |= {rules_name(Rules.of(f"{name},{switch}={choice}")) for choice in choices}
    french = page.evaluate("names => names.map((name) => Felt.say('rulesName', name))", sorted(names))
    assert len(names) > 20 and not [name for name in french if re.search("[=_]|standard|contree|ffb", name)]
