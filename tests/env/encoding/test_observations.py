import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import belote_env
from belote_env import BatchEnv, Deal, Encoding, split_observation
from belote_env.engine.classic.observation import DECLARATION_PARTS
from belote_env.engine.observing.situation import SITUATION_PARTS
from reference import ACTIONS, CARDS, STANDARD, SUITS, points_of, strength, winning_play
from sample_games import allowed, any_rules, any_seed, named, random_positions

ENCODINGS = ("compact", "history", "per_suit")
SUIT_ORDERS = ("absolute", "trump_first", "sorted")


def ones(count, length):
    return [int(position < count) for position in range(length)]


def binary(number, length):
    return [number >> position & 1 for position in range(length)]


def suits_in_order(plain, seat, suit_order):
    if suit_order == "absolute":
        return SUITS
    start = SUITS.index(plain.trump or plain.turned[1])
    first, *others = SUITS[start:] + SUITS[:start]
    if suit_order == "sorted":
        dealt = plain.hands[seat] + [card for player, card in plain.plays if player == seat]
        ranks = {
            suit: sorted((CARDS.index(card) % 8 for card in dealt if card[1] == suit), reverse=True) for suit in SUITS
        }
        others.sort(key=lambda suit: (len(ranks[suit]), ranks[suit], SUITS.index(suit)), reverse=True)
    return "".join([first, *others])


def actions_in_order(suits):
    return [rank + suit for suit in suits for rank in "789TJQKA"] + ["pass", *suits]


