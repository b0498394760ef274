"""A batch's action values and probabilities, against the same deals played one move at a time."""

import numpy as np
import pytest

from belote_agents import action_probabilities, action_values, choose_actions, from_function, make, sample_worlds
from belote_agents.batches import values as module
from belote_env import BatchEnv, Views
from recurrent_models import OneSeat, hashing_agent
from spread_games import EVERY_GAME, absolute_ids, deals_in, spread


def played_out(batch, agent, opponents=None):
    values = np.full((batch.num_games, batch.num_actions), np.nan)
    for game, deal in enumerate(deals_in(batch)):
        side = deal.to_act % 2
        for action in deal.legal_actions():
            (end := deal.copy()).apply(action)
            while not end.is_over:
                end.apply((agent if end.to_act % 2 == side else opponents or agent).act(end.view(end.to_act)))
            values[game, action] = end.scores[side] - end.scores[1 - side]
    return np.take_along_axis(values, absolute_ids(batch), axis=1)


def linear(encoding, sizes=None, **options):
    weights = np.random.default_rng(0).normal(size=(encoding.size, encoding.num_actions)).round(2)

    def scores(observations, masks):
        sizes is None or sizes.append(len(observations))
        return (observations @ weights).round(3) + 9 * (np.arange(masks.shape[1]) == 32)

    return from_function(scores, encoding, **options)


class Highest:
    def reset(self):
        """Having this makes it play one game at a time."""

    def act(self, view):
        return view.legal_actions()[-1]


@pytest.mark.parametrize(
    "name", ["heuristic", "pretrained", "basic+pretrained", "team:basic,heuristic", "own", "plain"]
)
@pytest.mark.parametrize("rules", EVERY_GAME)
def test_values_are_the_margins_of_deals_played_out(rules, name):
    batch, _ = spread(9, rules, suit_order="sorted")
    batch.restore(
        batch.snapshot()[[*range(1, 9), 8]] if "contree" in rules and name != "heuristic" else batch.snapshot()
    )
    agent = linear(batch.encoding) if name == "own" else Highest() if name == "plain" else name
    before, values = deals_in(batch), action_values(agent, batch)
    np.testing.assert_array_equal(values, played_out(batch, make(agent) if isinstance(agent, str) else agent))
    assert values.dtype == np.float32 and deals_in(batch) == before


@pytest.mark.parametrize("opponents", ["basic", "pretrained"])
def test_opponents_take_the_other_side_of_each_game(opponents):
    batch, _ = spread(9, suit_order="trump_first", threads=2)
    expected = played_out(batch, make("heuristic"), make(opponents))
    np.testing.assert_array_equal(action_values("heuristic", batch, opponents=opponents), expected)


def test_a_model_with_memory_has_seen_its_seats_earlier_turns():
    batch, _ = spread(5, suit_order="sorted")
    values, ids = action_values(hashing_agent(), batch), absolute_ids(batch)
    for game, deal in enumerate(deals_in(batch)):
        for column in np.flatnonzero(~np.isnan(values[game])):
            end, seats = type(deal)(deal.deck, deal.dealer), [OneSeat() for _ in range(4)]
            known = iter([*deal.actions, ids[game, column]])
            for seat in seats:
                seat.reset()
            while not end.is_over:
                end.apply(next(known, seats[end.to_act].act(end.view(end.to_act))))
            assert values[game, column] == end.scores[deal.to_act % 2] - end.scores[1 - deal.to_act % 2]


@pytest.mark.parametrize("beliefs", ["uniform", "pretrained"])
@pytest.mark.parametrize("rules", EVERY_GAME)
def test_values_in_worlds_are_the_mean_over_the_sampled_deals(rules, beliefs, monkeypatch):
    monkeypatch.setattr(module, "_PLAY_OUTS_AT_ONCE", 50)
    batch, step = spread(12, rules, suit_order="sorted")
    each = action_values("heuristic", sample_worlds(batch, 5, beliefs, seed=3))
    values = action_values("heuristic", batch, worlds=5, beliefs=beliefs, seed=3)
    np.testing.assert_allclose(values, each.reshape(12, 5, -1).mean(axis=1), atol=1e-3)
    assert (np.isnan(values) == (step.action_mask == 0)).all()


