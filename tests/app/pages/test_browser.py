import re

import pytest

from belote_agents import sample_deals
from belote_agents.registry.built_ins import using_meanings
from belote_app.pages.replay import review_page
from belote_env import Deal, GameRecord, read_records, write_records
from belote_env.engine.contree.game import CONTREE
from page_samples import (
    MARKUP_FOLDER,
    MARKUP_NAME,
    QUICK_REVIEW,
    command,
    page_label,
    write_games,
    write_run,
    write_tournament,
)

pytestmark = pytest.mark.slow
PHONE, LAPTOP = 390, 1320
at_both_sizes = pytest.mark.parametrize("width", [PHONE, LAPTOP])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.fixture(scope="module")
def deals(folder):
    """Writes the three pages."""
    deals = write_games(folder / "replay.jsonl")
    command("replay", folder / "replay.jsonl", "--agent", "basic", "--beliefs", "pretrained", *QUICK_REVIEW)
    write_tournament(folder / "result.json")
    command("report", folder / "result.json", "--out", folder / "tournament.html")
    runs = [write_run(folder / name, [-9, 2, 8]).path for name in ("plain", MARKUP_FOLDER)]
    command("report", *runs, "--out", folder / "training.html")
    return deals


@pytest.fixture(scope="module")
def contests(folder):
    """Writes a page of contrée deals, and one of matches with declarations that stops in the third match."""
    for name, options in {
        "contree": "pretrained-v2 --rules contree --deals 10 --seed 1",
        "matches": "basic-v1 --rules ffb-declarations --matches 4 --seed 2",
    }.items():
        command("arena", "heuristic-v1", *options.split(), "--record", folder / f"{name}.jsonl")
    command("replay", folder / "contree.jsonl", "--agent", "pretrained-v2", *QUICK_REVIEW)
    command("replay", folder / "matches.jsonl", "--deals", 20, "--adviser", "expert-v2", "--worlds", 200)
    return list(read_records(folder / "contree.jsonl"))


def played(deck, dealer, actions, rules="standard"):
    deal = Deal(deck, dealer=dealer, rules=rules)
    for action in actions.split():
        deal.apply(action)
    return deal


@pytest.fixture(scope="module")
def reviews(folder):
    """Writes the table's reviews of a deal whose contract East gives away, and of an auction that seat 0 overbids."""
    deals = {
        "given-away": played(
            "TC 7H 9D 8S AD JC 8C AC 7S QD KD TS KC TD 7D 9H QH AS 8H 9S QC 9C JH 8D KS 7C AH QS TH KH JS JD",
            2,
            "pass C KC JC 8C KH 7C AC 8H 9C 9D 7D QH KD JD 8D AD AS 8S QS TS TC TD QC 7S QD KS TH JS JH 9H AH 9S 7H",
        ),
        "overbid": played(
            "AH 7D QC KS KC KD TS AS 8C 7H 7S TC 9D 8H 9S KH 9C QS JD JS QD 8S AC JC 9H JH TD QH TH 7C 8D AD",
            1,
            "80D 90H 100C coinche",
            "contree",
        ),
    }
    # The deals were chosen for these versions' verdicts, some of which are close.
    with using_meanings({"expert": "expert-v3", "pretrained": "pretrained-v3"}):
        for name, deal in deals.items():
            (folder / f"{name}.html").write_text(review_page(deal, 3, in_match=name == "given-away"), encoding="utf-8")


@pytest.fixture
def visit(browser, folder, deals):
    """Opens a page offline. An error, or a request for anything else, fails the test."""
    context, faults = browser.new_context(offline=True), []

    def open_page(name, width=1320, place="", height=None):
        page, address = context.new_page(), (folder / f"{name}.html").as_uri()
        page.set_viewport_size({"width": width, "height": height or (844 if width < 500 else 720)})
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
    # One script takes every step, since painting each would take most of the test's time.
    walk = """(count) => Array.from({ length: count }, () => {
        const [middle, held] = [".middle", ".hand"].map((place) => [...document.querySelectorAll(`${place} .card`)]);
        const seen = [document.getElementById("caption").textContent, middle.at(-1)?.ariaLabel, held.length];
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
        return seen;
    })"""
    page = visit("replay")
    for deal in deals:
        captions, latest, held = zip(*page.evaluate(walk, len(deal.actions) + 1), strict=True)
        assert all(page_label(action) in caption for action, caption in zip(deal.actions, captions, strict=False))
        assert list(latest[len(deal.bids) + 1 :]) == list(map(page_label, deal.plays))
        assert held[-1] == sum(map(len, deal.hands))
    assert captions[-1] == "Unfinished"


