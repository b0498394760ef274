"""One seed gives one result, wherever a bot keeps its generator and however its games are grouped."""

import random
from functools import partial

import gymnasium
import numpy as np
import pytest
import torch

from belote_agents import from_function, head_to_head, make
from belote_agents.arena.play import pairing
from belote_agents.gym import ENV_ID
from belote_agents.protocol.luck import Luck, generators_in
from belote_env import Deal, Encoding

MODULE_DICE = np.random.default_rng()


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
        draws = {"random": random.random, "numpy": np.random.random, "module": MODULE_DICE.random}
        return draws[self.library]() if self.library in draws else torch.rand(()).item()


class TorchDice(Dice):
    def __init__(self):
        self.roll = torch.Generator()

    def uniform(self):
        return torch.rand((), generator=self.roll).item()


class Rewinds(Dice):
    def __init__(self):
        self.reset()

    def reset(self):
        self.roll = random.Random(0)


class Wraps:
    def __init__(self, spec, seed):
        self.inner = {"bot": [make(spec, seed)]}

    def act(self, view):
        return self.inner["bot"][0].act(view)


USERS = {
    "object": Dice(random.Random(1)),
    "numpy object": Dice(np.random.default_rng(1)),
    "legacy numpy object": Dice(np.random.RandomState(1)),
    "ignores its seed": lambda seed: Dice(random.Random(7)),
    "unseeded": lambda: Dice(np.random.default_rng()),
    "torch generator": TorchDice,
    "rewinds in reset": Rewinds,
    "wraps random": partial(Wraps, "random"),
    **{f"global {name}": partial(Global, name) for name in ("random", "numpy", "torch", "module")},
}
OURS = {
    "compiled": "random",
    "made": make("random"),
    "tempered": "pretrained:temperature=3",
    "search": "basic+pimc:worlds=1",
    "wraps search": partial(Wraps, "pimc:worlds=1"),
    "function": from_function(lambda observations, masks: np.zeros(masks.shape), Encoding(), temperature=1),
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


@pytest.mark.parametrize("bot", USERS.values(), ids=USERS)
def test_every_seat_and_game_has_a_stream_of_its_own(bot):
    """Copies that shared a stream would all open alike."""
    takes = [actions[0] != 32 for actions in games(bot, 60, player="basic")[::2][::2]]
    assert 5 < sum(takes) < 25


def test_a_rare_slip_is_as_rare_in_copies_as_in_the_object():
    slips = []

    class Slips(Dice):
        def act(self, view):
            slips.append(self.uniform() < 0.01)
            return view.legal_actions()[-1]

    head_to_head(Slips(random.Random(9)), "basic", deals=300)
    assert 0.007 < np.mean(slips) < 0.013


def test_a_contest_leaves_the_callers_generators_as_they_were():
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), MODULE_DICE.bit_generator.state

    before, of_torch = states(), torch.get_rng_state()
    for name in ("random", "numpy", "torch", "module"):
        games(partial(Global, name), 2)
    assert states() == before and torch.equal(torch.get_rng_state(), of_torch)


def test_the_two_legs_differ_in_luck_except_for_a_common_bidder():
    assert head_to_head("random", "random", deals=50).margin != 0
    assert head_to_head("basic", "basic", deals=50, bidder="random").margin == 0


@pytest.mark.parametrize("name", ["unseeded", "rewinds in reset", "global numpy", "global torch"])
def test_an_environments_seed_fixes_the_bots_that_it_builds(name):
    def seen(seed):
        envs = gymnasium.make_vec(ENV_ID, 3, opponents=USERS[name])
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


def test_a_large_table_is_not_searched():
    bot = Dice(random.Random())
    bot.book = [random.Random(number) for number in range(300)]
    found = [generator for _, generator in generators_in(bot)]
    assert bot.roll in found and MODULE_DICE in found and bot.book[0] not in found


def test_a_generator_is_found_beside_many_numbers_and_when_it_is_made_late():
    bot = Dice(None)
    bot.table, bot.deep = [[row + column / 1000 for column in range(100)] for row in range(120)], [[[random.Random()]]]
    luck = Luck(bot)

    def found():
        return [generator for _, generator in luck.generators()]

    assert bot.deep[0][0][0] in found()
    bot.roll = first = random.Random()
    assert first in found()
    bot.roll = random.Random()
    luck.look_again()
    assert bot.roll in found() and first not in found()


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


@pytest.mark.parametrize("form", [lambda chances: chances, lambda chances: torch.distributions.Categorical(chances)])
def test_a_function_may_give_probabilities(form):
    chances = torch.zeros(37).index_fill(0, torch.tensor([33]), 0.1).index_fill(0, torch.tensor([32]), 0.9)
    agent = from_function(lambda seen, _: form(chances.expand(len(seen), -1)), Encoding(suit_order="sorted"))
    assert agent.probabilities([Deal.from_seed(1).view(0)])[0, 32] == pytest.approx(0.9, abs=1e-4)
