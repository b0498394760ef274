"""How well a policy's second head places the hidden cards, against uniform sampling, in `heuristic`'s games.

python benchmarks/beliefs.py runs/first --deals 1000
"""

import argparse

import numpy as np
from scipy.special import log_softmax

from belote_agents import make
from belote_agents.networks.suits import NumpySuitNetwork
from belote_agents.search.sampler import sample_worlds
from belote_env import Deal, split_observation
from belote_env.encoding.raw import encoded_actions
from belote_env.game.raw import records_of
from belote_env.seeding import derive_seed
from belote_training.run.preflight import starting_policy

SAMPLES = 2000


def log_losses(network, encoding, deal):
    """Summed over the cards that the seat to act has not seen: the network's, uniform sampling's, and their number."""
    view = deal.view(deal.to_act)
    others = [(view.seat + step) % 4 for step in (1, 2, 3)]
    holder, card = np.array([(step, card) for step, seat in enumerate(others) for card in deal.hands[seat]]).T
    observation = view.observation(encoding)[None]
    possible = split_observation(observation)["possible"][0]
    predicted = log_softmax(np.where(possible, network.holder_logits(observation)[0], -1e4), axis=0)
    renamed = encoded_actions(np.repeat(records_of(view), len(card)), card.copy(), encoding)
    hands = sample_worlds(view, derive_seed(0, *view.actions), range(SAMPLES))["hands"][:, others]
    sampled = (hands[:, holder] >> card & 1).mean(axis=0)
    return -predicted[holder, renamed].sum(), -np.log(sampled).sum(), len(card)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("policy", help="a suits policy that the iteration learner trained")
    parser.add_argument("--deals", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=2026)
    args = parser.parse_args()
    policy, bot = starting_policy(args.policy), make("heuristic-v1")
    if policy.architecture.kind != "suits":
        parser.error(f"{args.policy} is not a suits network, so it has no head for the hidden cards")
    network, by_deck = NumpySuitNetwork(policy.weights), np.zeros((args.deals, 3))
    for slot in range(args.deals):
        deal = Deal.from_seed(args.seed, slot)
        while not deal.is_over:
            if deal.trump is not None and len(deal.legal_actions()) > 1:
                by_deck[slot] += log_losses(network, policy.encoding, deal)
            deal.apply(bot.act(deal.view(deal.to_act)))
    ours, uniform, cards = by_deck.sum(axis=0)
    reach = 1.96 * np.linalg.norm(by_deck[:, 0] - ours / uniform * by_deck[:, 1]) / uniform
    print(f"Log loss a card over {args.deals:,} decks: {ours / cards:.3f}, against {uniform / cards:.3f} for uniform")
    print(f"sampling. That is {1 - ours / uniform:.1%} ± {reach:.1%} lower.")


if __name__ == "__main__":
    main()