def test_keys_jump_between_tricks_and_deals(visit, deals):
    page, bids = visit("replay"), len(deals[0].bids)
    steps = [("End", f"1-{bids + 32}"), (",", f"1-{bids + 28}"), ("Home", "1-0"), (".", f"1-{min(bids, 4)}")]
    for key, place in [*steps, ("n", "2-0"), ("ArrowLeft", f"1-{bids + 32}"), ("n", "2-0"), ("p", "1-0")]:
        page.keyboard.press(key)
        assert page.evaluate("location.hash") == f"#{place}"


def test_hidden_hands_are_hidden_everywhere(visit, deals):
    page = visit("replay", place=f"#1-{len(deals[0].bids)}")
    hands = [cards(page, f"[data-seat='{seat}']") for seat in range(4)]
    assert len({card for hand in hands for card in hand}) == 32
    page.keyboard.press("h")
    assert [cards(page, f"[data-seat='{seat}']") for seat in range(4)] == [hands[0], *[["hidden card"] * 8] * 3]
    page.select_option("#hands", "2")
    assert cards(page, "[data-seat='2']") == hands[2]
    text = page.inner_text("#tricks") + page.inner_text("#decision") + page.inner_text("#review")
    assert not [card for seat in (0, 1, 3) for card in hands[seat] if card in text]


def test_beliefs_list_the_unseen_cards_only_while_the_movers_hand_is_shown(visit, deals):
    page = visit("replay", place=f"#1-{len(deals[0].bids)}")
    assert page.locator("#holders tr").count() == 1 + 24 and page.locator("#holders .held").count() == 24
    page.select_option("#hands", "mover")
    assert page.locator("#holders tr").count() == 1 + 24 and page.locator("#holders .held").count() == 0
    page.select_option("#hands", "none")
    assert page.locator("#holders tr").count() == 0


def rows(page, table):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.replace(/\\s+/g, ' ').trim()))"
    return page.locator(f"{table} tr").evaluate_all(cells)


def calls(page, place):
    return page.locator(f"{place} .call").all_inner_texts()


def address(page):
    return page.evaluate("location.hash")


def spills(page):
    """The text and cards that reach past the window, or out of the table or panel that holds them."""
    return page.evaluate("""() => [...document.querySelectorAll(".felt *, .panel *, nav *")].filter((node) => {
        const [box, frame] = [node, node.closest(".felt, .panel, nav")].map((each) => each.getBoundingClientRect());
        const isOutside = box.left < frame.left - 1 || box.right > Math.min(frame.right, innerWidth) + 1;
        return box.width && !node.closest("svg, select") && isOutside;
    }).map((node) => node.outerHTML.slice(0, 80))""")


@at_both_sizes
def test_the_review_ranks_mistakes_and_lists_bad_luck_apart(visit, folder, contests, width):
    command(
        "replay", folder / "contree.jsonl", "--deals", 2, "--adviser", "expert-v2", "--out", folder / f"{width}.html"
    )
    page = visit(width, width)
    page.locator("#unlucky button", has_text="8♠\ufe0e").click()
    assert address(page) == "#1-20" and page.inner_text("#caption") == "Seat 0 plays 8♠\ufe0e Unlucky"
    assert "bad luck: as the cards really lay, Q♣\ufe0e would have gained 520 points." in page.inner_text("#details")
    assert page.locator(".middle").bounding_box()["y"] >= 0
    page.keyboard.press("m")
    assert address(page) == "#2-35" and page.inner_text("#caption").endswith("plays Q♠\ufe0e Mistake")
    cost = page.inner_text("#mistakes .current .cost")
    assert re.search(rf"Better was 10♠\ufe0e. .* Q♠\ufe0e gives up {cost}\s±\s\d+ points", page.inner_text("#details"))
    assert (
        cards(page, ".hand").count("10♠\ufe0e") == 1 and page.get_attribute(".card.rival", "aria-label") == "10♠\ufe0e"
    )
    page.select_option("#player", "pretrained-v2")
    assert "heuristic" not in page.inner_text("#mistakes") + page.inner_text("#unlucky")


