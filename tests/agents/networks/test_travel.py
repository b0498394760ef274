"""An agent that is pickled on one processor plays on any other."""

import io
import json
import os
import pickle
import platform
import subprocess
import sys

import numpy as np
import pytest

from belote_agents import make
from belote_agents.networks import simd
from belote_agents.networks.pretrained import shipped_file
from belote_agents.networks.suit_model import SuitModel
from belote_agents.registry.built_ins import BUILT_INS
from belote_env import Deal

SHIPPED = shipped_file("pretrained-v3")


def pretend_processor(monkeypatch, features):
    monkeypatch.setattr(simd, "processor_has", lambda feature: f"+{feature}" in features)


def weight_types(agent):
    """Those of every compiled `suits` network that can be reached from an agent."""
    found = set()

    class Finder(pickle.Pickler):
        def persistent_id(self, each):
            if isinstance(each, SuitModel):
                found.add(each.weights.values.dtype.name)

    Finder(io.BytesIO()).dump(agent)
    return found


@pytest.mark.parametrize("spec", [*BUILT_INS, str(SHIPPED), f"expert:policy={SHIPPED}", f"response:to={SHIPPED}"])
def test_no_agent_brings_half_precision_to_a_processor_without_it(spec, monkeypatch):
    pickled = pickle.dumps(make(spec, allow_cheating=True))
    pretend_processor(monkeypatch, "")
    assert weight_types(pickle.loads(pickled)) <= {"float32"}


def test_a_policy_takes_the_form_of_each_processor_and_plays_the_same(monkeypatch):
    agent, deal = make("pretrained-v3"), Deal.from_seed(0)
    views = [deal.view(deal.to_act)]
    pretend_processor(monkeypatch, "+f16c")
    newer = pickle.loads(pickle.dumps(agent))
    pretend_processor(monkeypatch, "")
    older = pickle.loads(pickle.dumps(newer))
    assert (weight_types(newer), weight_types(older)) == ({"uint16"}, {"float32"})
    np.testing.assert_array_equal(older.probabilities(views), agent.probabilities(views))


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="it compiles for an older x86-64")
def test_a_pickled_policy_gives_the_same_numbers_in_a_process_that_compiles_for_an_older_processor():
    agent, deals = make("pretrained-v3"), map(Deal.from_seed, range(20))
    views, older = [deal.view(deal.to_act) for deal in deals], {"NUMBA_CPU_NAME": "x86-64-v2", "NUMBA_CPU_FEATURES": ""}
    code = "import pickle, sys; a, views = pickle.load(sys.stdin.buffer); print(a.probabilities(views).tolist())"
    sent, command = pickle.dumps((agent, views)), [sys.executable, "-c", code]
    there = subprocess.run(command, input=sent, env=os.environ | older, capture_output=True, check=True)
    assert json.loads(there.stdout) == agent.probabilities(views).tolist()
