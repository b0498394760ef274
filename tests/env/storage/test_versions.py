import pytest

from belote_env.storage.versions import Format, VersionError

THIRD = Format("belote-toy", (lambda old: old | {"b": old["a"] + 1}, lambda old: old | {"c": old["b"] + 1}))


@pytest.mark.parametrize("fields", [{"a": 1}, {"a": 1, "b": 2}, {"a": 1, "b": 2, "c": 3}])
def test_every_earlier_version_is_brought_up_to_date(fields):
    stored = {"format": " Belote-Toy", "version": len(fields), **fields}
    assert THIRD.read(stored) == {"format": "belote-toy", "version": 3, "a": 1, "b": 2, "c": 3}


def test_a_later_version_asks_for_an_upgrade():
    with pytest.raises(VersionError, match=r"version is 4.*up to 3. Upgrade"):
        THIRD.read({"format": "belote-toy", "version": 4})


@pytest.mark.parametrize("header", [{"version": 0}, {"version": True}, {"version": "1"}, {"format": "belote-game"}])
def test_a_header_that_no_release_wrote_is_refused(header):
    with pytest.raises(ValueError, match="should be") as caught:
        THIRD.read(THIRD.header | header)
    assert not isinstance(caught.value, VersionError)
