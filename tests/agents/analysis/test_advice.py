import numpy as np
import pytest

from belote_agents import advise, card_probabilities, make, sample_deals
from belote_agents.table.advisers import Adviser
from belote_env import Deal, View
from search_positions import positions

LEAD = View.from_history("JH 9H AS TS 7C AH 8D KD", turned="AH", actions="H")


@pytest.mark.parametrize("adviser", ["pretrained", "heuristic", "pimc", "ismcts", "basic+expert"])
def test_every_legal_action_is_ranked_and_a_seed_repeats(adviser):
    for view in LEAD, View.from_history("JH 9H AS TS 7C", 1, turned="AH", actions="pass"):
        rows = advise(view, adviser, worlds=40, seed=1)
        assert sorted(row.action for row in rows) == view.legal_actions()
        assert [row.gap for row in rows] == pytest.approx(sorted(rows[0].value - row.value for row in rows))
        assert all(row.ci95[0] < row.value < row.ci95[1] for row in rows) and rows[0].gap_ci95 == (0, 0)
        assert rows == advise(view, adviser, worlds=40, seed=1) != advise(view, adviser, worlds=40, seed=2)


def test_a_strong_hand_takes_and_gaps_are_narrower_than_values():
    rows = advise(View.from_history("JH 9H AS TS AC", turned="AH"), worlds=200)
    assert rows[0].name == "H" and rows[1].gap_ci95[0] > 0
    second = advise(LEAD, "heuristic", worlds=300)[1]
    assert np.ptp(second.gap_ci95) < np.ptp(second.ci95)


def test_the_intervals_cover_a_long_runs_values():
    deal = next(deal for deal in positions(1) if len(deal.plays) == 8)
    view = deal.view(deal.to_act)
    truth = {row.action: row.value for row in advise(view, "basic", worlds=100_000, beliefs="uniform")}
    rows = [row for seed in range(1, 80) for row in advise(view, "basic", worlds=200, seed=seed, beliefs="uniform")]
    assert 0.9 < np.mean([row.ci95[0] < truth[row.action] < row.ci95[1] for row in rows]) < 0.99


@pytest.mark.parametrize(
    ("view", "options", "message"),
    [
        (Deal.from_seed(1), {}, "acts on a View"),
        (Deal.from_seed(1).view(2), {}, "no action to choose"),
        (LEAD, {"adviser": "oracle"}, "every hand"),
        (LEAD, {"worlds": 1}, "number of worlds"),
        (LEAD, {"beliefs": "unifrom"}, "Did you mean"),
    ],
)
def test_mistakes_are_explained(view, options, message):
    with pytest.raises(ValueError, match=message):
        advise(view, **options)


@pytest.mark.parametrize("rules", ["standard", "ffb"])
def test_uniform_probabilities_are_the_samplers_frequencies(rules):
    for number, deal in enumerate(list(positions(4, rules))[::5]):
        view, counts = deal.view(number % 4), np.zeros((4, 32))
        for sample in sample_deals(view, 1500, seed=1):
            for seat, hand in enumerate(sample.hands):
                counts[seat, list(hand)] += 1 / 1500
        chances = card_probabilities(view)
        assert chances == pytest.approx(counts, abs=0.06) and ((chances > 0) == (counts > 0)).all()


def test_a_networks_probabilities_keep_to_the_rules_and_beat_uniform_ones_from_every_seat():
    bot, gains = make("pretrained"), np.zeros(4)
    for deal in (Deal.from_seed(2, slot) for slot in range(6)):
        while not deal.is_over:
            for step in range(4):
                view = deal.view((deal.to_act + step) % 4)
                learned, even = card_probabilities(view, "pretrained"), card_probabilities(view, "uniform")
                assert learned.sum(axis=1) == pytest.approx([len(hand) for hand in deal.hands], abs=1e-4)
                assert ((learned > 0) == (even > 0)).all() and (learned.sum(axis=0) < 1 + 1e-6).all()
                gains[step] += sum(np.log(learned[s, c] / even[s, c]) for s in range(4) for c in deal.hands[s])
            deal.apply(bot.act(deal.view(deal.to_act)))
    assert (gains > 0).all()


@pytest.mark.parametrize("kind", ["object", "class"])
def test_no_instance_of_an_adviser_sees_two_seats(kind):
    seen = []

    class Spy:
        def reset(self):
            self.seats = set()
            seen.append(self.seats)

        def act(self, view):
            self.seats.add(view.seat)
            return view.legal_actions()[0]

    deal = Deal.from_seed(1)
    deal.apply(deal.legal_actions()[-1])
    advise(deal.view(0), Spy() if kind == "object" else Spy, worlds=2, beliefs="uniform")
    adviser = Adviser(Spy() if kind == "object" else Spy, deal.rules, 0, allow_code=False)
    while not deal.is_over:
        deal.apply(adviser.probabilities([deal.view(deal.to_act)]).argmax())
    assert set().union(*seen) == {0, 1, 2, 3} and max(map(len, seen)) == 1
