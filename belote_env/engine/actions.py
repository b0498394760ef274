"""Action ids, and sets of them in one integer.

Ids start with the cards and `PASS`, and a game's bids follow. A set usually has bit `action` on for each member. An
auction with more bids than fit above the cards uses a *wide* set: its bids start at bit 0, and the pass, which is
always legal, has the top bit. So a set tells which kind it is, and still does as its lowest members are taken away.
"""

from collections.abc import Iterable

from belote_env.engine.cards import NUM_CARDS, contains, count, members, nth
from belote_env.engine.jit import inline
from belote_env.engine.random import below

PASS = NUM_CARDS
FIRST_BID = PASS + 1
_WIDE_BIDS = 62
WIDE_PASS = 1 << _WIDE_BIDS


@inline
def is_wide(actions: int) -> bool:
    return actions >= WIDE_PASS


@inline
def nth_action(actions: int, index: int) -> int:
    bit = nth(actions, index)
    if is_wide(actions):
        return PASS if bit == _WIDE_BIDS else FIRST_BID + bit
    return bit


@inline
def first_action(actions: int) -> int:
    """The member that `without_lowest` takes away."""
    return nth_action(actions, 0)


@inline
def random_action(actions: int, noise: int) -> int:
    return nth_action(actions, below(noise, count(actions)))


@inline
def wide_from_pass(actions: int) -> int:
    """A wide set with bit `action - PASS` on for each member."""
    return (actions - WIDE_PASS) << 1 | 1


@inline
def allows(actions: int, action: int) -> bool:
    """Whether any integer at all is in a set."""
    if is_wide(actions):
        actions, action = wide_from_pass(actions), max(action, 0) - PASS
    return (action & ~63 == 0) & contains(actions, action & 63)


def action_ids(actions: int) -> list[int]:
    """The members of a set, in order of id."""
    bits = int(actions)
    return members(bits if bits < WIDE_PASS else (bits - WIDE_PASS) << FIRST_BID | 1 << PASS)


def action_set(ids: Iterable[int]) -> int:
    """A set with these members. If it must be wide, they are all bids, and it has the pass too."""
    bits = sum({1 << int(action) for action in ids})
    return bits if bits < WIDE_PASS else bits >> FIRST_BID | WIDE_PASS
