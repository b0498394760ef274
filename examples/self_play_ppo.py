"""Self-play PPO for Belote in one file, to copy and change.

One network plays all four seats of many games at once. A critic that sees every hand, and is needed only in training,
estimates who is ahead. At the end the network is saved as a policy file and scored on a frozen suite.
"""

import argparse
import time
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

import belote_agents
import belote_env

GAMES = 1024
HORIZON = 32  # Moves of each game between updates. A deal has about 35.
MINIBATCH = 2048
LEARNING_RATE = 3e-3  # It falls to zero over the run, as both entropy bonuses do.
GAE_LAMBDA = 0.6
CLIP = 0.2
CARD_ENTROPY = 0.04
# A beginner fails most of its contracts. With no bonus it would learn to pass, and never again to play a card.
BID_ENTROPY = 0.15
NUM_CARDS = 32  # The actions below this are cards, and the others are bids.
ILLEGAL = -1e4  # A logit. It is finite so that the entropy is too.


class Rollout(NamedTuple):
    """A row for each tick, and in it an entry for each game."""

    observation: Tensor
    state: Tensor  # What the critic sees.
    mask: Tensor
    action: Tensor
    log_chance: Tensor
    sign: Tensor  # +1 where side 0 moved, and -1 where side 1 did.
    value: Tensor  # For the side that moved.
    reward: Tensor  # For side 0.
    done: Tensor


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=9.0, help="How long to train.")
    parser.add_argument("--updates", type=int, help="Train for this many updates instead, which a seed repeats.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("self_play_ppo.onnx"), help="The policy file to write.")
    parser.add_argument("--suite-deals", type=int, default=1000, help="Score on only the first decks of the suite.")
    options = parser.parse_args()
    if options.out.exists() or options.out.suffix != ".onnx" or not options.out.parent.is_dir():
        parser.error(f"--out must be a new .onnx file in a folder that exists, not {options.out}.")
    if options.minutes <= 0 or not 0 < options.suite_deals <= 1000:
        parser.error("--minutes must be above 0, and --suite-deals from 1 to 1000.")
    if not all(map(find_spec, ["onnx", "onnxruntime"])):
        parser.error('Saving the policy needs the onnx extra: pip install ".[train,onnx]"')
    return options


def network(inputs: int, hidden: list[int], outputs: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for width in hidden:
        layers += [nn.Linear(inputs, width), nn.LayerNorm(width), nn.ReLU()]
        inputs = width
    head = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(head.weight, 0.01)  # So that every action starts out about as likely.
    nn.init.zeros_(head.bias)
    return nn.Sequential(*layers, head)


def log_chances(actor: nn.Module, observation: Tensor, mask: Tensor) -> Tensor:
    return actor(observation.float()).masked_fill(~mask, ILLEGAL).log_softmax(-1)


def sign_of_mover(step: belote_env.Step) -> Tensor:
    return 1.0 - 2.0 * (torch.from_numpy(step.to_act) % 2)


@torch.no_grad()
def play(
    env: belote_env.BatchEnv, step: belote_env.Step, actor: nn.Module, critic: nn.Module
) -> tuple[Rollout, belote_env.Step]:
    """Move every game on by `HORIZON` moves. A deal that ends is followed by the next."""
    ticks = []
    for _ in range(HORIZON):
        observation, state = torch.from_numpy(step.observation), torch.from_numpy(env.state())
        mask, sign = torch.from_numpy(step.action_mask).bool(), sign_of_mover(step)
        log_chance = log_chances(actor, observation, mask)
        action = (log_chance - torch.rand_like(log_chance).clamp(min=1e-10).log().neg().log()).argmax(-1)  # Gumbel.
        step = env.step(action.numpy())
        chosen, value = log_chance.gather(1, action[:, None])[:, 0], critic(state.float())[:, 0]
        reward, done = torch.from_numpy(step.reward[:, 0]), torch.from_numpy(step.done)
        ticks.append((observation, state, mask, action, chosen, sign, value, reward, done))
    return Rollout(*map(torch.stack, zip(*ticks, strict=True))), step


def advantages(rollout: Rollout, last_value: Tensor) -> Tensor:
    """GAE with no discount, for the side that moved.

    The sides take turns within one game, and one's gain is the other's loss. So the sum runs from side 0's point of
    view, which is also that of `last_value`, and changes sign wherever side 1 moved.
    """
    value, advantage = rollout.value * rollout.sign, torch.zeros_like(rollout.value)
    next_value, next_advantage = last_value, torch.zeros_like(last_value)
    for tick in reversed(range(HORIZON)):
        ahead = torch.where(rollout.done[tick], 0.0, next_value + GAE_LAMBDA * next_advantage)
        advantage[tick] = rollout.reward[tick] + ahead - value[tick]
        next_value, next_advantage = value[tick], advantage[tick]
    return advantage * rollout.sign


def learn(
    rollout: Rollout, advantage: Tensor, actor: nn.Module, critic: nn.Module, optimizer: torch.optim.Adam, left: float
) -> tuple[float, float]:
    """One pass over the rollout, since new games cost less than a second one. `left` falls from 1 to 0 over the run."""
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * left
    moves, advantage = Rollout(*(each.flatten(0, 1) for each in rollout)), advantage.flatten()
    target, has_choice = moves.value + advantage, moves.mask.sum(-1) > 1
    advantage = advantage / advantage[has_choice].std()
    bonus = left * torch.where(moves.action < NUM_CARDS, CARD_ENTROPY, BID_ENTROPY)
    for rows in torch.randperm(len(advantage)).split(MINIBATCH):
        value_loss = (critic(moves.state[rows].float())[:, 0] - target[rows]).square().mean()

        rows = rows[has_choice[rows]]  # A forced move teaches the actor nothing.
        log_chance = log_chances(actor, moves.observation[rows], moves.mask[rows])
        ratio = (log_chance.gather(1, moves.action[rows, None])[:, 0] - moves.log_chance[rows]).exp()
        gain = torch.minimum(ratio * advantage[rows], ratio.clamp(1 - CLIP, 1 + CLIP) * advantage[rows])
        entropy = -(log_chance.softmax(-1) * log_chance).sum(-1)

        optimizer.zero_grad()
        (value_loss - (gain + bonus[rows] * entropy).mean()).backward()
        for part in (actor, critic):
            nn.utils.clip_grad_norm_(part.parameters(), 0.5)
        optimizer.step()
    return value_loss.item(), entropy.mean().item()


def margin_over_basic(actor: nn.Module, encoding: belote_env.Encoding) -> str:
    """Self-play's own reward is always zero on average, so progress shows only against a fixed opponent."""
    agent = belote_agents.from_function(lambda observations, _masks: actor(torch.from_numpy(observations)), encoding)
    result = belote_agents.head_to_head(agent, "basic-v1", deals=1000, seed=0)
    return f"{result.margin:+.1f} ± {result.ci95[1] - result.margin:.1f} over basic on {result.deals} decks"


def main() -> None:
    options = parse_options()
    torch.manual_seed(options.seed)
    torch.set_flush_denormal(True)  # A dead unit's statistics in Adam become so small that a CPU crawls over them.
    # Sorting the suits spares the network from learning each position once for every order of them.
    env = belote_env.BatchEnv(GAMES, seed=options.seed, reward="trick", encoding="per_suit", suit_order="sorted")
    step = env.reset()
    actor = network(env.encoding.size, [256, 128], env.encoding.num_actions)
    critic = network(env.state().shape[1], [128, 128], 1)
    optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], betas=(0.9, 0.99), fused=True)

    began, update, progress = time.monotonic(), 0, 0.0
    while progress < 1:
        rollout, step = play(env, step, actor, critic)
        with torch.no_grad():
            last_value = critic(torch.from_numpy(env.state()).float())[:, 0] * sign_of_mover(step)
        value_loss, entropy = learn(rollout, advantages(rollout, last_value), actor, critic, optimizer, 1 - progress)

        update, before = update + 1, progress
        progress = update / options.updates if options.updates else (time.monotonic() - began) / (60 * options.minutes)
        if int(10 * progress) > int(10 * before):
            losses = f"value loss {value_loss:.3f}, entropy {entropy:.2f}"
            print(f"{update * HORIZON * GAMES:,} moves: {losses}, {margin_over_basic(actor, env.encoding)}", flush=True)

    belote_agents.save_policy(actor, options.out, env.encoding, output="logits")
    print(belote_agents.run_suite(options.out, deals=options.suite_deals))


if __name__ == "__main__":
    main()
