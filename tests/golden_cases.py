"""What the releases computed and promised: decks, observations, and contests between bots that draw no random numbers.

Each case uses public names and stored files only. Running this file records the cases that have no result yet; a
recorded result is never replaced. `released_moves.py` pins each bot's moves.
"""

import hashlib
import json
import logging
import random
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import safetensors.numpy

from belote_agents import choose_actions, head_to_head, make, run_suite, tournament
from belote_env import BatchEnv, Deal, Match, Views
from belote_env import action_name as name_of

FOLDER = Path(__file__).parent / "data" / "golden"
RESULTS = FOLDER / "results.json"
TEMPERED = "pretrained-v1:temperature=1"
SHORT = {"target": 300}
REPORTED = "deals_played take_rate_round_one contracts made_rate capots faults decisions points_lost_per_deal".split()  # noqa: SIM905


def digest(*parts):
    return hashlib.sha256(repr([np.asarray(part).tolist() for part in parts]).encode()).hexdigest()[:16]


class Dice:
    def __init__(self, seed=0):
        self.random = random.Random(seed)

    def act(self, view):
        return self.random.choice(view.legal_actions())


class Highest:
    def act(self, view):
        return view.legal_actions()[-1]


class Remembering(Highest):
    """Alternates between its lowest and its highest action, from the start of each game."""

    def reset(self):
        self.turns = 0

    def act(self, view):
        self.turns += 1
        return view.legal_actions()[-(self.turns % 2)]


class Clumsy(Highest):
    def act(self, view):
        return 32 if view.turned == 12 and len(view.plays) > 8 else super().act(view)


def contest(*bots, **options):
    result = head_to_head(*bots, seed=1, keep_games=True, **options)
    games = [[game.players, game.info, [deal.actions for deal in game.deals]] for game in result.games]
    reports = [{name: getattr(bot, name) for name in REPORTED} for bot in result.bots]
    return {"margin": result.margin, "wins": result.win_rate, "bots": reports, "games": digest(json.dumps(games))}


def ranking(play, *arguments, **options):
    return {rating.name: rating.rating for rating in play(*arguments, **options).ratings}


def moves(spec, deals, rules="standard"):
    bot, played = make(spec, seed=3), []
    for slot in range(deals):
        deal = Deal.from_seed(7, slot, rules=rules)
        while not deal.is_over:
            deal.apply(bot.act(deal.view(deal.to_act)))
        played.append(" ".join(map(name_of, deal.actions)))
    return played


def batch_moves(spec):
    bot, batch = make(spec, seed=3), BatchEnv(16, seed=7, suit_order="sorted")
    batch.reset()
    chosen = []
    for _ in range(80):
        chosen.append(choose_actions(bot, batch))
        batch.step(chosen[-1])
    return digest(chosen)


def preferences():
    deals = [Deal.from_seed(7, slot) for slot in range(3)]
    for slot, deal in enumerate(deals):
        for _ in range(4 * slot):
            deal.apply(deal.legal_actions()[-1])
    chances = make("pretrained-v1:temperature=4").probabilities(Views([deal.view(deal.to_act) for deal in deals]))
    return chances[chances > 0].tolist()


def match_played_at_random(rules):
    match, dice = Match(5, rules, slot=2, episode=1, decks=[list(range(32))]), Dice(1)
    while not match.is_over:
        match.apply(32 if len(match.deals) % 3 == 0 else dice.act(match.view(match.to_act)))
    deals = [[deal.dealer, deal.deck, deal.totals, deal.carried, deal.scores] for deal in match.deals]
    return [match.totals, match.winner, len(deals), digest(json.dumps(deals))]


def seat_options(kind):
    return {"on_illegal": "forfeit", "dtype": "int8"} | {
        "a seat": {"opponents": "basic-v1+pretrained-v1", "partner": "basic-v1", "seat": 1, "suit_order": "sorted"},
        "bids": {"partner": None, "learn": "bidding", "fallback": "basic-v1", "reward": "trick"},
        "cards of a match": {"episode": "match", "rules": SHORT, "learn": "play", "skip_forced": True},
        "users' bots": {"opponents": Remembering(), "partner": Highest(), "critic_state": True, "learn": "bidding"},
        "contrée": {"rules": "contree", "encoding": "history"},
    }[kind]


def any_action(masks, noise):
    """A legal action, or now and then an illegal one."""
    slip = noise.random(masks.shape[:-1]) < 0.02
    return np.where(slip, masks.argmin(-1), (masks * noise.random(masks.shape)).argmax(-1))


