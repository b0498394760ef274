import csv
import io
import json

import numpy as np
import pytest

from arena_bots import Highest, Raises, spec
from belote_agents import from_text, head_to_head, load_result, make, remove_luck, tournament
from belote_agents.arena.results.luck import luck_free_estimate, without_luck
from belote_agents.arena.results.statistics import mean_interval, reach_of
from belote_agents.luck import UnknownChoicesError
from belote_env import GameRecord, write_records
from page_samples import command

CHEAP = {"remove_luck": True, "reference": "heuristic-v1"}


@pytest.fixture(scope="module")
def result():
    return head_to_head("basic-v1", "random-v1", deals=60, seed=3, keep_games=True, **CHEAP)


def width(estimate):
    return estimate.ci95[1] - estimate.ci95[0]


def test_the_plain_margin_keeps_its_meaning(result):
    plain = head_to_head("basic-v1", "random-v1", deals=60, seed=3)
    assert (result.margin, result.ci95, result.bots) == (plain.margin, plain.ci95, plain.bots)
    assert plain.luck_free is None
    assert "luck" not in plain.to_json() + plain.to_csv() + str(plain)


def test_the_interval_is_narrower_and_holds_the_truth(result):
    truth = head_to_head("basic-v1", "random-v1", deals=20_000).margin
    assert result.luck_free.ci95[0] < truth < result.luck_free.ci95[1]
    assert width(result.luck_free) < 0.8 * width(result)


@pytest.mark.parametrize(
    "terms",
    [
        {"deals": 30, "partner": "random-v1"},
        {"deals": 30, "bidder": "basic-v1"},
        {"matches": 12, "rules": {"target": 400}},
    ],
)
def test_other_contests_agree_with_long_plain_ones(terms):
    free = head_to_head("basic-v1", "heuristic-v1", **terms, **CHEAP).luck_free
    long = {name: 400 * value if name in ("deals", "matches") else value for name, value in terms.items()}
    assert free.ci95[0] < head_to_head("basic-v1", "heuristic-v1", **long).margin < free.ci95[1]
    assert free.fewer_decks > 2


def test_a_black_box_is_tested_on_either_side_and_in_another_process():
    first = head_to_head(Highest, "basic-v1", deals=6, **CHEAP).luck_free
    second = head_to_head("basic-v1", spec("Highest"), deals=6, **CHEAP).luck_free
    assert (first.value, first.ci95[0]) == pytest.approx((-second.value, -second.ci95[1]))


@pytest.mark.parametrize(
    ("bot", "reference"), [("basic-v1", "v2"), ("pretrained-v1", "v1"), ("expert-v1:worlds=8", "v1")]
)
def test_a_built_in_bot_has_its_own_policy_as_its_reference(bot, reference):
    assert head_to_head("random-v1", bot, deals=1, remove_luck=True).luck_free.reference == f"pretrained-{reference}"


def test_a_bot_against_itself_has_no_luck():
    free = head_to_head("basic-v1", "basic-v1", deals=8, **CHEAP).luck_free
    assert (free.value, free.ci95, free.fewer_decks) == (0, (0, 0), None)


def test_margins_that_never_vary_do_not_give_an_interval_of_no_width():
    result = head_to_head(from_text(lambda _: ""), "basic-v1", deals=6, **CHEAP)
    assert result.luck_free.ci95 == pytest.approx(result.ci95)
    assert width(result) > 100


def test_a_sample_has_no_say_in_its_own_share_of_luck():
    margins, luck = np.random.default_rng(0).normal(size=(2, 9))
    margins += luck / 2
    others = np.polyfit(luck[1:], margins[1:], 1)[0]
    assert 0 < others < 1
    assert without_luck(margins, luck)[0] == pytest.approx(margins[0] - others * luck[0])


def test_useless_luck_does_no_harm():
    margins, luck = np.random.default_rng(0).normal(size=(2, 300)) * [[1], [50]]
    assert without_luck(margins, luck).var() < 1.02 * margins.var()