@at_both_sizes
def test_a_matchs_end_gives_the_winner_the_totals_and_the_target(visit, contests, width):
    page = visit("matches", width, "#19-38")
    assert re.search(r"Winners of the match: heuristic-v1 .*, 1026 to 894", page.inner_text("#decision"))
    assert [row[-1] for row in rows(page, ".tally")] == ["To 1000", "894", "1026"]
    page.keyboard.press("ArrowLeft")
    assert "Winners" not in page.inner_text("main") and rows(page, ".tally")[1][-1] == "749"


@at_both_sizes
def test_the_totals_add_up_across_a_litige(visit, contests, width):
    page = visit("matches", width, "#16-99")
    assert "71 points are held" in page.inner_text("#decision")
    page.keyboard.press("ArrowRight")
    assert "71 held" in page.inner_text(".tally")
    page.keyboard.press("End")
    terms = {name: [int(text or 0) for text in sides] for name, *sides in rows(page, "#decision .scored")[1:]}
    after, before, gains = (terms.pop(name) for name in ("Match, to 1000", "Before this deal", "This deal"))
    assert (
        terms["Held since a litige"] == [0, 71] and [sum(side) for side in zip(*terms.values(), strict=True)] == gains
    )
    assert page.inner_text("#caption") == "Contract made: {} to {}".format(*gains)
    assert [before[side] + gains[side] for side in range(2)] == after
    page.keyboard.press("ArrowRight")
    assert [int(row[-1]) for row in rows(page, ".tally")[1:]] == after
    assert rows(page, "#sheet")[-1][-2:] == list(map(str, after))


@at_both_sizes
def test_belotes_and_the_values_of_declarations_are_shown(visit, contests, width):
    page = visit("matches", width, "#5-8")
    assert "Seat 1 · cinquante to the king\u00a0♣ · 10♣ J♣ Q♣ K♣ = 50" in page.inner_text("#tricks").replace(
        "\ufe0e", ""
    )
    assert "Belote" not in page.inner_text("#tricks")
    page.keyboard.press("End")
    assert "Seat 1 · Belote ♣\ufe0e (20)" in page.inner_text("#tricks")
    assert {"Belote", "Declarations"} <= {row[0] for row in rows(page, "#decision .scored")}


@at_both_sizes
def test_a_score_is_a_sum_with_its_sides_and_rules(visit, contests, width):
    page = visit("contree", width, "#17-36")
    titles, *terms, total = rows(page, "#decision .scored")
    assert titles[1:] == ["heuristic-v1 (0 and 2)", "pretrained-v2 (1 and 3)"] and total == ["This deal", "0", "1020"]
    assert len(terms) > 1 and sum(int(term[2]) for term in terms) == 1020
    assert "Rules: contree" in page.inner_text("#decision")


@at_both_sizes
def test_bids_and_tricks_are_listed_in_the_order_of_play(visit, contests, width):
    page, deal = visit("contree", width, "#13-42"), contests[12].game
    assert rows(page, "#auction")[0] == [f"Seat {(deal.dealer + turn) % 4}" for turn in range(1, 5)]
    assert calls(page, "#auction") == [page_label(bid, CONTREE) for bid in deal.bids]
    assert calls(page, "#tricks table") == list(map(page_label, deal.plays))
    assert [row[1] for row in rows(page, "#tricks")[1:]] == [f"Seat {trick.leader}" for trick in deal.tricks]


@at_both_sizes
def test_the_auction_stays_in_view(visit, contests, width):
    page = visit("contree", width, "#13-0")
    assert len(contests[12].position(0).legal_actions()) > 40 and len(rows(page, "#choices")) < 10
    box = page.locator("#auction table").bounding_box()
    assert box["y"] + box["height"] <= page.viewport_size["height"]


