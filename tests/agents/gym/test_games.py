"""The batched core, checked against `Deal` and `Match` played one move at a time."""

import copy
import pickle
import shlex
import sys
import threading
from collections import Counter

import numpy as np
import pytest

from belote_agents import make
from belote_agents.gym.games import SeatedGames
from belote_env import Deal, IllegalActionError, Match, Rules, seeded_deck, split_observation

PASS = 32


class Passer:
    def act(self, view):
        return view.legal_actions()[0]  # Passing has the lowest id among bids.


class Taker:
    def act(self, view):
        return view.legal_actions()[-1]


def lowest(games):
    return games.masks().argmax(axis=1)


def finish(games, choose=lowest):
    """Each game's return and number of decisions in the episode that it is in."""
    returns, decisions = np.zeros(games.num_games), np.zeros(games.num_games, int)
    running = np.ones(games.num_games, bool)
    while running.any():
        outcome = games.step(choose(games))
        returns += outcome.reward * running
        decisions += running
        running &= ~(outcome.terminated | outcome.truncated)
    return returns, decisions


def replay(game, seat, learn, holds_side):
    """Play a deal or match as the environment should. Returns the number of decisions that the learner gets."""
    bots, decisions = {"ours": make("heuristic"), "theirs": make("basic")}, 0
    while not game.is_over:
        view = game.view(game.to_act)
        own_seat = view.seat == seat or (holds_side and view.seat == seat ^ 2)
        if own_seat and learn in ("both", "bidding" if view.phase == "bidding" else "play"):
            decisions += 1
            game.apply(view.legal_actions()[0])
        else:
            game.apply(bots["ours" if view.seat % 2 == seat % 2 else "theirs"].act(view))
    return decisions


def margin(deal, seat):
    return deal.scores[seat % 2] - deal.scores[1 - seat % 2]


@pytest.mark.parametrize("learn", ["both", "bidding", "play"])
@pytest.mark.parametrize(("seat", "partner"), [(0, None), (1, None), *((seat, "heuristic") for seat in range(4))])
def test_the_return_is_the_learners_own_sides_margin(seat, partner, learn):
    games = SeatedGames(32, 5, opponents="basic", partner=partner, seat=seat, learn=learn, reward="trick")
    games.reset()
    skipped = games.skipped.copy()
    returns, decisions = finish(games)
    for slot in range(32):
        deals = [Deal.from_seed(5, slot, episode=episode) for episode in range(skipped[slot] + 1)]
        offered = [replay(deal, seat, learn, partner is None) for deal in deals]
        assert offered == [0] * skipped[slot] + [decisions[slot]]
        assert returns[slot] * 162 == pytest.approx(margin(deals[-1], seat), abs=1e-3)
    assert learn != "bidding" or skipped.any()


@pytest.mark.parametrize("reward", ["margin", "win"])
def test_a_match_pays_for_deals_in_which_the_learner_had_no_decision(reward):
    rules = Rules(target=400)
    games = SeatedGames(8, 2, rules, opponents="basic", seat=1, learn="bidding", episode="match", reward=reward)
    assert "totals" in split_observation(games.reset())
    skipped = games.skipped.copy()
    returns, _ = finish(games)
    for slot in range(8):
        match = Match(2, rules, slot=slot, episode=skipped[slot])
        replay(match, 1, "bidding", False)
        by_margin = sum(margin(deal, 1) for deal in match.deals) / 162
        assert returns[slot] == pytest.approx(by_margin if reward == "margin" else 2 * match.winner - 1, abs=1e-4)


def test_skipping_forced_moves_changes_no_result():
    def only_choices(games):
        assert (games.masks().sum(axis=1)[~games.ended] > 1).all()
        return lowest(games)

    plain, skipping = (SeatedGames(32, 1, reward="trick", skip_forced=skip) for skip in (False, True))
    plain.reset(), skipping.reset()
    (returns, decisions), (same_returns, fewer) = finish(plain), finish(skipping, only_choices)
    assert returns == pytest.approx(same_returns, abs=1e-5)
    assert fewer.sum() < decisions.sum()


