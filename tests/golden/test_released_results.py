"""Released bots, environments and contests compute what they always did."""

import json

import pytest

from golden_cases import CASES, RESULTS, computed

RECORDED = json.loads(RESULTS.read_text())


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {place: leaf for key, item in items for place, leaf in leaves(item, f"{path}/{key}").items()}


@pytest.mark.parametrize("name", CASES)
def test_the_result_is_the_released_one(name):
    # Processors round a network's sums differently. Games, counts and digests must be equal even so.
    tolerance = 2e-3 if name == "moves: preferences" or name.endswith("stored") else 1e-9
    expected, found = leaves(RECORDED[name]), leaves(computed(name))
    for place, value in expected.items():
        is_rounded = isinstance(value, float)
        assert found[place] == (pytest.approx(value, tolerance, tolerance / 100) if is_rounded else value), place


def test_no_recorded_case_has_been_dropped():
    assert RECORDED.keys() == CASES.keys()
