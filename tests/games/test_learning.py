"""The learners and the command line, in the games beside the plain classic one."""

import numpy as np
import pytest
import torch

import belote_agents
from belote_agents.networks.policy_file import Architecture, PolicyFile
from belote_app.terminal.moves import read_move
from belote_app.terminal.screen import Screen
from belote_env import BatchEnv, Deal, Encoding, NotationError, action_name, read_records, write_records
from belote_training import train
from belote_training.models.networks import build_player, load_weights
from page_samples import command
from sample_games import TRUMPLESS, played_at_random, random_actions
from tiny_runs import LEARNERS, interrupted_at, train_tiny

SUITS = {"kind": "suits", "hidden": [8, 16, 8], "encoding": "per_suit"}


@pytest.mark.parametrize(
    ("learner", "rules"), [*((each, TRUMPLESS) for each in LEARNERS), ("iteration", "ffb-declarations")]
)
def test_a_run_resumes_exactly_and_its_policy_plays_its_game(learner, rules, tmp_path):
    settings = {"rules": rules, "network": SUITS}
    train_tiny(tmp_path / "whole", learner, **settings)
    with interrupted_at(3):
        train_tiny(tmp_path / "cut", learner, **settings)
    train(tmp_path / "cut", resume=True, quiet=True)
    whole, cut = (PolicyFile.load(tmp_path / name / "policy.safetensors") for name in ("whole", "cut"))
    assert whole.rules.to_json() == rules and all(
        (whole.weights[name] == cut.weights[name]).all() for name in cut.weights
    )
    if whole.rules.game == "contree":
        with pytest.raises(ValueError, match="learned the game contree, and cannot play classic"):
            train(tmp_path / "other", {"start_from": str(tmp_path / "whole"), "rules": "standard"})
        assert not (tmp_path / "other").exists()


def observations(rules):
    batch, rng = BatchEnv(40, seed=1, rules=rules, encoding="per_suit", suit_order="sorted"), np.random.default_rng(0)
    step = batch.reset()
    for _ in range(14):
        step = batch.step(random_actions(step.action_mask, rng))
    return batch, step.observation


def test_the_suits_network_shares_bids_between_plain_suits():
    batch, seen = observations(TRUMPLESS)
    actor = build_player(Architecture("suits", (8, 16, 8)), batch.encoding)
    for weight in actor.parameters():
        torch.nn.init.normal_(weight, std=0.1)
    bids = actor(torch.from_numpy(np.zeros_like(seen[:1]))).detach().numpy()[0, 33:93].reshape(10, 6)
    assert np.ptp(bids[:, 1:4], axis=1).max() < 1e-6 < abs(bids[:, 0] - bids[:, 1]).min()


@pytest.mark.parametrize("name", ["pretrained-v2", "pretrained-small-v2"])
def test_a_classic_policy_starts_a_run_with_declarations_unchanged(name):
    policy, (batch, seen) = (
        PolicyFile.load(belote_agents.networks.pretrained.shipped_file(name)),
        observations("ffb-declarations"),
    )
    logits = []
    for encoding, inputs in ((batch.encoding, seen), (policy.encoding, batch.views().encode(policy.encoding)[0])):
        load_weights(actor := build_player(policy.architecture, encoding), policy, encoding)
        logits.append(actor(torch.from_numpy(inputs).float()).detach())
    np.testing.assert_allclose(*logits, atol=1e-3)


def test_an_onnx_policy_keeps_its_game(tmp_path):
    path = belote_agents.save_policy(torch.nn.Linear(800, 95), tmp_path / "mine.onnx", Encoding(), rules="contree")
    assert belote_agents.head_to_head(path, "basic", deals=4, rules="colver").bots[0].decisions
    with pytest.raises(ValueError, match="learned the game contree"):
        belote_agents.head_to_head(path, "basic", deals=4)


