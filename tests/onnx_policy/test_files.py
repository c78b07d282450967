import contextlib
import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from onnx_policy.files import replacing, reserving


def write(path, text):
    with replacing(path) as draft:
        draft.write_text(text)


def test_what_a_killed_writer_left_is_swept_by_the_next(tmp_path, run_python):
    write(tmp_path / "a", "earlier")
    run_python(
        "import os, pathlib; from onnx_policy.files import *\n"
        "with reserving(pathlib.Path('a')), replacing('a') as draft:\n"
        "    draft.write_text('half'); os._exit(1)"
    )
    assert len(list(tmp_path.iterdir())) > 1
    write(tmp_path / "b", "other")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "a": "earlier",
        "b": "other",
    }


def test_living_writers_do_not_sweep_each_other(tmp_path):
    names = [str(number) for number in range(100)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, [tmp_path / name for name in names], names))
    assert sorted(path.read_text() for path in tmp_path.iterdir()) == sorted(names)


def test_a_name_is_reserved_by_one_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr("onnx_policy.files._PATIENCE_S", 0)
    with reserving(tmp_path / "a"), reserving(tmp_path / "b"):
        write(tmp_path / "a", "ours")
        with pytest.raises(FileExistsError, match="Another command"), reserving(tmp_path / "a"):
            pass
    with reserving(tmp_path / "a"):
        pass


def test_a_full_disk_is_blamed_on_the_file_and_leaves_no_folder(tmp_path):
    path = tmp_path / "new" / "a"
    with pytest.raises(OSError, match="Make room") as caught, replacing(path) as draft:  # noqa: SIM117
        with replacing(draft, keep_unfinished=True):
            raise OSError(errno.ENOSPC, "full")
    assert caught.value.filename == str(path)
    assert not list(tmp_path.iterdir())


def test_a_private_file_stays_private_and_a_device_stays_a_device(tmp_path):
    (tmp_path / "a").touch(0o600)
    with replacing(tmp_path / "a") as draft:
        draft.write_text("secret")
        assert draft.parent.stat().st_mode & 0o077 == 0
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="device"):
        write(tmp_path / "pipe", "lost")


def test_a_link_is_replaced_and_not_followed_unless_it_is_a_device(tmp_path, monkeypatch):
    write(tmp_path / "target", "earlier")
    for name in ("link", "stdout"):
        (tmp_path / name).symlink_to("target")
    write(tmp_path / "link", "new")
    monkeypatch.setattr("onnx_policy.files._DEVICES", tmp_path.resolve())
    with pytest.raises(OSError, match="device"):
        write(tmp_path / "stdout", "new")
    assert (tmp_path / "stdout").read_text() == "earlier"


def test_a_users_own_drafts_are_not_swept(tmp_path):
    (tmp_path / ".draft-novel").mkdir()
    (tmp_path / ".draft-novel.lock").touch()
    write(tmp_path / "a", "new")
    assert len(list(tmp_path.iterdir())) == 3


def test_another_machines_draft_is_swept_only_when_old(tmp_path, monkeypatch):
    monkeypatch.setattr("fcntl.flock", lambda *_: None)  # As where locks are local to a machine.
    with replacing(tmp_path / "a") as draft:
        monkeypatch.setattr("platform.node", lambda: "another machine")
        write(tmp_path / "b", "new")
        assert draft.parent.exists()
        os.utime(draft.parent.with_suffix(".lock"), (0, 0))
        write(tmp_path / "b", "newer")
        assert not draft.parent.exists()
        draft.parent.mkdir()


def test_a_deleted_draft_is_no_success(tmp_path):
    with pytest.raises(FileNotFoundError) as caught, replacing(tmp_path / "a") as draft:
        shutil.rmtree(draft.parent)
    assert caught.value.filename == str(tmp_path / "a")


@pytest.mark.parametrize(
    ("call", "code"),
    [("fcntl.flock", errno.ENOLCK), ("fcntl.flock", errno.ENOTSUP), ("os.chmod", errno.EPERM)],
)
def test_a_disk_with_no_locks_or_no_permissions_is_written(tmp_path, monkeypatch, call, code):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(call, refuse)
    with reserving(tmp_path / "a"), replacing(tmp_path / "a") as draft:
        draft.write_text("later")
        write(tmp_path / "a", "earlier")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["later"]


def test_unfinished_files_spare_each_other_and_are_as_private_as_the_whole(tmp_path):
    (tmp_path / "a").touch(0o600)
    for text in ("first", "second"):
        with contextlib.suppress(KeyError), replacing(tmp_path / "a", keep_unfinished=True) as file:
            file.write_text(text)
            raise KeyError
    found = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert found == {"a": "", "unfinished-a": "first", "unfinished-2-a": "second"}
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}
