import errno
import gzip
import json
import os
import shutil
import socket

import pytest

from belote_env.storage.files import held_lock, write_atomically
from belote_env.storage.parsing import MAX_DOCUMENT_BYTES, read_document, read_toml


def test_a_file_that_has_appeared_is_kept(tmp_path):
    write_atomically(tmp_path / "file", b"theirs", replace=False)
    with pytest.raises(FileExistsError, match="left as it is"):
        write_atomically(tmp_path / "file", b"ours", replace=False)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"theirs"]


@pytest.fixture(params=[errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def lock(request, tmp_path, monkeypatch):
    """A lock file on a filesystem that has no locks."""

    def unsupported(*_):
        raise OSError(request.param, "no locks")

    monkeypatch.setattr(pytest.importorskip("fcntl", reason="Windows always has locks"), "flock", unsupported)
    (tmp_path / "run").mkdir()
    return tmp_path / "run" / ".lock"


def test_without_locks_a_second_holder_is_still_refused_but_a_copy_is_free(lock, tmp_path):
    with held_lock(lock, "Busy."):
        with pytest.raises(ValueError, match="Busy"), held_lock(lock, "Busy."):
            pass
        with held_lock(shutil.copytree(lock.parent, tmp_path / "copy") / ".lock", "Busy."):
            pass
    assert not list(lock.parent.iterdir())


def test_without_locks_a_dead_holder_is_replaced_unless_it_ran_elsewhere(lock):
    marker = lock.with_name(".lock.holder").resolve()
    marker.write_text(f"{socket.gethostname()}\n{2**31 - 1}\n{marker}")
    with held_lock(lock, "Busy."):
        assert str(os.getpid()) in marker.read_text()
    marker.write_text(f"another-{socket.gethostname()}\n{2**31 - 1}\n{marker}")
    with pytest.raises(ValueError, match=r"delete .*holder"), held_lock(lock, "Busy."):
        pass


def test_a_document_of_any_size_is_read_but_gzip_cannot_fill_memory(tmp_path):
    path, document = tmp_path / "result.json", {"text": " " * (MAX_DOCUMENT_BYTES + 5)}
    path.write_text(json.dumps(document))
    assert read_document(path) == document
    path.write_bytes(gzip.compress(path.read_bytes()))
    with pytest.raises(ValueError, match="longer than the limit"):
        read_document(path)


def test_a_long_list_of_files_is_not_taken_for_a_deep_key(tmp_path):
    bots = [f"{number}.onnx" for number in range(105)]
    (tmp_path / "a.toml").write_text(f"bots = [\n{json.dumps(bots)[1:]}")
    assert read_toml(tmp_path / "a.toml") == {"bots": bots}
