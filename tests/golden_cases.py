"""What the first release computed, for everything that a change could move in silence.

Each case uses public names and stored files only. Running this file records the cases that have no result yet; a
recorded result is never replaced.
"""

import hashlib
import json
import logging
import random
import shutil
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path
from unittest import mock

import gymnasium
import numpy as np
import safetensors.numpy

from belote_agents import choose_actions, head_to_head, make, run_suite, tournament
from belote_env import BatchEnv, Deal, Match, Views, read_records
from belote_env import action_name as name_of

FOLDER = Path(__file__).parent / "data" / "golden"
RESULTS = FOLDER / "results.json"
TEMPERED = "pretrained-v1:temperature=1"
SHORT = {"target": 300}


def digest(*parts):
    return hashlib.sha256(repr([np.asarray(part).tolist() for part in parts]).encode()).hexdigest()[:16]


class Dice:
    """Acts one view at a time, so its draws show the order in which it is asked."""

    def __init__(self, seed=0):
        self.random = random.Random(seed)

    def act(self, view):
        return self.random.choice(view.legal_actions())


class BatchDice(Dice):
    def act_batch(self, views):
        return [self.act(view) for view in views]


class Forgetful(BatchDice):
    def reset(self):
        self.random.random()


class Clumsy(BatchDice):
    def act(self, view):
        return 32 if view.turned == 12 and len(view.plays) > 8 else super().act(view)


class Stopper(Dice):
    """Presses Ctrl-C once `moves_left` have been made."""

    moves_left = -1

    def act(self, view):
        Stopper.moves_left -= 1
        if Stopper.moves_left == 0:
            raise KeyboardInterrupt
        return super().act(view)


def outcome(result):
    fields = asdict(result)
    for bot in fields["bots"]:
        del bot["ms_per_decision"]
    del fields["package_version"]
    return fields


def contest(*bots, **options):
    return outcome(head_to_head(*bots, seed=1, **options))


def recorded_contest(*bots, **options):
    with tempfile.TemporaryDirectory() as folder:
        result = contest(*bots, record=Path(folder, "games.jsonl"), **options)
        games = [[r.players, r.info, [deal.actions for deal in r.deals]] for r in read_records(f"{folder}/games.jsonl")]
    return {"result": result, "games": digest(json.dumps(games))}


