"""Policies that a spec names on the Hugging Face Hub. The Hub here is a server of the tests' own."""

import pickle
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from belote_agents import head_to_head, make, tournament
from belote_agents.arena.running.ledger import Ledger
from belote_agents.arena.tournament_file import read_tournament
from belote_agents.networks.policy import carry
from belote_agents.networks.policy_file import Architecture
from belote_agents.networks.pretrained import shipped_file
from belote_agents.registry.contents import file_hash
from belote_agents.registry.specs import built_in_spec, runs_code, single_specs
from belote_agents.table.players import enter
from belote_app.commands.training_options import weighted
from belote_env import Deal, Rules
from belote_env.extras import MissingExtraError
from local_hub import TOKEN, local_hub  # noqa: F401
from sample_policies import small_policy

FIRST, SECOND = shipped_file("pretrained-small-v2"), shipped_file("pretrained-small-v1")
FILE = "hf://ada/belote/policy.safetensors"
MAIN = f"{FILE}@main"


@pytest.fixture
def commit(hub):
    return hub.push({"policy.safetensors": FIRST})


def chances(spec):
    deal = Deal.from_seed(0)
    return make(spec).probabilities([deal.view(deal.to_act)]).tolist()


def test_a_result_is_that_of_the_file_and_names_its_commit_and_hash(commit):
    result = head_to_head(MAIN, "basic", deals=8)
    assert result.margin == head_to_head(FIRST, "basic", deals=8).margin
    bot = result.bots[0]
    assert (bot.name, bot.spec, bot.sha256) == (MAIN, f"{FILE}@{commit}", {f"{FILE}@{commit}": file_hash(FIRST)})


def test_every_kind_of_revision_and_file_name(hub, commit):
    hub.push({"lr=0.1/my policy.safetensors": SECOND}, branch="refs/pr/1")
    assert chances(FILE) == chances(f" {MAIN} ") == chances(f"{FILE}@{commit}") == chances(FIRST)
    assert chances("hf://ada/belote/lr=0.1/my policy.safetensors@refs/pr/1") == chances(SECOND) != chances(FIRST)


def test_an_onnx_policy(hub):
    pytest.importorskip("onnxruntime")
    file = Path(__file__).parents[2] / "data" / "formats" / "policy-v2.onnx"
    hub.push({"mine.onnx": file})
    assert chances("hf://ada/belote/mine.onnx") == chances(file)


@pytest.mark.parametrize(
    "form",
    [
        "{}:temperature=1",
        "basic-v1+{}",
        "{}+basic-v1",
        "{}:temperature=1+{}",
        "team:{},basic-v1",
        "team:basic-v1+{},{}:temperature=2",
        "expert-v3:policy={},worlds=8",
        "response-v1:worlds=8,to={}",
    ],
)
def test_it_stands_wherever_a_path_does_and_workers_need_no_hub(form, hub, commit):
    spec = form.replace("{}", MAIN)
    assert single_specs(spec) and not runs_code(spec) and not built_in_spec(spec)
    assert not hub.requests  # Reading a spec, such as a name in a stranger's record, asks nobody.
    player = enter(spec, Rules())
    assert player.spec == form.replace("{}", f"{FILE}@{commit}")
    hub.stop()
    shutil.rmtree("cache")
    deal, sent = Deal.from_seed(0), pickle.loads(pickle.dumps(player))
    local = enter(form.replace("{}", str(FIRST)), Rules())
    assert sent.build(0).act(deal.view(deal.to_act)) == local.build(0).act(deal.view(deal.to_act))


def test_a_tournament_file_names_it_without_allowing_code(commit):
    Path("hf").write_text("A file whose name is that of the prefix.")
    Path("cup.toml").write_text(f'deals = 4\nbots = ["{MAIN}", "basic+{MAIN}"]')
    result = tournament(**read_tournament(Path("cup.toml"), allow_code=False))
    assert {f"{FILE}@{commit}", f"basic-v1+{FILE}@{commit}"} <= {bot.spec for bot in result.bots}


def test_a_weight_follows_the_revision():
    typed = [f"{FILE}@1.0", f"{MAIN}@0.5", f"{FILE}:temperature=1@2", f"basic+{FILE}@1234567"]
    assert weighted(typed) == {typed[0]: 1, MAIN: 0.5, f"{FILE}:temperature=1": 2, typed[3]: 1}


