import hashlib
import json
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import onnx
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize
from torch import nn
from torch.distributions import Categorical

from belote_agents import from_function, head_to_head, make, save_policy
from belote_agents.networks.policy import read_policy
from belote_env import Encoding, Rules, Views
from belote_training import SeatVecEnv
from search_positions import positions

SORTED = Encoding("compact", "sorted")
SAMPLE = Path(__file__).parents[2] / "data" / "formats" / "policy-v1.onnx"
VIEWS = Views([deal.view(deal.to_act) for seed in range(3) for deal in positions(seed) if not deal.is_over])


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.gru = nn.GRU(128, 16, batch_first=True)
        self.head = nn.Sequential(nn.LayerNorm(16), nn.Dropout(0.5), nn.Tanh(), nn.Linear(16, 37))
        self.value = nn.Linear(16, 1)

    def forward(self, observations):
        last = self.gru(observations.reshape(-1, 4, 128))[0][:, -1]
        return self.head(last), self.value(last)


@pytest.fixture(autouse=True)
def seeded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


def test_a_module_plays_the_same_from_its_file_which_names_what_it_learned():
    module = Recurrent()
    path = save_policy(module, "mine.onnx", SORTED, rules="ffb")
    assert module.training and module.head[1].training and __file__.encode() not in path.read_bytes()
    assert (read_policy(path).encoding, read_policy(path).rules) == (SORTED, Rules.of("ffb"))
    live = from_function(lambda observations, _: module.eval()(torch.from_numpy(observations)), SORTED)
    result = head_to_head("mine.onnx", live, deals=30)
    assert result.variance_removed == 1 and result.sha256 == {
        "mine.onnx": hashlib.sha256(path.read_bytes()).hexdigest()
    }


def test_a_model_that_mixes_the_games_of_a_batch_is_not_written():
    class Mixing(nn.Linear):
        def forward(self, observations):
            return super().forward(observations - observations.mean(0))

    Path("mine.onnx").write_text("kept")
    with pytest.raises(ValueError, match="choose differently"):
        save_policy(Mixing(512, 37), "mine.onnx", SORTED, overwrite=True)
    assert Path("mine.onnx").read_text() == "kept"


def test_an_existing_file_is_replaced_only_on_request():
    Path("mine.onnx").write_text("kept")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        save_policy(nn.Linear(512, 37), "mine.onnx", SORTED)
    assert Path("mine.onnx").read_text() == "kept"
    assert read_policy(save_policy(nn.Linear(512, 37), "mine.onnx", SORTED, overwrite=True)).encoding == SORTED


@pytest.mark.parametrize(
    "output",
    [
        lambda scores: Categorical(logits=scores),
        lambda scores: (Categorical(probs=scores.softmax(-1)), scores.mean(1)),
        lambda scores: {"policy": Categorical(logits=scores), "value": scores.mean(1)},
        lambda scores: scores.softmax(-1),
    ],
    ids=["logits", "probs", "mapping", "softmax"],
)
def test_a_distribution_keeps_its_chances_however_unlikely_the_legal_actions_are(output):
    class Actor(nn.Linear):
        def forward(self, observations):
            return output(super().forward(observations))

    actor = Actor(512, 37)
    actor.bias.data[32] = 25
    plain = from_function(lambda seen, _: nn.Linear.forward(actor, torch.from_numpy(seen)), SORTED, output="logits")
    stated = "probabilities" if isinstance(output(torch.zeros(1, 37)), torch.Tensor) else None
    saved = make(save_policy(actor, "mine.onnx", SORTED, output=stated))
    np.testing.assert_allclose(saved.probabilities(VIEWS), plain.probabilities(VIEWS), atol=1e-4)
    with pytest.raises(ValueError, match="Simplex"):
        Categorical(probs=torch.tensor([-1.0, 2.0]))


@pytest.mark.parametrize(
    "noisy",
    [lambda scores: scores + 1e-9 * torch.randn_like(scores), lambda scores: nn.functional.dropout(scores, 1e-9)],
)
def test_a_model_that_draws_random_numbers_is_not_written_however_little_they_matter(noisy):
    class Noisy(nn.Linear):
        def forward(self, observations):
            return noisy(super().forward(observations))

    with pytest.raises(ValueError, match="draws random numbers"):
        save_policy(Noisy(512, 37), "mine.onnx", SORTED)


def test_a_module_that_learned_one_part_is_saved_with_the_other():
    Path("cards.onnx").write_bytes(SAMPLE.read_bytes())
    for mistake, message in (
        ({"learn": "bidding"}, "Name the bot that did the play"),
        ({"fallback": "basic"}, "has no fallback"),
        ({"learn": "bidding", "fallback": "basci"}, "Did you mean 'basic'"),
        ({"learn": "bids", "fallback": "basic"}, "Unknown part to learn"),
    ):
        with pytest.raises(ValueError, match=message):
            save_policy(nn.Linear(512, 37), "bids.onnx", SORTED, **mistake)
    save_policy(nn.Linear(512, 37), "bids.onnx", SORTED, learn="bidding", fallback=Path("cards.onnx"))
    expected = make("bids.onnx+cards.onnx").act_batch(VIEWS).tolist()
    Path("cards.onnx").unlink()
    assert make("bids.onnx").act_batch(VIEWS).tolist() == expected