@at_both_sizes
def test_one_seats_page_depends_on_nothing_that_the_seat_cannot_know(visit, folder, contests, width):
    """The other page has other hidden hands, another future, and none of the other deals."""
    record = contests[19]
    for step in (0, 15):
        view, name = record.position(step).view(0), f"other-{width}-{step}"
        (other,) = sample_deals(view, 1, seed=1)
        while not other.is_over:
            other.apply(other.legal_actions()[0])
        assert other.deck != record.game.deck and other.scores != record.game.scores
        write_records(folder / f"{name}.jsonl", [GameRecord(other, record.players)])
        command("replay", folder / f"{name}.jsonl", "--agent", "pretrained-v2", *QUICK_REVIEW)
        real, swapped = visit("contree", width, f"#20-{step}"), visit(name, width, f"#1-{step}&hands=0")
        real.select_option("#hands", "0")
        for part in ("#felt", "#auction", "#decision", "#mistakes", "#unlucky", "#tricks", "#sheet"):
            shown = [re.sub(r' data-key="[^"]*"|deal \d+', "", page.inner_html(part)) for page in (real, swapped)]
            assert shown[0] == shown[1]
        assert real.locator("#deal option").all_inner_texts() == [f"Deal {number}" for number in range(1, 21)]
        assert real.get_attribute("#step", "max") == str(step)


@at_both_sizes
def test_hidden_hands_stay_hidden_after_a_reload_or_a_link(visit, contests, width):
    page = visit("contree", width, "#2-0")
    for mode, shown in ("none", 0), ("3", 8):
        page.select_option("#hands", mode)
        page.reload()
        page.evaluate("location.hash = '#3-0'")
        page.wait_for_function("() => document.getElementById('deal').value === '2'")
        assert page.input_value("#hands") == mode and 32 - cards(page, ".hand").count("hidden card") == shown
        page.keyboard.press("p")


@at_both_sizes
def test_a_page_that_cuts_a_match_short_says_so(visit, contests, width):
    page = visit("matches", width, "#20-99")
    assert "--skip 20" in page.inner_text("header") and "The match goes on" in page.inner_text("#decision")
    page.keyboard.press("p")
    page.keyboard.press("End")
    assert "goes on" not in page.inner_text("#decision")


@at_both_sizes
def test_a_forfeit_says_who_and_why(visit, folder, deals, width):
    faults = [{"seat": 1, "kind": "illegal", "detail": MARKUP_NAME}, {"seat": 2, "kind": ["junk"], "detail": 7}]
    records = [GameRecord(deals[3], ("a", "b", "c", "d"), {"forfeit": fault}) for fault in faults]
    write_records(folder / f"forfeit-{width}.jsonl", records)
    command("replay", folder / f"forfeit-{width}.jsonl", *QUICK_REVIEW)
    page = visit(f"forfeit-{width}", width, "#1-3")
    said = page.inner_text("#decision")
    assert all(words in said for words in ("Forfeited by b, at seat 1", "It chose an illegal action.", MARKUP_NAME))
    page.select_option("#hands", "0")
    assert "illegal action" in page.inner_text("#decision") and MARKUP_NAME not in page.inner_text("#decision")
    page.evaluate("location.hash = '#2-3'")
    page.wait_for_selector("text=No reason is given.")


@pytest.mark.parametrize("width", [320, PHONE, LAPTOP])
def test_declarations_and_long_names_wrap(visit, folder, contests, width):
    if not (folder / "long.html").exists():
        names = [f"runs/{letter * 60}/best.safetensors+expert:worlds=500" for letter in "wxyz"]
        write_records(folder / "long.jsonl", [GameRecord(next(read_records(folder / "matches.jsonl")).game, names)])
        command("replay", folder / "long.jsonl", "--skip", 4, "--deals", 1, "--agent", "basic", *QUICK_REVIEW)
    for name, place in ("matches", "#5-8"), ("long", "#1-8"), ("long", "#1-99"):
        page = visit(name, width, place)
        assert spills(page) == [] and page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".name").evaluate_all("names => names.every(name => name.scrollWidth <= name.clientWidth)")


