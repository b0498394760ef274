"""How long the guests of a study wait, when all of them play at once on loopback.

    python benchmarks/guests.py --guests 20 --think 1

It starts `belote-env study`, and each guest calls it as the page does. The guests share the machine with the server.
"""

import argparse
import asyncio
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict

import aiohttp
import numpy as np

FIRST, SAVED, ANSWERED = "The first turn, on a cold server", "A move is saved", "The bots have answered it"


async def call(session, method, address, waits, **request):
    while True:
        async with session.request(method, address, **request) as reply:
            if reply.status != 429:
                reply.raise_for_status()
                return await reply.json() if reply.status == 200 else None
        waits["Refused as too frequent"].append(1.0)
        await asyncio.sleep(1)


async def play(link, think, generator, waits):
    async with aiohttp.ClientSession() as session:
        began, kind, mark, frame = time.perf_counter(), FIRST, "", None
        while True:
            news = await call(session, "GET", f"{link}news?after={mark}", waits)
            if news["heldUp"]:
                raise RuntimeError("A game is held up.")
            mark, frame = news["mark"], [frame, *news["frames"]][-1]
            if not (frame and (frame["legal"] or news["over"])):
                continue
            waits[kind].append(time.perf_counter() - began)
            if news["over"]:
                return
            await asyncio.sleep(seconds := generator.uniform(0, 2 * think))
            action = frame["legal"][0] if frame["scene"]["trump"] is None else generator.choice(frame["legal"])
            began, kind = time.perf_counter(), ANSWERED
            move = {"match": news["match"], "at": frame["at"], "action": action, "seconds": seconds}
            await call(session, "POST", f"{link}move", waits, json=move)
            waits[SAVED].append(time.perf_counter() - began)


async def play_all(links, think):
    waits = defaultdict(list)
    await asyncio.gather(*(play(link, think, random.Random(guest), waits) for guest, link in enumerate(links)))
    return waits


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--guests", type=int, default=20)
    parser.add_argument("--decks", type=int, default=4)
    parser.add_argument("--think", type=float, default=1.0, help="a guest's mean seconds for a move")
    parser.add_argument("--agent", default="pretrained")
    parser.add_argument("--rules", default="standard")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        flags = {"out": folder, "seed": 1, "opponents": options.agent, "partner": options.agent}
        flags |= {name: getattr(options, name) for name in ("guests", "decks", "rules")}
        command = [sys.executable, "-m", "belote_app", "study", *(f"--{name}={value}" for name, value in flags.items())]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                links = [server.stdout.readline().split()[-1] for _ in range(options.guests)]
                began = time.perf_counter()
                waits = asyncio.run(play_all(links, options.think))
                seconds = time.perf_counter() - began
            finally:
                server.terminate()
    print(f"{options.guests} guests against {options.agent} made {len(waits[SAVED]) / seconds:.0f} moves a second.")
    print("| Wait | Count | Median, ms | 95% | 99% | Longest |\n|---|--:|--:|--:|--:|--:|")
    for kind, times in waits.items():
        cells = " | ".join(f"{1000 * wait:,.0f}" for wait in np.percentile(times, [50, 95, 99, 100]))
        print(f"| {kind} | {len(times):,} | {cells} |")


if __name__ == "__main__":
    main()
