"""Fixed positions on which agents are compared."""

import hashlib
import itertools
from functools import cache

from belote_env import Deal, Rules, Views
from belote_env.seeding import derive_seed

EVERY_SWITCH = [
    Rules(
        overtrump_partner=overtrump,
        must_undertrump=undertrump,
        belote_called=called,
        belote_counts=counts,
        belote_on_failure=failure,
        tie=tie,
    )
    for overtrump, undertrump, called, counts, failure, tie in itertools.product(
        *[(True, False)] * 4, ("defenders", "holder"), ("takers", "defenders", "litige")
    )
]


@cache
def positions(deals):
    """Every position of some randomly played deals, which go through all the switches and all eight bidding turns."""
    found = []
    for slot in range(deals):
        deal = Deal.from_seed(2024, slot, rules=EVERY_SWITCH[slot % len(EVERY_SWITCH)])
        passes = derive_seed(slot, "passes") % 8
        while not deal.is_over:
            found.append(deal.copy())
            choices = [action for action in deal.legal_actions() if (action == 32) == (len(deal.actions) < passes)]
            deal.apply(choices[derive_seed(slot, len(deal.actions)) % len(choices)])
    return found


@cache
def views(deals):
    return Views([deal.view(deal.to_act) for deal in positions(deals)])


def digest(actions):
    return hashlib.sha256(bytes(map(int, actions))).hexdigest()[:16]
