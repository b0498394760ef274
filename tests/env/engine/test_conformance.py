from collections import defaultdict

import numpy as np
import pytest

import belote_env
from belote_env import BatchEnv, Deal, Rules
from reference import FFB, STANDARD, PlainDeal
from sample_games import CONFORMANCE, allowed, ids


def turns(case):
    return zip(case["actions"].split(), case["legal"], strict=True)


def ending(deal):
    return {"result": deal.result, "points": list(deal.points), "scores": list(deal.scores), "held": deal.held}


def expected_ending(case):
    return {field: case[field] for field in ("result", "points", "scores", "held")}


def side_0_reward(case):
    return (case["scores"][0] - case["scores"][1]) / 162


def by_rules():
    groups = defaultdict(list)
    for case in CONFORMANCE:
        groups[Rules.of(case["rules"])].append(case)
    return groups.items()


def test_the_deals_show_every_result():
    assert {case["result"] for case in CONFORMANCE} == {"made", "failed", "litige", "thrown_in"}


def test_the_reference_plays_every_deal():
    for case in CONFORMANCE:
        rules = case["rules"]
        rules = {"standard": STANDARD, "ffb": FFB}[rules] if isinstance(rules, str) else STANDARD | rules
        plain = PlainDeal(case["deck"].split(), case["dealer"], rules)
        for action, legal in turns(case):
            assert plain.legal() == legal.split(), case
            plain.apply(action)
        assert ending(plain) == expected_ending(case)


def test_deal_plays_every_deal():
    for case in CONFORMANCE:
        deal = Deal(case["deck"], dealer=case["dealer"], rules=case["rules"])
        for action, legal in turns(case):
            assert deal.legal_actions() == ids(legal), case
            deal.apply(action)
        assert deal.is_over and deal.legal_actions() == []
        assert ending(deal) == expected_ending(case)


def test_the_aec_env_plays_every_deal():
    for rules, cases in by_rules():
        env = belote_env.env(rules=rules)
        for case in cases:
            env.reset(options={"deck": case["deck"], "dealer": case["dealer"]})
            for action, legal in turns(case):
                observation, reward, terminated, truncated, _ = env.last()
                assert (allowed(observation["action_mask"]), reward) == (ids(legal), 0), case
                assert not terminated and not truncated
                env.step(*ids(action))
            assert ending(env.deal) == expected_ending(case)
            assert all(env.terminations.values())
            assert list(env.rewards.values()) == [side_0_reward(case), -side_0_reward(case)] * 2


def test_the_batch_plays_every_deal():
    for rules, cases in by_rules():
        batch = BatchEnv(len(cases), seed=1, rules=rules)
        step = batch.reset(decks=[case["deck"] for case in cases], dealers=[case["dealer"] for case in cases])
        scripts = [ids(case["actions"]) for case in cases]
        for turn in range(max(map(len, scripts))):
            actions = step.action_mask.argmax(axis=1)  # For the games that have ended and restarted.
            running = [game for game, script in enumerate(scripts) if turn < len(script)]
            for game in running:
                assert allowed(step.action_mask[game]) == ids(cases[game]["legal"][turn]), cases[game]
                actions[game] = scripts[game][turn]
            step = batch.step(actions)
            ended = np.array([turn == len(scripts[game]) - 1 for game in running])
            rewards = ended * [side_0_reward(cases[game]) for game in running]
            assert step.terminated[running].tolist() == ended.tolist()
            assert step.reward[running] == pytest.approx(np.stack([rewards, -rewards], axis=1))
