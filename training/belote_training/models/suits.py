"""The `suits` network in PyTorch. `belote_agents.networks.suits` computes the same function in NumPy."""

import torch
from torch import Tensor, nn

from belote_agents.networks.suits import IS_LED, LOGIT_SCALE, PLAYED_WORDS, STRONGER, suit_layers, suit_plan
from belote_env import Encoding


class SuitNetwork(nn.Module):
    stronger: Tensor
    suit_words: Tensor
    table_words: Tensor
    actions: Tensor

    def __init__(self, encoding: Encoding, hidden: tuple[int, ...]) -> None:
        super().__init__()
        plan = suit_plan(encoding)
        self._residuals, self._width, self._trumpless = len(hidden) - 3, 16 + plan.suit_bids, plan.trumpless
        for name, widths in suit_layers(encoding, hidden).items():
            layer = nn.Linear(*widths)
            self.add_module(name, near_zero(layer) if name.endswith(("_actions", "_holders")) else layer)
        self.register_buffer("stronger", torch.from_numpy(STRONGER), persistent=False)
        for name in ("suit_words", "table_words", "actions"):
            self.register_buffer(name, torch.from_numpy(getattr(plan, name)), persistent=False)

    def _linear(self, layer: str, *inputs: Tensor) -> Tensor:
        outputs: Tensor = self.get_submodule(layer)(torch.cat(inputs, -1) if len(inputs) > 1 else inputs[0])
        return outputs

    def _by_suit(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Each suit's inputs, and those that belong to no suit."""
        is_bytes = observations.dtype == torch.int8  # Eight of those move as one number, which is much faster.
        words = observations.view(torch.int64)[..., None] if is_bytes else torch.unflatten(observations, 1, (-1, 8))
        words = torch.unflatten(words, 1, (-1, 4))
        table = words.index_select(1, self.table_words).flatten(1)
        suits = words.index_select(1, self.suit_words).permute(2, 0, 1, 3).contiguous().flatten(2)
        return (suits.view(torch.int8).float(), table.view(torch.int8).float()) if is_bytes else (suits, table)

    def _units(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The trunk's units, and each plain suit's."""
        suits, table = self._by_suit(observations)
        trump = self._linear("trump", suits[0], table).relu_()
        plain = (self._linear("plain", suits[1:]) + self._linear("context", trump, table)).relu_()
        led = (plain * suits[1:, :, IS_LED, None]).sum(0)
        trunk = self._linear("trunk", trump, plain.sum(0), led, table).relu_()
        for number in range(self._residuals):
            trunk = trunk + self._linear(f"residual{number}", trunk).relu_()
        shift, gate = self._linear("shared", trunk).chunk(2, -1)
        return trunk, (self._linear("own", plain) + shift).relu_() * gate

    def _places(self, observations: Tensor) -> Tensor:
        live = (1 - torch.unflatten(observations, 1, (-1, 4, 8))[:, PLAYED_WORDS].sum(1).transpose(0, 1)).float()
        places = live @ self.stronger
        if (at := self._trumpless) is not None:
            places = torch.where(observations[:, at, None] != 0, live @ self.stronger[1], places)
            places = torch.where(observations[:, at + 1, None] != 0, live @ self.stronger[0], places)
        return places.long()

    def _logits(self, observations: Tensor, trunk: Tensor, plain: Tensor) -> Tensor:
        trump = self._linear("trump_actions", trunk)
        outputs = torch.cat([trump[None, :, : self._width], self._linear("plain_actions", plain)])
        cards = outputs[..., :8] + outputs[..., 8:16].gather(2, self._places(observations))
        cards, bids = (by_suit.transpose(0, 1).flatten(1) for by_suit in (cards, outputs[..., 16:]))
        return LOGIT_SCALE * torch.cat([cards, trump[:, self._width :], bids], 1).index_select(1, self.actions)

    def forward(self, observations: Tensor, with_holders: bool = False) -> Tensor:
        """The actions' logits. `with_holders` adds 3 × 32 more, for the seat that holds each card."""
        trunk, plain = self._units(observations)
        logits = self._logits(observations, trunk, plain)
        if not with_holders:
            return logits
        holders = torch.cat([self._linear("trump_holders", trunk)[None], self._linear("plain_holders", plain)])
        return torch.cat([logits, torch.unflatten(holders, 2, (3, 8)).permute(1, 2, 0, 3).flatten(1)], 1)


def near_zero(head: nn.Linear) -> nn.Linear:
    """Start from a uniform policy and a zero value."""
    with torch.no_grad():
        head.weight *= 0.01
        head.bias.zero_()
    return head
