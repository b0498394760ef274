import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

from belote_agents.gym import ENV_ID
from belote_env import IllegalActionError, split_observation
from belote_training import SeatVecEnv


class Passer:
    def act(self, view):
        return view.legal_actions()[0]


def test_the_single_env_passes_the_sb3_checker():
    env = gymnasium.make(ENV_ID, on_illegal="forfeit")
    check_env(env)
    assert is_masking_supported(env)


def test_reset_uses_the_stored_seed_once():
    env = SeatVecEnv(8)
    env.seed(5)
    first, second = env.reset(), env.reset()
    assert np.array_equal(first, SeatVecEnv(8, 5).reset()) and not np.array_equal(first, second)
    assert len({row.tobytes() for row in first}) == 8


def test_steps_share_no_buffers_and_endings_restart_at_once():
    env, steps = SeatVecEnv(8, 0, partner=None), []
    env.reset()
    for _ in range(40):
        masks = get_action_masks(env)
        assert masks.shape == (8, 37) and masks.any(axis=1).all()
        *arrays, infos = env.step(masks.argmax(axis=1))
        steps += [(array, array.copy()) for array in (masks, *arrays)]
        for observation, done, info in zip(arrays[0], arrays[2], infos, strict=True):
            assert ("terminal_observation" in info) == done
            if done:
                assert split_observation(info["terminal_observation"])["phase"][3] and not info["TimeLimit.truncated"]
                assert not split_observation(observation)["phase"][3]
    assert all(np.array_equal(*pair) for pair in steps)
    assert np.array_equal(env.env_method("action_masks", indices=[2]), env.action_masks()[2:3])


def test_a_truncated_match_is_flagged_for_bootstrapping():
    env = SeatVecEnv(1, 0, opponents=Passer(), partner=Passer(), episode="match", max_throw_ins=1)
    env.reset()
    env.step(np.array([32]))
    _, _, dones, infos = env.step(np.array([32]))
    assert dones[0] and infos[0]["TimeLimit.truncated"]


def test_stock_maskable_ppo_trains_and_dropped_masks_are_noticed():
    env = VecMonitor(SeatVecEnv(16, opponents="basic"))
    model = MaskablePPO("MlpPolicy", env, n_steps=16, batch_size=128, n_epochs=1, seed=0).learn(512)
    assert len(model.ep_info_buffer) > 16
    returns, _ = evaluate_policy(model, env, 16, return_episode_rewards=True)
    assert len(returns) == 16 and max(map(abs, returns)) <= 272 / 162 + 1e-6
    with pytest.raises(IllegalActionError, match="at index"):
        env.step(model.predict(env.reset())[0])


def test_float32_observations_survive_vec_normalize():
    env = VecNormalize(SeatVecEnv(8, 0, dtype="float32"))
    model = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=64, n_epochs=1, seed=0).learn(64)
    stored = model.rollout_buffer.observations
    assert stored.dtype == np.float32 and (stored != stored.round()).mean() > 0.3


def test_returns_are_logged_with_no_wrapper():
    env, earned, logged = SeatVecEnv(1, 0, reward="trick"), [], []
    env.reset()
    while len(logged) < 3:
        _, rewards, dones, infos = env.step(env.action_masks().argmax(axis=1))
        earned.append(rewards[0])
        if dones[0]:
            logged.append(infos[0]["episode"])
            assert (logged[-1]["r"], logged[-1]["l"]) == (pytest.approx(sum(earned), abs=1e-6), len(earned))
            earned = []


def test_it_renders():
    pictures, words = (SeatVecEnv(2, 0, render_mode=mode) for mode in ("rgb_array", "ansi"))
    pictures.reset(), words.reset()
    assert pictures.render().size == 2 * pictures.get_images()[0].size
    assert words.render().count("Seat 0 to act") == 2
