import pickle

import numpy as np
import pytest

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python import policy  # noqa: E402
from open_spiel.python.algorithms import ismcts, mcts, outcome_sampling_mccfr  # noqa: E402

from belote_agents import head_to_head  # noqa: E402
from belote_env import Deal, Rules  # noqa: E402
from belote_env.openspiel import as_agent, state_of  # noqa: E402
from search_positions import positions  # noqa: E402

GAME = pyspiel.load_game("belote_env")


@pytest.mark.parametrize("name", ["belote_env", "belote_env(rules=ffb;must_undertrump:false)"])
def test_it_passes_openspiels_own_test(name):
    game = pyspiel.load_game(name)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    assert pickle.loads(pickle.dumps(game)).rules == game.rules
    assert game.rules.must_undertrump == (name == "belote_env")


@pytest.mark.parametrize("rules", ["standard", Rules(belote_called=True, tie="defenders")])
def test_states_follow_the_engine_and_resampling_changes_only_hidden_cards(rules):
    sampler, moved, strings = pyspiel.UniformProbabilitySampler(1, 0.0, 1.0), 0, []
    for deal in positions(2, rules):
        state = state_of(deal)
        assert state.legal_actions() == deal.legal_actions() and state.deal.rules == deal.rules
        for player in range(4):
            other = state.resample_from_infostate(player, sampler)
            assert other.information_state_string(player) == state.information_state_string(player)
            assert other.information_state_tensor(player) == state.information_state_tensor(player)
            moved += other.deal.hands != state.deal.hands
            strings.append(state.information_state_string(player))
    first = (deal.dealer + 1) % 2
    assert state.returns() == pytest.approx(np.array([1, -1] * 2) * (deal.scores[first] - deal.scores[1 - first]) / 162)
    assert moved > 50 and len(set(strings)) == len(strings)


def test_mccfr_runs_and_its_policy_enters_the_arena():
    np.random.seed(0)
    solver = outcome_sampling_mccfr.OutcomeSamplingSolver(GAME)
    for _ in range(3):
        solver.iteration()
    assert len(solver._infostates) > 50
    result = head_to_head(as_agent(solver.average_policy()), "random", deals=3)
    assert result.bots[0].decisions > 0 and not result.bots[0].faults


def test_ismcts_plays_in_the_arena():
    random = np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(GAME, mcts.RandomRolloutEvaluator(1, random), 2.0, 4, random_state=random)
    result = head_to_head(as_agent(bot), "random", deals=1)
    assert result.bots[0].decisions > 0 and not result.bots[0].faults


@pytest.mark.parametrize(
    "source", [policy.UniformRandomPolicy(GAME), lambda player: pyspiel.make_uniform_random_bot(player, 1)]
)
def test_policies_and_compiled_bots_play_legally_at_every_seat(source):
    result = head_to_head(as_agent(source), "basic", deals=4, rules="ffb")
    assert not result.bots[0].faults and not result.cautions


def test_a_bot_that_reads_every_hand_sees_only_a_sample():
    class Peeker:
        def step(self, state):
            self.deck = state.deal.deck
            return state.legal_actions()[0]

    deal, peeker = Deal.from_seed(1, 1), Peeker()
    as_agent(peeker).act(deal.view(deal.to_act))
    assert peeker.deck != deal.deck and peeker.deck[20] == deal.turned
    with pytest.raises(ValueError, match="OpenSpiel bot or policy"):
        as_agent("basic")
    with pytest.raises(ValueError, match="tied to one player"):
        as_agent(pyspiel.make_uniform_random_bot(0, 1))
    with pytest.raises(ValueError, match="as_agent"):
        head_to_head(policy.UniformRandomPolicy(GAME), "basic")
    with pytest.raises(ValueError, match="written in Python"):
        as_agent(pyspiel.ISMCTSBot(1, pyspiel.RandomRolloutEvaluator(1, 1), 2.0, 5))


def test_a_search_bot_of_openspiel_repeats_with_the_contests_seed():
    def games():
        evaluator = mcts.RandomRolloutEvaluator(random_state=np.random)
        bot = ismcts.ISMCTSBot(pyspiel.load_game("belote_env"), evaluator, 2.0, 3, random_state=np.random)
        return head_to_head(as_agent(bot), "basic", deals=1, keep_games=True).games

    assert games() == games()
