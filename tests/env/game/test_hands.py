import pytest

from belote_env import NotationError, View
from belote_env.game.hands import read_hand

HAND = "AS TS 9S KH JH QC 8C 7C"


@pytest.mark.parametrize(
    "text",
    [
        "♠ A 10 9  ♥ R V  ♦ —  ♣ D 8 7",
        "♠A109 ♥KJ ♣Q87",
        "♠️ A, 10, 9; ♥️ K, J; ♦️ -; ♣️ Q, 8, 7",
        "S: AT9 / H: KJ / D: - / C: Q87",
        "pique as dix neuf\ncœur roi valet\ntrèfle dame 8 7",
        "AT9.KJ..Q87",
        "a109.rv.-.d87",
        "AS TS 9S + ♥ K J ♣ Q 8 7",
    ],
)
def test_a_hand_may_be_written_suit_by_suit(text):
    assert read_hand(text) == read_hand(HAND)
    assert View.from_history(text, rules="contree") == View.from_history(HAND, rules="contree")


@pytest.mark.parametrize("text", ["A 10 9 ♠ K J ♥", "♠ A 6", "AT9.KJ.Q87", "♠ A ♠ K", "AX9.KJ..Q87"])
def test_what_could_be_misread_is_refused(text):
    with pytest.raises(NotationError):
        read_hand(text)


def test_eight_classic_cards_must_say_which_five_came_first():
    known = {"turned": "QC", "actions": "C"}
    with pytest.raises(NotationError, match="which five cards"):
        View.from_history("AT9.KJ..Q87", **known)
    assert View.from_history("AT9.KJ.. + ...Q87", **known) == View.from_history(HAND, **known)
