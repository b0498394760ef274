"""A policy under every rule: its margins over an earlier one, and how it makes the rare decisions.

Each part prints the figures of one table in docs/results.md.
"""

import argparse
import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from belote_agents import head_to_head, make
from belote_agents.arena.results.statistics import estimate, reach_of
from belote_agents.protocol.agent import BatchedAgent
from belote_agents.table.kernels import NO_ACTION
from belote_agents.values.finishing import finish_with_agents, seat_players
from belote_env import Rules, View, Views
from belote_env.engine.actions import PASS
from belote_env.engine.cards import ALL_TRUMP, JACK, NINE, NO_TRUMP, PLAIN_ORDER, STRAINS, TRUMP_ORDER
from belote_env.engine.state import Array, copy_states, take_states
from belote_env.envs.episodes import EpisodeOptions
from belote_env.game.raw import records_of, views_from
from belote_env.game.rules import game_for, read_rules, worst_margin
from belote_env.game.view import as_views

CLASSIC, CONTREE, TRUMPLESS = "standard", "colver", "contree,no_trump=true"
RULES = (CLASSIC, "ffb", "ffb-declarations", CONTREE, "contree", "contree,scoring=bids", TRUMPLESS)


def _figure(value: float, interval: tuple[float, float]) -> str:
    return f"{value:+.1f} ± {reach_of(value, interval):.1f}"


def margins(options: argparse.Namespace) -> None:
    contests = [(text, options.earlier, None) for text in RULES]
    contests += [(text, options.earlier, "heuristic") for text in (CLASSIC, CONTREE)]
    contests += [(text, other, None) for text in (CLASSIC, "contree") for other in ("basic", "heuristic")]
    for text, other, partner in contests:
        terms = {"deals": options.deals, "seed": options.seed, "rules": read_rules(text), "partner": partner}
        result = head_to_head(options.policy, other, **terms)
        beside = f", beside {partner}" if partner else ""
        print(
            f"{text}, over {other}{beside}: {_figure(result.margin, result.ci95)}, {result.deals:,} decks", flush=True
        )


def _played(deals: Array, bots: Sequence[str], seating: Array, rules: Rules) -> Array:
    ends = copy_states(deals)
    seatings = np.broadcast_to(seating, (len(ends), 4, 2))
    finish_with_agents(ends, np.full(len(ends), NO_ACTION), seat_players(bots, rules), seatings, key=0)
    return ends


def strains(options: argparse.Namespace) -> None:
    """`heuristic` bids at every seat, and each deal that it puts in a strain is played from both sides."""
    rules, wanted = read_rules(TRUMPLESS), options.deals // 5
    deals, _ = EpisodeOptions(rules).begin(100 * wanted, options.seed)
    trumps = _played(deals, ["heuristic"], np.zeros((4, 2), int), rules)["trump"]
    for strain in (NO_TRUMP, ALL_TRUMP):
        chosen, gains = take_states(deals, np.flatnonzero(trumps == strain)[:wanted]), 0
        for side in range(2):
            seating = np.array([[0, seat % 2 == side] for seat in range(4)])
            scores = _played(chosen, ["heuristic", options.policy], seating, rules)["scores"]
            gains += (scores[:, side] - scores[:, 1 - side]) / 2
        print(f"Cards in {STRAINS[strain]}: {_figure(*estimate(gains, worst_margin(rules)))}, {len(chosen):,} decks")
    own = _played(take_states(deals, np.arange(wanted)), [options.policy], np.zeros((4, 2), int), rules)
    trumpless = own["trump"] >= NO_TRUMP
    shares = ", ".join(f"{np.mean(own['trump'] == s):.1%} in {STRAINS[s]}" for s in (NO_TRUMP, ALL_TRUMP))
    doubled = own["doubled"][trumpless].astype(bool).sum()
    print(f"Against itself in {wanted:,} deals: {shares}. {doubled} of those {trumpless.sum()} were coinched.")


