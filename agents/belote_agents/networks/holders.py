"""A `suits` policy's second head: who holds each hidden card."""

import numpy as np

from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.suits import NumpySuitNetwork
from belote_agents.protocol.traits import require_game
from belote_env import View, split_observation
from belote_env.encoding.raw import encoded_actions
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.state import Array, take_states
from belote_env.game.raw import game_in, records_of


class HolderHead:
    def __init__(self, policy: PolicyFile) -> None:
        if policy.architecture.kind != "suits":
            raise ValueError(f"Only a suits network predicts the hidden cards, and this is {policy.architecture.kind}.")
        # Processors round single precision differently enough to change a sampled deal, and all that follows from it.
        self._network, self._encoding = NumpySuitNetwork(policy.weights, policy.encoding, np.float64), policy.encoding

    def chances(self, view: View) -> Array:
        """`(3, 32)`: the chance that the next seat, the partner or the seat before has each card.

        Where the rules exclude a holder, and for the cards that the seat has seen, it is zero.
        """
        require_game("This policy", self._encoding.game, game_in(view).name)
        observation = view.observation(self._encoding)[None]
        logits = self._network.holder_logits(observation)[0]
        odds = np.exp(logits - logits.max(axis=0)) * split_observation(observation)["possible"][0]
        shares = np.divide(odds, odds.sum(axis=0), out=odds, where=odds > 0)
        positions = take_states(records_of(view), np.zeros(NUM_CARDS, np.intp))
        positions["to_act"] = view.seat  # Whose suit order it is.
        return np.asarray(shares[:, encoded_actions(positions, np.arange(NUM_CARDS), self._encoding)])
