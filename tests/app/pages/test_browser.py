import os
import shutil

import pytest

from belote_app.pages.review import review
from page_samples import MARKUP_FOLDER, MARKUP_NAME, action_label, command, write_games, write_run, write_tournament

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import Error, sync_playwright

    installed = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=installed)
        except Error:
            if installed or os.environ.get("CI"):
                raise
            pytest.skip("There is no browser: install Chromium, or run `playwright install chromium`.")
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.fixture(scope="module")
def deals(folder):
    """Writes the three pages."""
    deals = write_games(folder / "replay.jsonl")
    command("replay", folder / "replay.jsonl", "--agent", "basic", "--beliefs", "pretrained")
    write_tournament(folder / "result.json")
    command("report", folder / "result.json", "--out", folder / "tournament.html")
    runs = [write_run(folder / name, [-9, 2, 8]).path for name in ("plain", MARKUP_FOLDER)]
    command("report", *runs, "--out", folder / "training.html")
    return deals


@pytest.fixture
def visit(browser, folder, deals):
    """Opens a page offline. An error, or a request for anything else, fails the test."""
    context, faults = browser.new_context(offline=True), []

    def open_page(name, width=1320, place=""):
        page, address = context.new_page(), (folder / f"{name}.html").as_uri()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(address + place)
        return page

    yield open_page
    context.close()
    assert not faults


def cards(page, place):
    return page.locator(f"{place} .card").evaluate_all("cards => cards.map(card => card.ariaLabel)")


@pytest.mark.parametrize("width", [360, 1320])
@pytest.mark.parametrize(
    ("name", "text"), [("replay", MARKUP_NAME), ("tournament", MARKUP_NAME), ("training", MARKUP_FOLDER)]
)
def test_a_page_fits_the_window_and_shows_names_as_text(visit, name, text, width):
    page = visit(name, width, "#1-4")
    assert text in page.inner_text("main")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_keyboard_steps_through_every_action_of_every_deal(visit, deals):
    page = visit("replay")
    for deal in deals:
        for number, action in enumerate(deal.actions):
            assert action_label(action) in page.inner_text("#caption")
            page.keyboard.press("ArrowRight")
            if number >= len(deal.bids):
                assert cards(page, "#middle")[-1] == action_label(action)
        assert len(cards(page, ".hand")) == sum(map(len, deal.hands))
        page.keyboard.press("ArrowRight")
    assert page.inner_text("#caption") == "Unfinished"


def test_keys_jump_between_tricks_and_deals(visit, deals):
    page, bids = visit("replay"), len(deals[0].bids)
    steps = [("End", f"1-{bids + 32}"), (",", f"1-{bids + 28}"), ("Home", "1-0"), (".", f"1-{min(bids, 4)}")]
    for key, place in [*steps, ("n", "2-0"), ("ArrowLeft", f"1-{bids + 32}"), ("n", "2-0"), ("p", "1-0")]:
        page.keyboard.press(key)
        assert page.evaluate("location.hash") == f"#{place}"


def test_hidden_hands_are_hidden_everywhere(visit, deals):
    page = visit("replay", place=f"#1-{len(deals[0].bids)}")
    hands = [cards(page, f"#seat-{seat}") for seat in range(4)]
    assert len({card for hand in hands for card in hand}) == 32
    page.keyboard.press("h")
    assert [cards(page, f"#seat-{seat}") for seat in range(4)] == [hands[0], *[["hidden card"] * 8] * 3]
    page.select_option("#hands", "2")
    assert cards(page, "#seat-2") == hands[2]
    text = page.inner_text("#log") + page.inner_text("#decision")
    assert not [card for seat in (0, 1, 3) for card in hands[seat] if card in text]


def test_a_reader_jumps_to_the_costliest_cards_in_order(visit, deals):
    costs = [
        choice.cost
        for deal in deals
        for action, choices in zip(deal.actions, review(deal, None), strict=True)
        for choice in choices
        if choice.action == action and choice.cost
    ]
    page = visit("replay")
    for cost in sorted(costs, reverse=True):
        page.keyboard.press("m")
        assert page.inner_text("#caption").endswith(f"which costs {cost}")
        assert page.inner_text(".hand .chosen .cost") == str(cost)
    page.click("#mistakes button >> nth=0")
    assert page.inner_text(".hand .chosen .cost") == str(max(costs))
    assert "100%" in page.inner_text("#choices .chosen")


def test_beliefs_list_the_unseen_cards_only_while_the_movers_hand_is_shown(visit, deals):
    page = visit("replay", place=f"#1-{len(deals[0].bids)}")
    assert page.locator("#holders tr").count() == 1 + 24 and page.locator("#holders .held").count() == 24
    page.select_option("#hands", "mover")
    assert page.locator("#holders tr").count() == 1 + 24 and page.locator("#holders .held").count() == 0
    page.select_option("#hands", "none")
    assert page.locator("#holders tr").count() == 0
