"""A bot with a version in its name makes the same move for a view and a seed for ever."""

import pytest

from belote_agents.registry.built_ins import BUILT_INS
from released_moves import CASES, RULES, SAMPLES, moves, recorded


@pytest.mark.parametrize(("spec", "rules"), CASES)
def test_the_moves_are_the_released_ones(spec, rules):
    assert moves(spec, rules) == recorded()[f"{spec} under {rules}"].split()


def test_every_versioned_bot_is_recorded_at_its_default_budget():
    assert BUILT_INS.keys() <= SAMPLES.keys()


def test_no_recorded_case_has_been_dropped():
    deals = {f"deals of {rules}" for rules in RULES}
    assert recorded().keys() == deals | {f"{spec} under {rules}" for spec, rules in CASES}