def test_a_resumed_contest_keeps_its_commit_and_a_new_one_follows_the_branch(hub, commit, monkeypatch):
    add = Ledger.add

    def move_the_branch_and_stop(*chunk):
        add(*chunk)
        hub.push({"policy.safetensors": SECOND})
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Ledger, "add", move_the_branch_and_stop)
        head_to_head(MAIN, "basic", deals=8, checkpoint="saved")
    shutil.rmtree("cache")
    resumed = head_to_head(MAIN, "basic", deals=8, checkpoint="saved")
    assert resumed.bots[0].sha256 == {f"{FILE}@{commit}": file_hash(FIRST)}
    assert list(head_to_head(MAIN, "basic", deals=8).bots[0].sha256.values()) == [file_hash(SECOND)]


@pytest.mark.parametrize("carried", [False, True])
def test_it_never_runs_code(carried, hub):
    Path("trap.py").write_text("open('ran', 'w').close()")
    policy = replace(small_policy(), architecture=Architecture("trap.py:Net", (4,)))
    (small_policy(learned="play", fallback=carry(policy, "")) if carried else policy).save("custom.safetensors")
    hub.push({"policy.safetensors": Path("custom.safetensors")})
    for spec in (MAIN, f"expert:policy={MAIN}", f"response:to={MAIN}", f"{MAIN}+basic"):
        with pytest.raises(ValueError, match="from the Hub never runs code"):
            make(spec, allow_code=True)
        with pytest.raises(ValueError, match="from the Hub never runs code"):
            head_to_head(spec, "basic", deals=2, allow_code=True)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ("hf://ada/chess/policy.safetensors", "no model ada/chess, or it is private"),
        ("hf://ada/belote/best.safetensors", "has no file 'best.safetensors'"),
        (f"{FILE}@v2", "has no branch, tag or commit 'v2'"),
        (f"{FILE}@{'0' * 40}", "has no branch, tag or commit '000"),
        ("hf://ada/gated/policy.safetensors", "ada/gated is gated"),
        ("hf://ada/gated--x/policy.safetensors", "Cannot find hf://ada/gated--x"),
        ("hf://ada/pickled/model.pt", "Cannot play hf://ada/pickled/model.pt.* is a pickle"),
        (f"{MAIN}:heat=1", "option 'heat'"),
        ("hf://ada/belote", "is written hf://USER/REPO/FILE@REVISION"),
        ("hf://ada/belote@main/policy.safetensors", "is written hf://"),
        ("hf://ada/belote/../policy.safetensors", "is written hf://"),
        (f"{FILE}@", "is written hf://"),
        ("expert:policy=hf://ada", "is written hf://"),
    ],
)
def test_errors_name_the_cause(spec, complaint, hub, commit):
    Path("model.pt").write_bytes(pickle.dumps({}))
    hub.push({"model.pt": Path("model.pt")}, "ada/pickled")
    hub.push({}, "ada/gated")
    hub.gated.add("ada/gated")
    with pytest.raises(ValueError, match=complaint):
        make(spec)


def test_a_private_model_needs_the_users_token(hub, commit, monkeypatch):
    hub.private.add("ada/belote")
    with pytest.raises(ValueError, match="HF_TOKEN"):
        make(MAIN)
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    assert chances(MAIN) == chances(FIRST)


def test_with_no_network_the_cache_serves_and_a_branch_says_so(hub, commit, caplog):
    make(MAIN)
    hub.stop()
    assert chances(f"{FILE}@{commit}") == chances(FIRST) and "cached copy" not in caplog.text
    assert chances(MAIN) == chances(FIRST) and f"the cached copy, of commit {commit}" in caplog.text
    with pytest.raises(ValueError, match=r"Cannot download .*the cache has no copy"):
        make(f"{FILE}@v2")


def test_offline_mode_asks_nobody(hub, commit, monkeypatch):
    make(MAIN)
    hub.requests.clear()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert chances(MAIN) == chances(FIRST)
    with pytest.raises(ValueError, match="HF_HUB_OFFLINE is set"):
        make(f"{FILE}@v2")
    assert not hub.requests


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(MissingExtraError, match=r"\[hub\]"):
        make(MAIN)
