"""Steps a second of `BatchEnv(device="cuda")`, and the bytes that it writes against the card's bandwidth."""

import argparse
import statistics
import time

import torch

import belote_agents
from belote_env import BatchEnv


def timed(work):
    torch.cuda.synchronize()
    began = time.perf_counter()
    result = work()
    torch.cuda.synchronize()
    return time.perf_counter() - began, result


def bandwidth():
    """Bytes read plus bytes written a second, in a large copy."""
    source = torch.randint(255, (2**31,), dtype=torch.uint8, device="cuda")
    target = torch.empty_like(source)
    return 2 * len(source) / statistics.median(timed(lambda: target.copy_(source))[0] for _ in range(9))


def step_rate(games, steps):
    """Steps a second over recorded random games, once their endings have spread out. Also the bytes in a step."""
    batch, bot = BatchEnv(games, seed=1, device="cuda"), belote_agents.make("random")
    batch.reset()
    for _ in range(400):
        step = batch.step(belote_agents.choose_actions(bot, batch))
    snapshot, recorded = batch.snapshot(), []
    for _ in range(steps):
        recorded.append(belote_agents.choose_actions(bot, batch))
        batch.step(recorded[-1])

    def replay():
        for actions in recorded:
            batch.step(actions)

    times = []
    for _ in range(3):
        batch.restore(snapshot)
        times.append(timed(replay)[0])
    fields = step.observation, step.action_mask, step.to_act, step.reward, step.terminated, step.truncated, step.done
    return games * steps / statistics.median(times), sum(field.nbytes for field in fields) // games


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, nargs="+", default=[2**16, 2**20, 2**22])
    parser.add_argument("--steps", type=int, default=140)
    options = parser.parse_args()
    ceiling = bandwidth()
    print(f"{torch.cuda.get_device_name()}: a copy moves {ceiling / 1e12:.2f} TB/s")
    for games in options.games:
        rate, size = step_rate(games, options.steps)
        print(
            f"{games:>9,} games: {rate / 1e6:7,.0f} M steps/s, {size} bytes returned a step, "
            f"{rate * size / 1e12:.2f} TB/s ({rate * size / ceiling:.0%} of the copy)"
        )


if __name__ == "__main__":
    main()
