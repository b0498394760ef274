"""Positions for the tests of the sampler and the search bots."""

import itertools
import random

from belote_env import Deal, Rules

CARD_PLAY_RULES = [
    Rules(overtrump_partner=overtrump, must_undertrump=undertrump, belote_called=called)
    for overtrump, undertrump, called in itertools.product((True, False), repeat=3)
]


def positions(seed, rules="standard"):
    """Every position of one randomly played deal, the last included."""
    chooser, deal = random.Random(seed), Deal.from_seed(seed, seed, rules=rules)
    yield deal.copy()
    while not deal.is_over:
        passing = deal.trump is None and chooser.random() < 0.65
        deal.apply(32 if passing else chooser.choice(deal.legal_actions()))
        yield deal.copy()


def replayed(deck, like):
    """`deck` after the actions of the deal or view `like`. Raises `IllegalActionError` if they do not fit it."""
    deal = Deal(deck, like.dealer, like.rules, totals=like.totals, carried=like.carried)
    for action in like.actions:
        deal.apply(action)
    return deal


def with_cards_moved(deal, moves):
    """The same history with each card `old` of the deck replaced by `moves[old]`, or None if it becomes illegal."""
    try:
        return replayed([moves.get(card, card) for card in deal.deck], deal)
    except ValueError:
        return None
