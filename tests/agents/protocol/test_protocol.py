import numpy as np
import pytest

from agent_positions import views
from belote_agents import Agent, choose_actions, make
from belote_agents.protocol.agent import act_batch, probabilities, reset
from belote_agents.protocol.lineup import Lineup
from belote_agents.protocol.traits import Pace, traits_of
from belote_env import BatchEnv, Deal, IllegalActionError, action_name


class First:
    def __init__(self):
        self.phases, self.resets = set(), 0

    def act(self, view):
        self.phases.add(view.phase)
        return action_name(view.legal_actions()[0])

    def reset(self):
        self.resets += 1


class Answers:
    def __init__(self, answer):
        self.act = self.act_batch = lambda _views: answer


def legal(index):
    return [view.legal_actions()[index] for view in views(4)]


def test_one_method_serves_batches_and_probabilities():
    assert isinstance(First(), Agent)
    assert act_batch(First(), views(4)).tolist() == legal(0)
    assert probabilities(First(), views(4)).argmax(axis=1).tolist() == legal(0)


def test_an_empty_batch_asks_nobody():
    assert act_batch(Answers("never read"), views(4)[:0]).shape == (0,)


@pytest.mark.parametrize("action", [0, -1, 37, 96, 2**40])
def test_an_illegal_action_names_the_agent_and_the_position(action):
    with pytest.raises(IllegalActionError, match=f"(?s)Answers chose action {action}, .*Turned"):
        act_batch(Answers([action]), views(4)[:1])


@pytest.mark.parametrize("answer", [[32, 32], [], [[32]], [32.0], [True], None, "pass"])
def test_a_batch_of_the_wrong_shape_or_type_is_refused(answer):
    with pytest.raises(ValueError, match=r"[Aa]ction"):
        act_batch(Answers(answer), views(4)[:1])


def test_an_act_that_forgets_to_return_is_refused():
    agent = Answers(None)
    del agent.act_batch
    with pytest.raises(ValueError, match="None"):
        act_batch(agent, views(4)[:1])


def test_a_bot_refuses_a_seat_that_is_not_to_act():
    deal = Deal.from_seed(1)
    with pytest.raises(ValueError, match="no action to choose"):
        make("basic").act(deal.view((deal.to_act + 1) % 4))


def test_each_half_of_a_pair_sees_its_own_phase_and_is_reset():
    pair = Lineup([First(), First()])
    assert act_batch(pair, views(4)).tolist() == legal(0)
    assert tuple(half.phases for half in pair.agents) == ({"bidding"}, {"playing"})
    reset(pair)
    assert [half.resets for half in pair.agents] == [1, 1]


def test_a_pair_takes_probabilities_from_each_half():
    chances = probabilities(Lineup([make("random"), First()]), views(4))
    expected = [len(view.legal_actions()) if view.trump is None else 1 for view in views(4)]
    assert (chances > 0).sum(axis=1).tolist() == expected
    assert np.allclose(chances.sum(axis=1), 1)


@pytest.mark.parametrize("spec", ["heuristic", "basic+heuristic"])
def test_choose_actions_plays_a_batch_in_its_own_suit_order(spec):
    agent, batch = make(spec), BatchEnv(4, seed=1, suit_order="sorted")
    batch.reset()
    for _ in range(20):
        deal = batch.deal(3)
        deal.apply(agent.act(deal.view(deal.to_act)))
        batch.step(choose_actions(agent, batch))
        assert batch.deal(3) == deal


def test_an_agent_declares_its_pace_wherever_its_class_lives():
    moved = type("Moved", (type(make("pimc")),), {"__module__": "elsewhere"})()
    paces = {"random+basic": Pace.COMPILED, "basic+pretrained": Pace.BATCHED, "basic+pimc": Pace.SEARCH}
    assert {spec: traits_of(make(spec)).pace for spec in paces} == paces
    assert traits_of(moved).pace is Pace.SEARCH


def test_a_users_own_attribute_called_pace_declares_nothing():
    assert traits_of(type("Hasty", (First,), {"pace": 3})()).pace is Pace.SINGLE
