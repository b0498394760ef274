from dataclasses import replace

import numpy as np
import pytest

from belote_agents import advise, best_line, make, review, sample_deals
from belote_agents.analysis.judging import Reviewer
from belote_agents.analysis.measuring import Losses, shortfall
from belote_agents.analysis.outcomes import from_margins, outcomes_of
from belote_agents.analysis.trials import Trial, Trials
from belote_agents.table.players import enter
from belote_env import Deal, GameRecord, Match, View, action_name
from belote_env.game.raw import records_of
from belote_env.game.rules import read_rules

# Seat 0's eight of spades, action 20, turns 260 to 50 into 0 to 310. It could not have known.
DECK = "QC 8C TC TH 7C 9H 9S KH 7D TS 9C QS KS AH 8D JD JH 8H AS 7H TD 8S 9D JC QD 7S QH AC KD JS AD KC"
ACTIONS = (
    "pass 80D 110H 120S pass pass 130H pass pass pass 8C JC AC 9C JH 7H AH TH 8H AS 8S 9H 7S 9S TS KS "
    "AD 9D QD 7D JS QC 7C QH KD KC TD 8D TC JD KH QS"
)


def played(deal, actions):
    for action in actions.split():
        deal.apply(action)
    return deal


def finished(deal, bot="heuristic-v1"):
    bot = make(bot, 1)
    while not deal.is_over:
        deal.apply(bot.act(deal.view(deal.to_act)))
    return deal


def judged(view, name, adviser="expert-v2"):
    (action,) = (action for action in view.legal_actions() if action_name(action, view.rules) == name)
    return Reviewer(view.rules, adviser).judge(view, action)


def test_a_sound_card_that_loses_the_contract_is_unlucky():
    deal = played(Deal(DECK, rules="contree"), ACTIONS)
    judgements = review(deal, "expert-v2")
    assert tuple(each.action for each in judgements) == deal.actions and judgements[-1].verdict == "forced"
    assert (judgements[20].seat, judgements[20].verdict, judgements[20].open_cost) == (0, "unlucky", 210 + 310)


@pytest.mark.parametrize(
    ("view", "blunder", "right"),
    [
        (View.from_history("JH 9H AS TH AC", turned="AH", dealer=0, actions="pass pass pass"), "pass", "H"),
        (View.from_history("7S 8S 7C 8D 7D", turned="7H"), "H", "pass"),
        (View.from_history("7S 8S 7C 8D 7D 8H QC 9D", rules="contree"), "160H", "pass"),
        (View.from_history("JH 9H AH TH AS AC 7D 8D", rules="contree", dealer=0, actions="pass pass pass"), "pass", ""),
    ],
)
def test_a_wild_bid_is_a_mistake(view, blunder, right):
    judgement = judged(view, blunder)
    assert judgement.verdict == "mistake" and 0 < judgement.ci95[0] < judgement.cost < judgement.ci95[1]
    assert judged(view, right or action_name(judgement.rival, view.rules)).verdict == "sound"


def test_a_wild_card_is_a_mistake_that_costs_what_advice_says():
    view = View.from_history("7H 8H TS 7S 8S 8D KD 7C", 1, dealer=3, turned="QH", actions="H AS")
    judgement, values = judged(view, "TS"), {row.action: row.value for row in advise(view, "expert-v2", worlds=3000)}
    assert judgement.verdict == "mistake"
    assert judgement.ci95[0] < values[judgement.rival] - values[judgement.action] < judgement.ci95[1]


@pytest.mark.parametrize("rules", ["ffb", "ffb-declarations", "contree", "colver,no_trump=yes"])
def test_hidden_cards_change_only_the_luck_and_open_costs_explain_the_score(rules):
    deal = Deal.from_seed(4, rules=read_rules(rules))
    if deal.rules.no_trump:
        played(deal, "80NT pass pass pass")
    elif deal.turned is not None:
        deal.apply(deal.legal_actions()[-1])
    else:
        played(deal, "80H pass pass pass")
    finished(deal, "random")
    reviewer, record, first = Reviewer(deal.rules, worlds=100), GameRecord(deal), len(deal.bids)
    judgements = reviewer.review(deal)
    for step in (0, first, next(step for step, each in enumerate(judgements) if step > first and each.ci95)):
        real = judgements[step]
        (other,) = sample_deals(record.position(step).view(real.seat), 1, seed=1)
        other.apply(real.action)
        assert without_luck(reviewer.review(other)[step]) == without_luck(real)
    # Each card's open cost is the whole of what it changes in the result of perfect play.
    perfect = record.position(first)
    played(perfect, " ".join(map(action_name, best_line(perfect))))
    lost = sum(each.open_cost * (-1) ** each.seat for each in judgements[first:])
    assert deal.scores[0] - deal.scores[1] == perfect.scores[0] - perfect.scores[1] - lost


