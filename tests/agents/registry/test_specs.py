import sys
from types import SimpleNamespace

import pytest

from agent_positions import views
from belote_agents import Agent, head_to_head, make
from belote_agents.protocol.agent import probabilities
from belote_agents.protocol.lineup import Lineup
from belote_agents.registry.built_ins import BUILT_INS, NEWEST
from belote_agents.registry.specs import runs_code, split_spec
from belote_env import Deal
from sample_policies import small_policy


def choices(spec, **options):
    return make(spec, **options).act_batch(views(16)).tolist()


@pytest.mark.parametrize("spec", ["heuristic-v1", " Heuristic ", "heuristic+heuristic", "heuristic + heuristic-v1"])
def test_spellings_of_one_bot(spec):
    assert isinstance(make(spec), Agent)
    assert choices(spec) == choices("heuristic")


def test_a_bare_name_means_the_highest_version():
    for name, newest in NEWEST.items():
        versions = [int(full.rpartition("-v")[2]) for full in BUILT_INS if full.startswith(f"{name}-v")]
        assert newest == f"{name}-v{max(versions)}"


def test_a_pair_bids_like_the_first_and_plays_like_the_second():
    parts = zip(views(16), choices("basic"), choices("heuristic"), strict=True)
    assert choices("basic+heuristic") == [bid if view.trump is None else card for view, bid, card in parts]
    assert choices("basic+heuristic") != choices("heuristic+basic")


@pytest.mark.parametrize("name", ["basic+random", "pimc:worlds=2", "py:bot.py:Bot", "heuristic", "a b+c:d"])
def test_an_existing_file_wins_over_any_other_reading(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in (name, "plain.safetensors"):
        small_policy().save(path)
    assert choices(name) == choices("plain.safetensors")
    assert not runs_code(name)


def test_a_file_with_a_plus_can_be_half_of_a_pair(tmp_path):
    path = tmp_path / "a+b.safetensors"
    small_policy().save(path)
    assert split_spec(f"basic+{path}") == ["basic", str(path)]
    assert split_spec(f"{path}+basic") == [str(path), "basic"]
    assert isinstance(make(f"{path}+{path}"), Lineup)


def test_a_run_folder_names_its_policy_unless_it_is_called_like_a_bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("run", "basic"):
        (tmp_path / folder).mkdir()
        small_policy().save(tmp_path / folder / "policy.safetensors")
    assert choices("run") == choices(tmp_path / "run") == choices("run/policy.safetensors") == choices("./basic")
    assert choices("basic") == choices("basic-v1") != choices("run")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("heuristc", "Did you mean 'heuristic'"),
        ("basic+randon", "Did you mean 'random'"),
        ("heuristic-v99", "Unknown agent 'heuristic-v99'"),
        ("", "Unknown agent ''"),
        ("basic+", "Unknown agent ''"),
        ("basic+basic+basic", "BIDDER\\+PLAYER"),
        ("basic:depth=3", "takes no options"),
        ("pimc:world=3", "Did you mean 'worlds'"),
        ("pimc:worlds=many", "must be a whole number"),
        ("pimc:worlds", "must be a whole number"),
        ("pimc:worlds=2,worlds=3", "appears twice"),
        ("missing/policy.safetensors", "There is no policy file"),
        ("oracle", "allow-cheating"),
        ("basic+oracle", "allow-cheating"),
        (None, "text or a path"),
    ],
)
def test_a_bad_spec_names_the_cause(spec, message):
    with pytest.raises(ValueError, match=message):
        make(spec)


@pytest.mark.parametrize("seed", [-1, 2**64, 1.5, "1"])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(ValueError, match="seed"):
        make("random", seed=seed)


def test_options_reach_the_factory(monkeypatch):
    built_in = type(BUILT_INS["pimc-v1"])("builtins:dict", options=BUILT_INS["pimc-v1"].options)
    monkeypatch.setitem(BUILT_INS, "pimc-v1", built_in)
    received = make("pimc: Worlds=7, ms=2.5")
    assert (received["worlds"], received["ms"]) == (7, 2.5)
    assert received["seed"] != 0, "a bot must not be handed the seed that the cards may share"


@pytest.mark.parametrize(
    ("spec", "expected"),
    [("py:a.py:B", True), ("basic+py:a.py:B", True), (" cmd:bot a+b", True), ("basic+pimc:worlds=2", False)],
)
def test_only_two_prefixes_run_code(spec, expected):
    assert runs_code(spec) == expected


def test_a_users_class_needs_one_method(tmp_path):
    source = tmp_path / "bot.py"
    source.write_text("class Last:\n    def act(self, view):\n        return view.legal_actions()[-1]\n")
    expected = [view.legal_actions()[-1] for view in views(16)]
    assert choices(f"py:{source}:Last+py:{source}:Last") == expected


def test_a_users_code_may_import_its_neighbours_and_be_a_package_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    bot = "from {} import PLACE\nclass Bot:\n    def act(self, view):\n        return view.legal_actions()[PLACE]\n"
    for folder, neighbour in (("loose_files", "its_place"), ("local_package", "local_package.its_place")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "its_place.py").write_text("PLACE = -1\n")
        (tmp_path / folder / "bot.py").write_text(bot.format(neighbour))
    view = views(1)[0]
    for spec in ("py:loose_files/bot.py:Bot", "py:local_package.bot:Bot"):
        assert make(spec).act(view) == view.legal_actions()[-1]


@pytest.mark.parametrize(
    ("spec", "message"),
    [("bot.py", "write py:bot.py:CLASS"), ("bot.py:Bot", "write py:bot.py:Bot"), ("runs", "holds no policy")],
)
def test_a_path_that_is_not_a_policy_is_told_what_to_write(spec, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bot.py").write_text("class Bot: ...")
    (tmp_path / "runs").mkdir()
    with pytest.raises(ValueError, match=message):
        make(spec)


@pytest.mark.parametrize("chances", [[0.5], [[float("nan")] * 37]])
def test_malformed_probabilities_are_refused(chances):
    with pytest.raises(ValueError, match=r"finite numbers of shape \(1, 37\)"):
        probabilities(SimpleNamespace(probabilities=lambda _: chances), views(1)[:1])


@pytest.mark.parametrize("spec", ["heuristic", "pretrained"])
def test_a_bot_that_is_given_the_whole_deal_asks_for_a_view(spec):
    with pytest.raises(ValueError, match="acts on a View, not a Deal"):
        make(spec).act(Deal.from_seed(1))


def test_a_bare_act_function_is_not_mistaken_for_a_factory():
    with pytest.raises(ValueError, match=r"method act\(self, view\)"):
        head_to_head(lambda view: view.legal_actions()[0], "basic", deals=1)
