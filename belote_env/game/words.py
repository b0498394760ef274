"""The one list of words for cards, suits and calls, in English and French.

Text is first reduced by `plain`, which leaves no spaces, accents or filler words.
"""

import re
import unicodedata
from functools import cache

from belote_env.engine.actions import FIRST_BID, PASS
from belote_env.engine.game import Bid, Game

_RANK_WORDS = (
    "7 seven sept",
    "8 eight huit",
    "9 nine neuf",
    "t 10 ten dix",
    "j jack knave",
    "q queen",
    "k king",
    "a ace as",
)
_FRENCH_COURT = {"v": 4, "valet": 4, "d": 5, "dame": 5, "reine": 5, "r": 6, "roi": 6}
_SUIT_WORDS = (
    "s ♠ ♤ spade spades pique piques",
    "h ♥ ♡ heart hearts coeur coeurs",
    "d ♦ ♢ diamond diamonds carreau carreaux",
    "c ♣ ♧ club clubs trefle trefles",
)
_TRUMPLESS_WORDS = (
    "nt sa notrump notrumps no-trump no-trumps sansatout sans-atout",
    "at ta alltrump alltrumps all-trump all-trumps toutatout tout-atout",
)
_DOUBLE_WORDS = {
    "coinche": ("coinche", "coincher", "contre", "contrer", "double", "x"),
    "surcoinche": ("surcoinche", "surcoincher", "surcontre", "surcontrer", "redouble", "xx"),
}
_FILLERS = {"i", "ll", "play", "the", "of", "in", "je", "joue", "le", "la", "l", "de", "en", "à", "it"}

RANKS_BY_WORD = {word: rank for rank, words in enumerate(_RANK_WORDS) for word in words.split()} | _FRENCH_COURT
SUITS_BY_WORD = {word: suit for suit, words in enumerate(_SUIT_WORDS) for word in words.split()}
STRAINS_BY_WORD = {
    word: strain for strain, words in enumerate((*_SUIT_WORDS, *_TRUMPLESS_WORDS)) for word in words.split()
}
PASS_WORDS = ("pass", "passe", "deux")  # "Deux" is the pass of the second round.
TAKE_WORDS = ("take", "prends", "prend", "prendsa", "prenda", "atout", "prendsatout", "prendatout")
# These answer a question, so they mean something only at a prompt.
NO_WORDS, YES_WORDS = ("p", "n", "no", "non"), ("t", "y", "yes", "oui")


def plain(text: str) -> str:
    words = re.findall(r"[^\s.,!'\u2019\ufeff]+", unicodedata.normalize("NFC", text).lower().replace("œ", "oe"))
    joined = "".join(word for word in words if word not in _FILLERS)
    return "".join(mark for mark in unicodedata.normalize("NFD", joined) if unicodedata.category(mark) != "Mn")


def _bid_words(bid: Bid) -> list[str]:
    if bid.strain is None:
        return list(_DOUBLE_WORDS[bid.value])
    words = [word for word, strain in STRAINS_BY_WORD.items() if strain == bid.strain]
    if not bid.value:
        return [verb + word for verb in ("", *TAKE_WORDS) for word in words]
    unaccented = [f"{bid.value}a{word}" for word in words if len(word) > 3]  # "90 à pique".
    return [*(bid.value + word for word in words), *(word + bid.value for word in words), *unaccented]


@cache
def actions_by_words(game: Game) -> dict[str, int]:
    cards = [
        (rank_word, suit_word, 8 * suit + rank)
        for rank_word, rank in RANKS_BY_WORD.items()
        for suit_word, suit in SUITS_BY_WORD.items()
        if not (suit_word == "c" and rank_word in _FRENCH_COURT)  # It could be cœur, carreau or clubs.
    ]
    bids = {word: action for action, bid in enumerate(game.bids, FIRST_BID) for word in _bid_words(bid)}
    suit_first, rank_first = ({s + r: card for r, s, card in cards}, {r + s: card for r, s, card in cards})
    return suit_first | rank_first | bids | dict.fromkeys(PASS_WORDS, PASS)
