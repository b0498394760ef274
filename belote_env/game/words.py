"""The one list of words for cards, suits and calls, in English and French.

Text is first reduced by `plain`, which leaves no spaces, accents or filler words.
"""

import re
import unicodedata

from belote_env.engine.cards import PASS, TAKE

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
_FILLERS = {"i", "ll", "play", "the", "of", "in", "je", "joue", "le", "la", "l", "de", "en", "à", "it"}

RANKS_BY_WORD = {word: rank for rank, words in enumerate(_RANK_WORDS) for word in words.split()} | _FRENCH_COURT
SUITS_BY_WORD = {word: suit for suit, words in enumerate(_SUIT_WORDS) for word in words.split()}
PASS_WORDS = ("pass", "passe", "deux")  # "Deux" is the pass of the second round.
TAKE_WORDS = ("take", "prends", "prend", "prendsa", "prenda", "atout", "prendsatout", "prendatout")
# These answer a question, so they mean something only at a prompt.
NO_WORDS, YES_WORDS = ("p", "n", "no", "non"), ("t", "y", "yes", "oui")


def plain(text: str) -> str:
    words = re.findall(r"[^\s.,!'\u2019\ufeff]+", unicodedata.normalize("NFC", text).lower().replace("œ", "oe"))
    joined = "".join(word for word in words if word not in _FILLERS)
    return "".join(mark for mark in unicodedata.normalize("NFD", joined) if unicodedata.category(mark) != "Mn")


def _actions_by_words() -> dict[str, int]:
    cards = [
        (rank_word, suit_word, 8 * suit + rank)
        for rank_word, rank in RANKS_BY_WORD.items()
        for suit_word, suit in SUITS_BY_WORD.items()
        if not (suit_word == "c" and rank_word in _FRENCH_COURT)  # It could be cœur, carreau or clubs.
    ]
    takes = {verb + word: TAKE + suit for verb in ("", *TAKE_WORDS) for word, suit in SUITS_BY_WORD.items()}
    suit_first, rank_first = ({s + r: card for r, s, card in cards}, {r + s: card for r, s, card in cards})
    return suit_first | rank_first | takes | dict.fromkeys(PASS_WORDS, PASS)


ACTIONS_BY_WORDS = _actions_by_words()
