"""Whole deals of contrée beside Colver, whose engine referees every action and gives every score.

`rules` plays random deals, `bidders` ranks Colver's download-free bidders, and `play SPEC` meets one with IS-DD.
`partners SPEC` seats our bidder beside Colver's, with our cards at every seat.
A bidder may also be the file of Colver's neural Bid v6, which docs/agents.md says how to get.
"""

import argparse
import itertools
import json
import os
import random
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from colver_bridge import calls_in_colver, colver, dealt_in_colver, to_colver

from belote_agents import make
from belote_agents.arena.results.statistics import estimate, win_rate_interval
from belote_env import Deal, Match, Rules
from belote_env.engine.cards import NUM_CARDS
from belote_env.game.rules import worst_margin
from belote_env.seeding import derive_seed

os.environ.setdefault("RAYON_NUM_THREADS", "1")  # A time a move compares only on one core each.

BIDDERS = ("improved_v3", "improved_v2", "improved", "smart", "maxi", "heuristic")
RULES = Rules.of("colver")
_IDS = {card: to_colver(card) for card in range(NUM_CARDS)} | calls_in_colver()


class Seat(Protocol):
    def choose(self, deal: Deal, env: Any) -> int: ...


class Ours:
    def __init__(self, spec: str, seat: int, seed: int) -> None:
        self._agent = make(spec, seed)

    def choose(self, deal: Deal, env: Any) -> int:
        return self._agent.act(deal.view(deal.to_act))


class Colvers:
    """Colver's own agent, in its own environment. With `cards`, that bot of ours plays the cards for it."""

    def __init__(self, bidder: str, ms: int, cards: str | None, seat: int, seed: int) -> None:
        # Without a named source of worlds, Colver looks for a model server.
        bid = (
            f'strategy = "{bidder}"'
            if bidder in BIDDERS
            else f'strategy = "nn"\nmodel = {json.dumps(bidder)}\nhidden = 512'
        )
        spec = f'[bid]\n{bid}\n[play]\nmethod = "isdd"\ntime_ms = {ms}\n[worlds]\nsource = "uniform"\n'
        self.agent, self._cards = colver.Agent(spec, seat, seed), cards and Ours(cards, seat, seed)

    def choose(self, deal: Deal, env: Any) -> int:
        if self._cards and deal.phase == "playing":
            return self._cards.choose(deal, env)
        chosen = self.agent.action(env)
        return next(action for action in deal.legal_actions() if _IDS[action] == chosen)


class AtRandom:
    """It passes and makes low bids often enough for all kinds of auction to come up."""

    def __init__(self, seat: int, seed: int) -> None:
        self._random = random.Random(seed)

    def choose(self, deal: Deal, env: Any) -> int:
        legal = deal.legal_actions()
        return self._random.choice(legal if deal.phase == "playing" else [*legal, *legal[:1] * 60, *legal[1:9] * 3])


Side = Callable[[int, int], Seat]  # From a seat and a seed.