def gymnasium_single(kind):
    env, noise = gymnasium.make("BeloteSeat-v0", **seat_options(kind)), np.random.default_rng(0)
    observation, info = env.reset(seed=4)
    seen = []
    for _ in range(150):
        observation, *ending, info = env.step(int(any_action(info["action_mask"], noise)))
        seen.append(digest(observation, *ending, *info.values()))
        if any(ending[1:]):
            observation, info = env.reset()
    return digest(seen)


def gymnasium_vector(kind):
    env, noise = gymnasium.make_vec("BeloteSeat-v0", 12, **seat_options(kind)), np.random.default_rng(0)
    _, info = env.reset(seed=4)
    seen = []
    for _ in range(60):
        *step, info = env.step(any_action(info["action_mask"], noise))
        seen.append(digest(*step, *info.values()))
    return digest(seen)


def sb3_vector(kind):
    from belote_training import SeatVecEnv

    env, noise = SeatVecEnv(12, 4, **seat_options(kind)), np.random.default_rng(0)
    seen = [digest(env.reset())]
    for _ in range(60):
        *step, infos = env.step(any_action(env.action_masks(), noise))
        seen.append(digest(*step, *(value for info in infos for key, value in info.items() if key != "episode")))
    return digest(seen)


def checkpoint_contents(folder):
    tensors = safetensors.numpy.load_file(Path(folder, "checkpoint.safetensors"))
    deals = []
    for record in tensors["learner/games/states"]:
        deals.append(Deal.__new__(Deal))
        deals[-1].__setstate__(record.tobytes())
    return {
        "deals": digest([repr(deal) + str(deal) for deal in deals]),
        "records": {name: digest(tensor) for name, tensor in tensors.items() if "/games/" in name},
        "sizes": {name: float(np.linalg.norm(tensor)) for name, tensor in tensors.items() if "/games/" not in name},
    }


CASES = {
    "contest: baselines": partial(contest, "heuristic-v1", "basic-v1", deals=200, rules="ffb-declarations"),
    "contest: contrée": partial(contest, "pretrained-v2", "heuristic-v1", deals=30, rules="contree"),
    "contest: with reset": partial(contest, Remembering, "basic-v1+pretrained-v1", deals=60),
    "contest: cheat": partial(contest, "basic-v1+oracle-v1", "basic-v1", deals=3, allow_cheating=True),
    "contest: faults": partial(contest, Clumsy, "basic-v1", deals=80),
    "contest: matches": partial(contest, "heuristic-v1", "basic-v1", matches=30, rules=SHORT),
    "contest: matches with faults": partial(contest, Clumsy, Remembering(), matches=14, rules=SHORT),
    "contest: common bidder": partial(contest, Highest, "basic-v1", deals=40, bidder="heuristic-v1"),
    "contest: common player": partial(contest, "heuristic-v1", "basic-v1", deals=40, player=Highest),
    "contest: common partner": partial(contest, "heuristic-v1", "basic-v1", deals=40, partner=Remembering),
    "contest: solver loss": partial(contest, "heuristic-v1", "basic-v1", deals=12, solver_loss=True),
    "contest: tournament": partial(ranking, tournament, ["heuristic-v1", "pretrained-v1"], deals=50, seed=2),
    "contest: suite": partial(ranking, run_suite, ["heuristic-v1", "pretrained-v1"], deals=20),
    "moves: pretrained": partial(moves, "pretrained-v1", 20),
    "moves: tempered": partial(moves, TEMPERED, 10, "ffb"),
    "moves: pretrained-v2": partial(moves, "pretrained-v2", 20),
    "moves: expert": partial(moves, "expert-v1", 3),
    "moves: expert-v2": partial(moves, "expert-v2", 2),
    "moves: tempered in a batch": partial(batch_moves, TEMPERED),
    "moves: random in a batch": partial(batch_moves, "random-v1"),
    "moves: preferences": preferences,
    "match: standard": partial(match_played_at_random, "standard"),
    "match: ffb": partial(match_played_at_random, "ffb"),
}
for kind in ("a seat", "bids", "cards of a match", "users' bots", "contrée"):
    for play in (gymnasium_single, gymnasium_vector, sb3_vector):
        CASES[f"{play.__name__}: {kind}"] = partial(play, kind)
for learner in ("native", "sb3"):
    CASES[f"{learner}: stored"] = partial(checkpoint_contents, FOLDER / f"run-{learner}")


def computed(name):
    return json.loads(json.dumps(CASES[name]()))


if __name__ == "__main__":
    logging.disable()
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    results |= {name: computed(name) for name in CASES if name not in results}
    RESULTS.write_text("{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in results.items()) + "\n}\n")