def test_a_bot_that_seldom_departs_is_allowed_the_swings_that_no_deck_met():
    skill, luck = np.random.default_rng(0).normal(size=(2, 300)) * [[5], [50]]
    seldom, often = (
        luck_free_estimate(
            "a", "b", skill + luck, luck, np.ones(300), (-9, 9), bound=272, departing=departing, erratic=False
        )
        for departing in (0, 250)
    )
    assert width(seldom) == pytest.approx(2 * 3 * 272 / 300)
    assert width(often) == pytest.approx(2 * 1.97 * 5 / 300**0.5, rel=0.1)


def drawn_intervals(random, decks, rate, sequential):
    """The plain and the luck-free interval of a strong bot that forfeits this share of the decks."""
    luck = random.normal(0, 50, decks) * (kept := random.random(decks) >= rate)
    margins, kind = (
        np.where(kept, random.normal(26, 8, decks) + luck, -272),
        {"erratic": True, "sequential": sequential},
    )
    plain = mean_interval(margins, decks, margins @ margins, 272, **kind)
    return plain, luck_free_estimate(
        "a", "b", margins, luck, np.ones(decks), plain, bound=272, departing=decks, **kind
    ).ci95


@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize("decks", [4, 10, 30, 100, 1000])
@pytest.mark.parametrize("expected_errors", [0.6, 2.5])
def test_both_intervals_cover_a_rare_costly_error(decks, expected_errors, sequential):
    random, rate = np.random.default_rng(decks), expected_errors / decks
    low, high = np.array([drawn_intervals(random, decks, rate, sequential) for _ in range(300)]).T
    truth = 26 - 298 * rate
    assert ((low <= truth) & (truth <= high)).mean(axis=1).min() >= 0.93


def test_only_a_bot_of_your_own_is_allowed_an_error_that_no_deck_met():
    ours, yours = (head_to_head(bot, "basic-v1", deals=20, **CHEAP) for bot in ("heuristic-v1", make("heuristic-v1")))
    assert ours.luck_free.value == yours.luck_free.value
    assert width(ours.luck_free) < 30 and width(yours.luck_free) > 2 * 272 / 8


@pytest.mark.parametrize("options", [{"deals": 4}, {"deals": 30}, {"deals": 30, "until": 1}])
@pytest.mark.parametrize("bot", ["heuristic-v1", Highest])
def test_what_it_was_worth_agrees_with_the_two_intervals(bot, options):
    result = head_to_head(bot, "random-v1", **options, **CHEAP)
    narrower = reach_of(result.margin, result.ci95) / reach_of(*result.best_estimate)
    assert result.luck_free.fewer_decks == pytest.approx(narrower**2, rel=1e-4) and result.luck_free.fewer_decks >= 1


def test_too_few_decks_say_that_no_luck_was_removed():
    result = head_to_head("heuristic-v1", "basic-v1", deals=3, keep_games=True, **CHEAP)
    for each in result, remove_luck(result.games, "heuristic-v1", reference="heuristic-v1"):
        assert (each.luck_free.value, *each.luck_free.ci95) == pytest.approx((each.margin, *each.ci95))
        assert "No luck was removed" in str(each) and "With luck removed" not in str(each)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"a": Highest, "b": "pimc"}, UnknownChoicesError, "pimc searches"),
        ({"partner": Highest}, UnknownChoicesError, "Highest is a black box"),
        ({"reference": "pimc"}, UnknownChoicesError, "pimc searches"),
        ({"a": "oracle", "allow_cheating": True}, ValueError, "oracle sees every hand"),
        ({"reference": Highest}, ValueError, "give a spec"),
        ({"remove_luck": "yes"}, ValueError, "True or False"),
        ({"remove_luck": False, "reference": "basic"}, ValueError, "Add --remove-luck"),
    ],
)
def test_refusals_give_the_reason_and_leave_no_file(options, error, message, tmp_path):
    with pytest.raises(error, match=message):
        head_to_head(**{"a": "basic", "b": "random", "remove_luck": True} | options, record=tmp_path / "games.jsonl")
    assert not list(tmp_path.iterdir())


