import pytest

from belote_env import NotationError, Rules, parse_action
from belote_env.engine.game import RANKS
from belote_env.game.notation import SUIT_WORDS, parse_deck
from belote_env.game.rules import read_rules, switches_of
from belote_env.storage.parsing import read_toml
from belote_env.typed import read_number, read_switch, read_whole, whole_if_exact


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


def test_a_point_that_may_mark_thousands_is_refused_in_a_count_alone(tmp_path):
    (tmp_path / "a.toml").write_text("deals = 2.000\nsteps = 1e3\nrate = 0.001\n[rules]\ntarget = 1.000")
    read = read_toml(tmp_path / "a.toml")
    assert (read["deals"], whole_if_exact(read["steps"]), read["rate"]) == (2.0, 1000, 0.001)
    with pytest.raises(ValueError, match="could mean 2 or 2000"):
        whole_if_exact(read["deals"])
    with pytest.raises(ValueError, match="could mean 1 or 1000"):
        Rules.of(read["rules"])


@pytest.mark.parametrize("number", ["2,000", "2 000", "0,5"])
def test_a_split_number_in_toml_is_named(tmp_path, number):
    (tmp_path / "a.toml").write_text(f"seed = 1\ndeals = {number}\n")
    with pytest.raises(ValueError, match=f"In 'deals = {number}', write the number with no comma"):
        read_toml(tmp_path / "a.toml")


def test_fractions_as_people_type_them():
    typed = {"0.5": 0.5, "0,5": 0.5, "0,125": 0.125, "2.000": 2, "1e-3": 0.001, "1 500": 1500, "2k": 2000}
    assert {text: read_number(text) for text in typed} == typed
    for text, often_thousands in (("1,500", False), ("1.500", True), ("nan", False), ("1,5,0", False)):
        with pytest.raises(ValueError, match=r"could mean 1\.5 or 1500|not a number"):
            read_number(text, often_thousands=often_thousands)


def test_typed_rules_change_only_what_they_name():
    short = {"game": "contree", "target": 500}
    assert read_rules("target=500", "contree") == read_rules("target=500,contree") == Rules.of(short)
    assert read_rules("no_trump=yes", short) == Rules.of(short | {"no_trump": True})
    assert read_rules(None, short) == Rules.of(short) and read_rules("ffb", "contree") == Rules.of("ffb")
    assert read_rules("ffb,target=1000", short) == Rules.of("ffb")
    assert Rules.of("ffb, target=300") == Rules.of({**switches_of(Rules.of("ffb")), "target": 300})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ffb", "would drop target=500"),
        ("game=contree", "would drop target=500"),
        ("ffb,contree", "several presets"),
        ("ffb,game=contree", "is for the game classic"),
    ],
)
def test_typed_rules_that_would_drop_something_are_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_rules(text, {"target": 500})
