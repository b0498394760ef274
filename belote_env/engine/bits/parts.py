"""How numbers and seats are written in an observation, and the flags that choose its parts."""

from belote_env.engine.jit import inline

Shapes = dict[str, tuple[int, ...]]
"""The name and shape of each part of an observation, in order."""

# A layout is a kind of suit order plus these flags.
ORDER_BITS = 3
WITH_HISTORY = 4
WITH_SCORES = 8
WITH_HIDDEN = 16
WITH_DECLARATIONS = 32
WITH_SITUATION = 64


def compact_parts(public_cards: str, auction: Shapes) -> Shapes:
    """The first sixteen words, of which each game fills a set of cards and eight bits about its auction."""
    return {
        "hand": (32,),
        public_cards: (32,),
        "played": (4, 32),
        "trick": (3, 32),
        "possible": (3, 32),
        "masters": (32,),
        "points": (2, 16),
        **dict.fromkeys(("trump", "taker", "dealer", "leader", "winning", "belote", "to_act", "phase"), (4,)),
        **auction,
        "tricks": (2, 8),
        "stake": (8,),
    }


@inline
def ones(length: int) -> int:
    """A count written as that many ones, which a network reads more easily than binary."""
    return (1 << length) - 1


@inline
def seen_from(seat: int, seats: int) -> int:
    """Turn each group of four bits, so that it reads: the seat itself, the next seat, its partner, the seat before."""
    wrapping = ones(seat) * 0x11111111
    return (seats & ~wrapping) >> seat | (seats & wrapping) << (4 - seat)
