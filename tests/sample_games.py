"""Games for tests to replay: the conformance deals, and random ones under any switches."""

import json
import random
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from belote_env import Deal
from reference import ACTIONS, CARDS, PlainDeal


def cases(name):
    return [json.loads(line) for line in (Path(__file__).parent / "data" / f"{name}.jsonl").read_text().splitlines()]


CONFORMANCE = cases("deals")
TRUMPLESS = {"game": "contree", "no_trump": True}

SWITCHES = {
    "overtrump_partner": (True, False),
    "must_undertrump": (True, False),
    "tie": ("takers", "defenders", "litige"),
    "belote_counts": (True, False),
    "belote_on_failure": ("defenders", "holder"),
    "belote_called": (False, True),
    "target": (1000,),
}
any_rules = st.fixed_dictionaries({name: st.sampled_from(values) for name, values in SWITCHES.items()})
any_seed = st.integers(0, 2**32)


def ids(names):
    return [ACTIONS.index(name) for name in (names.split() if isinstance(names, str) else names)]


def named(actions):
    return [ACTIONS[action] for action in actions]


def allowed(mask):
    return np.flatnonzero(mask).tolist()


def replayed(deck, dealer, rules, actions):
    deal = Deal(deck, dealer, rules)
    for action in actions:
        deal.apply(action)
    return deal


def random_action(plain, rng):
    """Passes often enough to reach round two and throw-ins."""
    return "pass" if not plain.trump and rng.random() < 0.55 else rng.choice(plain.legal())


def random_positions(seed, rules):
    """The same random deal in the engine and in the reference, before each action and after the last."""
    rng = random.Random(seed)
    deck, dealer = rng.sample(CARDS, 32), rng.randrange(4)
    deal, plain = Deal(deck, dealer, rules), PlainDeal(deck, dealer, rules)
    yield deal, plain
    while not plain.result:
        action = random_action(plain, rng)
        deal.apply(action)
        plain.apply(action)
        yield deal, plain


def random_actions(masks, rng):
    return (masks * (1 + rng.random(masks.shape))).argmax(axis=-1)


def played_at_random(deal, rng, cards=32):
    """The deal, once it is over or has this many cards played. Low bids and passes are the likeliest calls."""
    while not deal.is_over and (deal.trump is None or len(deal.plays) < cards):
        legal = deal.legal_actions()
        deal.apply(rng.choice(legal if deal.trump is not None else [*legal[:1] * 9, *legal[1:7], legal[-1]]))
    return deal


def contree_deck(*hands):
    """The deck that gives these hands when seat 3 deals."""
    return [card for part in (slice(3), slice(3, 5), slice(5, 8)) for hand in hands for card in hand.split()[part]]


def deck_dealing(*hands):
    """The deck that gives these hands when seat 3 deals and seat 0 takes. Seat 0's last card is the turned one."""
    hands = [hand.split() for hand in hands]
    packets = [hand[:3] for hand in hands] + [hand[3:5] for hand in hands]
    packets += [hands[0][7:], hands[0][5:7]] + [hand[5:] for hand in hands[1:]]
    return [card for packet in packets for card in packet]


# Seat 0 has the Belote in spades, which is the turned suit.
BELOTE_DECK = deck_dealing(
    "KS QS 7H 8H 9H TH JH 7S", "8S 9S QH KH AH 7D 8D 9D", "TS JS TD JD QD KD AD 7C", "AS 8C 9C TC JC QC KC AC"
)
