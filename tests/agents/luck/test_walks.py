import numpy as np
import pytest

import belote_agents
from belote_agents.luck.history import decisions_in
from belote_agents.luck.walks import TESTED, other_worlds
from belote_agents.table.kernels import baseline_code
from belote_env import Deal, Views
from belote_env.engine.state import take_states
from belote_env.game.deal import positions
from belote_env.game.raw import deal_from, records_of


def played(bots, rules, slot, moves=99):
    deal = Deal.from_seed(3, slot, rules=rules)
    while not deal.is_over and len(deal.actions) < moves:
        deal.apply(bots[deal.to_act].act(deal.view(deal.to_act)))
    return deal


def walked(deal, seats, other, rows, count, swaps):
    """The true positions of the tested seats' decisions in `rows`, each with the deals that a walk visits."""
    tested = np.repeat(np.isin(range(4), seats)[:, None], 2, axis=1)
    states, facts = decisions_in(records_of(deal), tested)
    own = np.flatnonzero(np.isin(states["to_act"], seats))[rows]
    codes = np.where(tested | (other is None), TESTED, baseline_code(other.kind) if hasattr(other, "kind") else 0)
    counts = np.full(len(own), count)
    worlds = other_worlds(take_states(states, own), facts["pinned"][own], counts, own.copy(), codes, [other], swaps)
    return [
        (deal_from(states, row), [deal_from(worlds, at * count + number) for number in range(count)])
        for at, row in enumerate(own)
    ]


@pytest.mark.parametrize("rules", ["standard", "ffb-declarations", "contree"])
@pytest.mark.parametrize(("spec", "seats"), [("heuristic-v1", (0, 2)), ("pretrained-v2", (1,))])
def test_a_walk_visits_only_deals_that_explain_every_move(rules, spec, seats):
    other, tested, moved = belote_agents.make(spec), belote_agents.make("basic-v1"), []
    for slot in range(3):
        deal = played([tested if seat in seats else other for seat in range(4)], rules, slot)
        for truth, worlds in walked(deal, seats, other, slice(None), 2, 30):
            moved.append(worlds[-1].deck != truth.deck)
            assert worlds[-1].actions == truth.actions
            for then, there in zip(positions(truth), positions(worlds[-1]), strict=True):
                if then.to_act in seats:
                    assert there.view(then.to_act) == then.view(then.to_act)
                else:
                    assert other.act(there.view(then.to_act)) == truth.actions[len(then.actions)]
    assert np.mean(moved) > 0.5


def test_a_partner_that_has_not_moved_may_hold_anything():
    basic = belote_agents.make("basic-v1")
    (truth, worlds), (_, later) = walked(played([basic] * 4, "contree", 0), (0, 2), basic, [0, 1], 5, 50)
    assert {world.hands[0] for world in worlds + later} == {truth.hands[0]}
    assert len({world.hands[2] for world in worlds}) > 1
    assert {world.hands[2] for world in later} == {truth.hands[2]}


@pytest.mark.parametrize(("spec", "decision", "swaps"), [("random-v1", 4, 40), ("pretrained-v2:temperature=1", 1, 10)])
def test_a_walk_visits_each_deal_as_often_as_it_explains_the_moves(spec, decision, swaps):
    other = belote_agents.make(spec, 1)
    deal = played([belote_agents.make("heuristic-v1"), other] * 2, "standard", 0)

    def log_chances(bot):
        ((truth, worlds),) = walked(deal, (0, 2), bot, [decision], 600, swaps)
        theirs = [then for world in worlds for then in list(positions(world))[:-1] if then.to_act % 2]
        chances = other.probabilities(Views([then.view(then.to_act) for then in theirs]))
        made = chances[np.arange(len(theirs)), [truth.actions[len(then.actions)] for then in theirs]]
        return np.log(made.astype(float).clip(min=1e-30)).reshape(len(worlds), -1).sum(axis=1)

    blind = log_chances(None)
    expected = np.average(blind, weights=np.exp(blind))
    assert log_chances(other).mean() == pytest.approx(expected, abs=(expected - blind.mean()) / 3)
