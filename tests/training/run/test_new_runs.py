"""Settings that would hang, mislead or fail late are dealt with before a run starts."""

import pytest

from belote_agents.networks.policy_file import PolicyFile
from belote_training.run.new_runs import new_config
from sample_policies import small_policy
from tiny_runs import train_tiny

NETWORKS = """
from torch import nn

def Fitting(inputs, outputs, hidden):
    return nn.Linear(inputs, outputs)

def WrongOutputs(inputs, outputs, hidden):
    return nn.Linear(inputs, 5)

def WrongInputs(inputs, outputs, hidden):
    return nn.Linear(5, outputs)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "networks.py").write_text(NETWORKS)
    small_policy(hidden=(16,), suit_order="sorted", learned="bidding", fallback="basic-v1").save("bidder")


def test_search_bots_shrink_the_default_sizes_but_not_chosen_ones():
    def sizes(**settings):
        config = new_config(settings)
        return config.iteration.games, config.evaluation.final_deals

    games, deals = sizes()
    assert sizes(opponents={"pretrained": 1}) == (games, deals)
    assert sizes(opponents={"basic+pimc:worlds=2": 1}) == (32, deals)
    assert sizes(evaluation={"opponents": ["expert"]}) == (games, 200)
    assert sizes(learn="bidding", fixed="ismcts", start_from="pretrained") == (32, 200)
    assert sizes(learn="bidding", fixed="ismcts", iteration={"games": 99}, evaluation={"final_deals": 7}) == (99, 7)


@pytest.mark.parametrize(("name", "message"), [("WrongOutputs", "37 outputs a row"), ("WrongInputs", "float batch")])
def test_a_network_of_the_wrong_shape_is_refused(name, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        train_tiny("run", "native", network={"kind": f"networks.py:{name}"}, allow_code=True)
    assert not (tmp_path / "run").exists()


def test_a_starting_policy_that_does_not_fit_leaves_no_folder(tmp_path):
    train_tiny("first", "native", steps=50, network={"kind": "networks.py:Fitting"}, allow_code=True)
    with pytest.raises(ValueError, match="does not fit"):
        train_tiny(
            "run",
            "native",
            start_from="first",
            episode="match",
            network={"kind": "networks.py:Fitting"},
            allow_code=True,
        )
    assert not (tmp_path / "run").exists()


def test_a_policy_that_learned_one_part_does_not_pass_for_a_whole_one():
    with pytest.raises(ValueError, match="learned only the bidding"):
        train_tiny("run", "native", warm_start={"teacher": "bidder"})
    with pytest.raises(ValueError, match=r"untrained for the play.*--learn play --fixed bidder"):
        train_tiny("run", "native", start_from="bidder", learn="both")


def test_the_policy_names_the_fixed_bot():
    result = train_tiny("pair", "native", steps=50, learn="bidding", fixed="random+basic")
    assert PolicyFile.load(result.policy).fallback == "basic-v1"
