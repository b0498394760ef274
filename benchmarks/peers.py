"""Play any of this project's agents against belote-cli's and Colver's bots, on duplicate deals."""

import argparse
import os
from dataclasses import dataclass, field, replace
from functools import partial

import peer_bots
from colver_bridge import COLVER_RULES

from belote_agents import head_to_head
from belote_env import Rules

# Contrée calls the Belote, and Colver's search counts on hearing it. The legal cards are those of COLVER_RULES.
CALLED_RULES = replace(COLVER_RULES, belote_called=True)

_BELOTE_CLI = (
    "It was written for a game with all-trump and no-trump bids and declarations, which are not played here. "
    "When it picks a card that only its own rules allow, it picks again among the legal ones."
)
_COLVER = (
    "Card play only. Colver plays contrée: it takes the contract to be 80 and does not know who got the turned card, "
    "which flatters our side. Its time includes rebuilding its position at each move."
)


@dataclass(frozen=True)
class Peer:
    bot: type
    deals: int
    caveat: str
    rules: Rules = field(default_factory=Rules)
    bids: bool = True


PEERS = {
    "belote-cli": Peer(peer_bots.BeloteCliHardOpen, 400, f"It sees its partner's hand, as at home. {_BELOTE_CLI}"),
    "belote-cli-blind": Peer(peer_bots.BeloteCliHard, 400, f"Its partner's hand is hidden. {_BELOTE_CLI}"),
    "colver-heuristic": Peer(
        peer_bots.ColverHeuristicOpen, 400, f"It sees every hand, as at home. {_COLVER}", CALLED_RULES, bids=False
    ),
    "colver-heuristic-blind": Peer(
        peer_bots.ColverHeuristic, 400, f"It is shown random hands that fit. {_COLVER}", CALLED_RULES, bids=False
    ),
    "colver-isdd": Peer(
        peer_bots.ColverIsdd,
        40,
        f"It samples worlds uniformly, without its neural models, and can overrun its time. {_COLVER}",
        CALLED_RULES,
        bids=False,
    ),
}


def contest(spec: str, name: str, options: argparse.Namespace) -> None:
    peer = PEERS[name]
    bidder = None if peer.bids else options.bidder
    play = partial(
        head_to_head, spec, peer.bot, seed=options.seed, rules=peer.rules, bidder=bidder, allow_cheating=True
    )
    play(deals=2)  # Keeps compilation out of the times.
    peer_bots.tally.clear()
    result = play(deals=peer.deals if options.deals is None else options.deals)
    ours, theirs = result.bots
    for bot in result.bots:
        if bot.faults:
            raise SystemExit(f"{bot.name} forfeited games, so there is no result: {bot.fault_examples[0]}")
    low, high = result.ci95
    print(f"{ours.name} against {name}: {result.margin:+.1f} [{low:+.1f}, {high:+.1f}] over {result.deals} deals")
    print(f"  Rules: {peer.rules.to_json()}. Seed: {options.seed}.", "" if peer.bids else f"Bidder: {options.bidder}.")
    print(
        f"  Time a decision, forced ones included: {ours.ms_per_decision:.3g} ms against {theirs.ms_per_decision:.3g}"
    )
    print(f"  The peer's counts: {'; '.join(f'{count:,} {what}' for what, count in peer_bots.tally.items())}")
    print(f"  {peer.caveat}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", default=["heuristic"], help="our agents (default: heuristic)")
    parser.add_argument("--peer", action="append", choices=PEERS, help="may be repeated (default: all)")
    parser.add_argument("--deals", type=int, help="default: 400, and 40 against colver-isdd")
    parser.add_argument("--ms", type=int, default=50, help="colver-isdd's time a move (default: 50)")
    parser.add_argument("--bidder", default="heuristic", help="bids at every seat against Colver (default: heuristic)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    os.environ["COLVER_MS"] = str(options.ms)
    try:
        for name in options.peer or PEERS:
            for spec in options.specs:
                contest(spec, name, options)
    except ValueError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
