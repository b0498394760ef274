import numpy as np
import pytest
from scipy.stats import chisquare

from agent_positions import digest, positions, views
from belote_agents import make
from belote_agents.baselines.kernels import BASELINES, act_on_views, play_out_baseline
from belote_agents.protocol.agent import act_batch, probabilities
from belote_env import Deal, Views
from plain_basic import basic_action

DEALS = 768

# A released bot plays the same for ever: if one of these changes, release a new version instead.
# The digest of basic-v1 comes from its original definition in plain Python, not from the compiled bot.
FROZEN = {"random-v1": "c14d46c7d84b34a9", "basic-v1": "0c1a101027f6e028", "heuristic-v1": "0edea558eb4df5ac"}


def test_basic_follows_its_definition_under_every_switch():
    for view, action in zip(views(DEALS), make("basic").act_batch(views(DEALS)), strict=True):
        assert action == basic_action(view), str(view)


@pytest.mark.parametrize("name", FROZEN)
def test_released_bots_are_frozen(name):
    assert digest(act_batch(make(name, seed=0), views(DEALS))) == FROZEN[name]


@pytest.mark.parametrize("name", BASELINES)
def test_a_batch_equals_its_views_one_by_one(name):
    some, single = views(DEALS)[:1500], make(name, seed=3)
    assert make(name, seed=3).act_batch(some).tolist() == [single.act(view) for view in some]


@pytest.mark.parametrize("kind", range(len(BASELINES)), ids=BASELINES)
def test_hidden_cards_change_no_choice(kind):
    """Rollouts hand these bots whole deals, so they must not look."""
    whole, concealed = np.concatenate([deal._states for deal in positions(DEALS)]), views(DEALS)._states
    assert (whole["hands"] != concealed["hands"]).any()
    chosen = np.empty((2, len(whole)), np.int64)
    for states, actions in zip((whole, concealed), chosen, strict=True):
        act_on_views(0, len(states), states, kind, 5, 0, actions)
    assert (chosen[0] == chosen[1]).all()


@pytest.mark.parametrize(("actions", "choices"), [([], 2), (["pass"] * 4, 4), ([-1], 8)])
def test_random_is_uniform_over_bids_and_cards(actions, choices):
    deal = Deal.from_seed(1)
    for action in actions:
        deal.apply(deal.legal_actions()[-1] if action == -1 else action)
    same = Views([deal.view(deal.to_act)] * 8000)
    chosen, counts = np.unique(make("random", seed=1).act_batch(same), return_counts=True)
    assert chosen.tolist() == deal.legal_actions()
    assert chisquare(counts).pvalue > 0.001
    assert probabilities(make("random"), same[:1])[0, chosen].tolist() == [1 / choices] * choices


def test_random_depends_on_its_seed():
    first, second = (make("random", seed=seed).act_batch(views(DEALS)) for seed in (1, 2))
    assert (first != second).any()


@pytest.mark.parametrize("name", ["basic", "heuristic"])
def test_a_rule_based_bot_is_certain_of_its_choice(name):
    some = views(DEALS)[:200]
    assert (probabilities(make(name), some)[np.arange(200), make(name).act_batch(some)] == 1).all()


def test_a_compiled_play_out_equals_the_agent_playing():
    agent = make("heuristic")
    for slot in range(20):
        stepped, played_out = Deal.from_seed(4, slot), Deal.from_seed(4, slot)
        while not stepped.is_over:
            stepped.apply(agent.act(stepped.view(stepped.to_act)))
        play_out_baseline(played_out._state, BASELINES.index("heuristic"), 0)
        assert played_out == stepped
