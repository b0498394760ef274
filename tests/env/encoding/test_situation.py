import itertools

import numpy as np
import pytest

from belote_env import BatchEnv, Deal, Encoding, Rules, View, split_observation
from belote_env.engine.deal import GAMES_BY_NAME

SITUATED = Encoding("situated")


def parts_of(seat=0, **options):
    return split_observation(Deal(list(range(32)), **options).view(seat).observation(SITUATED))


@pytest.mark.parametrize("rules", ["standard", "ffb-declarations", "contree"])
def test_it_has_every_part_of_per_suit_and_one_length_for_each_game(rules):
    rich, plain = (
        BatchEnv(8, seed=1, rules=rules, encoding=name, suit_order="sorted") for name in ("situated", "per_suit")
    )
    steps = rich.reset(), plain.reset()
    for _ in range(40):
        more, fewer = (split_observation(step.observation) for step in steps)
        assert all(np.array_equal(more[name], part) for name, part in fewer.items())
        actions = 94 - steps[0].action_mask[:, ::-1].argmax(axis=1) - (95 - rich.num_actions)
        steps = rich.step(actions), plain.step(actions)
    match = BatchEnv(1, rules=Rules.of(rules).to_json(), encoding="situated", episode="match")
    assert rich.encoding.size == match.encoding.size == (1408 if rules == "contree" else 1280)


@pytest.mark.parametrize("game", GAMES_BY_NAME.values(), ids=GAMES_BY_NAME)
def test_every_set_of_switches_has_bits_of_its_own(game):
    choices = {name: game.choices.get(name, (False, True)) for name in game.switches if name != "target"}
    every = [dict(zip(choices, each, strict=True)) for each in itertools.product(*choices.values())]
    assert len({parts_of(rules={"game": game.name, **each})["switches"].tobytes() for each in every}) == len(every)
    assert not parts_of(rules={"game": game.name})["switches"].any()


def test_the_score_is_what_each_side_needs_whatever_the_target():
    near, far = (
        parts_of(totals=(900, 600), carried=81),
        parts_of(totals=(2900, 2600), carried=81, rules={"target": 3000}),
    )
    assert near["needs"].sum(axis=1).tolist() == [11, 4] and near["lead"].sum(axis=1).tolist() == [5, 0]
    assert near["carried"].tolist() == [1, 0, 0, 0]
    assert all(np.array_equal(near[name], far[name]) for name in near)
    theirs = parts_of(1, totals=(900, 600))
    assert np.array_equal(theirs["needs"], near["needs"][::-1]) and np.array_equal(theirs["lead"], near["lead"][::-1])
    assert not parts_of(rules={"target": 100})["needs"].any()


def test_top_cards_are_counted_in_both_orders():
    view = View.from_history("JS 9S AS KS AH TH JD 9C", rules="contree")
    assert split_observation(view.observation(SITUATED))["top_cards"].sum(axis=2).tolist() == [
        [3, 1],
        [0, 2],
        [1, 0],
        [0, 0],
    ]


def test_it_takes_no_further_parts():
    with pytest.raises(ValueError, match="always has the score"):
        Encoding("situated", scores=True)
