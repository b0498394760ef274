"""Train side 0 against random opponents with Tianshou's DQN, on the PettingZoo environment."""

import argparse
import logging

import numpy as np
import torch
from scoring import report
from tianshou.algorithm import DQN, MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import belote_env

GAMES = 32
LONGEST_DEAL = 40  # Eight bids and 32 cards.


def make_env() -> PettingZooEnv:
    return PettingZooEnv(belote_env.env(suit_order="trump_first"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    np.random.seed(options.seed)
    logging.getLogger("tianshou").setLevel(logging.ERROR)  # It warns at every step that returns come one for each seat.

    env = make_env()
    encoding = env.env.encoding
    network = Net(state_shape=encoding.size, action_shape=env.action_space.n, hidden_sizes=[128])
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.2)
    # The next observation is an opponent's, so its value must not be bootstrapped from: use whole-deal returns.
    learner = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=1.0, n_step_return_horizon=LONGEST_DEAL)
    opponent = MARLRandomDiscreteMaskedOffPolicyAlgorithm(action_space=env.action_space)
    table = MultiAgentOffPolicyAlgorithm(algorithms=[learner, opponent, learner, opponent], env=env)

    collector = Collector(
        table, DummyVectorEnv([make_env] * GAMES), VectorReplayBuffer(50_000, GAMES), exploration_noise=True
    )
    collector.env.seed(options.seed * GAMES)
    report("Before", network.model, encoding)
    table.run_training(
        OffPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=options.steps,
            collection_step_num_env_steps=None,
            collection_step_num_episodes=GAMES,
            batch_size=512,
            show_progress=False,
            update_step_num_gradient_steps_per_sample=0.01,
            multi_agent_return_reduction=lambda returns: returns[:, 0],
        )
    )
    report("After", network.model, encoding)


if __name__ == "__main__":
    main()
