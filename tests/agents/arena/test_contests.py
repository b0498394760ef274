import hashlib
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from arena_bots import Highest
from belote_agents import head_to_head, make, run_suite, solve, tournament
from belote_agents.arena.results.statistics import ratings, win_rate_interval
from belote_agents.arena.suite import SUITES
from belote_env import Deal, Match, read_records
from sample_policies import small_policy


def play(game, sides):
    agents = [make(spec) for spec in sides]
    while not game.is_over:
        game.apply(agents[game.to_act % 2].act(game.view(game.to_act)))
    return game


def test_the_margin_interval_and_statistics_equal_a_plain_replay():
    orders = [("heuristic", "basic"), ("basic", "heuristic")]
    pairs = [[play(Deal.from_seed(5, slot, rules="ffb"), order) for order in orders] for slot in range(60)]
    margins = [np.mean([d.scores[half] - d.scores[1 - half] for half, d in enumerate(pair)]) for pair in pairs]
    result = head_to_head("heuristic", "basic", deals=60, seed=5, rules="ffb")
    assert result.margin == pytest.approx(np.mean(margins))
    assert result.ci95 == pytest.approx(stats.ttest_1samp(margins, 0).confidence_interval())
    plays = [(half, deal) for pair in pairs for half, deal in enumerate(pair)]
    bids = [(n // 4, b != 32) for h, d in plays for n, b in enumerate(d.bids) if (d.dealer + 1 + n) % 2 == h]
    taken = [deal.result == "made" for half, deal in plays if deal.taker is not None and deal.taker % 2 == half]
    bot = result.bots[0]
    assert bot.take_rate_round_one == np.mean([took for round_, took in bids if round_ == 0])
    assert bot.take_rate_round_two == np.mean([took for round_, took in bids if round_ == 1])
    assert (bot.contracts, bot.made_rate, bot.deals_played) == (len(taken), np.mean(taken), 120)
    assert bot.capots == sum(deal.points[half] == 252 for half, deal in plays) > 0
    assert bot.thrown_in_rate == np.mean([deal.result == "thrown_in" for _, deal in plays]) > 0
    assert bot.ms_per_decision > 0 and bot.spec == "heuristic-v1"


@pytest.mark.parametrize("length", [{"deals": 5000}, {"matches": 20}])
def test_a_deterministic_bot_against_itself_scores_exactly_zero(length):
    result = head_to_head("heuristic", "heuristic", **length)
    assert (result.margin, result.ci95) == (0, (0, 0))


def test_matches_equal_a_plain_replay_and_are_recorded(tmp_path):
    rules = {"tie": "litige", "target": 400}
    result = head_to_head("heuristic", "basic", matches=8, seed=2, rules=rules, record=tmp_path / "m.jsonl.gz")
    records = list(read_records(tmp_path / "m.jsonl.gz"))
    for record in records:
        assert record.deals == play(Match(2, rules, slot=record.info["deck"]), record.players[:2]).deals
    assert len(records) == 16
    assert result.win_rate == np.mean([record.game.winner == record.info["half"] for record in records])
    assert result.win_rate_ci95[0] < result.win_rate < result.win_rate_ci95[1]


def test_a_match_of_endless_passes_is_a_draw():
    class Passer:
        def act(self, view):
            return "pass"

    result = head_to_head(Passer, Passer(), matches=1)
    assert (result.win_rate, result.bots[0].thrown_in_rate) == (0.5, 1)


def test_playing_one_game_at_a_time_gives_the_same_result_and_resets_each_game():
    resets = []

    class OneByOne:
        def __init__(self, seed):
            self.act = make("heuristic", seed).act

        def reset(self):
            resets.append(self)

    single, batched = (head_to_head(bot, "basic", deals=52) for bot in (OneByOne, "heuristic"))
    assert (single.margin, single.ci95) == (batched.margin, batched.ci95)
    assert (len(resets), len(set(resets))) == (52 * 4, 2 * 4)


def test_mixed_partnerships_seat_the_stranger_opposite_both_bots(tmp_path):
    result = head_to_head("heuristic", "random", partner="basic", deals=20, record=tmp_path / "games.jsonl")
    seatings = {record.players for record in read_records(tmp_path / "games.jsonl")}
    assert seatings == {("heuristic", "random", "basic", "basic"), ("random", "heuristic", "basic", "basic")}
    assert [bot.name for bot in result.bots] == ["heuristic", "random", "basic"]
    assert result.bots[1].take_rate_round_one > result.bots[2].take_rate_round_one


def test_bidding_and_card_play_can_be_compared_alone(tmp_path):
    def margin(*bots, **options):
        return head_to_head(*bots, deals=200, **options).margin

    assert margin("heuristic", "basic", bidder="basic") == margin("basic+heuristic", "basic") != 0
    assert margin("heuristic", "basic", player="basic") == margin("heuristic+basic", "basic") != 0
    assert margin("basic", "basic", bidder="random") == 0  # Even a random bidder gives both halves one contract.


def test_points_lost_are_measured_against_the_solver(tmp_path):
    options = {"bidder": "basic", "solver_loss": True, "allow_cheating": True, "record": tmp_path / "games.jsonl"}
    result, lost = head_to_head("random", "oracle", deals=1, seed=1, **options), 0
    for record in read_records(tmp_path / "games.jsonl"):
        deal = record.position(len(record.game.bids))
        for card in record.game.plays:
            values = solve(deal)
            lost += (max(values.values()) - values[card]) * (deal.to_act % 2 == record.info["half"])
            deal.apply(card)
    assert result.bots[0].points_lost_per_deal == lost / 2 > 0
    for output in (str(result), result.to_json(), result.to_csv(), result.to_markdown(), record.to_json()):
        assert "oracle (cheating)" in output


def test_a_policy_is_stored_by_its_hash(tmp_path):
    small_policy().save(path := tmp_path / "a+b.safetensors")
    result = head_to_head(path, path, deals=50)
    assert result.margin == 0
    assert result.sha256 == {str(path): hashlib.sha256(path.read_bytes()).hexdigest()}


def test_a_tournament_repeats_its_pairings_and_is_anchored_to_basic():
    result = tournament({"club": "heuristic", "dice": "random"}, deals=1500, seed=3)
    assert [rating.name for rating in result.ratings] == ["club", "basic", "dice"]
    assert (result.ratings[1].rating, result.ratings[1].ci95) == (0, (0, 0))
    direct = head_to_head("heuristic", "random", deals=1500, seed=3)
    assert result.score("club", "dice").ci95 == direct.ci95
    assert result.score("dice", "club").margin == -direct.margin
    signs = [[(score.a == name) - (score.b == name) for name in ("club", "dice")] for score in result.scores]
    fitted = np.linalg.lstsq(np.array(signs, float), [score.margin for score in result.scores])[0]
    assert [result.ratings[0].rating, result.ratings[2].rating] == pytest.approx(fitted)
    assert result == tournament({"club": "heuristic", "dice": "random"}, deals=1500, seed=3)


def test_intervals_cover_about_95_percent_of_the_time():
    truth = head_to_head("heuristic", "basic", deals=40_000, seed=10**6).margin
    intervals = [head_to_head("heuristic", "basic", deals=40, seed=seed).ci95 for seed in range(200)]
    assert 0.9 <= np.mean([low <= truth <= high for low, high in intervals]) <= 0.99


def test_win_rate_and_bootstrap_intervals_cover_on_known_distributions():
    random = np.random.default_rng(0)
    wins = random.choice([-2, 0, 2], (2000, 60), p=[0.1, 0.6, 0.3])
    intervals = [win_rate_interval(60, row.sum(), row @ row) for row in wins]
    assert 0.93 <= np.mean([low <= 0.6 <= high for low, high in intervals]) <= 0.97
    assert win_rate_interval(10, 20, 40)[0] < 0.9
    covered = []
    for margins in random.normal(20, 100, (300, 12)):
        low, high = ratings(np.array([margins, -margins]), 12, 1, 0, 272)[1][0]
        covered.append(low <= 10 <= high)
    assert np.mean(covered) >= 0.93


def test_the_suite_is_frozen():
    suite = SUITES["classic-v1"]
    deals = [Deal.from_seed(suite.seed, slot) for slot in range(suite.deals)]
    digest = hashlib.sha256(bytes(number for deal in deals for number in (deal.dealer, *deal.deck))).hexdigest()
    assert digest == "5affff0f8d90d101ac329042d67d00315c7ec4f2d05e4a6be4cc21c0a32215a1"
    assert (suite.rules, suite.opponents) == ("standard", ("basic-v1", "heuristic-v1"))
    result = run_suite(["basic-v1", "random-v1"])
    assert result.score("basic-v1", "heuristic-v1").margin == -11.969
    assert result.ratings[0].rating == result.score("basic-v1", "heuristic-v1").margin / 2
    assert "first 10 of 1,000" in str(run_suite("basic", deals=10))


@pytest.mark.parametrize(
    ("bot", "options", "message"),
    [
        ("heuristc", {}, "Did you mean 'heuristic'"),
        ("oracle", {}, "cheats"),
        ("basic", {"partner": "oracle"}, "cheats"),
        (7, {}, "A bot is a spec"),
        (dict, {}, "not an agent"),
        ("basic", {"deals": 0}, "number of deals"),
        ("basic", {"deals": 1, "matches": 1}, "not both"),
        ("basic", {"bidder": "basic", "player": "basic"}, "nothing is left"),
        ("basic", {"workers": 0}, "number of workers"),
        ("basic", {"timeout": float("nan")}, "timeout"),
        ("basic", {"record": "missing/games.jsonl"}, "no folder"),
        (lambda: Highest(), {"workers": 2}, "top of a module"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(tmp_path, monkeypatch, bot, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=re.escape(message)):
        head_to_head(bot, "basic", checkpoint="work", **options)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("rules", ["ffb", "ffb-declarations", "contree"])
@pytest.mark.parametrize("size", [{"deals": 30}, {"matches": 3}])
def test_recorded_lines_are_those_that_a_record_writes(rules, size, tmp_path):
    result = head_to_head("random", "heuristic", rules=rules, record=tmp_path / "games", keep_games=True, **size)
    assert (tmp_path / "games").read_text().splitlines() == [record.to_json() for record in result.games]
