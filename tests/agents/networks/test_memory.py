"""A model with `memory=` plays in a batch exactly as it would with an instance for each seat of each game."""

from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from belote_agents import advise, choose_actions, from_function, head_to_head, run_suite, team
from belote_agents.networks.functions import BATCH_SIZES
from belote_agents.networks.policy_file import PolicyFile
from belote_app.terminal.screen import Screen
from belote_env import BatchEnv, Deal, Match, Rules, Views, action_name, read_records
from belote_training import train
from page_samples import command
from recurrent_models import FIRST, SORTED, OneSeat, hashing, hashing_agent
from tiny_runs import tiny

MODELS = f"py:{Path(__file__).parents[2] / 'recurrent_models.py'}"


def moves(bot, other="basic", **options):
    result = head_to_head(bot, other, keep_games=True, **options)
    assert not result.bots[0].faults
    return sorted((r.info["deck"], r.info["half"], [deal.actions for deal in r.deals]) for r in result.games)


@pytest.mark.parametrize("options", [{"deals": 30}, {"matches": 3}, {"deals": 8, "partner": "heuristic"}])
def test_in_a_contest(options):
    assert moves(hashing_agent(), **options) == moves(OneSeat, **options)


def test_memory_may_last_for_one_deal_of_a_match():
    class Forgetful(OneSeat):
        def act(self, view):
            if view.dealer != getattr(self, "dealer", None):
                self.reset()
                self.dealer = view.dealer
            return super().act(view)

    assert moves(hashing_agent(memory_lasts="deal"), matches=3) == moves(Forgetful, matches=3)
    assert moves(hashing_agent(memory_lasts="deal"), matches=3) != moves(hashing_agent(), matches=3)


def test_against_itself_in_a_team_and_in_workers():
    agent = hashing_agent()
    assert moves(agent, agent, deals=6, workers=2) == moves(OneSeat, OneSeat, deals=6)
    assert moves(team(agent, "basic"), matches=2) == moves(team(OneSeat, "basic"), matches=2)


def test_in_a_process_of_its_own():
    assert moves(f"{MODELS}:hashing_agent", matches=1) == moves(OneSeat, matches=1)


def test_at_a_persons_table(tmp_path, monkeypatch):
    monkeypatch.setattr(Screen, "ask", lambda _, view: action_name(view.legal_actions()[0]))

    def played(name):
        bots = "--opponents", f"{MODELS}:{name}", "--partner", f"{MODELS}:{name}", "--hints", "basic"
        command("play", *bots, "--seed", 1, "--rules", "target=300", "--out", out := tmp_path / f"{name}.jsonl")
        return [deal.actions for record in read_records(out) for deal in record.deals]

    deals = played("hashing_agent")
    assert len(deals) > 1 and deals == played("OneSeat")


def test_as_a_training_opponent(tmp_path):
    def weights(name):
        settings = tiny("native", episode="match", opponents={f"{MODELS}:{name}": 9})
        train(tmp_path / name, settings, allow_code=True, quiet=True)
        return PolicyFile.load(tmp_path / name / "policy.safetensors").weights

    np.testing.assert_equal(weights("hashing_agent"), weights("OneSeat"))


@pytest.mark.parametrize("episode", ["deal", "match"])
def test_in_an_environment(episode):
    def observations(bot):
        options = {"opponents": [bot, "basic"], "partner": bot, "episode": episode, "rules": {"target": 200}}
        envs, seen = gymnasium.make_vec("BeloteSeat-v0", 5, **options), []
        for _ in range(2):
            info = envs.reset(seed=1)[1]
            for _ in range(60):
                observation, *_, info = envs.step(info["action_mask"].argmax(axis=1))
                seen.append(observation)
        return seen

    np.testing.assert_array_equal(observations(hashing_agent()), observations(OneSeat))


