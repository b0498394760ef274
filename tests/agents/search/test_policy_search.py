"""`expert:policy=`: search on anyone's policy."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from belote_agents import advise, head_to_head, make
from belote_agents.arena.tournament_file import read_tournament
from belote_agents.games.tactics import Trust
from belote_agents.networks.fallback import LeftOut
from belote_agents.networks.player_model import player_model
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.pretrained import shipped_file
from belote_agents.registry.halves import fallback_for
from belote_agents.registry.specs import split_spec
from belote_agents.search.policy_search import _revised
from belote_agents.search.weighing import weigh
from belote_agents.table.players import enter
from belote_env import Rules
from belote_env.game.sampler import worlds_of_view
from search_positions import positions

SAMPLES = shipped_file("pretrained-v2").parents[3] / "tests" / "data" / "formats"


def choices(rules="standard", seed=1):
    views = [deal.view(deal.to_act) for deal in positions(seed, rules) if not deal.is_over]
    return [view for view in views if len(view.legal_actions()) > 1]


@pytest.fixture
def run(tmp_path):
    (tmp_path / "a+b").mkdir()
    shutil.copy(shipped_file("pretrained-v2"), tmp_path / "a+b" / "policy.safetensors")
    return tmp_path / "a+b"


@pytest.mark.parametrize("rules", ["standard", "contree"])
def test_a_policy_that_is_asked_from_python_weighs_deals_as_compiled_code_does(rules):
    view, trusts = choices(rules)[-4], (Trust(0.05, 1.3, 0.9), Trust(0.1, 0.5, 0.3))
    worlds, actions = worlds_of_view(view, 1, range(200)), np.array(view.actions)
    compiled = weigh(
        player_model(PolicyFile.load(shipped_file("pretrained-v2", rules.replace("standard", "classic")))),
        trusts,
        worlds,
        actions,
        2,
        view.seat,
    )
    assert weigh(make("pretrained-v2"), trusts, worlds, actions, 2, view.seat) == pytest.approx(
        compiled, rel=1e-3, abs=1e-30
    )
    assert 0 < np.count_nonzero(compiled) < len(worlds)


def test_a_run_folder_is_searched_as_the_same_weights_under_their_name(run):
    own, named, plain = (
        make(f"expert:worlds=200,policy={run}"),
        make("expert:policy=pretrained-v2,worlds=200"),
        make(run),
    )
    views = [view for seed in (1, 2) for view in choices(seed=seed)]
    moves = [own.act(view) for view in views]
    assert moves == [named.act(view) for view in views] != [plain.act(view) for view in views]
    assert all(move == plain.act(view) for move, view in zip(moves, views, strict=True) if view.trump is None)


@pytest.mark.parametrize("file", ["policy-v1.onnx", "policy-v1.safetensors"])
def test_a_policy_with_no_belief_head_plays_out_and_advises_by_itself(file, monkeypatch):
    monkeypatch.setattr("belote_agents.search.policy_search.shipped", None)  # No shipped network may help.
    spec, view = f"expert:policy={SAMPLES / file},worlds=60", choices()[-5]
    assert make(spec).act(view) in view.legal_actions()
    assert {row.action for row in advise(view, spec, worlds=40)} == set(view.legal_actions())


def test_search_improves_a_weak_policy():
    weak = str(shipped_file("pretrained-small-v1"))
    assert head_to_head(f"expert:policy={weak},worlds=300", weak, deals=40, seed=1).margin > 0


def test_play_outs_overrule_the_policy_only_as_far_as_they_are_sure():
    log_odds, gains = np.array([0.0, -2.0]), np.array([0.0, 6.0])
    noisy, sure = (_revised(log_odds, 3.0, gains, np.full(2, noise))[0][1] for noise in (100.0, 1.0))
    assert noisy < 0 < 4 < sure < 6


def test_a_contest_pins_the_file_and_needs_it_no_longer(run):
    player = enter(f"expert:policy={run},worlds=10", Rules())
    assert player.spec.startswith("expert-v4:") and len(player.hashes) == 1
    shutil.rmtree(run)
    assert player.build(0).act(view := choices()[-3]) in view.legal_actions()
    assert enter("expert:policy=pretrained", Rules()).spec == "expert-v4:policy=pretrained-v4"


def test_a_tournament_file_finds_the_policy_beside_it(run):
    (file := run.with_name("cup.toml")).write_text('bots = ["basic", "expert:worlds=9, policy=a+b"]')
    _, spec = read_tournament(file, allow_code=False)["bots"].values()
    assert spec == f"expert:worlds=9, policy={run}"
    assert len(head_to_head(spec, "basic", deals=1).bots[0].sha256) == 1


def test_a_search_on_a_policy_is_one_half_of_a_pair(run):
    search = f"expert:policy={run},worlds=9"
    assert split_spec(f"basic+{search}") == ["basic", search] and split_spec(f"{search}+basic") == [search, "basic"]
    assert make(f"basic+{search}").act(view := choices()[-3]) in view.legal_actions()


def test_no_policy_file_leads_to_another(run):
    spec = f"expert-v3:policy={run}"
    assert fallback_for(spec, "bidding") == LeftOut(spec)
    replace(PolicyFile.load(run / "policy.safetensors"), learned="bidding", fallback=spec).save(
        run / "half.safetensors"
    )
    with pytest.raises(ValueError, match="and no file"):
        make(run / "half.safetensors")
    with pytest.raises(ValueError, match=r"learned only the bidding.*\+expert"):
        make(f"expert:policy={run / 'half.safetensors'}")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("expert:policy=runs/none", "There is no policy file 'runs/none'"),
        ("expert:policy=heuristic", "takes a run folder, a policy file or pretrained"),
        ("expert:policy=", "takes a run folder"),
        ("expert:policy=pretrained:temperature=1", "with no options"),
        ("expert-v2:policy=pretrained", "Unknown expert-v2 option"),
    ],
)
def test_what_is_not_a_policy_is_refused(spec, cause):
    with pytest.raises(ValueError, match=cause):
        make(spec)


def test_it_is_tied_to_its_policys_game(run):
    with pytest.raises(ValueError, match="learned the game classic"):
        enter(f"expert:policy={run}", Rules.of("contree"))