def test_a_maskable_ppo_takes_its_encoding_normalisation_and_part_from_its_env():
    games = VecNormalize(SeatVecEnv(8, seed=1, suit_order="sorted", learn="play", dtype="float32"))
    model = MaskablePPO("MlpPolicy", games, n_steps=8, batch_size=64, seed=1, device="cpu").learn(64)
    with pytest.raises(ValueError, match="Leave the encoding out"):
        save_policy(model, "ppo.onnx", Encoding())
    save_policy(model, "ppo.onnx")
    observations, masks = VIEWS.encode(SORTED)
    chosen = model.predict(
        games.normalize_obs(observations.astype(np.float32)), action_masks=masks, deterministic=True
    )[0]
    expected = np.where(masks[:, 32], make("heuristic-v1").act_batch(VIEWS), VIEWS.absolute(chosen, SORTED))
    assert make("ppo.onnx").act_batch(VIEWS).tolist() == expected.tolist()


def test_wrappers_that_the_file_would_leave_out_are_refused():
    env = gymnasium.wrappers.NormalizeObservation(gymnasium.make("BeloteSeat-v0", dtype="float32"))
    for wrapped in env, VecFrameStack(SeatVecEnv(2, dtype="float32"), 1):
        with pytest.raises(ValueError, match="would leave out"):
            save_policy(MaskablePPO("MlpPolicy", wrapped, device="cpu"), "ppo.onnx")


@pytest.mark.parametrize("precision", [torch.float64, torch.bfloat16])
def test_other_precisions_and_named_outputs_are_written_as_plain_scores(precision):
    class Named(nn.Sequential):
        def forward(self, observations):
            return {"logits": super().forward(observations)}

    module = Named(nn.Linear(512, 16), nn.GELU(), nn.Linear(16, 37)).to(precision)
    scores = read_policy(save_policy(module, "mine.onnx", SORTED))(np.ones((1, 512)))
    assert scores == pytest.approx(
        module(torch.ones(1, 512, dtype=precision))["logits"].float().numpy(force=True), abs=0.02
    )


def test_an_actor_that_reads_hidden_cards_is_not_written():
    env = gymnasium.make("BeloteSeat-v0", critic_state=True, dtype="float32")
    with pytest.raises(ValueError, match="hidden cards"):
        save_policy(MaskablePPO("MlpPolicy", env, seed=1, device="cpu"), "ppo.onnx")


@pytest.mark.parametrize(
    ("model", "name", "encoding", "message"),
    [
        (nn.Linear(512, 37), "mine.onnx", None, "never guessed"),
        (nn.Linear(512, 37), "mine.pt", SORTED, "must end in .onnx"),
        (nn.Linear(512, 37), "none/mine.onnx", SORTED, "no folder"),
        (nn.Linear(500, 37), "mine.onnx", SORTED, r"shape \(N, 512\)"),
        (nn.Linear(512, 32), "mine.onnx", SORTED, "a score for each action"),
        (nn.Linear(512, 37).state_dict(), "mine.onnx", SORTED, "load_state_dict"),
    ],
)
def test_mistakes_are_explained_and_write_nothing(model, name, encoding, message):
    with pytest.raises(ValueError, match=message):
        save_policy(model, name, encoding)
    assert not list(Path().iterdir())


def test_the_released_sample_plays_in_workers_and_without_pytorch():
    script = (
        "import os, sys; sys.modules['torch'] = None; os.environ.pop('ORT_DISABLE_TELEMETRY', 0); import belote_agents;"
        "print(belote_agents.head_to_head(sys.argv[1], 'random-v1', deals=20).margin);"
        "print(os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    printed = subprocess.run([sys.executable, "-c", script, SAMPLE], check=True, capture_output=True, text=True).stdout
    assert printed.split() == [str(head_to_head(SAMPLE, "random-v1", deals=20, workers=2).margin), "1"]
    assert read_policy(SAMPLE).encoding == SORTED


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (None, "names no encoding"),
        ({"version": 4}, "Upgrade"),
        ({"game": "skat"}, "Unknown game"),
        ({"rules": "ffb"}, "edited"),
    ],
)
def test_a_header_that_cannot_be_trusted_is_refused(changes, message):
    model = onnx.load(SAMPLE)
    header = json.loads(next(entry.value for entry in model.metadata_props if entry.key == "belote"))
    onnx.helper.set_model_props(model, {} if changes is None else {"belote": json.dumps(header | changes)})
    onnx.save(model, "changed.onnx")
    with pytest.raises(ValueError, match=message):
        make("changed.onnx")


def test_damage_is_found():
    content = bytearray(SAMPLE.read_bytes())
    content[len(content) // 2] ^= 1
    for damaged in content, content[:100], b"":
        Path("damaged.onnx").write_bytes(damaged)
        with pytest.raises(ValueError, match="damaged"):
            make("damaged.onnx")
