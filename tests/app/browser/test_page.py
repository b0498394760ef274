"""The table and the study in a real browser, on a phone and on a laptop."""

import json
from importlib.resources import files
from pathlib import Path

import pytest

from belote_app.pages.felt import bids_by_game
from belote_env import Deal, Rules, read_records
from belote_env.game.rules import game_for
from page_samples import MARKUP_FOLDER, page_label
from table_people import CORNER, FILE, LAPTOP, PHONE, SEED, TABLE, saved
from table_visits import QUICK_BOTS, check_nothing_hidden, served, served_by_process

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch, no_rate_limit):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("person", "rules", "ending"),
    [
        (PHONE, "contree,no_trump=yes,target=250", ("Vous gagnez la partie", "Vous perdez la partie")),
        (LAPTOP, "ffb-declarations,target=170", ("You win the match", "You lose the match")),
    ],
    indirect=["person"],
    ids=["phone", "laptop"],
)
def test_a_whole_match_is_played_through_the_page(person, rules, ending):
    with served(*TABLE, *QUICK_BOTS, "--rules", rules) as (link,):
        page, gains = person.open(link).page, [person.play_deal()]
        assert str(SEED) not in person.review("#review")
        while not page.is_visible(".ending"):
            person.next_deal()
            gains.append(person.play_deal())
        match = saved()
        assert match.is_over and tuple(map(sum, zip(*gains, strict=True))) == match.totals
        assert ending[match.winner] in page.inner_text(".ending")
        frames = check_nothing_hidden(person.replies(), match.deals, SEED)
        assert frames == sum(len(deal.actions) + 1 for deal in match.deals)
        person.press("#go-on")
        person.press("#start")
        page.wait_for_selector("#status.mine")
        assert FILE.with_name("match-2.jsonl").exists() and len(person.hand()) in (5, 8)


@pytest.mark.parametrize("person", [PHONE, LAPTOP], indirect=True, ids=["phone", "laptop"])
def test_a_guest_plays_a_study_blind_and_reviews_it_afterwards(person):
    with served("study", "--out", "study", *QUICK_BOTS, "--guests", 2, "--decks", 2, "--seed", SEED) as links:
        page = person.open(links[1], "table").hurry().page
        assert page.is_hidden("#hint") and page.get_attribute("#pacing", "hidden") is not None
        person.play_deal()
        assert page.is_hidden("#review") and not page.locator(".score-sheet a").count()
        person.next_deal()
        person.play_deal()
        assert page.is_visible(".finished") and page.is_hidden("#open-new-match")
        records, replies = list(read_records("study/guest-02.jsonl")), person.replies()
        assert check_nothing_hidden(replies, [record.game for record in records], SEED)
        everything = "".join([*replies, person.review("#result .score-sheet a >> nth=0")])
    assert "basic" not in everything and "heuristic" not in everything and str(SEED) not in everything
    assert all(0 <= seconds < 100 for record in records for seconds in record.info["seconds"][0] if seconds is not None)
    assert not Path("study/guest-01.jsonl").exists()


def test_a_double_tap_a_second_tab_a_reload_and_a_kill_lose_nothing_and_repeat_nothing(person):
    with served_by_process(*TABLE, *QUICK_BOTS, "--out", "matches") as (link,):
        person.open(link).reach_a_card()
        first, hand = person.page, person.hand()
        second = person.open(link).page
        second.dblclick(".playable", position=CORNER, delay=60)
        for person.page in (first, second):
            person.page.wait_for_function("document.querySelectorAll('.south .card').length === 7")
            assert set(person.wait().hand()) == set(saved().deal.hands[0]) < set(hand)
        hand = person.hand()
        second.reload()
        assert person.wait().hand() == hand
    second.wait_for_selector("#status.fault")
    card = int(second.get_attribute(".playable", "data-card"))
    person.press(".playable")
    assert second.is_visible(f".middle [data-card='{card}']") and card in saved().deal.hands[0]
    with served_by_process(*TABLE, "--out", "matches") as (same,):
        assert same == link
        assert set(person.wait().hand()) == set(saved().deal.hands[0]) == set(hand) - {card}


def test_a_slow_bot_freezes_nothing_and_its_name_stays_text(person):
    Path(MARKUP_FOLDER).mkdir()
    Path(MARKUP_FOLDER, "bot.py").write_text(
        "import os, time\nclass Bot:\n    def act(self, view):\n"
        "        while os.path.exists('slow'): time.sleep(0.01)\n        return view.legal_actions()[0]\n"
    )
    with served(*TABLE, "--rules", "contree", "--opponents", f"py:{MARKUP_FOLDER}/bot.py:Bot") as (link,):
        page = person.open(link).page
        assert MARKUP_FOLDER in page.inner_text("#notes") and not page.locator("img").count()
        Path("slow").touch()
        try:
            for key in ("ArrowUp", "ArrowUp", "ArrowDown", "2", "Enter"):
                page.keyboard.press(key)
            assert page.inner_text(".south .bubble").strip() == "90 ♥\ufe0e"
            page.wait_for_selector("text=East is thinking")
            page.click("#language")
            assert "Est réfléchit" in page.inner_text("#status") and "Ouest" in page.inner_text("#notes .auction")
        finally:
            Path("slow").unlink()
        page.wait_for_selector(".east .bubble")


def test_at_the_normal_pace_a_trick_stays_on_the_table_and_an_illegal_card_is_explained(person):
    with served(*TABLE, *QUICK_BOTS) as (link,):
        page = person.open(link).page
        person.reach_a_card()
        while not page.is_visible(".illegal"):
            person.move()
            person.reach_a_card()
        before = FILE.read_bytes()
        page.click(".illegal", position=CORNER, force=True)
        assert page.inner_text("#status").startswith("You must") and FILE.read_bytes() == before
        number = len(saved().deal.tricks)
        page.keyboard.press("?")
        page.select_option("#pace", "1")
        page.keyboard.press("Escape")
        page.keyboard.press(str(1 + person.hand().index(int(page.get_attribute(".playable", "data-card")))))
        page.wait_for_selector(".middle .winning")
        assert page.locator(".middle [data-card]").count() == 4
        person.wait()
        trick = [page_label(card) for card in saved().deal.tricks[number - 1].cards]
        assert page.locator(".last-trick .tile").all_inner_texts() == trick


@pytest.mark.parametrize("rules", ["standard", "contree"])
def test_the_page_names_every_action_as_the_package_does(person, rules):
    game = game_for(Rules.of(rules))
    person.page = person.context.new_page()
    person.page.add_script_tag(content=files("belote_app").joinpath("pages/templates/felt.js").read_text("utf-8"))
    every_name = f"[...Array({game.num_actions}).keys()].map(id => Felt.text(id, {json.dumps(game.name)}))"
    with pytest.raises(Exception, match=f"does not know the game {game.name}"):
        person.page.evaluate(every_name)
    person.page.evaluate("bids => Felt.addBids(bids)", bids_by_game([Deal.from_seed(0, rules=rules)]))
    assert person.page.evaluate(every_name) == [page_label(action, game) for action in range(game.num_actions)]
