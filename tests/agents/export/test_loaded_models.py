"""A Stable-Baselines3 model gives the bot that was trained, live or from its .zip, or is refused."""

import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

from agent_positions import views
from belote_agents import make, save_policy
from belote_agents.export.models import model_of
from belote_agents.export.tasks import Stated
from belote_agents.gym.games import Task
from belote_agents.gym.labels import Label, label_on, labelled
from belote_agents.networks.fallback import LeftOut
from belote_env import Encoding, Rules
from belote_training import SeatVecEnv
from sample_policies import small_policy

SORTED = Encoding("compact", "sorted")
FORMATS = Path(__file__).parents[2] / "data" / "formats"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def games(*, label=True, **options):
    """Without `label`, as the releases made them that wrote none."""
    env = SeatVecEnv(8, seed=1, **{"suit_order": "sorted", "dtype": "float32", **options})
    if "fallback" not in Task._fields:
        given = options.get("fallback", "heuristic-v1")
        fields = env.task._asdict() | {"fallback": given if isinstance(given, str) else None}
        env.task = __import__("collections").namedtuple("Task", fields)(**fields)
    plain = Box(0, 1, env.observation_space.shape, env.observation_space.dtype)
    env.observation_space = labelled(plain, env.task) if label else plain
    return env


def trained(env):
    model = MaskablePPO("MlpPolicy", env, n_steps=16, batch_size=64, n_epochs=1, seed=1, device="cpu").learn(256)
    model.save("ppo.zip")
    return model


def learned(model, encoding=None, *, rules=None, learn=None, fallback=None, normalizer=None):
    return model_of(model, Stated(encoding, rules, learn, fallback), normalizer).learned


def load(env=None):
    return MaskablePPO.load("ppo.zip", env, device="cpu")


def test_a_zip_with_its_normalizer_plays_as_the_live_model_beside_its_own_fallback():
    small_policy().save("bids.safetensors")
    env = VecNormalize(games(learn="play", fallback="bids.safetensors"))
    save_policy(trained(env), "live.onnx")
    env.save("statistics.pkl")
    save_policy(load(), "loaded.onnx", normalizer=VecNormalize.load("statistics.pkl", games()))
    expected = make("bids.safetensors+live.onnx").probabilities(views(8))
    Path("bids.safetensors").unlink()
    for name in ("live.onnx", "loaded.onnx"):
        np.testing.assert_array_equal(make(name).probabilities(views(8)), expected)


def test_a_missing_or_untrained_normalizer_is_refused():
    env = VecNormalize(games())
    model = trained(env)
    env.save("statistics.pkl")
    assert learned(load(VecNormalize.load("statistics.pkl", games()))) == learned(model)
    for source, normalizer, message in (
        (load(), None, "does not hold"),
        (load(), False, "does not hold"),
        (load(), "statistics.pkl", "takes a VecNormalize"),
        (load(), VecNormalize(games()), "does not give the observations"),
        (load(), VecNormalize(games(critic_state=True)), "for other observations"),
        (load(games()), None, "now has none"),
        (load(VecNormalize(games())), None, "has seen 0 observations"),
        (model.policy, None, "Pass the model itself"),
    ):
        with pytest.raises(ValueError, match=message):
            learned(source, SORTED, normalizer=normalizer)


def test_a_normalizer_of_rewards_alone_is_not_missed_and_a_new_one_is_refused():
    trained(VecNormalize(games(), norm_obs=False))
    assert learned(load()).encoding == SORTED
    trained(games())
    with pytest.raises(ValueError, match="learned without"):
        learned(load(VecNormalize(games())))
    with pytest.raises(ValueError, match="would leave out"):
        learned(trained(VecNormalize(VecNormalize(games()))))


@pytest.mark.parametrize(
    "wrap",
    [
        gymnasium.wrappers.NormalizeObservation,
        lambda env: gymnasium.wrappers.TransformObservation(env, np.negative, None),
    ],
)
def test_a_zip_that_learned_under_another_wrapper_is_refused(wrap):
    trained(wrap(gymnasium.make("BeloteSeat-v0", dtype="float32")))
    with pytest.raises(ValueError, match="wrapper of observations"):
        learned(load(), Encoding())


def test_a_zip_remembers_its_task():
    trained(games(rules="ffb", learn="bidding", fallback="heuristic+basic"))
    assert learned(load()) == (SORTED, Rules.of("ffb"), "bidding", "basic-v1")
    with pytest.raises(ValueError, match="Leave the encoding out"):
        learned(load(), Encoding())
    with pytest.raises(ValueError, match="now has fallback='heuristic-v1'"):
        learned(load(games(rules="ffb", learn="bidding")))
    with pytest.raises(ValueError, match="now has encoding="):
        learned(load(games(suit_order="absolute")))


@pytest.mark.parametrize("part", ["bidding", "play"])
def test_an_older_zip_that_learned_one_part_does_not_pass_for_a_whole_bot(part):
    trained(games(label=False, learn=part))
    for model in (load(), load(games())):
        with pytest.raises(ValueError, match=f"learned only the {part}"):
            learned(model, SORTED)
    assert learned(load(), SORTED, learn=part, fallback="basic")[2:] == (part, "basic-v1")
    assert learned(load(games(learn=part)))[2:] == (part, "heuristic-v1")


def test_an_older_zip_needs_only_its_encoding():
    trained(games(label=False))
    with pytest.raises(ValueError, match="never guessed"):
        learned(load())
    assert learned(load(), SORTED)[2:] == ("both", None)


def test_a_model_that_went_on_to_both_parts_is_not_saved_as_half():
    model = trained(games(learn="play"))
    model.set_env(games())
    model.learn(128).save("ppo.zip")
    assert learned(model).part == learned(load(), learn="both").part == "both"
    with pytest.raises(ValueError, match="learned both parts"):
        learned(load())


def test_a_fallback_that_has_changed_since_training_is_refused():
    small_policy().save("bids.safetensors")
    model = trained(games(learn="play", fallback="bids.safetensors"))
    shutil.move("bids.safetensors", "kept.safetensors")
    small_policy(hidden=(5,)).save("bids.safetensors")
    for source in (model, load()):
        with pytest.raises(ValueError, match="changed or moved"):
            learned(source)
        assert learned(source, fallback="kept.safetensors").fallback.header["architecture"]["hidden"] == (4,)


@pytest.mark.parametrize("fallback", [["basic", "random"], make("basic")], ids=["mix", "object"])
def test_a_fallback_that_no_spec_names_is_left_out(fallback):
    assert learned(trained(games(learn="play", fallback=fallback))).fallback == LeftOut()


def test_the_first_label_still_reads():
    space = Box(0, 1, (512,))
    space.belote_task = (FORMATS / "task-v1.json").read_text()
    assert label_on(space) == Label(SORTED, Rules.of("ffb"), "play", "heuristic-v1")
