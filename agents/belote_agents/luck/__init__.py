"""Removing the luck of the cards from a margin, in the manner of AIVAT (arXiv 1612.06915).

Let a fast *reference* player stand in for the tested seats, with the real players in the other seats. Then, exactly,

    margin = the reference's margin on this deck + what each departure from the reference gained in hindsight.

The first term is replaced by its mean over fresh decks. Each gain is replaced by its mean over the deals that fit all
that the tested seats knew, and in which the other players would have made the same choices. Neither step changes the
expectation, whoever the reference is. The closer it is to the tested player, the less variance is left.
"""

from belote_agents.luck.known import UnknownChoicesError
from belote_agents.luck.margins import REFERENCE, luck_free_margins

__all__ = ["REFERENCE", "UnknownChoicesError", "luck_free_margins"]
