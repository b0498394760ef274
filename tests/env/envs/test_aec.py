import copy
import pickle

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.test.state_test import test_state as check_state
from pettingzoo.test.state_test import test_state_space as check_state_space

import belote_agents
import belote_env
from belote_env import Deal, IllegalActionError, Match, Rules, action_name, seeded_deck
from reference import CARDS
from sample_games import CONFORMANCE, allowed, random_actions

UNUSUAL = {
    "rules": {"target": 300},
    "episode": "match",
    "reward": "trick",
    "encoding": "history",
    "suit_order": "sorted",
}


def started(seed=1, **options):
    env = belote_env.env(**options)
    env.reset(seed=seed)
    return env


def play(env, turns=2**62, seed=0):
    """Play at random, and list what each agent saw on its turn."""
    rng, seen = np.random.default_rng(seed), []
    for agent in env.agent_iter(turns):
        observation, reward, terminated, truncated, info = env.last()
        seen.append((agent, reward, terminated, truncated, info, *(part.tobytes() for part in observation.values())))
        env.step(None if terminated or truncated else random_actions(observation["action_mask"], rng))
    return seen


def returns(seen):
    return [sum(turn[1] for turn in seen if turn[0] == f"player_{seat}") for seat in range(4)]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("options", [{}, UNUSUAL])
def test_pettingzoos_own_checks_pass(options):
    api_test(belote_env.env(**options))
    seed_test(lambda: belote_env.env(**options))
    forgiving = belote_env.env(on_illegal="forfeit", **options)  # The state check ignores masks.
    check_state_space(forgiving)
    check_state(forgiving, num_cycles=10)


@pytest.mark.skipif(not hasattr(pettingzoo, "register"), reason="PettingZoo has a registry from 1.28")
def test_the_registered_id_makes_the_env_with_its_options():
    env = pettingzoo.make("aec", "belote-v0", rules="ffb", episode="match")
    assert env.unwrapped is env and env.rules == Rules.of("ffb") and env.encoding.scores
    assert env.possible_agents == ["player_0", "player_1", "player_2", "player_3"]


def test_all_seats_have_equal_spaces_and_plain_types():
    env = started()
    assert all(env.observation_space(agent) == env.observation_space("player_0") for agent in env.agents)
    observation, reward, terminated, truncated, info = env.last()
    assert [part.dtype for part in observation.values()] == [np.int8, np.int8]
    assert [type(value) for value in (reward, terminated, truncated, info)] == [float, bool, bool, dict]
    assert not np.shares_memory(observation["observation"], env.last()[0]["observation"])
    assert all(turn[4] == {} for turn in play(env))


def test_a_seed_names_every_later_episode_whatever_is_played():
    env = started(7)
    for episode in range(4):
        assert env.deal == Deal.from_seed(7, episode=episode)
        play(env, turns=20 * episode)
        env.reset()
    env.reset(seed=7)
    assert env.deal == Deal.from_seed(7)


def test_envs_without_a_seed_deal_different_cards():
    assert started(None).deal.deck != started(None).deal.deck


def test_every_option_survives_a_reset():
    env = started(2, **UNUSUAL)
    first = play(env)
    env.reset()
    env.reset(seed=2)
    assert play(env) == first and env.deal.rules.target == 300