def test_actions_follow_the_suit_order_of_the_observation():
    games = SeatedGames(16, 1, suit_order="sorted", learn="play", partner=None)
    hands = split_observation(games.reset())["hand"]
    actions, views = lowest(games), [games.view(game) for game in range(16)]
    assert (games.masks()[:, :32] <= hands).all()
    games.step(actions)
    for game, view in enumerate(views):
        card = games.view(game).plays[len(view.plays)]
        assert card % 8 == actions[game] % 8 and (card // 8 == view.trump) == (actions[game] < 8)


def test_hidden_cards_reach_the_critic_alone():
    deck = seeded_deck(3)
    swapped = [*deck[:3], *deck[6:9], *deck[3:6], *deck[9:]]
    seen = []
    for cards in (deck, swapped):
        games = SeatedGames(1, 0)
        seen.append((games.reset(0, {"deck": cards, "dealer": 3}), games.masks(), games.observe(hidden=True)))
    assert [np.array_equal(*pair) for pair in zip(*seen, strict=True)] == [True, True, False]
    assert np.array_equal(SeatedGames(1, critic_state=True).reset(0, {"deck": deck, "dealer": 3}), seen[0][2])


def test_a_learner_that_never_gets_a_decision_is_an_error_not_a_hang(monkeypatch):
    monkeypatch.setattr("belote_agents.gym.games.MAX_SKIPPED", 20)
    with pytest.raises(ValueError, match="no decision in 20 episodes"):
        SeatedGames(2, 0, opponents=Passer(), partner=None, learn="play", fallback=Passer()).reset()
    with pytest.raises(ValueError, match="With this deck"):
        SeatedGames(1, 0, opponents=Taker(), learn="bidding").reset(0, {"deck": seeded_deck(0), "dealer": 0})


def test_endless_passes_truncate_a_match():
    games = SeatedGames(1, 0, opponents=Passer(), partner=None, episode="match", max_throw_ins=3)
    games.reset()
    dealers, outcome = [], None
    while not games.ended[0]:
        dealers.append(games.view(0).dealer)
        outcome = games.step([PASS])
    assert dealers == [3] * 4 + [0] * 4 + [1] * 4
    assert (outcome.truncated[0], outcome.terminated[0], outcome.reward[0]) == (True, False, 0)


def test_opponents_are_drawn_by_weight_for_each_episode():
    games = SeatedGames(400, 0, opponents=[(Taker(), 3), (Passer(), 1), ("random", 0)], partner=Passer())
    games.reset(0, {"dealer": 2})
    taken = [games.view(game).taker is not None for game in range(400)]
    games.reset(None, {"dealer": 2})
    assert 0.68 < np.mean(taken) < 0.82
    assert taken != [games.view(game).taker is not None for game in range(400)]


def test_an_agent_with_reset_gets_an_instance_for_each_seat_and_sees_every_turn():
    episodes = []

    class Diarist(Taker):
        def seed(self, _):
            """With this, no spare copy is tried on other deals."""

        def reset(self):
            self.views = []
            episodes.append(self.views)

        def act(self, view):
            self.views.append(view)
            return super().act(view)

    games = SeatedGames(3, 0, opponents=Diarist(), partner=Diarist(), learn="play")
    games.reset()
    while not games.ended.all():
        games.step(lowest(games))
    assert len(episodes) == 9
    for views in episodes:
        assert len({(view.seat, view.opening_hand) for view in views}) == 1
        assert Counter(view.phase for view in views)["playing"] == 8


def test_an_illegal_action_names_its_index_and_steps_no_game():
    games = SeatedGames(4, 0)
    before, actions = games.reset(), lowest(games)
    for bad in (games.masks()[2].argmin(), 37, -1):
        with pytest.raises(IllegalActionError, match="at index 2"):
            games.step(np.where(np.arange(4) == 2, bad, actions))
        assert np.array_equal(games.observe(), before)


@pytest.mark.parametrize(("reward", "worst"), [("margin", -272 / 162), ("trick", -272 / 162), ("win", -1)])
def test_a_forfeit_costs_the_worst_result(reward, worst):
    def cheat_late(games):
        return np.array([PASS if len(games.view(game).plays) > 16 else lowest(games)[game] for game in range(6)])

    games = SeatedGames(6, 0, seat=1, learn="play", reward=reward, on_illegal="forfeit")
    games.reset()
    assert finish(games, cheat_late)[0] == pytest.approx([worst] * 6, abs=1e-5)


def test_copies_and_records_continue_the_same_games():
    games, restored = (SeatedGames(6, 4, opponents=["basic", "heuristic"], reward="trick") for _ in range(2))
    games.reset()
    for _ in range(4):
        games.step(lowest(games))
    restored.restore(games.records())
    others = [copy.deepcopy(games), pickle.loads(pickle.dumps(games)), restored]
    for _ in range(15):
        rewards = [each.step(lowest(each)).reward.tolist() for each in (games, *others)]
        assert rewards[1:] == rewards[:1] * 3
    assert all(np.array_equal(other.observe(), games.observe()) for other in others)


@pytest.mark.parametrize("opponents", [{"random": 2, "heuristic": 1}, "pretrained:temperature=2", Taker])
def test_a_games_bots_do_not_depend_on_the_other_games(opponents):
    def history(count):
        games = SeatedGames(count, 3, opponents=opponents, partner="random", learn="play", fallback="random")
        seen = [games.reset()]
        for _ in range(30):
            seen += [*games.step(lowest(games)), games.observe(), games.skipped.copy()]
        return [array[:2].tolist() for array in seen]

    assert history(2) == history(9)


def test_a_dealer_holds_for_the_deal_that_follows_a_skipped_one():
    games = SeatedGames(40, 0, learn="bidding")
    games.reset(0, {"dealer": 0})
    assert games.skipped.any() and {games.view(game).dealer for game in range(40)} == {0}


def test_an_agent_that_fails_is_named_and_calls_for_a_reset():
    class Broken:
        def act(self, view):
            return 0

    games = SeatedGames(1, 0, opponents=Broken())
    games.reset()
    with pytest.raises(IllegalActionError, match="Broken chose action 0"):
        games.step([PASS])
    with pytest.raises(RuntimeError, match="Call reset"):
        games.step([PASS])


def test_a_program_is_not_started_for_thousands_of_seats():
    with pytest.raises(ValueError, match="at most 32 games"):
        SeatedGames(1024, opponents=f"cmd:{shlex.quote(sys.executable)} -c pass")


class Locked(Passer):
    def __init__(self):
        self.lock = threading.Lock()

    def reset(self):
        pass


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponents": "heuristik"}, "Did you mean 'heuristic'"),
        ({"opponents": {"basic": -1}}, "weight of 'basic'"),
        ({"opponents": []}, "at least one agent"),
        ({"opponents": None}, "Only partner may be None"),
        ({"opponents": Locked()}, "cannot be copied"),
        ({"partner": 3}, "an object with act"),
        ({"learn": "biding"}, "Did you mean 'bidding'"),
        ({"seat": 4}, "from 0 to 3"),
        ({"on_illegal": "ignore"}, "raise, forfeit"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        SeatedGames(1, **options).reset()