def mixed(first: Side, second: Side, seat: int, seed: int) -> Seat:
    """A side with one player of each kind."""
    return (first, second)[seat // 2](seat, seed)


def refereed(deal: Deal, seats: Sequence[Seat], tallies: Sequence[Counter[str]]) -> int:
    """Play a deal in both engines, which must agree throughout. Returns side 0's margin by Colver's."""
    env, listeners = dealt_in_colver(deal), [seat.agent for seat in seats if isinstance(seat, Colvers)]
    for agent in listeners:
        agent.set_scores(*deal.totals)
        agent.init_deal(env)
    while not deal.is_over:
        ours, theirs = sorted(_IDS[action] for action in deal.legal_actions()), sorted(env.legal_actions())
        if (ours, deal.to_act, False) != (theirs, env.current_player(), env.is_terminal()):
            raise SystemExit(f"Colver allows {theirs} to seat {env.current_player()}, not {ours}, in:\n{deal}")
        began = time.perf_counter()
        action = seats[deal.to_act].choose(deal, env)
        tallies[deal.to_act % 2].update(decisions=1, microseconds=round(1e6 * (time.perf_counter() - began)))
        for agent in listeners:
            agent.observe(env, _IDS[action])
        env.step(_IDS[action])
        deal.apply(action)
    if not env.is_terminal() or tuple(scores := env.rewards()) != deal.scores:
        raise SystemExit(f"Colver scores {env.rewards()} in:\n{deal}")
    if contract := deal.contract:
        found = {"contracts": 1, "values": contract.value, "made": deal.result == "made"}
        tallies[contract.seat % 2].update(found, coinched=contract.doubled > 0, surcoinched=contract.doubled > 1)
    return round(scores[0] - scores[1])


def duplicate(
    first: Side, second: Side, seed: int, matches: bool, slot: int
) -> tuple[float, Counter[str], Counter[str]]:
    """The first side's mean margin over both plays of a deck, or its share of two matches, and each side's counts."""
    result, tallies = 0.0, (Counter[str](), Counter[str]())
    for half in range(2):
        seats = [(first, second)[(seat + half) % 2](seat, derive_seed(seed, slot, half, seat)) for seat in range(4)]
        match = Match(seed, RULES, slot=slot)
        margin = refereed(match.deal, seats, tallies[:: 1 - 2 * half])
        while matches and not match.is_over:
            refereed(match.deal, seats, tallies[:: 1 - 2 * half])
        result += (match.winner == half if matches else (1 - 2 * half) * margin) / 2
    return result, *tallies


def _warm_up(first: Side, second: Side) -> None:
    """Keeps loading and compiling out of the times."""
    duplicate(first, second, 0, False, 0)


def contest(title: str, first: Side, second: Side, options: argparse.Namespace) -> np.ndarray:
    with ProcessPoolExecutor(options.workers, get_context("spawn"), _warm_up, (first, second)) as pool:
        play = partial(duplicate, first, second, options.seed, bool(options.matches))
        results, *sides = zip(*pool.map(play, range(options.matches or options.deals), chunksize=10), strict=True)
    if options.matches:
        leads = (4 * np.array(results) - 2).astype(int)
        mean, (low, high) = np.mean(results), win_rate_interval(len(leads), int(leads.sum()), int(leads @ leads))
        print(f"{title}: {mean:.1%} [{low:.1%}, {high:.1%}] of {len(leads):,} duplicate matches")
    else:
        mean, (low, high) = estimate(np.array(results), worst_margin(RULES))
        print(f"{title}: {mean:+.1f} [{low:+.1f}, {high:+.1f}] over {options.deals:,} decks")
    for name, tallies in zip(("first", "second"), sides, strict=True):
        total = sum(tallies, Counter[str]())
        value, made, coinched, back = (
            total[key] / max(total["contracts"], 1) for key in ("values", "made", "coinched", "surcoinched")
        )
        ms = total["microseconds"] / total["decisions"] / 1000
        print(
            f"  The {name}: {total['decisions']:,} decisions at {ms:.2f} ms; "
            f"{total['contracts']:,} contracts of {value:.0f} on average, {made:.1%} made, {coinched:.1%} "
            f"coinched, {back:.1%} surcoinched",
            flush=True,
        )
    return np.array(results)


def rank_bidders(options: argparse.Namespace) -> None:
    sides = {name: partial(Colvers, name, options.ms, options.cards or None) for name in options.among or BIDDERS}
    totals = dict.fromkeys(sides, 0.0)
    for first, second in itertools.combinations(sides, 2):
        margin = contest(f"{first} against {second}", sides[first], sides[second], options).mean()
        totals[first], totals[second] = totals[first] + margin, totals[second] - margin
    for name in sorted(totals, key=lambda name: -totals[name]):
        print(f"{name}: {totals[name] / (len(totals) - 1):+.1f} on average")


def partners(spec: str, options: argparse.Namespace) -> None:
    """What a mixed side wins from the two pure ones. It is below zero if the bidders misread each other."""
    ours, theirs = partial(Ours, spec), partial(Colvers, options.bidder, options.ms, spec)
    first, second = (
        contest(f"A mixed side against {name}", partial(mixed, ours, theirs), pure, options)
        for name, pure in ((spec, ours), (options.bidder, theirs))
    )
    mean, (low, high) = estimate((first + second) / 2, worst_margin(RULES))
    print(f"On average: {mean:+.1f} [{low:+.1f}, {high:+.1f}] over {options.deals:,} decks")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("rules", "bidders", "play", "partners"))
    parser.add_argument("specs", nargs="*", default=["pretrained"], help="our agents (default: pretrained)")
    parser.add_argument("--deals", type=int, default=600)
    parser.add_argument("--matches", type=int, default=0, help="in `play`, whole matches in place of single deals")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--ms", type=int, default=20, help="IS-DD's time for a card (default: 20)")
    parser.add_argument(
        "--bidder", default="improved", help=f"in `play` and `partners`: Bid v6's file, or one of {BIDDERS}"
    )
    parser.add_argument("--among", choices=BIDDERS, action="append", help="the bidders to rank (default: all)")
    parser.add_argument("--cards", default="", help="a bot of ours that plays Colver's cards, which is much faster")
    options = parser.parse_args()
    if options.bidder not in BIDDERS and not Path(options.bidder).is_file():
        parser.error(f"--bidder is a file or one of {', '.join(BIDDERS)}, not {options.bidder!r}.")
    if options.matches and options.what == "partners":
        parser.error("`partners` plays single deals. Leave out --matches.")
    if options.what == "rules":
        contest("Random play", AtRandom, AtRandom, options)
        print("Every legal set and every score was equal.")
    elif options.what == "bidders":
        rank_bidders(options)
    elif options.what == "partners":
        for spec in options.specs:
            partners(spec, options)
    else:
        theirs = partial(Colvers, options.bidder, options.ms, options.cards or None)
        for spec in options.specs:
            contest(
                f"{spec} against {options.bidder} with {options.cards or 'IS-DD'}", partial(Ours, spec), theirs, options
            )


if __name__ == "__main__":
    main()
