import copy
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from belote_agents.gym import ENV_ID
from belote_env import Deal, IllegalActionError, seeded_deck


@pytest.mark.parametrize(
    "options",
    [
        {"render_mode": "ansi", "dtype": "float32"},
        {"render_mode": "rgb_array"},
        {"opponents": {"random": 1, "basic": 2}, "partner": None, "episode": "match", "critic_state": True},
        {"learn": "bidding", "fallback": "random", "encoding": "history", "suit_order": "sorted"},
    ],
)
def test_check_env_passes_without_warnings(options):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(ENV_ID, on_illegal="forfeit", **options).unwrapped)


def test_the_id_loads_its_own_package_and_no_torch():
    script = f"import gymnasium, sys; gymnasium.make('belote_agents:{ENV_ID}').reset(); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def play(env, seed):
    observation, info = env.reset(seed=seed)
    trace, done = [observation.tobytes()], False
    while not done:
        observation, reward, done, _, info = env.step(info["action_mask"].argmax())
        trace += [observation.tobytes(), reward]
    return trace


def test_a_seed_fixes_the_cards_and_the_bots_and_options_survive_it():
    env = gymnasium.make(ENV_ID, opponents="random", partner="random", seat=3, reward="win")
    first = play(env, 1)
    assert play(env, None) != first == play(env, 1) != play(env, 2)
    assert abs(first[-1]) == 1 and env.reset(seed=1)[1]["seat"] == 3


def test_a_given_deck_is_dealt_and_a_bad_one_changes_nothing():
    env, deck = gymnasium.make(ENV_ID, seat=2, render_mode="ansi").unwrapped, seeded_deck(9)
    observation, _ = env.reset(options={"deck": deck, "dealer": 1})
    view = Deal(deck, 1).view(2)
    assert np.array_equal(observation, view.observation())
    with pytest.raises(ValueError, match="repeated"):
        env.reset(seed=4, options={"deck": [0] * 32})
    assert env.render() == str(view)


def test_an_illegal_action_forfeits_or_raises():
    env = gymnasium.make(ENV_ID, on_illegal="forfeit").unwrapped
    fresh, _ = env.reset(seed=0)
    _, reward, terminated, _, info = env.step(0)
    assert (reward, terminated, info["illegal"]) == (pytest.approx(-272 / 162), True, True)
    with pytest.raises(RuntimeError, match="episode is over"):
        env.step(32)
    assert np.array_equal(env.reset(seed=0)[0], fresh)
    with pytest.raises(IllegalActionError, match="out of range"):
        env.step(37)
    strict = gymnasium.make(ENV_ID, on_illegal="raise")
    strict.reset(seed=0)
    with pytest.raises(IllegalActionError, match="bidding is not over"):
        strict.step(0)


def test_the_vector_env_is_native_and_ignores_the_action_after_an_ending():
    envs = gymnasium.make_vec(ENV_ID, 4, on_illegal="raise", reward="trick", skip_forced=True)
    assert type(envs).__name__ == "SeatVectorEnv" and envs.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    envs, single = RecordEpisodeStatistics(envs), gymnasium.make(ENV_ID, reward="trick", skip_forced=True)
    observations, infos = envs.reset(seed=3)
    done, returns = np.zeros(4, bool), []
    while len(returns) < 3:
        previous, kept = observations, observations.copy()
        observations, rewards, ended, _, infos = envs.step(np.where(done, 99, infos["action_mask"].argmax(axis=1)))
        assert observations in envs.observation_space and np.array_equal(previous, kept)
        assert not rewards[done].any() and not ended[done].any()
        done = ended
        if done[0]:
            returns.append(infos["episode"]["r"][0])
    assert returns == pytest.approx([sum(play(single, seed)[2::2]) for seed in (3, None, None)], abs=1e-5)


def test_only_the_first_forfeit_under_the_default_warns(recwarn):
    for env in (gymnasium.make(ENV_ID), gymnasium.make(ENV_ID, on_illegal="forfeit")):
        for _ in range(2):
            env.reset(seed=0)
            env.step(0)
    assert ["MaskableEvalCallback" in str(warning.message) for warning in recwarn] == [True]


@pytest.mark.parametrize("mode", list(AutoresetMode)[:2])
@pytest.mark.parametrize("limit", [None, 3])
def test_the_native_vector_env_does_what_gymnasiums_own_does(mode, limit):
    options = {"opponents": ["basic", "heuristic"], "max_episode_steps": limit}
    native = gymnasium.make_vec(ENV_ID, 3, autoreset_mode=mode, **options)
    sync = gymnasium.make_vec(ENV_ID, 3, "sync", vector_kwargs={"autoreset_mode": mode}, **options)
    ours, theirs = (envs.reset(seed=[5, 9, 2]) for envs in (native, sync))
    for _ in range(40):
        assert all(map(np.array_equal, ours[:1] + ours[2:-1], theirs[:1] + theirs[2:-1]))
        assert len(ours) == 2 or np.allclose(ours[1], theirs[1])
        for game in np.flatnonzero(theirs[-1].get("_final_obs", [])):
            assert np.array_equal(ours[-1]["final_obs"][game], theirs[-1]["final_obs"][game])
        actions = theirs[-1]["action_mask"].argmax(axis=1)
        ours, theirs = native.step(actions), sync.step(actions)


def test_one_seed_in_every_slot_is_warned_of():
    with pytest.warns(UserWarning, match="all deal the same games"):
        gymnasium.make_vec(ENV_ID, 2, "sync", seed=1).reset()


@pytest.mark.parametrize("seed", [None, 1])
def test_copies_deal_the_same_games_only_if_seeded(seed):
    env = gymnasium.make(ENV_ID)
    env.reset(seed=seed)
    assert (play(copy.deepcopy(env), None) == play(copy.deepcopy(env), None)) == (seed is not None)
