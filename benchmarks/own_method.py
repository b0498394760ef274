"""What the calls of docs/own-method.md cost, on one core, with games at every point of a deal."""

import argparse
import time

import numpy as np
import torch

import belote_agents
import belote_env
from belote_agents.baselines.kernels import BASELINES
from belote_agents.table.kernels import baseline_code
from belote_agents.values.kernels import value_with_baselines
from belote_env.encoding.raw import layout_of
from belote_env.engine.utility import MARGIN
from belote_env.envs.batch import raw_games

WORLDS = 32


def best_seconds(work, repeats=7):
    work()
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def mixed_batch(games, rules):
    batch, player, moments = belote_env.BatchEnv(games, 1, rules), belote_agents.make("heuristic"), []
    batch.reset()
    for moment in range(32):
        moments.append(batch.snapshot()[moment::32])
        batch.step(belote_agents.choose_actions(player, batch))
    batch.reset(positions=belote_env.Snapshot.concatenate(moments))
    return batch, player


def step_seconds(batch, player):
    start, actions = batch.snapshot(), []
    for _ in range(40):
        actions.append(belote_agents.choose_actions(player, batch))
        batch.step(actions[-1])
    seconds = best_seconds(lambda: (batch.restore(start), [batch.step(each).done for each in actions])) / len(actions)
    batch.restore(start)
    return seconds


def kernel_seconds(batch):
    """The learner's play-outs with nothing around them."""
    states, values = raw_games(batch)[1], np.empty((batch.num_games, batch.num_actions), np.float32)
    seatings = np.full((batch.num_games, 4, 2), baseline_code(BASELINES.index("heuristic")), np.int32)
    arguments = states, seatings, MARGIN, 0, layout_of(batch.encoding), states.copy(), values
    return best_seconds(lambda: value_with_baselines(0, batch.num_games, *arguments))


def share_in_model(batch, hidden):
    layers, inside = [], [0.0]
    for inputs, outputs in zip([batch.encoding.size, *hidden], [*hidden, batch.num_actions], strict=True):
        layers += [torch.nn.Linear(inputs, outputs), torch.nn.ReLU()]
    model = torch.nn.Sequential(*layers[:-1]).requires_grad_(False)

    def scores(observations, _masks):
        began = time.process_time()
        logits = model(torch.from_numpy(observations))
        inside[0] += time.process_time() - began
        return logits

    agent = belote_agents.from_function(scores, batch.encoding)
    belote_agents.action_values(agent, batch)
    inside[0], began = 0.0, time.process_time()
    belote_agents.action_values(agent, batch)
    return (seconds := time.process_time() - began), inside[0] / seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", default="standard")
    parser.add_argument("--games", type=int, default=4096)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    batch, player = mixed_batch(options.games, options.rules)

    def show(name, seconds, remark=""):
        print(f"{name:<52} {1e6 * seconds / batch.num_games:9.2f} µs a game  {remark}", flush=True)

    show("step", step := step_seconds(batch, player))
    seconds = best_seconds(lambda: belote_agents.sample_worlds(batch, WORLDS))
    show(f"sample_worlds, {WORLDS}", seconds, f"a world costs {seconds / WORLDS / step:.1f} steps")
    seconds = best_seconds(lambda: belote_agents.action_values("heuristic", batch))
    show("action_values, heuristic", seconds, f"{kernel_seconds(batch) / seconds:.0%} of the kernel's speed")
    for hidden in ([128, 64], [256, 256]):
        seconds, share = share_in_model(batch, hidden)
        show(f"action_values, an MLP of {hidden}", seconds, f"{share:.0%} of it in the MLP")
    for name, work in {
        "action_values, pretrained": lambda: belote_agents.action_values("pretrained", batch),
        "action_probabilities, pretrained": lambda: belote_agents.action_probabilities("pretrained", batch),
        "card_probabilities, pretrained": lambda: belote_agents.card_probabilities(batch, "pretrained"),
        f"sample_worlds, {WORLDS} by pretrained": lambda: belote_agents.sample_worlds(batch, WORLDS, "pretrained"),
    }.items():
        show(name, best_seconds(work, 1))


if __name__ == "__main__":
    main()
