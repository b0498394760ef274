"""A figure that could mislead comes with a caution, or does not come at all."""

import random

import pytest

from belote_agents import head_to_head


class Dice:
    def __init__(self, seed=0, kind=random.Random):
        self.generator = kind(seed)

    def act(self, view):
        legal = view.legal_actions()
        return legal[int(self.generator.random() * len(legal))]


class Broken:
    def act(self, view):
        raise RuntimeError("out of ideas")


class BrokenReset(Dice):
    def reset(self):
        raise RuntimeError("out of ideas")


@pytest.mark.parametrize("bots", [("heuristic", "basic"), ("basic", "basic"), (Dice, "basic")])
def test_an_ordinary_contest_has_no_caution(bots):
    assert head_to_head(*bots, deals=100).cautions == ()


@pytest.mark.parametrize("bot", [Broken, BrokenReset])
@pytest.mark.parametrize("role", ["bidder", "player", "partner"])
def test_a_shared_bot_that_fails_is_an_error_that_names_it(role, bot):
    with pytest.raises(ValueError, match=f"The {role} that both sides share, .*{bot.__name__}.*out of ideas"):
        head_to_head("heuristic", "basic", deals=5, **{role: bot})


def test_a_contestant_beside_a_shared_bot_still_forfeits():
    result = head_to_head(Broken, "basic", deals=5, bidder="heuristic")
    assert result.bots[0].faults and not result.bots[1].faults