def expected_parts(plain, view, suits):
    """Every part of a critic's state with the history encoding, from the manual's description."""
    seats = [(view.seat + step) % 4 for step in range(4)]
    sides, trump, order = [view.seat % 2, 1 - view.seat % 2], plain.trump, actions_in_order(suits)[:32]

    def cards(members):
        members = set(members)
        return [int(card in members) for card in order]

    def one_seat(chosen):
        return [int(seat == chosen) for seat in seats]

    live = [card for hand in plain.hands for card in hand] if trump else []
    by_suit = [[card for card in live if card[1] == suit] for suit in SUITS]
    trick_points = sum(points_of(card, trump) for _, card in plain.trick)
    points = [min(plain.points[side], 162) for side in sides]
    phase = 3 if plain.result else 2 if trump else len(plain.bids) // 4
    hands = plain.hands if trump or plain.result else plain.hands_if_taken_by(plain.to_act)
    return {
        "hand": cards(plain.hands[view.seat]),
        "turned": cards([plain.turned]),
        "played": [cards(card for player, card in plain.plays if player == seat) for seat in seats],
        "trick": [cards(card for player, card in plain.trick if player == seat) for seat in seats[1:]],
        "possible": [cards(named(view.possible_cards(seat))) for seat in seats[1:]],
        "masters": cards(max(suit, key=lambda card: strength(card, trump)) for suit in by_suit if suit),
        "points": [ones(total // 16, 12) + binary(total % 16, 4) for total in points],
        "trump": [int(suit == trump) for suit in suits],
        "taker": one_seat(plain.taker),
        "dealer": one_seat(plain.dealer),
        "leader": one_seat(plain.leader),
        "winning": one_seat(winning_play(plain.trick, trump)[0] if plain.trick else None),
        "belote": one_seat(plain.belote_caller),
        "to_act": one_seat(plain.to_act),
        "phase": [int(index == phase) for index in range(4)],
        "passes": ones(plain.bids.count("pass"), 8),
        "tricks": [ones(plain.tricks_won[side], 8) for side in sides],
        "stake": ones(trick_points / 4, 8),
        "opening": cards(plain.openings[view.seat]),
        "plays": [cards([card]) for _, card in plain.plays] + [cards([])] * (32 - len(plain.plays)),
        "hands": [cards(hands[seat]) for seat in seats],
        "openings": [cards(plain.openings[seat]) for seat in seats[1:]],
    }


def expected_suit_facts(plain, view, suits):
    """The parts that `per_suit` adds, from the manual's description."""
    seats, trump = [(view.seat + step) % 4 for step in range(4)], plain.trump
    tricks = [plain.plays[start : start + 4] for start in range(0, len(plain.plays), 4)]
    whole, hand = [trick for trick in tricks if len(trick) == 4], plain.hands[view.seat]
    live = [card for card in CARDS if card not in [played for _, played in plain.plays]]
    unseen = [card for card in live if card not in hand and (trump or card != plain.turned)]
    possible = [named(view.possible_cards(seat)) for seat in seats[1:]]
    leads = [trick[0] for trick in tricks]
    off_suit = [play for trick in tricks for play in trick if play[1][1] != trick[0][1][1]]
    fed = [t[n] for t in tricks for n in range(2, len(t)) if winning_play(t[:n], trump)[0] == t[n - 2][0]]
    dealt = hand + [card for seat, card in plain.plays if seat == view.seat]

    def cards(plays):
        return [int(card in [played for _, played in plays]) for card in actions_in_order(suits)[:32]]

    def of_suit(members, suit):
        return [card for card in members if card[1:] == suit]

    def places(members):
        ranked = [sorted(of_suit(live, s), key=lambda card, s=s: -strength(card, trump or s)) for s in suits]
        return [[int(card in members) for card in suit] + [0] * (8 - len(suit)) for suit in ranked]

    def players(plays, suit):
        return [int(any(who == seat and card[1] == suit for who, card in plays)) for seat in seats]

    def flags(suit):
        led_now = bool(plain.trick) and plain.trick[0][1][1] == suit
        voids = [not of_suit(held, suit) for held in possible]
        playable = view.seat == plain.to_act and of_suit(plain.legal(), suit) != []
        times_led = ones(len(of_suit([card for _, card in leads], suit)), 2)
        return list(map(int, [led_now, *voids, *times_led, playable, {f"K{suit}", f"Q{suit}"} <= set(dealt)]))

    taking = [(None, card) for card in live if plain.trick and winning_play([*plain.trick, (9, card)], trump)[0] == 9]
    return {
        "led": cards(leads),
        "won": cards([winning_play(trick, trump) for trick in whole]),
        "fed": cards(fed),
        "off_suit": cards(off_suit),
        "last_trick": cards(whole[-1] if whole else []),
        "beating": cards(taking),
        "hand_places": places(hand),
        "unseen_places": places(unseen),
        "ten_places": places([card for card in CARDS if card[0] in "TA"]),
        "possible_places": [places(held) for held in possible],
        "lengths": [[ones(len(of_suit(members, suit)), 8) for suit in suits] for members in (hand, unseen)],
        "suit_players": [[players(leads, suit), players(off_suit, suit)] for suit in suits],
        "suit_flags": [flags(suit) for suit in suits],
    }


def as_lists(observation):
    return {name: part.tolist() for name, part in split_observation(observation).items()}


@pytest.mark.parametrize("suit_order", SUIT_ORDERS)
@given(seed=any_seed, rules=any_rules)
@settings(max_examples=8)
def test_every_part_and_mask_matches_a_plain_recomputation(suit_order, seed, rules):
    env = belote_env.env(rules, encoding="history", suit_order=suit_order)
    order = None
    for deal, plain in random_positions(seed, rules):
        if order is None:
            env.reset(options={"deck": deal.deck, "dealer": deal.dealer})
        else:
            env.step(order.index(ACTIONS[deal.actions[-1]]))
        assert env.deal == deal
        for seat, agent in enumerate(env.possible_agents):
            view, suits, seen = deal.view(seat), suits_in_order(plain, seat, suit_order), env.observe(agent)
            expected = expected_parts(plain, view, suits)
            assert as_lists(seen) == {name: expected[name] for name in env.encoding.parts}
            assert np.array_equal(view.observation(Encoding("compact", suit_order)), seen["observation"][:512])
            offered = {actions_in_order(suits)[action] for action in allowed(seen["action_mask"])}
            assert offered == (set(plain.legal()) if seat == plain.to_act else set())
            if agent == env.agent_selection:
                assert as_lists(env.state()) == expected
                order = actions_in_order(suits)


@pytest.mark.parametrize("suit_order", SUIT_ORDERS)
@given(seed=any_seed, rules=any_rules)
@settings(max_examples=5)
def test_per_suit_adds_facts_that_match_a_plain_recomputation(suit_order, seed, rules):
    for deal, plain in random_positions(seed, rules):
        for view in map(deal.view, range(4)):
            compact = as_lists(view.observation(Encoding("compact", suit_order)))
            added = expected_suit_facts(plain, view, suits_in_order(plain, view.seat, suit_order))
            assert as_lists(view.observation(Encoding("per_suit", suit_order))) == compact | added


def test_per_suit_is_the_same_from_a_whole_deal_as_from_a_view():
    batch = BatchEnv(32, seed=1, rules="ffb", encoding="per_suit", suit_order="sorted", episode="match")
    step, noise = batch.reset(), np.random.default_rng(0)
    for _ in range(80):
        assert np.array_equal(step.observation, batch.views().encode(batch.encoding)[0])
        step = batch.step((step.action_mask * noise.random(step.action_mask.shape)).argmax(axis=1))


@given(any_seed, any_rules)
@settings(max_examples=15)
def test_the_history_encoding_decodes_back_to_the_bids_and_ordered_plays(seed, rules):
    for deal, _ in random_positions(seed, rules):
        parts = split_observation(deal.view(seed % 4).observation(Encoding("history")))
        bids = ["pass"] * int(parts["passes"].sum()) + [SUITS[suit] for suit in allowed(parts["trump"])]
        assert bids + named(np.nonzero(parts["plays"])[1]) == named(deal.actions)


@given(st.tuples(*[st.integers(0, 60_000)] * 2), st.integers(0, 30_000), st.integers(1, 30_000), st.integers(0, 3))
def test_match_scores_are_encoded_without_loss(totals, held, target, seat):
    deal = Deal(CARDS, rules={"target": target}, totals=totals, carried=held)
    parts = as_lists(deal.view(seat).observation(Encoding(scores=True)))
    totals = totals[seat % 2], totals[1 - seat % 2]
    assert parts["totals"] == [binary(total, 16) for total in totals]
    assert parts["progress"] == [ones(32 * total // target, 32) for total in totals]
    assert (parts["held"], parts["target"]) == (binary(held, 16), binary(target, 16))


def test_moving_everyone_one_seat_on_changes_no_observation():
    for deal, _ in random_positions(1, STANDARD):
        moved = Deal(deal.deck, (deal.dealer + 1) % 4)
        for action in deal.actions:
            moved.apply(action)
        for seat in range(4):
            assert np.array_equal(deal.view(seat).observation(), moved.view((seat + 1) % 4).observation())


@pytest.mark.parametrize(("encoding", "episode"), list(itertools.product(ENCODINGS, ("deal", "match"))))
def test_split_observation_covers_batches_and_states_of_every_layout(encoding, episode):
    batch = BatchEnv(3, seed=1, encoding=encoding, episode=episode)
    observations = batch.reset().observation
    shapes = {name: part.shape for name, part in split_observation(observations).items()}
    assert shapes == {name: (3, *shape) for name, shape in batch.encoding.parts.items()}
    assert ("totals" in shapes, "plays" in shapes) == (episode == "match", encoding == "history")
    parts = split_observation(batch.state())
    assert list(parts) == [*shapes, "hands", "openings"]
    assert np.array_equal(np.hstack([parts[name].reshape(3, -1) for name in shapes]), observations)


def test_split_observation_refuses_an_unknown_length():
    with pytest.raises(ValueError, match="No encoding has 37 entries"):
        split_observation([0] * 37)


def test_the_manual_lists_every_part_in_order_with_its_shape_and_every_length():
    page = (Path(__file__).parents[3] / "docs" / "environments.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `(\w+)` \| (\d+(?: × \d+)*) \|", page, re.MULTILINE)
    parts = split_observation(np.zeros(Encoding("history").size))
    parts |= split_observation(np.zeros(Encoding("per_suit", scores=True).state_size))
    parts |= split_observation(np.zeros(Encoding("situated").size))
    parts = {name: part for name, part in parts.items() if name not in DECLARATION_PARTS}
    assert sorted(listed, key=lambda row: row[0] in SITUATION_PARTS) == [
        (name, " × ".join(map(str, part.shape))) for name, part in parts.items()
    ]
    for name in ENCODINGS:
        deal, match = Encoding(name), Encoding(name, scores=True)
        assert f'| `"{name}"` | {deal.size} | {match.size} | {deal.state_size} | {match.state_size} |' in page