@pytest.mark.parametrize("agent", ["heuristic", "pretrained"])
@pytest.mark.parametrize("rules", ["standard", "contree"])
def test_only_the_chosen_actions_are_played_out(rules, agent):
    batch, step = spread(36, rules, suit_order="sorted")
    chosen = np.random.default_rng(0).random(step.action_mask.shape) < 0.4
    expected = np.where(chosen, action_values(agent, batch), np.nan)
    np.testing.assert_array_equal(action_values(agent, batch, actions=chosen), expected)
    assert np.isnan(action_values(agent, batch, actions=0 * chosen)).all()
    assert action_values(agent, batch.snapshot()[[]], worlds=2).shape == (0, batch.num_actions)


def test_blur_smooths_early_decisions_and_leaves_the_last_tricks_exact():
    batch, _ = spread(144)
    moves = np.array([len(deal.plays) if deal.phase == "playing" else -1 for deal in deals_in(batch)])
    exact = action_values("basic", batch)
    for options, bids, cards in [({"blur": 2}, 1, 1), ({"blur": 2, "bid_blur": 0}, 0, 1), ({"bid_blur": 2}, 1, 0)]:
        moved = np.nan_to_num(action_values("basic", batch, **options) - exact).any(axis=1)
        assert (moved[moves < 0].any(), moved[moves >= 0].any(), moved[moves >= 26].any()) == (bids, cards, False)


@pytest.mark.parametrize("agent", ["random", "pretrained:temperature=3"])
def test_a_seed_repeats_sampling_agents_and_the_actions_of_a_deal_share_their_luck(agent):
    batch, step = spread(36)
    values = action_values(agent, batch)
    np.testing.assert_array_equal(action_values(agent, batch), values)
    assert np.nan_to_num(action_values(agent, batch, seed=1) - values).any()
    last = step.action_mask.cumsum(axis=1) == step.action_mask.sum(axis=1, keepdims=True)
    alone = action_values(agent, batch, actions=last)
    np.testing.assert_array_equal(alone[last], values[last])


def test_a_function_is_asked_in_large_batches():
    batch, sizes = spread(512)[0], []
    action_values(linear(batch.encoding, sizes), batch)
    assert max(sizes) >= 1024 and len(sizes) < 60


@pytest.mark.parametrize(
    ("agent", "options", "message"),
    [
        ("basic", {"beliefs": "pretrained"}, "Add worlds="),
        ("basic", {"worlds": 0}, "number of worlds"),
        ("basic", {"blur": float("nan")}, "blur must be"),
        ("basic", {"bid_blur": -1}, "bid_blur must be"),
        ("basic", {"actions": np.ones((2, 32))}, r"shape \(2, 37\)"),
        ("basic", {"actions": np.full((2, 37), 5)}, "zeros and ones"),
        ("basic", {"seed": -1}, "seed"),
        ("oracle", {}, "cheats"),
        (lambda observations, masks: masks, {}, "from_function"),
    ],
)
def test_bad_arguments_are_refused(agent, options, message):
    with pytest.raises(ValueError, match=message):
        action_values(agent, spread(2)[0], **options)


@pytest.mark.parametrize("spec", ["random", "heuristic", "pretrained", "heuristic+pretrained"])
@pytest.mark.parametrize("rules", EVERY_GAME)
def test_probabilities_are_in_the_batchs_suit_order(rules, spec):
    batch, step = spread(36, rules, suit_order="sorted")
    chances = action_probabilities(spec, batch)
    expected = np.take_along_axis(make(spec).probabilities(batch.views()), absolute_ids(batch), axis=1)
    assert chances == pytest.approx(expected) and (chances * step.action_mask).sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert spec == "random" or (chances.argmax(axis=1) == choose_actions(make(spec), batch)).all()


def test_an_agent_with_no_probabilities_is_sure_of_its_move_but_a_model_must_say_what_it_gives():
    batch, _ = spread(6)
    assert action_probabilities(Highest(), batch).argmax(axis=1).tolist() == list(map(Highest().act, batch.views()))
    for agent, message in [(linear(batch.encoding), "output='logits'"), (Views, "not an agent")]:
        with pytest.raises(ValueError, match=message):
            action_probabilities(agent, batch)


def test_memory_lasts_through_a_match_or_is_refused():
    batch, agent = BatchEnv(4, 1, episode="match", suit_order="sorted"), hashing_agent(output="logits")
    player = hashing_agent()
    batch.reset()
    for _ in range(60):
        actions = choose_actions(player, batch)
        assert (action_probabilities(agent, batch).argmax(axis=1) == actions).all()
        batch.step(actions)
    for ask in (lambda: action_values(agent, batch), lambda: action_probabilities(agent, batch.snapshot())):
        with pytest.raises(ValueError, match="remembers a whole match"):
            ask()
