"""Policy iteration for Belote in one file, to copy and change.

One network plays all four seats of many games. At each decision, every legal action is played out to the end of the
deal, and the network learns what each was worth. The actions of one deal share the luck of its cards, so their
differences teach far more than the one reward that PPO would get. At the end the network is saved and scored.
"""

import argparse
import time
from importlib.util import find_spec
from pathlib import Path

import torch
from torch import Tensor, nn

import belote_agents
import belote_env

GAMES = 4096  # An update takes one move of each. Nearly half of the moves are forced, and teach nothing.
SUIT_UNITS, TRUNK_UNITS, HEAD_UNITS = 64, 192, 64
LEARNING_RATE = 0.006  # It falls to zero over the run.
WEIGHT_DECAY = 0.1
POINTS_PER_LOGIT = 2.0  # The network's outputs are logits. `expert:policy=FILE` takes them to be on this scale too.
POINTS_OF_INTEREST = 20.0  # The exact value of an action that is this far behind the best never changes a choice.
TEMPERATURE = 0.5
BLUR = 2.0
BID_WEIGHT = 0.3  # A bid's value swings by hundreds of points, and would drown the cards' in the loss.
TAUGHT_SHARE = 0.25  # Of the run, with --teacher.
LOGIT_SCALE = 3.0  # Logits span tens of units, which small weights would take long to reach.
PASS = 32  # The actions below it are cards, and the four above it take with each suit as trumps.
ILLEGAL = -1e4  # A logit.


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=5.0, help="How long to train.")
    parser.add_argument("--updates", type=int, help="Train for this many updates instead, which a seed repeats.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("policy_iteration.onnx"), help="The policy file to write.")
    parser.add_argument("--suite-deals", type=int, default=1000, help="Score on only the first decks of the suite.")
    parser.add_argument("--play-outs", default="heuristic", help="Who finishes the deals: a spec, or self.")
    parser.add_argument("--teacher", help="Start by copying this spec's probabilities, such as those of pretrained.")
    options = parser.parse_args()
    if options.out.exists() or options.out.suffix != ".onnx" or not options.out.parent.is_dir():
        parser.error(f"--out must be a new .onnx file in a folder that exists, not {options.out}.")
    if not (options.minutes > 0 and 0 < options.suite_deals <= 1000):
        parser.error("--minutes must be above 0, and --suite-deals from 1 to 1000.")
    if options.updates is not None and options.updates < 1:
        parser.error("--updates must be at least 1.")
    if not all(map(find_spec, ["onnx", "onnxruntime", "onnxscript"])):
        parser.error('Saving the policy needs the onnx extra: pip install ".[train,onnx]"')
    return options


class Network(nn.Module):
    """The three suits that are not trumps share their weights, so what it learns about one holds for all."""

    def __init__(self, encoding: belote_env.Encoding) -> None:
        super().__init__()
        # In this encoding, every 32 entries have eight for each suit, apart from one stretch about the whole table.
        entries = torch.arange(encoding.size)
        parts = belote_env.split_observation(entries)
        self.table = slice(int(parts["points"].min()), int(parts["led"].min()))
        by_suit, table = 8 * (encoding.size - len(entries[self.table])) // 32, len(entries[self.table])
        self.trump, self.plain = nn.Linear(by_suit + table, SUIT_UNITS), nn.Linear(by_suit, SUIT_UNITS)
        self.context = nn.Linear(SUIT_UNITS + table, SUIT_UNITS)
        self.trunk, self.deeper = nn.Linear(3 * SUIT_UNITS + table, TRUNK_UNITS), nn.Linear(TRUNK_UNITS, TRUNK_UNITS)
        self.own, self.shared = nn.Linear(SUIT_UNITS, HEAD_UNITS), nn.Linear(TRUNK_UNITS, 2 * HEAD_UNITS)
        # Eight cards and a take for each suit, and the pass.
        self.trump_head, self.plain_head = nn.Linear(TRUNK_UNITS, 10), nn.Linear(HEAD_UNITS, 9)
        nn.init.zeros_(self.trump_head.weight)
        nn.init.zeros_(self.plain_head.weight)

    def forward(self, observations: Tensor) -> Tensor:
        table = observations[:, self.table].float()
        others = torch.cat([observations[:, : self.table.start], observations[:, self.table.stop :]], 1)
        suits = others.unflatten(1, (-1, 4, 8)).permute(2, 0, 1, 3).flatten(2).float()  # By suit, then by game.
        trump = self.trump(torch.cat([suits[0], table], 1)).relu()
        plain = (self.plain(suits[1:]) + self.context(torch.cat([trump, table], 1))).relu()
        led = (plain * suits[1:, :, -8, None]).sum(0)  # The first of a suit's flags says that it was led.
        trunk = self.trunk(torch.cat([trump, plain.sum(0), led, table], 1)).relu()
        trunk = trunk + self.deeper(trunk).relu()
        shift, gate = self.shared(trunk).chunk(2, 1)
        first, rest = self.trump_head(trunk), self.plain_head((self.own(plain) + shift).relu() * gate).transpose(0, 1)
        return LOGIT_SCALE * torch.cat([first[:, :8], rest[..., :8].flatten(1), first[:, 8:], rest[..., 8]], 1)


class Muon(torch.optim.Optimizer):
    """Steps equally far in every direction of a matrix's momentum. PyTorch's own is slow on a CPU without bfloat16."""

    @torch.no_grad()
    def step(self) -> None:
        rate = self.param_groups[0]["lr"]
        for weight in self.param_groups[0]["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight)).lerp_(weight.grad, 0.1)
            direction = nn.functional.normalize(weight.grad.lerp(momentum, 0.9), dim=(0, 1))
            for _ in range(5):  # Newton-Schulz steps, which bring each singular value near 1.
                gram = direction @ direction.T
                direction = 3.4445 * direction + (2.0315 * gram @ gram - 4.775 * gram) @ direction
            weight.mul_(1 - WEIGHT_DECAY * rate).sub_(direction, alpha=0.2 * max(weight.shape) ** 0.5 * rate)


def value_loss(logits: Tensor, values: Tensor) -> Tensor:
    """Regress the logits on the actions' values, apart from what all the actions of a deal have in common."""
    weight = (logits.detach() * POINTS_PER_LOGIT / POINTS_OF_INTEREST).softmax(-1)
    error = (POINTS_PER_LOGIT * logits - values).nan_to_num(0.0)  # An illegal action's value is NaN.
    error = error - (weight * error).sum(-1, keepdim=True)
    importance = torch.where(values[:, PASS].isnan(), 1.0, BID_WEIGHT)
    return (importance * (weight * error.square()).sum(-1)).mean() / POINTS_OF_INTEREST**2


def margin_over_basic(agent: belote_agents.Agent) -> str:
    result = belote_agents.head_to_head(agent, "basic-v1", deals=1000, seed=0)
    return f"{result.margin:+.1f} ± {result.ci95[1] - result.margin:.1f} over basic on {result.deals} decks"


def main() -> None:
    options = parse_options()
    torch.manual_seed(options.seed)
    torch.set_flush_denormal(True)  # A CPU crawls over very small numbers.
    # Sorting the suits spares the network from learning each position once for every order of them.
    env = belote_env.BatchEnv(
        GAMES, seed=options.seed, encoding="per_suit", suit_order="sorted", threads=torch.get_num_threads()
    )
    network = Network(env.encoding)
    agent = belote_agents.from_function(
        torch.no_grad()(lambda observations, _masks: network(torch.from_numpy(observations))), env.encoding
    )
    players = agent if options.play_outs == "self" else belote_agents.make(options.play_outs)
    teacher = options.teacher and belote_agents.make(options.teacher)
    matrices = [each for name, each in network.named_parameters() if each.ndim == 2 and "head" not in name]
    others = [each for name, each in network.named_parameters() if each.ndim == 1 or "head" in name]
    muon, adam = Muon(matrices, {}), torch.optim.Adam(others, betas=(0.9, 0.99))

    # Games that began together would all bid, and then all play the last trick, in the same update.
    env.reset()
    opener, moments = belote_agents.make("heuristic"), []
    for moment in range(32):
        moments.append(env.snapshot()[moment::32])
        env.step(belote_agents.choose_actions(opener, env))
    step = env.reset(positions=belote_env.Snapshot.concatenate(moments))

    began, update, progress, decisions = time.monotonic(), 0, 0.0, 0
    while progress < 1:
        has_choice = step.action_mask.sum(axis=1) > 1
        mask = torch.from_numpy(step.action_mask[has_choice]).bool()
        logits = network(torch.from_numpy(step.observation[has_choice])).masked_fill(~mask, ILLEGAL)
        if teacher and progress < TAUGHT_SHARE:
            chances = torch.from_numpy(belote_agents.action_probabilities(teacher, env)[has_choice])
            loss = nn.functional.cross_entropy(logits, chances)
        else:
            # These come from the true deal. That is no leak, since the network sees only its own seat's cards.
            tried = step.action_mask * has_choice[:, None]
            values = belote_agents.action_values(players, env, actions=tried, blur=BLUR)
            loss = value_loss(logits, torch.from_numpy(values[has_choice]))

        rate = LEARNING_RATE * (1 - progress) * min(1, (update + 1) / 20)
        muon.param_groups[0]["lr"], adam.param_groups[0]["lr"] = rate, rate
        network.zero_grad()
        loss.backward()
        muon.step()
        adam.step()

        actions = step.action_mask.argmax(axis=1)
        actions[has_choice] = torch.multinomial((logits.detach() / TEMPERATURE).softmax(-1), 1)[:, 0].numpy()
        step = env.step(actions)

        update, before, decisions = update + 1, progress, decisions + len(mask)
        progress = update / options.updates if options.updates else (time.monotonic() - began) / (60 * options.minutes)
        if int(5 * progress) > int(5 * before):
            print(f"{decisions:,} decisions: loss {loss.item():.3f}, {margin_over_basic(agent)}", flush=True)

    belote_agents.save_policy(network, options.out, env.encoding, output="logits")
    print(belote_agents.run_suite(options.out, deals=options.suite_deals))


if __name__ == "__main__":
    main()
