"""The moves of the versioned bots, for fixed views and seeds.

The positions come from public names alone, and are stored as their actions. Running this file records the cases that
have no moves yet; recorded moves are never replaced.
"""

import json
import random
from functools import cache
from pathlib import Path
from typing import NamedTuple

from belote_agents import make
from belote_env import Deal, action_name

FILE = Path(__file__).parent / "data" / "golden" / "moves.json"
CLASSIC = ("standard", "ffb", "ffb-declarations")
RULES = {name: name for name in (*CLASSIC, "contree")} | {"no-trump": {"game": "contree", "no_trump": True}}
_DEALS, _STRAYING = 12, 0.2


class Sample(NamedTuple):
    """One in every so many of the positions that offer a choice of bids, and of cards."""

    bids: int = 1
    cards: int = 1
    first_trick: int = 0  # Solving earlier tricks is slow.


SAMPLES = {
    "random-v1": Sample(),
    "basic-v1": Sample(),
    "heuristic-v1": Sample(),
    "pretrained-v1": Sample(),
    "pretrained-v1:temperature=1": Sample(),
    "pretrained-v2": Sample(),
    "pretrained-v2:temperature=1": Sample(),
    "pretrained-v3": Sample(),
    "pretrained-v4": Sample(),
    "pimc-v1:worlds=3": Sample(1, 3, first_trick=1),
    "pimc-v1": Sample(20, 20, first_trick=3),
    "ismcts-v1:iterations=60": Sample(3, 2),
    "ismcts-v1": Sample(20, 25),
    "oracle-v1": Sample(25, 4, first_trick=1),
    "expert-v1:worlds=128": Sample(4, 2),
    "expert-v1": Sample(20, 30),
    "expert-v2:worlds=128": Sample(4, 2),
    "expert-v2": Sample(20, 30),
    "expert-v3:worlds=128": Sample(4, 4),
    "expert-v3": Sample(20, 30),
    "expert-v4:worlds=128": Sample(8, 8),
    "expert-v4": Sample(20, 30),
    "response-v1:to=heuristic-v1,worlds=128": Sample(8, 12),
    "response-v1": Sample(30, 40),
}
_CLASSIC_ONLY = ("pretrained-v1", "expert-v1")
CASES = [(spec, rules) for spec in SAMPLES for rules in RULES if rules in CLASSIC or not spec.startswith(_CLASSIC_ONLY)]


@cache
def recorded():
    return json.loads(FILE.read_text()) if FILE.exists() else {}


def _dealt(rules, slot):
    return Deal.from_seed(1729, slot, rules=RULES[rules])


def _played(rules, slot):
    """The actions of a plausible deal: `heuristic` plays it, and strays now and then."""
    deal, bot, chooser = _dealt(rules, slot), make("heuristic-v1"), random.Random(f"{rules} {slot}")
    while not deal.is_over:
        strays = chooser.random() < (_STRAYING / 2 if deal.trump is None else _STRAYING)
        deal.apply(chooser.choice(deal.legal_actions()) if strays else bot.act(deal.view(deal.to_act)))
    return " ".join(action_name(action, deal.rules) for action in deal.actions)


@cache
def _positions(rules):
    found = []
    for slot, actions in enumerate(recorded()[f"deals of {rules}"]):
        deal = _dealt(rules, slot)
        for action in actions.split():
            found += [deal.copy()] * (len(deal.legal_actions()) > 1)
            deal.apply(action)
    return found


def moves(spec, rules):
    """A new bot answers each position, so that no move depends on the ones before it."""
    sample, positions, cheats = SAMPLES[spec], _positions(rules), spec.startswith("oracle")
    bids = [deal for deal in positions if deal.trump is None]
    cards = [deal for deal in positions if deal.trump is not None and len(deal.plays) >= 4 * sample.first_trick]
    found = []
    for seed, deal in enumerate(bids[:: sample.bids] + cards[:: sample.cards]):
        bot = make(spec, seed, allow_cheating=cheats)
        action = bot.act_with_open_cards(deal) if cheats else bot.act(deal.view(deal.to_act))
        found.append(action_name(action, deal.rules))
    return found


if __name__ == "__main__":
    results = recorded()
    for rules in RULES:
        results.setdefault(f"deals of {rules}", [_played(rules, slot) for slot in range(_DEALS)])
    for spec, rules in CASES:
        if f"{spec} under {rules}" not in results:
            results[f"{spec} under {rules}"] = " ".join(moves(spec, rules))
    FILE.write_text(json.dumps(results, indent=1) + "\n")