@at_both_sizes
def test_the_keyboard_keeps_its_place_in_lists_and_leaves_menus_alone(visit, contests, width):
    page = visit("matches", width)
    entries, costs = page.locator("#mistakes button"), page.locator("#mistakes .mistake").all_inner_texts()
    assert entries.count() > 3 and costs == sorted(costs, key=int, reverse=True)
    for key in ("m", "m", "ArrowRight", "m"):
        page.keyboard.press(key)
    assert "current" in entries.nth(2).get_attribute("class")
    for entry in entries.nth(0), page.locator("#auction button").nth(1), page.locator("#tricks button").nth(5):
        entry.focus()
        page.keyboard.press("Enter")
        assert entry.evaluate("entry => entry === document.activeElement && entry.matches('.current')")
    page.keyboard.press("m")
    assert "current" in entries.nth(1).get_attribute("class")
    place = address(page)
    page.focus("#hands")
    page.keyboard.press("n")
    assert page.input_value("#hands") == "none" and address(page) == f"{place}&hands=none"
    page.focus("#deal")
    page.keyboard.press("End")
    assert address(page) == "#20-0&hands=none"


def test_a_mistake_has_its_reason_its_averages_and_its_luck(visit, reviews):
    page = visit("given-away", place="#1-17")
    assert page.inner_text("#caption") == "East plays A♠\ufe0e Mistake"
    said, averages = page.inner_text("#details"), {name: cells for name, *cells in rows(page, "#averages")}
    better, worse = re.search(
        r"With Q♠\ufe0e the contract is made in (\d) deals of 10, and with A♠\ufe0e in (\d)", said
    ).groups()
    shares = [int(cell.rstrip(" %")) / 10 for cell in averages["Contract made"]]
    assert averages["On average"] == ["A♠\ufe0e", "Q♠\ufe0e"] and shares == pytest.approx(
        [int(worse), int(better)], abs=0.55
    )
    cost, (own, rivals) = int(re.search(r"gives up (\d+)", said)[1]), map(int, averages["Difference"])
    assert better < worse and rivals - own == pytest.approx(cost, abs=1) and "lucky" not in said
    assert re.search(r"In this trick, your side takes \d+ points on average with Q♠\ufe0e, and \d+ with A♠\ufe0e", said)
    page = visit("given-away", place="#1-2")
    assert "Mistake" in page.inner_text("#caption") and "The player was lucky" in page.inner_text("#details")


def test_sound_says_what_was_shown_and_the_rest_is_unclear(visit, contests):
    page = visit("contree")
    read = """(verdict) => entries.filter((entry) => entry.verdict === verdict).slice(0, 15)
        .map(({ deal, step }) => (go(deal, step), document.getElementById("decision").innerText))"""
    sound, unclear = (page.evaluate(read, verdict) for verdict in ("sound", "unclear"))
    limits = [int(limit) for text in sound for limit in re.findall(r"can gain more than (\d+)", text)]
    assert limits and max(limits) <= 30 and all("Sound" in text and "On average" in text for text in sound)
    assert unclear and all("Unclear" in text and "do not settle it" in text for text in unclear)


def test_a_french_player_is_shown_their_worst_mistake_and_no_english(visit, folder, reviews):
    page = visit("overbid", PHONE, "?language=fr")
    assert page.title() == "Analyse de la donne 3" and page.inner_text("#caption").split()[-3:] == [
        "100",
        "♣\ufe0e",
        "Erreur",
    ]
    assert re.search(r"Avec «\s100\s♣\ufe0e\s», votre camp chute \d\sfois sur 10", page.inner_text("#details"))
    assert rows(page, ".tally")[0] == ["", "Donne"]
    everything = """() => {
        const texts = [];
        for (const mode of ["all", "0"]) for (const step of deals[0].scenes.keys()) {
            showHands(mode, 0, step);
            const labels = [...document.querySelectorAll("[aria-label], [title], option")];
            texts.push(document.body.innerText, ...labels.flatMap((node) => [node.ariaLabel, node.title, node.text]));
        }
        return texts.join(" ");
    }"""
    texts = [visit("given-away", PHONE, f"?language={name}").evaluate(everything) for name in ("fr", "en")]
    french, english = (set(re.findall(r"[^\W\d]{2,}", text.lower())) for text in texts)
    assert french & english <= {
        "belote",
        "env",
        "points",
        "point",
        "position",
        "total",
        "on",
        "rebelote",
        "as",
        "certain",
    }
    assert {"vous", "est", "nord", "ouest", "nous", "eux"} <= french and not french & {"place", "undefined", "nan"}
    assert "En 1000" in texts[0] and "D♠\ufe0e" in texts[0] and "Q♠\ufe0e" not in texts[0]
    assert not re.search("expert|pretrained", (folder / "given-away.html").read_text(encoding="utf-8"))


