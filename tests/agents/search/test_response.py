import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from belote_agents import advise, head_to_head, make
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.pretrained import shipped_file
from belote_env import Deal


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(shipped_file("pretrained-small-v1"), "mine.safetensors")


def late_positions(opponent, count):
    for slot in range(count):
        deal, bots = Deal.from_seed(21, slot), [make("pretrained-v3"), make(opponent)]
        while not deal.is_over and (len(deal.plays) < 16 or deal.to_act % 2):
            deal.apply(bots[deal.to_act % 2].act(deal.view(deal.to_act)))
        if not deal.is_over:
            yield deal


def weight_on_the_true_cards(spec, deal):
    worlds, weights = make(spec).beliefs(deal.view(deal.to_act), 0).draw(range(1000), wanted=100)
    hidden = [(seat, card) for seat in (1, 3) for card in deal.hands[seat]]
    return np.mean([np.average(worlds["hands"][:, seat] >> card & 1, weights=weights) for seat, card in hidden])


def test_it_reads_the_hands_of_the_opponent_that_it_is_told_of():
    deals = list(late_positions("basic", 30))
    right, wrong = (
        np.mean([weight_on_the_true_cards(f"response:to={to}", deal) for deal in deals]) for to in ("basic", "random")
    )
    assert right > wrong + 0.05


def test_its_bids_answer_that_opponent_too():
    views = [(deal := Deal.from_seed(5, slot, rules="contree")).view(deal.to_act) for slot in range(12)]
    bids = [[make(f"response:to={to},worlds=400").act(view) for view in views] for to in ("random", "pretrained-v2")]
    assert bids[0] != bids[1]


@pytest.mark.parametrize(
    ("spec", "pinned", "files"),
    [
        ("response:to=basic,worlds=4", "response-v1:to=basic-v1,worlds=4", 0),
        ("response:worlds=4,to=pretrained-v2:temperature=1", "response-v1:worlds=4,to=pretrained-v2:temperature=1", 0),
        ("response:to=mine.safetensors:temperature=1,worlds=4", None, 1),
    ],
)
def test_a_result_pins_the_opponent_that_it_knew(spec, pinned, files):
    report = head_to_head(spec, "basic", deals=1).bots[0]
    assert (report.spec, len(report.sha256), report.faults) == (pinned or spec.replace(":", "-v1:", 1), files, {})


@pytest.mark.parametrize("to", ["", "pimc", "oracle", "expert:policy=mine.safetensors", "py:bot.py:Bot", "cmd:ls"])
def test_an_opponent_that_cannot_be_asked_quickly_is_refused(to):
    with pytest.raises(ValueError, match="to= takes random"):
        make(f"response:to={to}")


def test_a_team_after_to_is_refused_by_name():
    with pytest.raises(ValueError, match="one bot, not a team"):
        make("response:to=team:basic,heuristic")


def test_a_classic_opponent_is_refused_in_contree():
    with pytest.raises(ValueError, match="learned the game classic"):
        head_to_head("response:to=mine.safetensors", "basic", rules="contree", deals=1)


def test_a_policy_file_cannot_lead_to_another_through_a_response():
    half = replace(PolicyFile.load("mine.safetensors"), learned="bidding", fallback="response-v1:to=mine.safetensors")
    half.save(Path("half.safetensors"))
    with pytest.raises(ValueError, match="and no file"):
        make("half.safetensors")


def test_a_pair_after_to_is_not_taken_for_a_response_that_only_bids():
    with pytest.raises(ValueError, match="one bot, not a pair"):
        make("response:worlds=20,to=heuristic+basic")
    assert make("response:to=heuristic,worlds=20+basic").agents[-1].kind == make("basic").kind


def test_its_advice_is_played_out_against_that_opponent():
    view = (deal := Deal.from_seed(3)).view(deal.to_act)
    assert len({str(advise(view, adviser=f"response:to={to}", worlds=40)) for to in ("random", "basic")}) == 2
