"""Errors carry their facts as fields, also from one process to another."""

import pickle

import pytest

from belote_env import BatchEnv, Deal, IllegalActionError, Rules


def raised(call, *arguments):
    with pytest.raises(ValueError) as caught:
        call(*arguments)
    assert str(type(caught.value)("again")) == "again"  # Gymnasium's process pool raises it this way.
    return pickle.loads(pickle.dumps(caught.value))


def test_a_broken_rule_names_the_attempt_and_the_reason():
    error = raised(Deal.from_seed(1).apply, "JH")
    assert isinstance(error, IllegalActionError)
    assert (error.attempt, error.reason) == ("play JH", "the bidding is not over")


def test_a_masked_action_names_its_game_and_the_allowed_ids():
    batch = BatchEnv(2, seed=1, suit_order="sorted")
    batch.reset()
    error = raised(batch.step, [32, 34])
    assert isinstance(error, IllegalActionError)
    assert (error.game, error.action, error.allowed) == (1, 34, [32, 33])


def test_an_unknown_name_says_of_what_kind():
    assert raised(Rules.of, {"ties": "takers"}).kind == "rule"