def test_the_deck_and_dealer_options_are_independent_and_last_one_deal():
    env = belote_env.env(episode="match")
    env.reset(seed=1, options={"dealer": 1})
    assert env.deal == Deal(seeded_deck(1), dealer=1) and env.agent_selection == "player_2"
    env.reset(seed=1, options={"deck": CARDS})
    assert env.deal == Deal(CARDS, dealer=3)
    for _ in range(8):
        env.step("pass")
    assert env.deal == Deal(seeded_deck(1, deal=1), dealer=0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"seed": 9, "options": {"deck": CARDS[1:]}}, "missing: 7S"),
        ({"options": {"deck": CARDS, "dealer": 4}}, "dealer"),
        ({"options": "deck"}, "reset options are a dict"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_bad_reset_changes_nothing(arguments, cause):
    env, untouched = started(), started()
    assert play(env, 5) == play(untouched, 5)
    with pytest.raises(ValueError, match=cause):
        env.reset(**arguments)
    assert play(env) == play(untouched)
    env.reset()
    assert env.deal == Deal.from_seed(1, episode=1)


@pytest.mark.parametrize("options", [{"daeler": 1}, {"options": {"dealer": 1}}, {"options": 1, "dealer": 0}, {0: 0}])
def test_an_unknown_reset_option_is_refused_and_the_game_goes_on(options):
    env = started()
    env.step("pass")
    with pytest.raises(ValueError, match=r"Unknown reset option.*deck, dealer"):
        env.reset(options=options)
    assert env.deal.actions == (32,)


@pytest.mark.parametrize(
    "option", ["rules", "episode", "reward", "encoding", "suit_order", "on_illegal", "render_mode"]
)
def test_a_misspelt_option_is_refused(option):
    with pytest.raises(ValueError, match=r"Unknown .*'typo'.*Choose from"):
        belote_env.env(**{option: "typo"})


@pytest.mark.parametrize("reward", ["margin", "trick", "win"])
@pytest.mark.parametrize("episode", ["deal", "match"])
def test_each_seats_rewards_add_up_to_its_own_sides_result(reward, episode):
    for seed in range(6):
        env = started(seed, rules={"target": 400}, reward=reward, episode=episode)
        seen = play(env, seed=seed)
        ours, theirs = env.deal.totals if episode == "match" else env.deal.scores
        expected = np.sign(ours - theirs) if reward == "win" else (ours - theirs) / 162
        assert returns(seen) == pytest.approx([expected, -expected] * 2)
        assert [turn[2:4] for turn in seen[-5:]] == [(False, False)] + [(True, False)] * 4


def test_the_trick_reward_pays_each_trick_as_it_is_gathered():
    env, paid = started(reward="trick"), 0
    env.step(env.view().legal_actions()[-1])
    for _ in range(31):
        env.step(env.view().legal_actions()[0])
        paid += env.rewards["player_0"]
        assert paid * 162 == pytest.approx(env.deal.points[0] - env.deal.points[1])


def test_a_match_env_plays_the_same_game_as_match():
    env, match = started(3, rules="ffb", episode="match"), Match(3, "ffb")
    bot = belote_agents.make("basic")
    while not match.is_over:
        assert env.deal == match.deal and not any(env.terminations.values())
        action = bot.act(env.view())
        env.step(action)
        match.apply(action)
    assert all(env.terminations.values()) and env.deal.totals == match.totals


def test_a_match_carries_held_points_but_its_rewards_leave_them_out():
    case = next(case for case in CONFORMANCE if case["result"] == "litige")
    env = belote_env.env(case["rules"], episode="match")
    env.reset(seed=1, options={"deck": case["deck"], "dealer": case["dealer"]})
    for action in case["actions"].split():
        env.step(action)
    assert (list(env.deal.totals), env.deal.carried) == (case["scores"], case["held"])
    deal = env.deal
    while not deal.is_over:
        env.step(deal.legal_actions()[-1])
        deal.apply(deal.legal_actions()[-1])
    assert (sum(env.deal.totals), env.deal.carried) == (sum(case["scores"]) + sum(deal.scores) + case["held"], 0)
    assert env.rewards["player_0"] == (deal.scores[0] - deal.scores[1]) / 162


def test_endless_passes_truncate_a_match_with_the_dealer_rotating():
    env, dealers = started(episode="match"), []
    for _ in range(20):
        dealers.append(env.deal.dealer)
        for _ in range(8):
            env.step("pass")
    assert dealers == [3, 0, 1, 2] * 5
    assert [turn[1:4] for turn in play(env)] == [(0, False, True)] * 4


def test_only_throw_ins_in_a_row_count_toward_truncation():
    env = started(episode="match", max_throw_ins=2)
    for _ in range(2):
        for _ in range(8):
            env.step("pass")
        for _ in range(33):
            env.step(env.view().legal_actions()[-1])
    assert not any(env.truncations.values())


def test_a_thrown_in_deal_terminates_a_deal_episode_with_no_reward():
    env = started()
    for _ in range(8):
        env.step(32)
    assert [turn[1:4] for turn in play(env)] == [(0, True, False)] * 4


@pytest.mark.parametrize("action", [32, "pass", 37, -1, None, 1.5, "XX", np.array([1, 2])])
def test_a_bad_action_changes_nothing_now_or_in_the_next_game(action):
    env, untouched = started(**UNUSUAL), started(**UNUSUAL)
    assert play(env, 14) == play(untouched, 14)
    with pytest.raises(ValueError):
        env.step(action)
    assert env.rewards == untouched.rewards and play(env, 9) == play(untouched, 9)
    env.reset(seed=4)
    assert play(env, 50) == play(started(4, **UNUSUAL), 50)


def test_an_illegal_id_is_explained_in_real_cards_and_in_the_envs_own_ids():
    env = belote_env.env(suit_order="trump_first")
    env.reset(options={"deck": CARDS})
    with pytest.raises(IllegalActionError, match=r"Action 34 .*cannot bid C.*pass D.*allows \[32, 33\]"):
        env.step(34)


@pytest.mark.parametrize(("reward", "worst"), [("margin", -272 / 162), ("trick", -272 / 162), ("win", -1)])
@pytest.mark.parametrize("turns", [14, 15, 16, 17])
def test_a_forfeit_costs_the_offending_side_the_worst_result(reward, worst, turns):
    env = started(reward=reward, on_illegal="forfeit")
    seen = play(env, turns)
    offender = env.agent_selection
    side = env.view().seat % 2
    seen.append((offender, env.last()[1]))
    env.step(32)
    assert all(env.terminations.values()) and not env.observe(offender)["action_mask"].any()
    assert returns(seen + play(env)) == pytest.approx([worst if seat % 2 == side else -worst for seat in range(4)])


def test_forfeiting_a_match_costs_as_much_as_scoring_nothing_until_the_worst_end():
    env = started(episode="match", on_illegal="forfeit")
    play(env, 50)
    offender, theirs = env.agent_selection, env.deal.totals[1 - env.view().seat % 2]
    env.step(32)
    assert env.rewards[offender] == pytest.approx(-(1000 - theirs + 272) / 162)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_an_env_copies_and_pickles_mid_game(clone):
    env = started(None, **UNUSUAL)
    play(env, 45)
    twin = clone(env)
    assert play(twin) == play(env)
    twin.reset()
    env.reset()
    assert twin.deal == env.deal


def test_the_deal_is_a_copy_and_views_belong_to_their_seats():
    env = started()
    env.deal.apply("pass")
    assert env.deal.actions == ()
    assert env.view() == env.view(0) == env.deal.view(0)
    assert env.view("player_2") == env.deal.view(2)
    with pytest.raises(ValueError, match="Unknown agent 'player_4'"):
        env.observe("player_4")


def test_named_actions_seat_a_bot_in_any_suit_order():
    deals, bot = [], belote_agents.make("basic")
    for suit_order in ("absolute", "trump_first", "sorted"):
        env = started(3, suit_order=suit_order)
        while not env.deal.is_over:
            assert len(allowed(env.last()[0]["action_mask"])) == len(env.view().legal_actions())
            env.step(action_name(bot.act(env.view())))
        deals.append(env.deal)
    assert deals[0] == deals[1] == deals[2] and len(deals[0].plays) == 32


def test_calls_out_of_order_say_what_to_do():
    env = belote_env.env()
    for call in (env.last, env.state, env.view, lambda: env.step(32), lambda: env.observe("player_0")):
        with pytest.raises(RuntimeError, match=r"Call reset\(\) before"):
            call()
    env.reset()
    for _ in range(8):
        env.step(32)
    with pytest.raises(ValueError, match="only valid action is None"):
        env.step(32)
    assert len(play(env)) == 4
    with pytest.raises(RuntimeError, match="episode is over"):
        env.step(None)


def test_text_rendering_shows_the_deal(capsys):
    assert started(render_mode="ansi").render() == str(Deal.from_seed(1))
    assert capsys.readouterr().out == ""
    env = started(render_mode="human")
    env.step("pass")
    assert capsys.readouterr().out == f"{Deal.from_seed(1)}\n\n{env.deal}\n\n"
    with pytest.warns(UserWarning, match="render_mode"):
        started().render()


def test_every_render_mode_passes_pettingzoos_check():
    render_test(belote_env.env)
