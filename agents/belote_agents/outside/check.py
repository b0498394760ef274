"""Checking that an outside bot follows the protocol."""

import random
import time
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from belote_agents.outside import CODE_PREFIXES, make_isolated
from belote_agents.outside.fault import BotFault
from belote_agents.outside.programs import ChildAgent
from belote_env import Deal, View
from belote_env.game.raw import game_in
from belote_env.game.rules import RulesLike


class Finding(NamedTuple):
    """`status` is "ok", "warning" or "FAILED"."""

    status: str
    text: str


def check_bot(spec: str, deals: int, timeout: float, rules: RulesLike | None = None) -> Iterator[Finding]:
    """Greet a bot, ask it for moves at every seat, close it, and see if a rerun is the same.

    With no `rules`, it meets both `standard` and `ffb`.
    """
    if not spec.startswith(CODE_PREFIXES):
        raise ValueError(f"Only outside bots speak the protocol. Write 'cmd:{spec}' for a program, or py:FILE:CLASS.")
    games = [list(trial_deals(seat, rules or ("standard", "ffb")[seat % 2], -(-deals // 4))) for seat in range(4)]
    runs: list[list[int]] = []
    for run in range(2):
        actions, slowest, left = [], 0.0, True
        for seat, its_deals in enumerate(games):
            bot, view = make_isolated(spec, seat, timeout), None
            assert isinstance(bot, ChildAgent)
            try:
                bot.start()
                if run == seat == 0:
                    yield Finding("ok", "It starts, and answers hello.")
                for turn, view in chain(*map(enumerate, its_deals)):
                    if turn == 0:
                        bot.reset()
                    began = time.perf_counter()
                    actions.append(bot.act(view))
                    slowest = max(slowest, time.perf_counter() - began)
            except BotFault as fault:
                bot.close()
                position = f"\nThe position:\n{view}" if view else ""
                yield Finding("FAILED", f"{fault}{position}" + (f"\nIts standard error:\n{bot.log}" if bot.log else ""))
                return
            finally:
                left &= bot.close()
        runs.append(actions)
        if run == 0:
            yield Finding("ok", f"It gave {len(actions)} legal actions. The slowest took {slowest * 1000:.1f} ms.")
            yield _advice(
                left, "It exits when its input closes.", "It did not exit when its input closed, and was killed."
            )
    yield _advice(
        runs[0] == runs[1],
        "It plays the same when given the same seed.",
        "It plays differently with the same seed, so its results cannot be reproduced. Use the seed in each act.",
    )


def _advice(followed: bool, praise: str, warning: str) -> Finding:
    return Finding("ok", praise) if followed else Finding("warning", warning)


def trial_deals(seat: int, rules: RulesLike, count: int) -> Iterator[list[View]]:
    """One seat's turns in each deal. Play is random, so a bot that always passes still plays cards."""
    chance = random.Random(seat)
    for slot in range(count):
        deal = Deal.from_seed(seat, slot, rules=rules)
        passes = (3 * slot + 2 * seat) % 8  # Both rounds come up.
        turns = []
        while not deal.is_over:
            if deal.to_act == seat:
                turns.append(deal.view(seat))
            legal = deal.legal_actions()
            if game_in(deal).has_values and deal.trump is None:  # Some low bids, and a few coinches.
                deal.apply(chance.choice([*legal[:1] * 12, *legal[1:7], legal[-1]]))
            else:
                deal.apply(chance.choice(legal) if deal.trump is not None else legal[len(deal.bids) >= passes])
        yield turns