def test_a_person_types_calls_in_words():
    view = Deal.from_seed(0, rules="contree").view(0)
    assert {action_name(read_move(typed, view), "contree") for typed in ("90 coeur", "90H", "90 à cœur")} == {"90H"}
    for typed, question in (
        ("90", "90 ♠, 90 ♥, 90 ♦, 90 ♣"),
        ("coeur", "80 ♥, 90 ♥"),
        ("85h", "pass, 80 ♠ to capot ♣"),
    ):
        with pytest.raises(NotationError, match=question):
            read_move(typed, view)


@pytest.mark.parametrize(("rules", "heard"), [("contree,target=500", "Contract: "), ("ffb-declarations", "Shown: ")])
def test_a_match_is_played_in_the_terminal(rules, heard, tmp_path, monkeypatch):
    monkeypatch.setattr(Screen, "ask", lambda _, view: action_name(view.legal_actions()[0], view.rules))
    bots = ("--opponents", "heuristic", "--partner", "basic", "--hints", "basic")
    output = command("play", *bots, "--rules", rules, "--seed", "1", "--out", tmp_path / "match.jsonl").output
    assert heard in output and next(read_records(tmp_path / "match.jsonl")).game.is_over


def test_a_replay_and_an_export_take_contree(tmp_path):
    deal = played_at_random(Deal.from_seed(1, rules="contree"), np.random.default_rng(1))
    write_records(tmp_path / "games.jsonl", [deal, Deal.from_seed(1)])
    command("replay", tmp_path / "games.jsonl", "--out", tmp_path / "page.html")
    assert '"rules":"contree"' in (page := (tmp_path / "page.html").read_text()) and '"rules":"standard"' in page
    write_records(tmp_path / "one.jsonl", [deal])
    command("export", tmp_path / "one.jsonl", "--out", tmp_path / "arrays.npz")
    arrays = np.load(tmp_path / "arrays.npz")
    assert (arrays["encoding_game"], tuple(arrays["action"])) == ("contree", deal.actions)


def test_advise_reads_auctions_and_declarations():
    search = ("--adviser", "basic", "--beliefs", "uniform", "--worlds", "20")
    hand = ("--hand", "JH 9H AH 7H AS TS AD 7C")
    assert (
        "coinche"
        in command("advise", *hand, "--rules", "contree", "--seat", "1", "--actions", "80 pique", *search).output
    )
    position = ("--turned", "7C", "--seat", "1", "--actions", "pass C 8S", "--rules", "ffb-declarations")
    assert "announced tierce" in command("advise", *hand, *position, "--announced", "0=tierce", *search).output


def test_an_export_with_no_rules_keeps_every_bid(tmp_path):
    layer, view = torch.nn.Linear(800, 95), Deal.from_seed(0, rules=TRUMPLESS).view(0)
    layer.bias.data[37] = 100
    path = belote_agents.save_policy(layer, tmp_path / "mine.onnx", Encoding(game="contree"))
    assert action_name(belote_agents.make(path).act(view), "contree") == "80NT"


def test_an_export_observes_the_declarations_of_its_records(tmp_path):
    write_records(
        tmp_path / "games.jsonl",
        [played_at_random(Deal.from_seed(1, rules="ffb-declarations"), np.random.default_rng(1))],
    )
    situated = Encoding("situated").size  # It has declarations of its own.
    for flags, size in (((), 704), (("--no-declarations",), 512), (("--encoding", "situated"), situated)):
        command("export", tmp_path / "games.jsonl", "--out", tmp_path / f"{size}.npz", *flags)
        assert np.load(tmp_path / f"{size}.npz")["observation"].shape[1] == size


@pytest.mark.parametrize("role", ["--opponents", "--hints"])
def test_the_terminal_refuses_a_bot_of_another_game_before_it_deals(role, tmp_path):
    with pytest.raises(ValueError, match="pretrained-v1 learned the game classic"):
        command("play", "--rules", "contree", role, "pretrained-v1", "--out", tmp_path / "match.jsonl")
    assert not list(tmp_path.iterdir())
