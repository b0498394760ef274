import copy
import subprocess
import sys
import warnings
from functools import partial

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
        {"render_mode": "ansi", "dtype": "int8"},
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
    strict = gymnasium.make(ENV_ID)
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


@pytest.mark.parametrize("create", [gymnasium.make, partial(gymnasium.make_vec, num_envs=2)])
def test_by_default_observations_are_floats_and_a_dropped_mask_is_an_error(create):
    env = create(ENV_ID)
    observation, _ = env.reset(seed=0)
    assert observation.dtype == env.observation_space.dtype == np.float32
    with pytest.raises(IllegalActionError, match="use MaskablePPO"):
        env.step(np.zeros(env.action_space.shape, int)[()])


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("limit", [None, 3])
def test_the_native_vector_env_does_what_gymnasiums_own_does(mode, limit):
    options = {"opponents": ["basic", "random"], "max_episode_steps": limit}
    native = gymnasium.make_vec(ENV_ID, 3, autoreset_mode=mode, **options)
    sync = gymnasium.make_vec(ENV_ID, 3, "sync", vector_kwargs={"autoreset_mode": mode}, **options)
    ours, theirs = (envs.reset(seed=[5, 9, 2]) for envs in (native, sync))
    for _ in range(40):
        assert all(map(np.array_equal, ours[:1] + ours[2:-1], theirs[:1] + theirs[2:-1]))
        assert len(ours) == 2 or np.allclose(ours[1], theirs[1])
        for game in np.flatnonzero(theirs[-1].get("_final_obs", [])):
            assert np.array_equal(ours[-1]["final_obs"][game], theirs[-1]["final_obs"][game])
            assert np.array_equal(*(each[-1]["final_info"]["action_mask"][game] for each in (ours, theirs)))
        masks = theirs[-1]["action_mask"]
        assert np.array_equal(ours[-1]["action_mask"], masks)
        if mode is AutoresetMode.DISABLED and len(ours) > 2 and (ended := ours[2] | ours[3]).any():
            with pytest.raises(RuntimeError, match="autoreset is disabled"):
                native.step(masks.argmax(axis=1))
            ours, theirs = (envs.reset(options={"reset_mask": ended}) for envs in (native, sync))
            assert np.array_equal(ours[0], theirs[0])
            masks = ours[1]["action_mask"]
        actions = masks.argmax(axis=1)
        ours, theirs = native.step(actions), sync.step(actions)


def test_a_truncated_observation_keeps_its_mask():
    envs = gymnasium.make_vec(ENV_ID, 4, max_episode_steps=1, learn="play")
    *_, truncated, infos = envs.step(envs.reset(seed=1)[1]["action_mask"].argmax(axis=1))
    assert truncated.all() and infos["action_mask"].any(axis=1).all()


def test_a_partial_reset_seeds_and_deals_the_flagged_games_alone():
    envs, flags = gymnasium.make_vec(ENV_ID, 3), np.array([False, True, False])
    with pytest.raises(RuntimeError, match="Call reset"):
        envs.reset(options={"reset_mask": flags})
    of_two, of_one = (envs.reset(seed=seed)[0] for seed in (2, 1))
    mixed = envs.reset(seed=2, options={"reset_mask": flags})[0]
    assert np.array_equal(mixed, np.where(flags[:, None], of_two, of_one))
    for bad in ([0, 1, 0], flags[:2], flags & False):
        with pytest.raises(ValueError, match="reset_mask needs"):
            envs.reset(options={"reset_mask": bad})


@pytest.mark.filterwarnings("ignore:.*ERROR")
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_one_seed_for_every_slot_is_refused_and_the_advice_works(mode):
    with pytest.raises(ValueError, match=r"Call reset\(seed=1\)"):
        gymnasium.make_vec(ENV_ID, 2, mode, seed=1).reset()
    envs = gymnasium.make_vec(ENV_ID, 2, mode, seed=1)
    assert not np.array_equal(*envs.reset(seed=1)[0])
    envs.close()


def test_single_environments_with_one_seed_deal_alike():
    assert np.array_equal(*(env.reset()[0] for env in [gymnasium.make(ENV_ID, seed=1) for _ in range(2)]))


def test_an_autoreset_mode_for_the_sync_mode_is_sent_to_its_place():
    with pytest.raises(ValueError, match="vector_kwargs"):
        gymnasium.make_vec(ENV_ID, 2, "sync", autoreset_mode="Disabled")


@pytest.mark.parametrize("seed", [None, 1])
def test_copies_deal_the_same_games_only_if_seeded(seed):
    env = gymnasium.make(ENV_ID)
    env.reset(seed=seed)
    assert (play(copy.deepcopy(env), None) == play(copy.deepcopy(env), None)) == (seed is not None)
