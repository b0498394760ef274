import pytest

from belote_env import NotationError, Rules, parse_action
from belote_env.engine.game import RANKS
from belote_env.game.notation import SUIT_WORDS, parse_deck
from belote_env.storage.parsing import read_toml
from belote_env.typed import read_switch, read_whole


@pytest.mark.parametrize("text", ["1000", " 1,000", "1_000", "1 000", "1\u202f000", "1e3", "1E+3", "1k", "0.001M"])
def test_a_thousand_as_people_type_it(text):
    assert read_whole(text) == 1000


@pytest.mark.parametrize("text", ["1.000", "1,00", "1.5", "1e-3", "1e999", "nan", ""])
def test_a_doubtful_number_is_refused(text):
    with pytest.raises(ValueError, match="not a whole number"):
        read_whole(text)


def test_switches():
    assert list(map(read_switch, ["Yes", "on", "NO", "non", "maybe"])) == [True, True, False, False, None]


def test_the_library_does_not_take_a_trump_for_a_diamond():
    with pytest.raises(NotationError):
        parse_action("valet d'atout")


def test_a_deck_may_be_written_in_words():
    deck = [f"{rank} of {suit}" for suit in SUIT_WORDS for rank in RANKS]
    assert parse_deck(", ".join(deck)) == list(range(32))


def test_a_point_that_may_mark_thousands_is_named(tmp_path):
    (tmp_path / "a.toml").write_text("deals = 2.000\n[rules]\ntarget = 1e3")
    with pytest.warns(UserWarning, match="2.000 is read as 2"):
        assert Rules.of(read_toml(tmp_path / "a.toml")["rules"]).target == 1000