def without_luck(judgement):
    return replace(judgement, verdict=judgement.verdict.replace("unlucky", "sound"), open_costs={})


def test_a_hopeless_bid_of_all_trump_is_a_mistake():
    deal = Deal.from_seed(1, rules=read_rules("contree,no_trump=yes"))
    assert Reviewer(deal.rules, worlds=100).judge(deal.view(deal.to_act), 92).verdict == "mistake"


def noisy_trial(seed, gains, noise):
    """Action 0 is worth nothing, and action `i` is worth `gains[i - 1]`, with unequal weights on the samples."""
    luck, means = np.random.default_rng(seed), np.array([0, *gains])
    return Trial(
        draw=lambda numbers: (np.array(numbers), luck.exponential(size=len(numbers))),
        outcomes=lambda deals, actions, _key: from_margins(means[actions] + noise(luck, (len(deals), len(actions)))),
        is_fast=True,
    )


def shortfalls(gains, noise, count):
    rivals = list(range(1, len(gains) + 1))
    return [shortfall(noisy_trial(seed, gains, noise), 0, rivals, 600, Losses(5, 15), seed) for seed in range(count)]


def normal(luck, shape):
    return luck.normal(0, 100, shape)


def rare_disasters(luck, shape):
    """Each rival gains 10 nearly always, and is worth nothing on average."""
    margins = np.where(luck.random(shape) < 0.02, -490.0, 10.0)
    margins[:, -1] = 0
    return margins


@pytest.mark.parametrize("noise", [normal, rare_disasters])
def test_the_best_of_many_equal_rivals_is_never_a_clear_gain(noise):
    measured = [found for found in shortfalls([0] * 7, noise, 400) if found.is_measured]
    assert len(measured) > 50 and not any(found.is_clear for found in measured)
    assert -5 < np.mean([found.points for found in measured]) < 2.5  # Measuring stops soonest when a gain looks low.


def test_a_real_gain_is_found_and_not_overstated():
    measured = shortfalls([0, 0, 50, 40, 0], normal, 200)
    assert np.mean([found.is_clear for found in measured]) > 0.9
    errors = [found.points - {3: 50, 4: 40}.get(found.rival, 0) for found in measured if found.is_measured]
    assert abs(np.mean(errors)) < 3


def test_sampling_goes_on_until_a_large_loss_is_found_or_ruled_out():
    large, none = shortfalls([0, 22, 0], normal, 100), shortfalls([0, 0, 0], normal, 100)
    assert np.mean([found.is_clear for found in large]) > 0.9
    assert np.mean([found.ceiling < 15 for found in none]) > 0.9
    easy = shortfalls([-100, -100, -100], normal, 10)
    assert max(len(found.weights) for found in easy) == 600 // 8


def test_a_choice_that_the_samples_cannot_settle_is_unclear():
    view = View.from_history("7H 8H TS 7S AS AD KD 7C", rules="contree", actions="pass 80H coinche surcoinche")
    reviewer = Reviewer(view.rules, "heuristic-v1", worlds=100)
    judgements = [reviewer.judge(view, card) for card in view.legal_actions()]
    unclear = [each for each in judgements if each.verdict == "unclear"]
    assert unclear and all(each.highest_cost >= 30 for each in unclear)


@pytest.mark.parametrize("rules", ["ffb-declarations", "contree", "contree,no_trump=yes"])
def test_an_outcome_says_how_its_deal_ended(rules):
    for seed in range(12):
        deal = Deal.from_seed(seed, rules=read_rules(rules))
        record = GameRecord(finished(played(deal, "80AT") if deal.rules.no_trump else deal, "basic"))
        for step in range(0, len(deal.actions), 3):
            position, cards = record.position(step), step - len(deal.bids)
            (found,), side = outcomes_of(records_of(position), records_of(deal)), position.to_act % 2
            trick_end = record.position(step + 4 - cards % 4) if cards >= 0 else position
            for whose, each in ("", side), ("other_", 1 - side):
                has_taken = deal.contract is not None and deal.contract.seat % 2 == each
                assert found[whose + "score"] == deal.scores[each]
                assert found[whose + "made"] == (has_taken and deal.result == "made")
                assert found[whose + "failed"] == (has_taken and deal.result == "failed")
                assert found[whose + "capot"] == (sum(trick.winner % 2 == each for trick in deal.tricks) == 8)
                if cards < 28 or not found[whose + "capot"]:
                    assert found[whose + "trick_points"] == trick_end.points[each] - position.points[each]


