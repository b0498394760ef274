import pickle
import zipfile

import numpy as np
import pytest
import torch
from torch.distributions import Categorical

from belote_agents import from_function, head_to_head, make
from belote_agents.networks.policy import NumpyNetwork
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.pretrained import shipped_file
from belote_env import Deal, Encoding, Views

VIEWS = [(deal := Deal.from_seed(1, slot)).view(deal.to_act) for slot in range(8)]


def test_a_function_plays_like_the_policy_whose_network_it_calls():
    policy = PolicyFile.load(shipped_file("pretrained-v1"))
    network = NumpyNetwork(policy)
    agent = from_function(
        lambda observations, masks: torch.tensor(network(observations), requires_grad=True), policy.encoding
    )
    result = head_to_head(agent, "pretrained-v1", deals=50)
    assert result.variance_removed == 1 and not result.bots[0].faults


def test_the_best_legal_action_is_played_whatever_the_others_score():
    for illegal, legal in (np.nan, 0), (np.inf, -np.inf), (0, np.inf):
        agent = from_function(lambda _, masks, a=legal, b=illegal: np.where(masks, a, b), Encoding("compact", "sorted"))
        assert all(action in view.legal_actions() for view, action in zip(VIEWS, agent.act_batch(VIEWS), strict=True))


@pytest.mark.parametrize(
    ("function", "encoding", "message"),
    [
        (lambda o, m: m, None, "never guessed"),
        (lambda o, m: m, "compact", "never guessed"),
        (lambda o, m: m.argmax(1), Encoding(), "a score for each action"),
        (lambda o, m: m * np.nan, Encoding(), "NaN"),
        (lambda o: o, Encoding(), "Wrap it"),
        (lambda o, m: torch.relu(o), Encoding(), "failed on float32 NumPy"),
        (torch.nn.Linear(512, 37), Encoding(), "Wrap it"),
    ],
)
def test_mistakes_are_explained(function, encoding, message):
    with pytest.raises(ValueError, match=message):
        head_to_head(from_function(function, encoding), "basic", deals=2)


def test_scores_are_read_as_the_user_says_and_never_by_their_range():
    def masked(_, masks):
        return np.linspace(0.001, 0.05, 37) * masks

    views, scores = Views(VIEWS), masked(None, Views(VIEWS).action_mask())
    for output, odds in ("probabilities", scores), ("logits", np.exp(scores) * views.action_mask()):
        chances = from_function(masked, Encoding(), output=output).probabilities(views)
        np.testing.assert_allclose(chances, odds / odds.sum(axis=1, keepdims=True))
    with pytest.raises(ValueError, match="Pass output="):
        from_function(masked, Encoding(), temperature=1)
    with pytest.raises(ValueError, match="Pass output="):
        from_function(masked, Encoding()).probabilities(views)
    said = from_function(lambda *given: Categorical(torch.tensor(masked(*given))), Encoding(), temperature=1)
    np.testing.assert_allclose(said.probabilities(views), scores / scores.sum(axis=1, keepdims=True))


def test_scores_that_do_not_repeat_are_refused():
    noisy = from_function(lambda _, masks: torch.dropout(torch.ones(masks.shape), 0.5, True), Encoding(), name="mine")
    with pytest.raises(ValueError, match="mine scores one position differently"):
        head_to_head(noisy, "basic", deals=2)


@pytest.mark.parametrize("spec", ["basic", "random", "pretrained", "basic+pretrained"])
def test_a_list_of_views_does_for_views(spec):
    assert make(spec).act_batch(VIEWS).tolist() == make(spec).act_batch(Views(VIEWS)).tolist()
    assert (make(spec).probabilities(VIEWS) == make(spec).probabilities(Views(VIEWS))).all()


class Trap:
    def __reduce__(self):
        return open, ("unpickled", "w")


def test_healthy_foreign_files_are_named_and_never_unpickled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.save(Trap(), "mine.pt")
    torch.save({"weight": torch.ones(2), "trap": Trap()}, "old.pth", _use_new_zipfile_serialization=False)
    (tmp_path / "mine.pkl").write_bytes(pickle.dumps(Trap()))
    with zipfile.ZipFile("ppo.zip", "w") as archive:
        archive.write("mine.pt", "policy.pth")
    for name, kind in {
        "mine.pt": "PyTorch",
        "old.pth": "pickle",
        "mine.pkl": "pickle",
        "ppo.zip": "Stable-Baselines3",
    }.items():
        with pytest.raises(ValueError, match=f"{kind}.*save_policy") as caught:
            head_to_head(name, "basic", deals=2)
        assert "damaged" not in str(caught.value)
    assert not (tmp_path / "unpickled").exists()


def test_a_bare_module_is_refused_wherever_an_agent_is_wanted():
    import gymnasium

    module = torch.nn.Linear(512, 37)
    uses = [
        lambda: head_to_head(module, "basic"),
        lambda: head_to_head(torch.nn.Linear, "basic"),
        lambda: head_to_head(lambda: module, "basic"),
        lambda: make(module),
        lambda: gymnasium.make("BeloteSeat-v0", opponents=module),
    ]
    for use in uses:
        with pytest.raises(ValueError, match=r"is a model, not an agent.*from_function"):
            use()