def test_after_a_choice_in_the_menu_of_hands_the_keys_still_step(visit):
    page = visit("replay", place="#1-4")
    page.focus("#hands")
    page.select_option("#hands", "0")
    page.keyboard.press("ArrowRight")
    assert address(page) == "#1-5&hands=0"
    page.dispatch_event("#hands", "pointerdown")
    page.keyboard.press("Home")
    assert address(page) == "#1-0&hands=0"


def test_with_hands_hidden_a_card_is_named_only_once_played_and_no_match_shows_its_end(visit, contests):
    page = visit("matches", place="#5-8")
    seat, card = re.match(r"Seat (\d) plays (\S+)", page.inner_text("#caption")).groups()
    for mode in "mover", seat:
        page.select_option("#hands", mode)
        assert page.inner_text("#caption") == f"Seat {seat} to act" and page.locator(".card.chosen").count() == 0
        assert f"played {card}" not in page.inner_text("#decision") and card not in page.inner_text("#tricks table")
    page.keyboard.press("ArrowRight")
    assert f"Seat {seat} played {card}" in page.inner_text("#decision")
    so_far = [f"Match 1, deal {number}" for number in range(1, 6)]
    assert page.locator("#deal option").all_inner_texts() == [*so_far, "Match 2, deal 1", "Match 3, deal 1"]
    assert "20" not in page.inner_text("header")


def test_the_worst_mistake_heads_the_list_though_the_first_bid_is_one(visit, folder):
    deals = [Deal.from_seed(1, slot, rules="contree") for slot in range(10)]
    for slot, deal in enumerate(deals):
        deal.apply("capotS" if slot else "130S")
    write_records(folder / "wild.jsonl", deals)
    command("replay", folder / "wild.jsonl", *QUICK_REVIEW)
    page = visit("wild", place="#1-0")
    assert "current" in page.locator("#mistakes button").nth(9).get_attribute("class")
    assert page.evaluate("document.getElementById('mistakes').scrollTop") == 0
    page.keyboard.press("m")
    assert "current" in page.locator("#mistakes button").first.get_attribute("class")


def test_six_taps_on_one_spot_are_six_steps(visit):
    page = visit("replay", PHONE, "#1-3&hands=mover")
    box = page.locator("#forward").bounding_box()
    for _ in range(6):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert address(page) == "#1-9&hands=mover"


@pytest.mark.parametrize(("width", "height"), [(375, 553), (320, 568), (844, 390)])
def test_a_small_screen_has_the_hands_the_bids_and_the_controls_in_view(visit, contests, reviews, width, height):
    out_of_view = """() => [...document.querySelectorAll(".card, .bubble, .plate, nav > *")].filter((node) => {
        const box = node.getBoundingClientRect();
        const floor = node.closest("nav") ? innerHeight : document.querySelector("nav").getBoundingClientRect().top;
        return box.width && (box.top < 0 || box.left < 0 || box.right > innerWidth || box.bottom > floor);
    }).map((node) => node.outerHTML.slice(0, 80))"""
    for name, place in ("overbid", "?language=fr#1-3"), ("matches", "#5-8"):
        page = visit(name, width, place, height)
        assert page.locator(".bubble").count() > 0 and page.evaluate(out_of_view) == [] and spills(page) == []