def test_other_kinds_of_contest_say_where_the_option_belongs():
    with pytest.raises(ValueError, match="Only head_to_head takes remove_luck"):
        tournament(["random"], remove_luck=True)


def test_every_format_shows_it(result, tmp_path):
    free = result.luck_free
    for text in (str(result), result.to_markdown(), result.to_latex()):
        assert f"{free.value:+.2f}" in text
        assert "reference heuristic-v1" in text
    first, second = csv.DictReader(io.StringIO(result.to_csv()))
    assert float(first["luck_free_low"]) == -float(second["luck_free_high"]) == free.ci95[0]
    (tmp_path / "result.json").write_text(result.to_json())
    assert load_result(tmp_path / "result.json") == result
    command("report", tmp_path / "result.json", "--out", tmp_path / "page.html")
    assert "with luck removed</text>" in (tmp_path / "page.html").read_text()


def test_records_give_what_the_contest_did():
    live = head_to_head(Raises, "basic", deals=12, seed=3, keep_games=True, **CHEAP)
    later = remove_luck(live.games, "Raises", reference="heuristic-v1", seed=3)
    assert (later.deals, later.decks) == (24, 12)
    assert (later.margin, *later.ci95) == pytest.approx((live.margin, *live.ci95))
    assert later.luck_free.value == pytest.approx(live.luck_free.value, abs=0.01)
    assert f"worst possible loss: {live.bots[0].faults['error']}" in str(later)


def test_a_name_in_a_record_never_runs_code(result):
    games = [GameRecord(result.games[0].game, ("you", spec("Highest")) * 2)]
    with pytest.raises(ValueError, match="do not say which bot"):
        remove_luck(games, "you")
    with pytest.raises(ValueError, match="Unknown player 'me'"):
        remove_luck(games, "me")
    assert remove_luck(games, "you", others="random-v1", reference="basic-v1").deals == 1


def test_a_player_gains_nothing_by_leaving_deals_unfinished():
    games = head_to_head("heuristic-v1", "basic-v1", deals=12, keep_games=True).games[::2]
    left = [GameRecord(game.position(3), game.players) if game.game.scores[0] < 81 else game for game in games]
    whole, cut = (remove_luck(each, "heuristic-v1", reference="heuristic-v1") for each in (games, left))
    assert (cut.deals, cut.margin, cut.luck_free.value) == (12, whole.margin, pytest.approx(whole.luck_free.value))
    assert "Unfinished deals count" in cut.conditions[0]


def test_several_files_count_together(result, tmp_path):
    files = [tmp_path / "one.jsonl", tmp_path / "two.jsonl"]
    write_records(files[0], result.games[:4])
    write_records(files[1], result.games[4:10])
    whole = remove_luck(result.games[:10], "basic-v1", reference="basic-v1")
    assert remove_luck(files, "basic-v1", reference="basic-v1") == whole
    assert (
        "10 deals of 5 decks" in command("remove-luck", *files, "--player", "basic-v1", "--reference", "basic").stdout
    )
    with pytest.raises(ValueError, match="named twice"):
        remove_luck(files * 2, "basic-v1")


def test_a_cheat_is_refused_without_advice_to_allow_it(result):
    with pytest.raises(ValueError, match=r"because oracle sees every hand\.$"):
        remove_luck(result.games, "basic-v1", others="oracle")


def test_the_commands(tmp_path):
    games, flags = tmp_path / "games.jsonl", ("--reference", "heuristic-v1", "--format", "json")
    live = json.loads(
        command("arena", "basic", "random", "--deals", 5, "--remove-luck", "--record", games, *flags).stdout
    )
    (later,) = json.loads(
        command("remove-luck", games, "--player", "basic", "--others", "random=random-v1", *flags).stdout
    )
    assert later["luck_free"] == pytest.approx(live["luck_free"]["value"], abs=0.01)
