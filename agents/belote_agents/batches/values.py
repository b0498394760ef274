"""What each action is worth in every game of a batch, if given agents play on."""

from contextlib import closing
from numbers import Real
from typing import Any

import numpy as np

from belote_agents.batches.beliefs import UNIFORM
from belote_agents.batches.choices import require_whole_memory
from belote_agents.batches.games import Games
from belote_agents.batches.worlds import Worlds
from belote_agents.networks.outputs import as_array
from belote_agents.table.players import Bot, enter
from belote_agents.values.finishing import seat_players
from belote_agents.values.play_outs import chosen_values
from belote_env import BatchEnv, Snapshot
from belote_env.backends.cpu import CpuBackend
from belote_env.encoding.raw import action_masks, legal_sets
from belote_env.engine.state import Array
from belote_env.engine.utility import Utility
from belote_env.seeding import checked_seed, derive_seed

_MOST_BLUR = 6
_PLAY_OUTS_AT_ONCE = 1 << 16
_DEALS_A_THREAD = 64


def action_values(
    agent: Bot,
    batch: BatchEnv | Snapshot,
    *,
    worlds: int | None = None,
    beliefs: Any = UNIFORM,
    opponents: Bot | None = None,
    actions: Any = None,
    blur: float = 0.0,
    bid_blur: float | None = None,
    seed: int | None = 0,
    allow_code: bool = False,
) -> Any:
    """`(N, actions)`: the deal's margin in points for the side to act, after each action, if `agent` plays on.

    It is NaN where an action is illegal. The columns follow the batch's suit order, and the batch does not move.

    Args:
        agent: A spec or an agent. It takes every seat, and sees only that seat's cards.
        batch: A `BatchEnv`, or a snapshot of one.
        worlds: Average over this many deals from `sample_worlds`. With `None`, the true hidden cards are played,
            which makes a training target and must never choose a move.
        beliefs: How those deals are drawn.
        opponents: Who takes the other side's seats instead.
        actions: A mask of the same shape. The actions outside it are not played out, and are NaN.
        blur: A contract is won or lost by a single point, which makes early play-outs noisy. This averages the score
            over nearby totals of card points, less so as cards are played. The built-in learner uses 2.
        bid_blur: The same for bids. By default it is `blur`.
        seed: Names the worlds, and the random numbers of agents that sample. `None` gives new ones each time.
        allow_code: Let a policy file import its custom network.
    """
    games, seed = Games(batch, "action_values"), checked_seed(seed)
    utility = Utility(_checked_blur("blur", blur), _checked_blur("bid_blur", blur if bid_blur is None else bid_blur))
    if worlds is None and not (isinstance(beliefs, str) and beliefs == UNIFORM):
        raise ValueError("Beliefs are for sampled deals, and with no worlds= the true one is played. Add worlds=32.")
    sampled = None if worlds is None else Worlds(games, worlds, beliefs, seed)
    tried = action_masks(legal_sets(games.states), games.num_actions).view(bool)
    if actions is not None:
        tried &= _checked_mask(as_array(actions), games)
    bots = [agent] if opponents is None else [agent, opponents]
    players = [enter(bot, games.options.rules, allow_code=allow_code, as_adviser=True) for bot in bots]
    for player in players:
        if any(part.traits.has_memory for part in player.parts):
            require_whole_memory(player.build(0), games)

    count, values = sampled.count if sampled else 1, np.empty(tried.shape, np.float32)
    backend = CpuBackend(getattr(games.backend, "threads", 1), _DEALS_A_THREAD)
    step = max(1, _PLAY_OUTS_AT_ONCE * games.count // (count * max(1, int(np.count_nonzero(tried)))))
    with closing(seat_players(players, games.options.rules)) as seated:
        for part in (slice(start, start + step) for start in range(0, games.count, step)):
            deals = sampled.of(part) if sampled else games.states[part]
            is_opponent = (deals["to_act"][:, None, None] ^ np.arange(4)[:, None]) & 1 if len(bots) > 1 else 0
            key = derive_seed(seed, "play-outs", part.start, int(deals["hands"][:, 0].sum()))
            found = chosen_values(deals, tried[part].repeat(count, axis=0), seated, is_opponent, utility, key, backend)
            values[part] = found.reshape(-1, count, games.num_actions).mean(axis=1) if sampled else found
    return games.result(values)


def _checked_blur(name: str, blur: object) -> float:
    if isinstance(blur, bool) or not isinstance(blur, Real) or not 0 <= float(blur) <= _MOST_BLUR:
        raise ValueError(f"{name} must be a number from 0 to {_MOST_BLUR}, not {blur!r}.")
    return float(blur)


def _checked_mask(mask: Array, games: Games) -> Array:
    if mask.shape != (shape := (games.count, games.num_actions)) or not ((mask == 0) | (mask == 1)).all():
        raise ValueError(f"actions is a mask of zeros and ones with the shape {shape}, as step.action_mask is.")
    return games.absolute(mask != 0)
