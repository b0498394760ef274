import errno

import pytest

from belote_env.storage.files import held_lock, write_atomically


def test_a_file_that_has_appeared_is_kept(tmp_path):
    write_atomically(tmp_path / "file", b"theirs", replace=False)
    with pytest.raises(FileExistsError, match="left as it is"):
        write_atomically(tmp_path / "file", b"ours", replace=False)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"theirs"]


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_filesystem_without_locks_warns_and_blames_nobody(tmp_path, monkeypatch, caplog, code):
    def unsupported(*_):
        raise OSError(code, "no locks")

    monkeypatch.setattr("fcntl.flock", unsupported)
    (tmp_path / ".lock").touch()  # As in the copy of a run.
    with held_lock(tmp_path / ".lock", "Another process"):
        assert "has no file locks" in caplog.text