def resumed_contest():
    with tempfile.TemporaryDirectory() as folder:
        checkpoint = shutil.copy(FOLDER / "contest.checkpoint", folder)
        with mock.patch.object(Stopper, "moves_left", -1):
            result = contest(Stopper, "random-v1", deals=170, checkpoint=checkpoint)
            return {"result": result, "moves": -1 - Stopper.moves_left}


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
    mix = {"random-v1": 2, "heuristic-v1": 1, TEMPERED: 1, "basic-v1+random-v1": 1}
    objects = [(Forgetful(1), 1), (Dice(2), 1), (BatchDice(3), 2), ("random-v1", 1)]
    return {
        "mix": {"opponents": mix, "partner": {"random-v1": 1, "basic-v1": 3}, "seat": 1, "suit_order": "sorted"},
        "bidding": {"opponents": mix, "partner": None, "learn": "bidding", "fallback": mix, "reward": "trick"},
        "match": {"opponents": mix, "episode": "match", "rules": SHORT, "learn": "play", "skip_forced": True},
        "objects": {"opponents": objects, "partner": Forgetful(4), "critic_state": True, "learn": "bidding"},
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

    env, noise = SeatVecEnv(12, 4, on_illegal="forfeit", **seat_options(kind)), np.random.default_rng(0)
    seen = [digest(env.reset())]
    for _ in range(60):
        *step, infos = env.step(any_action(env.action_masks(), noise))
        seen.append(digest(*step, *(value for info in infos for key, value in info.items() if key != "episode")))
    return digest(seen)


def run_settings(learner, kind):
    common = {
        "learner": learner,
        "steps": 700,
        "threads": 1,
        "fixed": "heuristic-v1",
        "opponents": {"self": 2, "snapshots": 1, "random-v1": 1, "basic-v1": 1, f"random-v1+{TEMPERED}": 1},
        "partners": {"self": 3, "random-v1": 1},
        "network": {"hidden": [8], "critic_hidden": [4]},
        "warm_start": {"share": 0.45, "batch": 48, "teacher": "heuristic-v1"},
        "ppo": {"games": 16, "horizon": 4, "batch": 32},
        "pool": {"size": 2, "every": 0.2},
        "evaluation": {"opponents": ["basic-v1"], "count": 2, "deals": 8, "final_deals": 16},
    }
    start = {"start_from": str(FOLDER.parent / "formats" / "run-v1-native"), "network": {"critic_hidden": [4]}}
    changes = {
        "mix": {},
        "random teacher": {"warm_start": common["warm_start"] | {"teacher": "random-v1"}},
        "distilled": {"warm_start": common["warm_start"] | {"teacher": "pretrained-v1"}},
        "started": start,
        "bidding": {"learn": "bidding", "fixed": "random-v1"},
        "match": {"learn": "play", "episode": "match", "rules": SHORT},
    }
    return common | changes[kind]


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


def trained(settings, stored=None):
    from belote_training import train

    # Full precision on every processor, so that the same actions are drawn.
    with tempfile.TemporaryDirectory() as folder, mock.patch("torch.cpu._is_avx512_bf16_supported", lambda: False):
        if stored:
            shutil.copytree(stored, folder, dirs_exist_ok=True)
        result = train(folder, settings, resume=bool(stored), quiet=True)
        header, *_, last = (line.split(",") for line in Path(folder, "metrics.csv").read_text().splitlines())
        metrics = {name: float(text) for name, text in zip(header, last, strict=True) if text and "time/" not in name}
        del metrics["seconds"]
        return {"margin": result.margins["basic-v1"].margin, "metrics": metrics, **checkpoint_contents(folder)}


CASES = {
    "arena: compiled": partial(contest, "random-v1", "basic-v1", deals=200),
    "arena: compiled, two chunks": partial(contest, "random-v1", "heuristic-v1", deals=4200, rules="ffb"),
    "arena: batched": partial(contest, TEMPERED, "random-v1", deals=1100),
    "arena: batched object": partial(contest, BatchDice, "random-v1", deals=60),
    "arena: single": partial(contest, Dice, "random-v1", deals=120),
    "arena: with reset": partial(contest, Forgetful(5), TEMPERED, deals=60),
    "arena: search": partial(contest, "pimc-v1:worlds=2", "random-v1", deals=5),
    "arena: search in a pair": partial(contest, "random-v1+ismcts-v1:iterations=50", "random-v1", deals=5),
    "arena: expert": partial(contest, "expert-v1:worlds=200", "random-v1", deals=3),
    "arena: cheat": partial(contest, "random-v1+oracle-v1", "random-v1", deals=3, allow_cheating=True),
    "arena: faults": partial(recorded_contest, Clumsy, "random-v1", deals=80),
    "arena: matches": partial(recorded_contest, "random-v1", TEMPERED, matches=130, rules=SHORT),
    "arena: matches with faults": partial(recorded_contest, Clumsy, Dice, matches=14, rules=SHORT),
    "arena: common bidder": partial(contest, "random-v1", TEMPERED, deals=100, bidder="random-v1"),
    "arena: common player": partial(contest, "random-v1", "basic-v1", deals=60, player=Dice),
    "arena: common partner": partial(contest, "random-v1", "basic-v1", deals=100, partner=TEMPERED),
    "arena: solver loss": partial(contest, "random-v1", "basic-v1", deals=12, solver_loss=True),
    "arena: tournament": lambda: outcome(tournament(["random-v1", TEMPERED], deals=50, seed=2)),
    "arena: suite": lambda: outcome(run_suite(["random-v1", "pimc-v1:worlds=1"], deals=20, search_deals=3)),
    "arena: resumed": resumed_contest,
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
for kind in ("mix", "bidding", "match", "objects"):
    for play in (gymnasium_single, gymnasium_vector, sb3_vector):
        CASES[f"{play.__name__}: {kind}"] = partial(play, kind)
for learner in ("native", "sb3"):
    for kind in ("mix", "random teacher", "distilled", "started", "bidding", "match"):
        CASES[f"{learner}: {kind}"] = partial(trained, run_settings(learner, kind))
    CASES[f"{learner}: stored"] = partial(checkpoint_contents, FOLDER / f"run-{learner}")
    CASES[f"{learner}: resumed"] = partial(trained, {}, FOLDER / f"run-{learner}")


def computed(name):
    return json.loads(json.dumps(CASES[name]()))


if __name__ == "__main__":
    logging.disable()
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    results |= {name: computed(name) for name in CASES if name not in results}
    RESULTS.write_text("{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in results.items()) + "\n}\n")
