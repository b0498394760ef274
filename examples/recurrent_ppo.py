"""Self-play PPO with memory, in one file to copy and change.

One recurrent network plays all four seats of many games, and each seat of each game has a memory of its own. With
--magnet, the update is that of magnetic mirror descent. The network is then saved, and scored on a frozen suite.
"""

import argparse
import copy
import time
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

import belote_agents
import belote_env

GAMES = 512
HORIZON = 32  # Moves of each game between updates. Gradients go no further back through a memory.
MINIBATCH = 64  # Games, each with all its moves in order.
MEMORY = 32
LEARNING_RATE = 4e-3  # It falls to zero over the run, as both entropy bonuses do.
GAE_LAMBDA = 0.6
CLIP = 0.2
CARD_ENTROPY = 0.02
BID_ENTROPY = 0.12  # A beginner fails most of its contracts, and with no bonus would learn only to pass.
MAGNET_DRIFT = 0.02  # The share of the way to the actor that the magnet's weights move with each update.
STEP_PENALTY = 0.05  # With a magnet, the weight of the divergence from the policy that played.
NUM_CARDS = 32  # The actions below this are cards. Then come the pass, and a bid for each suit.
ILLEGAL = -1e4  # A logit. It is finite so that the entropy is too.
TABLE = slice(416, 512)  # The entries of an observation that belong to no suit. The rest come as 4 suits of 8.


class Rollout(NamedTuple):
    """A row for each tick, and in it an entry for each game."""

    observation: Tensor
    state: Tensor  # What the critic sees.
    mask: Tensor
    seat: Tensor
    log_chances: Tensor
    action: Tensor
    value: Tensor  # For the side that moved.
    reward: Tensor  # For side 0.
    done: Tensor


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10.0, help="How long to train.")
    parser.add_argument("--updates", type=int, help="Train for this many updates instead, which a seed repeats.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--magnet", type=float, default=0.0, help="How hard the magnet pulls, such as 0.05.")
    parser.add_argument("--out", type=Path, default=Path("recurrent_ppo.onnx"), help="The policy file to write.")
    parser.add_argument("--suite-deals", type=int, default=1000, help="Score on only the first decks of the suite.")
    options = parser.parse_args()
    if options.out.exists() or options.out.suffix != ".onnx" or not options.out.parent.is_dir():
        parser.error(f"--out must be a new .onnx file in a folder that exists, not {options.out}.")
    if not (options.minutes > 0 and 0 < options.suite_deals <= 1000 and options.magnet >= 0):
        parser.error("--minutes must be above 0, --suite-deals from 1 to 1000, and --magnet at least 0.")
    if options.updates is not None and options.updates < 1:
        parser.error("--updates must be at least 1.")
    if not all(map(find_spec, ["onnx", "onnxruntime", "onnxscript"])):
        parser.error('Saving the policy needs the onnx extra: pip install ".[train,onnx]"')
    return options