@pytest.mark.parametrize("rules", ["standard", "ffb-declarations", "contree"])
def test_verdicts_and_reasons_follow_from_the_averages(rules):
    reviewer, judgements = Reviewer(read_rules(rules), "heuristic-v1", worlds=300), []
    for seed in range(3):
        deal = Deal.from_seed(seed, rules=read_rules(rules))
        played(deal, "80H pass pass pass" if deal.turned is None else action_name(deal.legal_actions()[-1]))
        judgements += reviewer.review(finished(deal, "random"))
    assert sum(each.reason is not None for each in judgements) > 3
    for each in judgements:
        if each.verdict in ("sound", "unlucky"):
            assert len(each.averages) == 2 and each.highest_cost < (30 if rules == "contree" else 15)
        if each.reason:
            own, rival = each.averages[each.action], each.averages[each.rival]
            gain = {name: rival[name] - own[name] for name in own}
            assert gain["margin"] == pytest.approx(each.cost)
            name = {"contract": "made"}.get(each.reason, each.reason)
            assert gain[name] - gain.get("other_" + name, 0) > 0


def test_the_solver_as_adviser_knows_only_the_margin():
    position = GameRecord(played(Deal(DECK, rules="contree"), ACTIONS)).position(26)
    view = position.view(position.to_act)
    judgement = Reviewer(view.rules, "pimc", worlds=100).judge(view, view.legal_actions()[0])
    assert [list(means) for means in judgement.averages.values()] == [["margin"]] * 2


def test_a_loss_that_perfect_play_does_not_confirm_is_only_doubtful():
    """After the seven of spades the adviser goes wrong. The solver finds the eight of diamonds no better."""
    view = View.from_history(
        "7H JH KH 8S 8H 7S AH 8D",
        3,
        dealer=1,
        rules="contree",
        actions="80D 100H 110C pass pass 120H pass pass pass "
        "QC 7H 9C JC JH 7C TH 9H KH KS QH 7D 8S TC AS 9S 8C KD 8H KC",
    )
    judgement = judged(view, "7S")
    assert judgement.verdict == "doubtful" and judgement.ci95[0] > judgement.cost / 2 > 50


@pytest.mark.parametrize(
    ("slot", "actions", "verdict"),
    [
        (60, "D KD TD 7D AD AS QD TS KS 8C KC AC 9C JS 8S 7H 8H QC JD 7C TC 9D 8D TH AH", "mistake"),
        (38, "pass pass S TC AC 8C JC KD 9S 8D 9D AH TS 9H KH 7S JS QS 8S TH 7H QH 7D TD", "doubtful"),
    ],
)
def test_where_perfect_play_ties_a_second_player_must_lose_too(slot, actions, verdict):
    earlier, _, card = actions.rpartition(" ")
    deal = played(Deal.from_seed(2026, slot), earlier)
    judgement = judged(deal.view(deal.to_act), card, "expert-v3")
    assert judgement.verdict == verdict and judgement.ci95[0] > 20


def test_the_sampled_deals_take_an_opponents_bid_seriously():
    view = View.from_history("7S 8S 7C 8D 7D AS QC 9D", 1, rules="contree", actions="100H")
    expert, hearts = make("expert-v2"), 0xFF00

    def trumps_of_the_bidder(deals, weights):
        return np.average([int(hand & hearts).bit_count() for hand in deals["hands"][:, 0]], weights=weights)

    with Trials(enter("expert-v2", view.rules), "pretrained").of(view, 1) as trial:
        ours = trumps_of_the_bidder(*trial.draw(range(1000)))
    assert ours > trumps_of_the_bidder(*expert.beliefs(view, 1).weighed_samples(range(1000), 1)) + 0.2


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (Match(1), {}, "each of its `deals`"),
        (Deal.from_seed(1).view(0), {}, "takes a Deal"),
        (Deal.from_seed(1), {"adviser": "oracle"}, "every hand"),
        (Deal.from_seed(1), {"worlds": 10}, "number of worlds"),
    ],
)
def test_bad_requests_are_explained(game, options, message):
    with pytest.raises(ValueError, match=message):
        review(game, **options)
