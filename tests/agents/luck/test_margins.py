import numpy as np
import pytest

import belote_agents
from belote_agents.luck import UnknownChoicesError, luck_free_margins
from belote_env import Deal, GameRecord, Match, write_records

CHEAP = {"reference": "heuristic-v1"}


def games_of(a, b, **options):
    """Those in which `a` holds side 0."""
    return belote_agents.head_to_head(a, b, keep_games=True, seed=4, **options).games[::2]


def plain(games):
    return np.array([deal.scores[0] - deal.scores[1] for game in games for deal in game.deals])


@pytest.mark.parametrize(
    ("tested", "others"), [("basic-v1", "heuristic-v1"), ("random-v1", "basic-v1"), ("basic-v1", "random-v1")]
)
def test_the_mean_is_that_of_a_long_plain_contest(tested, others):
    truth = belote_agents.head_to_head(tested, others, deals=40_000).margin
    games = games_of(tested, others, deals=225)
    margins = luck_free_margins(games, (0, 2), others, **CHEAP)
    assert abs(margins.mean() - truth) < 3 * margins.std() / 15
    assert margins.var() < 0.8 * plain(games).var()


def test_one_seat_with_no_duplicate_play_loses_most_of_its_luck():
    games = games_of("heuristic-v1", "pretrained-v2", partner="pretrained-v2", deals=12)
    margins = luck_free_margins(games, 0, "pretrained-v2")
    assert margins.var() < plain(games).var() / 3
    assert luck_free_margins(games[3], 0, dict.fromkeys((1, 2, 3), "pretrained-v2")) == margins[3]


def test_a_value_depends_only_on_its_deal_and_the_seed(tmp_path):
    games = games_of("basic-v1", "random-v1", deals=5)
    write_records(tmp_path / "games.jsonl", games)
    margins = luck_free_margins(tmp_path / "games.jsonl", (0, 2), "random-v1", **CHEAP)
    assert (luck_free_margins(games[::-1], (0, 2), "random-v1", **CHEAP) == margins[::-1]).all()
    assert (luck_free_margins(games, (0, 2), "random-v1", seed=1, **CHEAP) != margins).all()


def test_a_match_gives_a_value_for_each_deal_and_so_does_an_unfinished_deal():
    (game,) = games_of("basic-v1", "heuristic-v1", matches=1)
    margins = luck_free_margins([game, Match(1)], (0, 2), "heuristic-v1", **CHEAP)
    assert np.isfinite(margins).tolist() == [True] * (len(game.deals) + 1)


@pytest.mark.parametrize("side", [0, 1])
def test_a_forfeit_costs_what_the_arena_charges(side):
    info = {"forfeit": {"seat": side}}
    games = [GameRecord(Deal.from_seed(0, slot), info=info) for slot in range(0, 400, 4)]
    worst = belote_agents.head_to_head("basic", "random", deals=1).ci95[0]
    assert luck_free_margins(games, side, "basic-v1", **CHEAP).mean() == pytest.approx(worst, abs=40)


def test_the_wrong_bot_is_refused_with_the_move_that_shows_it():
    games = games_of("basic-v1", "heuristic-v1", deals=3)
    with pytest.raises(ValueError, match=r"game \d: seat 1 chose .* at move \d+, which pretrained-v2 would not"):
        luck_free_margins(games, (0, 2), "pretrained-v2", **CHEAP)


WARM = "pretrained-v2:temperature=1"


@pytest.mark.parametrize(
    ("played", "named"),
    [
        ("basic-v1", "random-v1"),
        ("pretrained-v1", "random-v1"),
        ("basic-v1", WARM),
        ("random-v1", WARM),
        ("pretrained-v2", "pretrained-v2:temperature=20"),
        (WARM, "pretrained-v2"),
    ],
)
@pytest.mark.parametrize("given_as", [str, belote_agents.make])
def test_the_wrong_bot_is_refused_though_it_samples_or_is_an_object(played, named, given_as):
    with pytest.raises(ValueError, match="Name the bots that played"):
        luck_free_margins(games_of("heuristic-v1", played, deals=12), (0, 2), given_as(named), **CHEAP)


@pytest.mark.parametrize("bot", ["random-v1", WARM])
def test_the_right_bot_that_samples_is_accepted_however_often_its_games_are_repeated(bot):
    games = games_of("heuristic-v1", bot, deals=3) * 12
    assert len(luck_free_margins(games, (0, 2), belote_agents.make(bot), **CHEAP)) == 36


class Mine:
    def act(self, view):
        return view.legal_actions()[0]


@pytest.mark.parametrize(
    ("bot", "reason"), [("pimc", "pimc searches"), (Mine, "Mine is a black box"), ("basic+pimc", "searches")]
)
def test_bots_whose_choices_are_unknown_are_refused_before_any_move(bot, reason):
    with pytest.raises(UnknownChoicesError, match=reason):
        luck_free_margins(Deal.from_seed(0), 0, bot)


@pytest.mark.parametrize(
    ("seats", "others", "message"),
    [((0, 1), "basic", "two seats of a side"), (4, "basic", "from 0 to 3"), (0, {1: "basic"}, "each of the seats")],
)
def test_bad_seats_are_explained(seats, others, message):
    with pytest.raises(ValueError, match=message):
        luck_free_margins(Deal.from_seed(0), seats, others)


def test_a_cheat_is_refused():
    with pytest.raises(ValueError, match="saw every hand"):
        luck_free_margins(GameRecord(Deal.from_seed(0), ("oracle (cheating)", "basic") * 2), (0, 2), "basic")
