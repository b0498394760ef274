"""The table, against the same deals played one move at a time."""

import numpy as np
import pytest

from belote_agents import make
from belote_agents.protocol.lineup import Lineup
from belote_agents.table.games import Table
from belote_agents.table.kernels import LEARNER, RESTART, STOP_AFTER_EPISODE
from belote_agents.table.players import enter
from belote_agents.table.seating import FALLBACK, OPPONENTS, Seating
from belote_env import Deal, Rules
from belote_env.envs.episodes import EpisodeOptions
from belote_env.game.raw import deal_from

SEED, COUNT, RULES = 3, 12, Rules()


class Noting:
    def __init__(self):
        self.asked = []

    def act(self, view):
        self.asked.append(view)
        return view.legal_actions()[-1]


class NotingBatches(Noting):
    def act_batch(self, views):
        return [self.act(view) for view in views]


class Peeker(Noting):
    def act_with_open_cards(self, deal):
        action = deal.legal_actions()[-1]
        deal.apply(action)
        return action


def table_of(seating, count=COUNT, **options):
    return Table(*EpisodeOptions(RULES).begin(count, SEED), seating, SEED, **options)


def played(bots, **options):
    table = table_of(Seating.fixed([enter(bot, RULES, allow_cheating=True) for bot in bots] * 2), **options)
    for games in table.groups():
        table.play_on(games)
    return table


def deals_at(table):
    return [deal_from(table.states, game) for game in table.games]


def played_slowly(bots):
    deals = [Deal.from_seed(SEED, slot) for slot in range(COUNT)]
    for deal in deals:
        while not deal.is_over:
            deal.apply(bots[deal.to_act % 2].act(deal.view(deal.to_act)))
    return deals


def test_only_a_player_that_may_follow_its_game_is_asked_for_forced_moves():
    agents = [Noting(), NotingBatches()]
    table = played(agents)
    assert [any(len(view.legal_actions()) == 1 for view in agent.asked) for agent in agents] == [True, False]
    assert deals_at(table) == played_slowly(agents)
    assert not table.earned.any() and not table.slots["status"].any()


@pytest.mark.parametrize("spec", ["heuristic", "basic+heuristic", "pretrained+basic"])
def test_baselines_play_inside_the_kernel_and_rewards_add_up(spec):
    table = played([NotingBatches(), spec], ending=STOP_AFTER_EPISODE)
    deals = played_slowly([Noting(), make(spec)])
    assert len(table.seating.parts) == 1 + ("pretrained" in spec)
    assert table.earned * 162 == pytest.approx([deal.scores[0] - deal.scores[1] for deal in deals])


def test_a_restart_draws_the_seats_anew_and_goes_on_to_the_learners_next_decision():
    basic, heuristic = (enter(spec, RULES) for spec in ("basic", "heuristic"))
    mixes = {OPPONENTS: [(basic, 1), (heuristic, 3)], FALLBACK: [(basic, 1)]}
    table = table_of(Seating.around_learner(0, "bidding", mixes), 400, ending=RESTART)
    table.advance(table.games)
    episodes, before = table.slots["episode"].copy(), table.seats.copy()
    table.advance(table.games, np.array([deal.legal_actions()[-1] for deal in deals_at(table)]))
    assert table.restarted.all() and (table.slots["episode"] > episodes).all() and (table.movers == LEARNER).all()
    assert (table.seats[:, 1] == table.seats[:, 3]).all() and (table.seats != before).any()
    assert 0.68 < np.mean(table.seats[:, 1, 0] == table.seating.codes[1, 1, 0]) < 0.82


def test_a_cheat_needs_permission_and_cannot_change_the_deal_that_it_is_shown():
    for cheat in (Peeker(), Lineup([Noting(), Peeker()]), "oracle", "basic+oracle"):
        with pytest.raises(ValueError, match="cheats: it sees every hand"):
            enter(cheat, RULES)
    bidder = Noting()
    assert deals_at(played([Lineup([bidder, Peeker()]), Peeker()])) == played_slowly([Noting()] * 2)
    assert {view.phase for view in bidder.asked} == {"bidding"}
