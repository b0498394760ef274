import itertools

import pytest

from belote_env import Deal, IllegalActionError, Rules, View, Views, parse_action
from belote_env.encoding.layouts import Encoding
from belote_env.game.history import HistoryError
from belote_env.game.sampler import sample_deals
from search_positions import positions

RULES = ["standard", "ffb", Rules(overtrump_partner=False, must_undertrump=False, belote_called=True)]
HAND = "JH 9H AS TS 7C 8D KD QC"


def known(deal, seat):
    view = deal.view(seat)
    played = [card for t in deal.tricks for place, card in enumerate(t.cards) if (t.leader + place) % 4 == seat]
    hand = [*view.opening_hand, *sorted({*view.hand, *played} - set(view.opening_hand))]
    return {"hand": hand, "seat": seat, "dealer": deal.dealer, "turned": deal.turned, "rules": deal.rules}


@pytest.mark.parametrize("rules", RULES)
def test_it_equals_the_real_view_and_never_guesses_a_call(rules):
    asked = 0
    for deal in (deal for seed in range(3) for deal in positions(seed, rules)):
        for seat in range(4):
            facts = known(deal, seat) | {"actions": deal.actions}
            assert View.from_history(**facts, belote_caller=deal.belote_caller) == deal.view(seat)
            try:
                assert View.from_history(**facts) == deal.view(seat)
            except ValueError as error:
                assert "belote_caller=None" in str(error)
                asked += 1
    assert (asked > 0) == Rules.of(rules).belote_called


@pytest.mark.parametrize("rules", RULES[:2])
def test_a_card_is_accepted_exactly_when_some_deal_allows_it(rules):
    verdicts = set()
    for deal in (d for seed in range(4) for d in positions(seed, rules) if 24 <= len(d.plays) < 28):
        seat = (deal.to_act + 1) % 4
        allowed = {card for world in sample_deals(deal.view(seat), 600, seed=1) for card in world.legal_actions()}
        if deal.rules.belote_called and not {8 * deal.trump + 5, 8 * deal.trump + 6} & set(deal.plays):
            continue
        for card in range(32):
            try:
                View.from_history(**known(deal, seat), actions=[*deal.actions, card], belote_caller=deal.belote_caller)
            except HistoryError as error:
                assert card not in allowed and error.number == len(deal.actions) + 1
                verdicts.add("no room" if "cards to hold" in str(error) else "not held")
            else:
                assert card in allowed
                verdicts.add("accepted")
    assert verdicts == {"accepted", "not held", "no room"}


@pytest.mark.parametrize(
    ("hand", "actions", "message"),
    [
        (HAND[:14], "S", r"Action 1 \(S\).*not on offer"),
        (HAND[:14], "pass JS", r"Action 2 \(JS\).*bidding is not over"),
        (HAND[:14], "pass H", "Action 2.*Add the last three"),
        (HAND[:14], "pass " * 9, "Action 9.*deal is over"),
        (HAND, "H", "Action 1.*hand lacks it"),
        (HAND[:-2] + "AH", "pass H", "Action 2.*seat 0 holds it"),
        (HAND, "pass H pass", "Action 3.*bidding is over"),
        (HAND, "pass H KS", "Action 3.*does not hold"),
        (HAND, "pass H AS TS", "Action 4.*in the hand of seat 0"),
        (HAND, "pass H AS 7S 7S", "Action 5.*already been played"),
        (HAND, "pass H AS 7S AH", "Action 5.*went to the taker, seat 1"),
        (HAND, "pass H AS 7D", "Action 4.*went to the taker|Action 4.*cards to hold"),
        (HAND, "pass H AS 7S 7D 8S TS 9S JS", r"Action 9 \(JS\).*action 5 \(7D\) showed"),
        (HAND, "pass H 7C AC 8C 9C 7S 8S 9S KD", "Action 10.*must follow spades"),
    ],
)
def test_an_impossible_history_names_its_first_wrong_action(hand, actions, message):
    with pytest.raises(IllegalActionError, match=message):
        View.from_history(hand, turned="AH", actions=actions)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"hand": "JH 9H"}, "has 2 cards"),
        ({"hand": HAND}, "has 8 cards"),
        ({"hand": "JH JH AS TS 7C"}, "JH more than once"),
        ({"hand": {"JH", "9H", "AS", "TS", "7C"}}, "in order"),
        ({"turned": "JH"}, "cannot be among the five"),
        ({"seat": 4}, "seat must be"),
        ({"belote_caller": 1}, "nobody calls Belote"),
        ({"belote_caller": 1, "rules": "ffb"}, "caller here is nobody"),
    ],
)
def test_bad_facts_are_explained(changes, message):
    with pytest.raises(ValueError, match=message):
        View.from_history(**{"hand": HAND[:14], "turned": "AH"} | changes)


def test_names_are_read_as_people_type_them_and_a_match_score_is_kept():
    typed = View.from_history(
        "V♥, 9♥, as, 10s, 7c", 1, turned="as de coeur", actions="passe", totals=(80, 82), carried=81
    )
    plain = View.from_history(HAND[:14], 1, turned="AH", actions=[32], totals=(80, 82), carried=81)
    assert typed == plain and (typed.totals, typed.carried, typed.turned) == ((80, 82), 81, parse_action("AH"))


def test_encoding_actions_reverses_making_them_absolute():
    views = Views([(deal := Deal.from_seed(1, slot)).view(deal.to_act) for slot in range(12)])
    for order, action in itertools.product(("trump_first", "sorted"), range(37)):
        encoding = Encoding("compact", order)
        assert views.encode_actions(views.absolute([action] * 12, encoding), encoding).tolist() == [action] * 12
    with pytest.raises(IllegalActionError, match="out of range"):
        views.encode_actions([37] * 12, encoding)
