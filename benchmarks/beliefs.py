"""How well a policy's second head places the hidden cards, against uniform sampling, in `heuristic`'s games.

python benchmarks/beliefs.py runs/first --deals 1000
"""

import argparse

import numpy as np

from belote_agents import make
from belote_agents.networks.holders import HolderHead
from belote_env import Deal, Rules
from belote_env.game.sampler import worlds_of_view
from belote_env.seeding import derive_seed
from belote_training.learners.source_policies import trainable_policy

SAMPLES = 2000


def log_losses(head, deal):
    """Summed over the cards that the seat to act has not seen: the network's, uniform sampling's, and their number."""
    view = deal.view(deal.to_act)
    others = [(view.seat + step) % 4 for step in (1, 2, 3)]
    holder, card = np.array([(step, card) for step, seat in enumerate(others) for card in deal.hands[seat]]).T
    hands = worlds_of_view(view, derive_seed(0, *view.actions), range(SAMPLES))["hands"][:, others]
    sampled = (hands[:, holder] >> card & 1).mean(axis=0)
    return -np.log(head.chances(view)[holder, card]).sum(), -np.log(sampled).sum(), len(card)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("policy", help="a suits policy that the iteration learner trained")
    parser.add_argument("--deals", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=2026)
    args = parser.parse_args()
    head = HolderHead(trainable_policy(args.policy, Rules.game))
    bot, by_deck = make("heuristic-v1"), np.zeros((args.deals, 3))
    for slot in range(args.deals):
        deal = Deal.from_seed(args.seed, slot)
        while not deal.is_over:
            if deal.trump is not None and len(deal.legal_actions()) > 1:
                by_deck[slot] += log_losses(head, deal)
            deal.apply(bot.act(deal.view(deal.to_act)))
    ours, uniform, cards = by_deck.sum(axis=0)
    reach = 1.96 * np.linalg.norm(by_deck[:, 0] - ours / uniform * by_deck[:, 1]) / uniform
    print(f"Log loss a card over {args.deals:,} decks: {ours / cards:.3f}, against {uniform / cards:.3f} for uniform")
    print(f"sampling. That is {1 - ours / uniform:.1%} ± {reach:.1%} lower.")


if __name__ == "__main__":
    main()