@pytest.mark.parametrize("rules", [Rules(target=200), Rules.of("ffb"), Rules(declarations=True), Rules.of("contree")])
@pytest.mark.parametrize("episode", ["deal", "match"])
def test_in_a_batch_even_if_it_is_asked_twice_or_views_are_all_it_has(rules, episode):
    batch = BatchEnv(4, 1, rules, episode=episode, suit_order="sorted")
    agent, step = hashing_agent(batch.encoding), batch.reset()
    memory, games = np.tile(FIRST, (4, 4, 1)), np.arange(4)
    for turn in range(150):
        scores, memory[games, step.to_act] = hashing(step.observation, step.action_mask, memory[games, step.to_act])
        expected = np.where(step.action_mask, scores, -1).argmax(axis=1)
        for _ in range(1 + (turn % 7 == 0)):
            assert choose_actions(agent, batch).tolist() == expected.tolist()
        if episode == "deal":
            views = batch.views()
            assert views.encode_actions(agent.act_batch(views), batch.encoding).tolist() == expected.tolist()
        step = batch.step(expected)
        memory[step.done] = FIRST


def test_by_hand_with_one_agent_for_every_seat_and_no_reset():
    agent = hashing_agent()
    for game in Match(seed=1, rules=Rules(target=300)), Deal.from_seed(1), Deal.from_seed(2):
        seats = [OneSeat() for _ in range(4)]
        for seat in seats:
            seat.reset()
        while not game.is_over:
            deal = game.deals[-1] if isinstance(game, Match) else game
            view = deal.view(deal.to_act)
            action = agent.act(view)
            assert action == seats[view.seat].act(view)
            if any(view.totals):
                with pytest.raises(ValueError, match="choose_actions"):
                    agent.act_batch(Views([view]))
            game.apply(action)


def test_a_failure_in_one_game_leaves_the_others_memory_alone():
    calls = []

    def failing_once(observations, masks, memory):
        calls.append(len(masks))
        scores, after = hashing(observations, masks, memory)
        if len(calls) == 12:
            memory[:] = 0
            raise MemoryError
        return scores, after

    assert moves(from_function(failing_once, SORTED, memory=FIRST), deals=20) == moves(OneSeat, deals=20)
    assert len(calls) > 12


@pytest.mark.parametrize("memory", [None, FIRST])
def test_a_function_meets_a_dozen_sizes_of_batch(memory):
    sizes = []

    def counting(observations, masks, *memory):
        sizes.append(len(masks))
        return hashing(observations, masks, *memory) if memory else hashing(observations, masks, FIRST)[0]

    agent = from_function(counting, SORTED, memory=memory)
    head_to_head(agent, "basic", deals=600)
    assert max(sizes) >= 256
    (batch := BatchEnv(2100, 1, suit_order="sorted")).reset()
    views = batch.views()
    assert agent.act_batch(views)[2040:].tolist() == agent.act_batch(views[2040:]).tolist()
    assert set(sizes) <= set(BATCH_SIZES) and len(BATCH_SIZES) <= 12


def test_it_advises_and_is_the_tested_bot_of_a_suite_but_is_never_replayed_for_luck():
    agent, deal = hashing_agent(), Deal.from_seed(1)
    for _ in range(10):
        deal.apply(deal.legal_actions()[-1])
    assert len(advise(deal.view(deal.to_act), agent, worlds=4, beliefs="uniform")) == len(deal.legal_actions())
    assert run_suite(agent, suite="classic-v2", deals=4).scores[0].luck_free
    for refused in (
        partial(head_to_head, agent, agent, deals=4, remove_luck=True),
        partial(run_suite, agent, suite="classic-v2", deals=4, fast=True),
    ):
        with pytest.raises(ValueError, match="hashing has memory"):
            refused()


@pytest.mark.parametrize(
    ("function", "memory", "message"),
    [
        (hashing, 64, "what one seat starts an episode with"),
        (hashing, {"h": FIRST}, "what one seat starts an episode with"),
        (hashing, None, "With memory="),
        (lambda o, m: m, FIRST, r"not a function of \(observations, masks, memory\)"),
        (lambda o, m, h: m, FIRST, r"must return the tuple \(scores, memory\)"),
        (lambda o, m, h: (m, h[None]), FIRST, "in the shapes that it was given"),
        (lambda o, m, h: (m, h / 2), FIRST, "returned float64 memory"),
    ],
)
def test_mistakes_are_explained(function, memory, message):
    with pytest.raises(ValueError, match=message):
        head_to_head(from_function(function, SORTED, memory=memory), "basic", deals=2)
