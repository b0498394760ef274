"""The driver's options, each against the same deals played one move at a time."""

import numpy as np
import pytest

from belote_agents import make
from belote_agents.baselines.kernels import BASIC, HEURISTIC
from belote_agents.driver.driver import Conduct, Driver
from belote_agents.driver.kernels import LEARNER, RESTART, STOP_AFTER_DEAL, STOP_AFTER_EPISODE, compiled_holder
from belote_agents.driver.player import Player
from belote_env.envs.episodes import EpisodeOptions
from belote_env.game.deal import Deal
from belote_env.game.raw import deal_from
from belote_env.game.rules import Rules

SEED, COUNT = 3, 12


class Noting:
    def __init__(self):
        self.asked = []

    def act(self, view):
        self.asked.append(view)
        return view.legal_actions()[-1]


class NotingBatches(Noting):
    def act_batch(self, views):
        return [self.act(view) for view in views]


def begun(agents, conduct, **options):
    driver = Driver(*EpisodeOptions(Rules()).begin(COUNT, SEED), [Player(a) for a in agents], conduct, **options)
    driver.advance(driver.games, key=0)
    return driver


def finish(driver):
    rounds = 0
    while driver.waits_for_players:
        rounds += 1
        for holder, games in driver.round():
            driver.advance(games, driver.ask(holder, games), key=0)
    return rounds


def played_slowly(slot, bots):
    deal = Deal.from_seed(SEED, slot)
    while not deal.is_over:
        deal.apply(bots[deal.to_act % 2].act(deal.view(deal.to_act)))
    return deal


@pytest.mark.parametrize(
    ("forced", "asked"), [("all", [True, True]), ("unbatched", [True, False]), ("none", [False, False])]
)
def test_forced_moves_are_asked_of_the_players_that_the_conduct_names(forced, asked):
    agents = [Noting(), NotingBatches()]
    driver = begun(agents * 2, Conduct(ending=STOP_AFTER_EPISODE, forced=forced))
    finish(driver)
    assert [any(len(view.legal_actions()) == 1 for view in agent.asked) for agent in agents] == asked
    assert [deal_from(driver.states, g) for g in range(COUNT)] == [played_slowly(g, agents) for g in range(COUNT)]


def test_asking_in_turn_plays_the_same_deals_in_fewer_rounds():
    drivers = [begun([Noting()] * 4, Conduct(ending=STOP_AFTER_DEAL, in_turn=turn)) for turn in (False, True)]
    assert finish(drivers[0]) > 2 * finish(drivers[1])
    assert drivers[0].states.tobytes() == drivers[1].states.tobytes()
    assert not drivers[0].earned.any() and not drivers[0].slots["status"].any()


def test_compiled_baselines_play_inside_the_kernel_and_rewards_add_up():
    holders = np.zeros((COUNT, 4, 2), int)
    holders[:, 1::2] = compiled_holder(HEURISTIC)
    driver = begun([Noting()], Conduct(ending=STOP_AFTER_EPISODE), holders=holders)
    finish(driver)
    deals = [played_slowly(slot, [Noting(), make("heuristic")]) for slot in range(COUNT)]
    assert driver.earned * 162 == pytest.approx([deal.scores[0] - deal.scores[1] for deal in deals])


def test_a_restart_goes_on_to_the_learners_next_decision():
    holders = np.full((COUNT, 4, 2), compiled_holder(BASIC))
    holders[:, 0, 0] = LEARNER
    driver = begun([], Conduct(ending=RESTART), holders=holders)
    episodes = driver.slots["episode"].copy()
    driver.advance(driver.games, np.array([deal_from(driver.states, g).legal_actions()[-1] for g in range(COUNT)]), 0)
    assert driver.restarted.all() and (driver.slots["episode"] > episodes).all() and (driver.movers == LEARNER).all()
