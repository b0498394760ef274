import pytest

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
