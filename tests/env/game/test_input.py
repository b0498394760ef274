import dataclasses
import os

import numpy as np
import pytest
from hypothesis import given, settings

from belote_env import Deal, IllegalActionError, Match, NotationError, Rules, action_name, parse_action
from belote_env.extras import MissingExtraError, import_extra
from belote_env.storage.files import write_atomically
from reference import ACTIONS, CARDS
from sample_games import BELOTE_DECK, any_rules, any_seed, random_positions, replayed


def test_names_and_ids_round_trip():
    assert [action_name(action) for action in range(37)] == ACTIONS
    assert [parse_action(name) for name in ACTIONS] == list(range(37))


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("JH", ["jh", " Jh ", "J♥", "J♥\ufe0f", "J♡", "V♥", "vh", "j hearts", "V cœur", np.int8(12), np.array(12)]),
        ("TS", ["10S", "10♠", "ts", "10 pique"]),
        ("QD", ["D♦", "dd", "D carreau"]),
        ("KC", ["R♣", "R trèfle", "kc"]),
        ("pass", ["PASS", "passe", 32]),
        ("D", ["d", "♦", "diamonds", "take D"]),
    ],
)
def test_actions_are_read_as_people_type_them(name, spellings):
    assert {action_name(spelling) for spelling in spellings} == {name}


@pytest.mark.parametrize("action", ["", "JX", "6H", "JH QH", "VC", "12", None, 1.0, True, np.True_, [1], b"JH"])
def test_a_malformed_action_is_a_notation_error_and_changes_nothing(action):
    deal = Deal(BELOTE_DECK)
    with pytest.raises(NotationError, match="JH"):
        deal.apply(action)
    assert deal == Deal(BELOTE_DECK)


@pytest.mark.parametrize("action", [-1, 37, 64 + 32, 2**70])
def test_an_action_out_of_range_is_refused(action):
    with pytest.raises(IllegalActionError, match="out of range"):
        Deal(BELOTE_DECK).apply(action)


@given(any_seed, any_rules)
@settings(max_examples=5)
def test_every_illegal_action_is_refused_and_changes_nothing(seed, rules):
    for deal, plain in random_positions(seed, rules):
        before = deal.copy()
        for action in set(ACTIONS) - set(plain.legal()):
            with pytest.raises(IllegalActionError):
                deal.apply(action)
        assert deal == before


@pytest.mark.parametrize(
    ("actions", "reason"),
    [
        ("KS", "bidding is not over"),
        ("H", "not on offer"),
        ("pass pass pass pass S", "not on offer"),
        ("S pass", "bidding is over"),
        ("S AS", "does not hold"),
        ("S 7H 7D", "must follow hearts"),
        ("S KS 7D", "must follow spades"),
        ("S KS 8S", "must play a higher trump"),
        ("S 7H AH TD", "must trump"),
        ("pass " * 9, "deal is over"),
    ],
)
def test_an_illegal_action_names_the_rule(actions, reason):
    with pytest.raises(IllegalActionError, match=reason):
        replayed(BELOTE_DECK, 3, "standard", actions.split())


def test_a_deck_is_text_names_or_ids():
    decks = [" ".join(CARDS), ", ".join(CARDS).lower(), "\n".join(CARDS), CARDS, range(32), np.arange(32), iter(CARDS)]
    assert {Deal(deck).deck for deck in decks} == {tuple(range(32))}


@pytest.mark.parametrize(
    ("deck", "cause"),
    [
        (["8S", *CARDS[1:]], "repeated: 8S; missing: 7S"),
        (CARDS[:-1], r"has 31 \(missing: AC\)"),
        ([*CARDS, "AC"], r"has 33 \(repeated: AC\)"),
        (["pass", *CARDS[1:]], "'pass' is not a card"),
        ([-1, *range(1, 32)], "-1 is not a card"),
        (["7X", *CARDS[1:]], "Cannot read '7X'"),
        (np.arange(32.0), "whole number"),
        (None, "text or a list"),
    ],
)
def test_a_bad_deck_names_its_fault(deck, cause):
    with pytest.raises(NotationError, match=cause):
        Deal(deck)
    with pytest.raises(NotationError, match=cause):
        Match(decks=[CARDS, deck])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Deal(BELOTE_DECK, dealer=4), "dealer must be a whole number from 0 to 3"),
        (lambda: Deal(BELOTE_DECK, totals=(1, 2, 3)), "totals are two numbers"),
        (lambda: Deal(BELOTE_DECK, totals=5), "totals are two numbers"),
        (lambda: Deal(BELOTE_DECK, totals=(-1, 0)), "match total"),
        (lambda: Deal(BELOTE_DECK, carried=-1), "carried points"),
        (lambda: Deal(BELOTE_DECK).view(4), "seat must be"),
        (lambda: Deal(BELOTE_DECK).view(0).possible_cards(-1), "seat must be"),
        (lambda: replayed(BELOTE_DECK, 3, "standard", ["pass"] * 8).view(-1), "deal is over"),
        (lambda: Deal(BELOTE_DECK, rules="standrad"), "Did you mean 'standard'"),
        (lambda: Deal(BELOTE_DECK, rules=None), "Unknown rules preset"),
        (lambda: Deal(BELOTE_DECK, rules={"must_undertrmp": False}), "Did you mean 'must_undertrump'"),
        (lambda: Rules(tie="litigue"), "Did you mean 'litige'"),
        (lambda: Rules(belote_on_failure="takers"), "defenders, holder"),
        (lambda: Rules(belote_counts="false"), "belote_counts must be True or False"),
        (lambda: Rules(target=0), "target must be a whole number"),
        (lambda: Match(dealer=-1), "dealer"),
        (lambda: Match(slot=-1, decks=[BELOTE_DECK]), "slot"),
    ],
)
def test_a_bad_setting_names_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@given(any_rules)
def test_rules_are_frozen_and_round_trip_through_json(switches):
    rules = Rules(**switches)
    assert Rules.of(rules.to_json()) == rules
    with pytest.raises(dataclasses.FrozenInstanceError):
        rules.target = 500


def test_a_missing_extra_names_the_command_that_installs_it():
    with pytest.raises(MissingExtraError, match=r"Juggling needs .*pip install .*\[circus\]"):
        import_extra("belote_absent_package", "circus", "Juggling")


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_behind(tmp_path, monkeypatch):
    def full_disk(_descriptor):
        raise OSError("No space left on device")

    path = tmp_path / "kept"
    write_atomically(path, b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_atomically(path, b"new")
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("KC", ["king of clubs", "Roi de trèfle", "roi de tre\u0300fle", "R♣", "♣\ufe0fK", "the King of Clubs"]),
        ("JH", ["♥J", "valet de cœur", "V coeur", "knave of hearts"]),
        ("AS", ["as", "l'as de pique", "ace of spades"]),
        ("pass", ["je passe", "I pass", "Passe !"]),
        ("D", ["carreau", "je prends à carreau", "take diamonds", "atout carreau"]),
    ],
)
def test_french_and_english_words_name_one_action(name, spellings):
    assert {parse_action(spelling) for spelling in spellings} == {parse_action(name)}