def by_suit(seen: Tensor) -> Tensor:
    """Each suit's entries, as `(4, N, entries)`."""
    if is_bytes := seen.dtype == torch.int8:  # Eight of those move as one number, which is much faster.
        seen = seen.view(torch.int64)
    words = seen.unflatten(1, (-1, 4, 1 if is_bytes else 8)).permute(2, 0, 1, 3)
    cards = torch.cat([words[:, :, : TABLE.start // 32], words[:, :, TABLE.stop // 32 :]], 2).flatten(2).contiguous()
    return cards.view(torch.int8).float() if is_bytes else cards


class Suits(nn.Module):
    """Units for each suit, and for the whole position. Suit 0 is trumps, and the other three share their weights."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.table = nn.Linear(TABLE.stop - TABLE.start, width)
        self.trump, self.plain = (nn.Linear((inputs - self.table.in_features) // 4, width) for _ in range(2))
        self.whole = nn.Sequential(nn.Linear(2 * width, 2 * width), nn.LayerNorm(2 * width), nn.ReLU())

    def forward(self, seen: Tensor) -> tuple[Tensor, Tensor]:
        cards, table = by_suit(seen), seen[:, TABLE].float()
        suits = (torch.cat([self.trump(cards[:1]), self.plain(cards[1:])]) + self.table(table)).relu_()
        return suits, self.whole(torch.cat([suits[0], suits[1:].sum(0)], 1))


class Actor(nn.Module):
    def __init__(self, inputs: int, width: int = 64) -> None:
        super().__init__()
        self.look, self.cell = Suits(inputs, width), nn.GRUCell(2 * width, MEMORY)
        self.own, self.shared = nn.Linear(width, width), nn.Linear(2 * width + MEMORY, width)
        self.head = nn.Linear(width, 9)  # A suit's eight cards, and its bid.
        nn.init.orthogonal_(self.head.weight, 0.01)  # So that every action starts out about as likely.

    def logits(self, suits: Tensor, whole: Tensor, memory: Tensor) -> Tensor:
        scores = self.head((self.own(suits) + self.shared(torch.cat([whole, memory], 1))).relu()).transpose(0, 1)
        return torch.cat([scores[..., :8].flatten(1), torch.zeros_like(whole[:, :1]), scores[..., 8]], 1)

    def forward(self, observations: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """One turn of one seat in each game, which is the form that `save_policy` takes."""
        suits, whole = self.look(observations)
        memory = self.cell(whole, memory)
        return self.logits(suits, whole, memory), memory


class Critic(Suits):
    """Sees every hand, so it needs no memory. It is used only in training."""

    def __init__(self, inputs: int, width: int = 32) -> None:
        super().__init__(inputs, width)
        self.head = nn.Sequential(nn.Linear(2 * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, 1))

    def forward(self, states: Tensor) -> Tensor:
        return self.head(super().forward(states.flatten(0, -2))[1]).view(states.shape[:-1])


def remember(memories: Tensor, seat: Tensor, memory: Tensor, done: Tensor) -> Tensor:
    """`memories` is by game and seat. Only the mover's changes, and a game that has ended forgets all four."""
    return memories.index_put((torch.arange(len(seat)), seat), memory) * ~done[:, None, None]


@torch.no_grad()
def play(
    env: belote_env.BatchEnv, step: belote_env.Step, actor: Actor, critic: nn.Module, memories: Tensor
) -> tuple[Rollout, belote_env.Step, Tensor]:
    """Move every game on by `HORIZON` moves. The actor sees forced moves too, as it will when it is saved."""
    ticks = []
    for _ in range(HORIZON):
        observation, state, seat = map(torch.from_numpy, (step.observation, env.state(), step.to_act))
        mask = torch.from_numpy(step.action_mask).bool()
        logits, memory = actor(observation, memories[torch.arange(len(seat)), seat])
        log_chances = logits.masked_fill(~mask, ILLEGAL).log_softmax(-1)
        action = (log_chances - torch.rand_like(logits).clamp(min=1e-10).log().neg().log()).argmax(-1)  # Gumbel.
        step = env.step(action.numpy())
        reward, done = torch.from_numpy(step.reward[:, 0]), torch.from_numpy(step.done)
        memories = remember(memories, seat, memory, done)
        ticks.append((observation, state, mask, seat, log_chances, action, critic(state), reward, done))
    return Rollout(*map(torch.stack, zip(*ticks, strict=True))), step, memories


def replay(actor: Actor, rollout: Rollout, memories: Tensor) -> tuple[Tensor, Tensor]:
    """The log-chances at every tick, and the last memories. Only the recurrent cell has to go tick by tick."""
    suits, whole = actor.look(rollout.observation.flatten(0, 1))
    games, ticks = torch.arange(len(memories)), []
    for seen, seat, done in zip(whole.split(len(games)), rollout.seat, rollout.done, strict=True):
        ticks.append(actor.cell(seen, memories[games, seat]))
        memories = remember(memories, seat, ticks[-1], done)
    logits = actor.logits(suits, whole, torch.cat(ticks)).view_as(rollout.mask)
    return logits.masked_fill(~rollout.mask, ILLEGAL).log_softmax(-1), memories


def advantages(rollout: Rollout, next_value: Tensor) -> Tensor:
    """GAE with no discount, for the side that moved. The sum runs from side 0's point of view, like `next_value`."""
    sign = 1.0 - 2.0 * (rollout.seat % 2)
    value, advantage, next_advantage = rollout.value * sign, torch.zeros_like(sign), torch.zeros_like(next_value)
    for tick in reversed(range(len(sign))):
        ahead = torch.where(rollout.done[tick], 0.0, next_value + GAE_LAMBDA * next_advantage)
        advantage[tick] = rollout.reward[tick] + ahead - value[tick]
        next_value, next_advantage = value[tick], advantage[tick]
    return advantage * sign


def divergence(log_chances: Tensor, others: Tensor) -> Tensor:
    return (log_chances.softmax(-1) * (log_chances - others)).sum(-1)


def clipped_gain(log_chances: Tensor, moves: Rollout, advantage: Tensor) -> Tensor:
    ratio = (log_chances - moves.log_chances).gather(2, moves.action[..., None])[..., 0].exp()
    return torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)


def margin_over_basic(actor: Actor, encoding: belote_env.Encoding) -> str:
    """Self-play's own reward is always zero on average, so progress shows only against a fixed opponent."""

    def turn(observations, _masks, memory):
        return actor(torch.from_numpy(observations), torch.from_numpy(memory))

    agent = belote_agents.from_function(turn, encoding, memory=torch.zeros(MEMORY))
    result = belote_agents.head_to_head(agent, "basic-v1", deals=1000, seed=0)
    return f"{result.margin:+.1f} ± {result.ci95[1] - result.margin:.1f} over basic on {result.deals} decks"


def main() -> None:
    options = parse_options()
    torch.manual_seed(options.seed)
    torch.set_flush_denormal(True)  # A dead unit's statistics in Adam become so small that a CPU crawls over them.
    env = belote_env.BatchEnv(GAMES, seed=options.seed, reward="trick", encoding="per_suit", suit_order="sorted")
    step, actor, critic = env.reset(), Actor(env.encoding.size), Critic(env.encoding.state_size)
    optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], betas=(0.9, 0.99), fused=True)
    magnet = copy.deepcopy(actor).requires_grad_(False)
    memories = magnet_memories = torch.zeros(GAMES, 4, MEMORY)

    began, update, progress = time.monotonic(), 0, 0.0
    while progress < 1:
        first_memories = memories
        rollout, step, memories = play(env, step, actor, critic, memories)
        last_value = critic(torch.from_numpy(env.state())).detach() * (1 - 2 * torch.from_numpy(step.to_act % 2))
        advantage, has_choice = advantages(rollout, last_value), rollout.mask.sum(-1) > 1
        target, advantage = rollout.value + advantage, advantage / advantage[has_choice].std()
        bonus = (1 - progress) * torch.where(rollout.action < NUM_CARDS, CARD_ENTROPY, BID_ENTROPY)
        if options.magnet:
            magnet_log_chances, magnet_memories = replay(magnet, rollout, magnet_memories)

        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - progress)
        for games in torch.randperm(GAMES).split(MINIBATCH):  # One pass, since new games cost less than a second.
            moves = Rollout(*(each.index_select(1, games) for each in rollout))
            log_chances, _ = replay(actor, moves, first_memories[games])
            entropy = -(log_chances.softmax(-1) * log_chances).sum(-1)
            gain = clipped_gain(log_chances, moves, advantage[:, games]) + bonus[:, games] * entropy
            if options.magnet:  # Stay near the magnet, and near the policy that played.
                gain -= options.magnet * divergence(log_chances, magnet_log_chances[:, games])
                gain -= STEP_PENALTY * divergence(log_chances, moves.log_chances)
            value_loss = (critic(moves.state) - target[:, games]).square().mean()
            optimizer.zero_grad()
            (value_loss - gain[has_choice[:, games]].mean()).backward()
            for part in (actor, critic):
                nn.utils.clip_grad_norm_(part.parameters(), 0.5)
            optimizer.step()
        for old, new in zip(magnet.parameters(), actor.parameters(), strict=True):
            old.lerp_(new.detach(), MAGNET_DRIFT)

        update, before = update + 1, progress
        progress = update / options.updates if options.updates else (time.monotonic() - began) / (60 * options.minutes)
        if int(5 * progress) > int(5 * before):
            print(f"{update * HORIZON * GAMES:,} moves: {margin_over_basic(actor, env.encoding)}", flush=True)

    # It learned on single deals, so in a match too its memory starts afresh with each one.
    first = torch.zeros(MEMORY)
    belote_agents.save_policy(actor, options.out, env.encoding, output="logits", memory=first, memory_lasts="deal")
    print(belote_agents.run_suite(options.out, deals=options.suite_deals))


if __name__ == "__main__":
    main()