def sure_hands() -> Iterator[list[int]]:
    """Hands whose holder, on lead, wins every trick however the others lie: the top trumps, and top cards beside."""
    for trump, lengths in itertools.product(range(4), itertools.product(range(9), repeat=4)):
        if sum(lengths) == 8 and lengths[trump] >= 4:
            orders = [TRUMP_ORDER if suit == trump else PLAIN_ORDER for suit in range(4)]
            yield [8 * suit + rank for suit in range(4) for rank in orders[suit][8 - lengths[suit] :]]


def openings(options: argparse.Namespace) -> None:
    rules = Rules.of(CONTREE)
    game, hands = game_for(rules), list(sure_hands())
    for spec in (options.policy, options.earlier, "heuristic"):
        bot = make(spec)
        bids = bot.act_batch(Views([View.from_history(hand, rules=rules) for hand in hands]))
        capots = sum(game.action_names[bid].startswith("capot") for bid in bids)
        deals, _ = EpisodeOptions(rules).begin(options.deals, options.seed)
        bids, held = bot.act_batch(views_from(deals)), deals["hands"][np.arange(len(deals)), deals["to_act"]]
        suits = [(hand >> 8 * game.bid(bid).strain) for hand, bid in zip(held, bids, strict=True) if bid > PASS]
        bare = np.mean([not suit & (1 << JACK | 1 << NINE) for suit in suits])
        print(
            f"{spec} opens capot on {capots} of the {len(hands)} hands with eight sure tricks. "
            f"Of {len(suits):,} first bids, {bare:.1%} have neither the jack nor the nine."
        )


def _at_score(views: Views, ours: int, theirs: int) -> Views:
    records = copy_states(records_of(views))
    rows, sides = np.arange(len(records)), records["to_act"] % 2
    records["totals"][rows, sides], records["totals"][rows, 1 - sides], records["carried"] = ours, theirs, 0
    return views_from(records)


class ScoreHidden(BatchedAgent):
    def __init__(self, spec: str) -> None:
        self._bot = make(spec)

    def act_batch(self, views: Sequence[View]) -> Array:
        return self._bot.act_batch(_at_score(as_views(views), 0, 0))


def matches(options: argparse.Namespace) -> None:
    for text in (CLASSIC, CONTREE):
        rules, count = Rules.of(text), options.deals // 5
        for name, other in (("itself with the score hidden", ScoreHidden(options.policy)), (options.earlier,) * 2):
            result = head_to_head(options.policy, other, matches=count, seed=options.seed, rules=rules)
            reach = 100 * reach_of(result.win_rate, result.win_rate_ci95)
            print(f"{text}, against {name}: {result.win_rate:.1%} ± {reach:.1f} of {count:,} duplicate matches")
        views, near = views_from(EpisodeOptions(rules).begin(options.deals, options.seed)[0]), rules.target * 19 // 20
        bot, scores = make(options.policy), [(0, 0), (near, near * 3 // 4), (near * 3 // 4, near)]
        bids = [bot.act_batch(_at_score(views, *score)) for score in scores]
        for (ours, theirs), each in zip(scores, bids, strict=True):
            opens, changed = np.mean(each > PASS), np.mean(each != bids[0])
            print(f"  At {ours} to {theirs} it opens {opens:.1%}, and {changed:.1%} of its first calls change.")


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {f.__name__: f for f in (margins, strains, openings, matches)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--policy", default="pretrained", help="it must play both games")
    parser.add_argument("--earlier", default="pretrained-v3")
    parser.add_argument("--deals", type=int, default=20_000, help="a fifth as many for each strain, and of matches")
    parser.add_argument("--seed", type=int, default=2026)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"There is no part {', '.join(sorted(unknown))}.")
    for name in options.parts or PARTS:
        PARTS[name](options)


if __name__ == "__main__":
    main()
