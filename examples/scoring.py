"""What the examples share: turning a network into a bot, and scoring it in the arena."""

import torch

from belote_agents.arena import head_to_head
from belote_env import Encoding, View, Views


class Greedy:
    """Plays the legal action that a network rates highest."""

    def __init__(self, network: torch.nn.Module, encoding: Encoding) -> None:
        self.network, self.encoding = network, encoding

    @torch.no_grad()
    def act_batch(self, views: Views) -> list[int]:
        observations, masks = map(torch.as_tensor, views.encode(self.encoding))
        ratings = self.network(observations.float()).masked_fill(masks == 0, -torch.inf)
        return views.absolute(ratings.argmax(dim=1).numpy(), self.encoding).tolist()

    def act(self, view: View) -> int:
        return self.act_batch(Views([view]))[0]


def report(label: str, network: torch.nn.Module, encoding: Encoding) -> None:
    result = head_to_head(Greedy(network, encoding), "random", deals=1000, seed=2024)
    low, high = result.ci95
    print(f"{label}: {result.margin:+.1f} points a deal against random (95%: {low:+.1f} to {high:+.1f}, 1,000 deals)")
