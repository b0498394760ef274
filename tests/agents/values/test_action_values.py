"""Action values against the same deals played one move at a time."""

from functools import cache

import numpy as np
import pytest

from belote_agents import make
from belote_agents.networks.player_model import player_model
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.pretrained import shipped_file
from belote_agents.values.matches import match_chances
from belote_agents.values.play_outs import BY_PHASE, by_side, play_out_values
from belote_agents.values.players import CompiledPolicy
from belote_agents.values.solved import solved_values
from belote_env import Deal, Rules
from belote_env.engine.state import take_states
from belote_env.engine.utility import Utility
from belote_env.game.raw import records_of
from search_positions import positions


@cache
def model(game="classic"):
    return player_model(PolicyFile.load(shipped_file("pretrained-small-v2", game)))


class Highest:
    def reset(self):
        """Having this makes it play one game at a time."""

    def act(self, view):
        return view.legal_actions()[-1]


class Asked:
    """The same moves, but from Python."""

    def __init__(self, agent):
        self.act, self.act_batch = agent.act, agent.act_batch


def player(name, game):
    if name == "network":
        return CompiledPolicy(model(game))
    return Highest() if name == "highest" else make(name)


def margin_after(deal, action, players, seating):
    side, deal = deal.to_act % 2, deal.copy()
    deal.apply(action)
    while not deal.is_over:
        deal.apply(players[seating[deal.to_act, int(deal.trump is not None)]].act(deal.view(deal.to_act)))
    return deal.scores[side] - deal.scores[1 - side]


def after_cards(count, seed=1):
    return next(deal for deal in positions(seed) if len(deal.plays) == count and deal.trump is not None)


@pytest.mark.parametrize("rules", ["standard", "contree"])
@pytest.mark.parametrize(
    "names", [("basic", "heuristic"), ("network", "basic"), ("network", "pretrained"), ("highest", "heuristic")]
)
def test_each_seat_and_phase_of_each_deal_is_played_by_its_own_player(rules, names):
    seatings = np.random.default_rng(0).integers(2, size=(2, 4, 2))
    for deal in list(positions(3, rules))[:-1:9]:
        players, deals = [player(name, deal.rules.game) for name in names], take_states(records_of(deal), [0, 0])
        actions = np.array(deal.legal_actions()[::-1][:4])
        expected = [[margin_after(deal, action, players, seating) for action in actions] for seating in seatings]
        assert play_out_values(deals, actions, players, seatings).tolist() == expected
        assert deals.tobytes() == 2 * records_of(deal).tobytes()


def test_a_seating_by_side_or_by_phase():
    deal, players = Deal.from_seed(4, 1), [make("heuristic"), make("basic")]
    actions = np.array(deal.legal_actions())
    for seating, spelt_out in (by_side(1), [[1, 1], [0, 0]] * 2), (BY_PHASE, [[0, 1]] * 4):
        expected = [margin_after(deal, action, players, np.array(spelt_out)) for action in actions]
        assert play_out_values(records_of(deal), actions, players, seating).tolist() == [expected]


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("name", ["random", "tempered"])
def test_a_key_varies_the_play_outs_and_the_actions_of_a_deal_share_its_luck(name, side):
    deal, greedy = after_cards(4), CompiledPolicy(model())
    deals, cards = take_states(records_of(deal), [0] * 50), np.array(deal.legal_actions())
    assert len(np.unique(play_out_values(deals, cards[:1], [greedy]))) == 1
    players = [make("random") if name == "random" else CompiledPolicy(model(), 5), greedy]
    values = play_out_values(deals, cards, players, by_side(side), key=1)
    assert len(np.unique(values[:, -1])) > 1
    assert (values[:, -1:] == play_out_values(deals, cards[-1:], players, by_side(side), key=1)).all()
    assert (values != play_out_values(deals, cards, players, by_side(side), key=2)).any()


@pytest.mark.parametrize("utility", [Utility(bid_blur=1.0), Utility(in_units=True)])
def test_the_utility_scores_compiled_players_and_others_alike(utility):
    deal, bot = Deal.from_seed(2, rules="contree"), make("heuristic")
    deals, bids = records_of(deal), np.array(deal.legal_actions())
    values = play_out_values(deals, bids, [bot], utility=utility)
    assert (values == play_out_values(deals, bids, [Asked(bot)], utility=utility)).all()
    assert (values != play_out_values(deals, bids, [bot])).any()


@pytest.mark.parametrize("for_match", [False, True])
def test_the_solver_and_a_play_out_agree_on_the_last_trick(for_match):
    for seed in range(6):
        end = list(positions(seed))[-3]
        if end.trump is not None:
            deal = Deal(end.deck, end.dealer, totals=(900, 700))
            for action in end.actions:
                deal.apply(action)
            deals, cards = records_of(deal), np.array(deal.legal_actions())
            chances = match_chances(make("basic"), deal.rules) if for_match else None
            played = play_out_values(deals, cards, [make("basic")], chances=chances)
            assert solved_values(deals, chances=chances)[0][:, cards] == pytest.approx(played)
            assert (played == play_out_values(deals, cards, [Asked(make("basic"))], chances=chances)).all()
            assert (played != play_out_values(deals, cards, [make("basic")])).all() == for_match


def test_the_chances_of_a_match_are_learned_alike_from_compiled_players_and_others():
    compiled, asked = (match_chances(bot, Rules.of("ffb")) for bot in (make("heuristic"), Asked(make("heuristic"))))
    assert (compiled == asked).all() and compiled[0, 50, 50] == pytest.approx(0.5) and compiled[0, 10, 40] > 0.85
