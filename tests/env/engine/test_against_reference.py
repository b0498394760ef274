import itertools
import random

from hypothesis import given
from hypothesis import strategies as st

from belote_env import Match, Rules
from reference import CARDS, FFB, STANDARD, PlainMatch, winning_play
from sample_games import SWITCHES, any_rules, any_seed, named, random_action, random_positions


def assert_same_deal(deal, plain):
    assert named(deal.legal_actions()) == plain.legal()
    assert deal.to_act == (-1 if plain.result else plain.to_act)
    assert [set(named(hand)) for hand in deal.hands] == [set(hand) for hand in plain.hands]
    assert (deal.dealer, deal.taker, deal.belote_caller) == (plain.dealer, plain.taker, plain.belote_caller)
    assert (deal.result, deal.held) == (plain.result, plain.held)
    assert (list(deal.points), list(deal.scores)) == (plain.points, plain.scores)


def test_the_presets_are_the_documented_switches():
    assert Rules() == Rules.of("standard") == Rules(**STANDARD)
    assert Rules.of("ffb") == Rules(**FFB)


def test_every_combination_of_switches_plays_like_the_reference():
    seeds, results, callers = itertools.count(), set(), set()
    for values in itertools.product(*SWITCHES.values()):
        for seed in itertools.islice(seeds, 4):
            for deal, plain in random_positions(seed, dict(zip(SWITCHES, values, strict=True))):
                assert_same_deal(deal, plain)
            results.add(deal.result)
            callers.add(deal.belote_caller)
    assert results >= {"made", "failed", "thrown_in"}
    assert callers == {None, 0, 1, 2, 3}


@given(any_seed, any_rules)
def test_the_public_history_is_the_reference_history(seed, rules):
    for deal, plain in random_positions(seed, rules):
        assert named(deal.actions) == plain.bids + [card for _, card in plain.plays]
        assert named(deal.current_trick) == [card for _, card in plain.trick]
        assert deal.phase == ("over" if plain.result else "playing" if plain.trump else "bidding")
    tricks = [plain.plays[start : start + 4] for start in range(0, len(plain.plays), 4)]
    assert [(trick.leader, trick.winner) for trick in deal.tricks] == [
        (trick[0][0], winning_play(trick, plain.trump)[0]) for trick in tricks
    ]
    assert CARDS[deal.turned] == plain.turned
    assert deal.rules == Rules(**rules)


@given(any_seed, any_rules, st.integers(1, 400))
def test_a_match_plays_like_the_reference(seed, rules, target):
    rng, rules = random.Random(seed), rules | {"target": target}
    decks, dealer = [rng.sample(CARDS, 32) for _ in range(15)], rng.randrange(4)
    match, plain = Match(rules=rules, dealer=dealer, decks=decks), PlainMatch(decks, dealer, rules)
    while plain.winner is None:
        action = random_action(plain.deal, rng)
        match.apply(action)
        plain.apply(action)
        assert (list(match.totals), match.held, match.winner) == (plain.totals, plain.held, plain.winner)
        assert_same_deal(match.deal, plain.deal)
    assert match.is_over and match.to_act == -1 and match.legal_actions() == []
