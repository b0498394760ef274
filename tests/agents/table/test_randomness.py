"""One seed gives one result, for a bot that takes its seed or draws from the global generators."""

import random
import sys
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch

from belote_agents import from_function, head_to_head, make
from belote_agents.arena.play import pairing
from belote_agents.gym import ENV_ID
from belote_env import Encoding


class Dice:
    def __init__(self, roll):
        self.roll = roll

    def act(self, view):
        legal = view.legal_actions()
        return legal[int(self.uniform() * len(legal))]

    def uniform(self):
        return self.roll.random()


class Global(Dice):
    def __init__(self, library="random"):
        self.library = library

    def uniform(self):
        draws = {"random": random.random, "numpy": np.random.random}
        return draws[self.library]() if self.library in draws else torch.rand(()).item()


class Seeded(Dice):
    def __init__(self):
        self.roll = np.random.RandomState(1)

    def seed(self, n):
        self.roll.seed(n)


class Wraps:
    def __init__(self, spec):
        self.inner = make(spec)
        self.act, self.seed = self.inner.act, self.inner.seed


USERS = {
    "seeded object": Seeded(),
    "seeded class": Seeded,
    "wraps random": partial(Wraps, "random"),
    "wraps a pair": partial(Wraps, "random+pretrained:temperature=3"),
    **{f"global {name}": partial(Global, name) for name in ("random", "numpy", "torch")},
}
BUILT_WITH_A_SEED = {
    "seed argument": lambda seed: Dice(random.Random(seed)),
    "from the global generator": lambda: Dice(random.Random(random.random())),
}
OURS = {
    "compiled": "random",
    "made": make("random"),
    "made search": make("basic+pimc:worlds=1"),
    "tempered": "pretrained:temperature=3",
    "search": "basic+pimc:worlds=1",
    "wraps search": partial(Wraps, "pimc:worlds=1"),
    "function": from_function(
        lambda observations, masks: np.zeros(masks.shape), Encoding(), output="logits", temperature=1
    ),
}


def games(bot, deals=6, **options):
    result = head_to_head(bot, "basic", deals=deals, keep_games=True, **options)
    return [record.deals[0].actions for record in result.games]


@pytest.mark.parametrize("bot", (USERS | OURS).values(), ids=USERS | OURS)
def test_a_game_does_not_depend_on_its_chunk_or_on_the_games_before_it(bot, monkeypatch):
    whole = games(bot)
    assert games(bot, deals=2) == whole[:4]
    monkeypatch.setattr(pairing, "_DECKS_PER_CHUNK", dict.fromkeys(pairing.Pace, 1))
    assert games(bot) == whole


@pytest.mark.parametrize("bot", BUILT_WITH_A_SEED.values(), ids=BUILT_WITH_A_SEED)
def test_a_bot_that_is_seeded_when_it_is_built_gives_one_result(bot):
    assert games(bot) == games(bot)


@pytest.mark.parametrize("bot", (USERS | BUILT_WITH_A_SEED).values(), ids=USERS | BUILT_WITH_A_SEED)
def test_every_seat_and_game_has_a_stream_of_its_own(bot):
    """Copies that shared a stream would all open alike."""
    takes = [actions[0] != 32 for actions in games(bot, 60, player="basic")[::2][::2]]
    assert 5 < sum(takes) < 25


class Slips(Dice):
    def act(self, view):
        return view.legal_actions()[-(self.uniform() < 0.02)]


@pytest.mark.parametrize(
    "bot",
    [Dice(random.Random(1)), Dice(np.random.default_rng()), Slips(random.Random(9)), lambda: Dice(random.Random(7))],
    ids=["object", "unseeded object", "rare slip", "fixed seed"],
)
def test_a_bot_whose_copies_would_all_draw_the_same_numbers_is_refused(bot, monkeypatch):
    monkeypatch.setattr("belote_agents.table.trial_moves._MOST_SECONDS", 1000)
    with pytest.raises(ValueError, match=r"same random numbers.*seed\(self, n\)"):
        games(bot)


def test_so_is_a_file_whose_processes_would(tmp_path):
    (file := tmp_path / "fixed_dice.py").write_text(
        "import random\nDICE = random.Random(0)\nclass Bot:\n"
        "    def act(self, view): return DICE.choice(view.legal_actions())\n"
    )
    with pytest.raises(ValueError, match="same random numbers"):
        games(f"py:{file}:Bot")


def test_copies_that_differ_by_themselves_may_play():
    assert len(games(lambda: Dice(random.SystemRandom()))) == 12


def test_a_contest_installs_no_hook_in_the_callers_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "addaudithook", lambda _: pytest.fail("an audit hook"))
    Path("plain.py").write_text("class Bot:\n    def act(self, view): return view.legal_actions()[0]\n")
    finders = list(sys.meta_path)
    assert head_to_head(make("py:plain.py:Bot"), "basic", deals=2, checkpoint="c").deals == 2
    assert sys.meta_path == finders


def test_a_contest_leaves_the_callers_generators_as_they_were():
    def states():
        return random.getstate(), np.random.get_state()[1].tolist()

    before, of_torch = states(), torch.get_rng_state()
    for name in ("random", "numpy", "torch"):
        games(partial(Global, name), 2)
    assert states() == before and torch.equal(torch.get_rng_state(), of_torch)


def test_the_two_legs_differ_in_their_draws_except_for_a_common_bidder():
    assert head_to_head("random", "random", deals=50).margin != 0
    assert head_to_head("basic", "basic", deals=50, bidder="random").margin == 0


@pytest.mark.parametrize("name", ["seeded class", "seed argument", "global numpy", "global torch"])
def test_an_environments_seed_fixes_the_bots_that_it_builds(name):
    def seen(seed):
        envs = gymnasium.make_vec(ENV_ID, 3, opponents=(USERS | BUILT_WITH_A_SEED)[name])
        infos, observations = envs.reset(seed=seed)[1], []
        for _ in range(12):
            observation, *_, infos = envs.step(infos["action_mask"].argmax(axis=1))
            observations.append(observation.tolist())
        return observations

    assert seen(1) == seen(1)


def test_a_function_whose_scores_do_not_repeat_is_refused():
    network = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(512, 37))
    agent = from_function(lambda observations, masks: network(torch.from_numpy(observations)), Encoding())
    with pytest.raises(ValueError, match=r"dropout is still on.*eval"):
        games(agent)
    network.eval()
    assert len(games(agent)) == 12


def test_a_wrapper_of_a_built_in_bot_makes_its_own_moves():
    class NeverTakes:
        inner = make("heuristic")

        def __getattr__(self, name):
            return getattr(self.inner, name)

        def act(self, view):
            return view.legal_actions()[0]

        def act_batch(self, views):
            return views.action_mask().argmax(axis=1)

    assert head_to_head(NeverTakes, "basic", deals=10).bots[0].contracts == 0
