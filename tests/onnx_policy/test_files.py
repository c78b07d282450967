import errno
import os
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
    write(tmp_path / "a", "secret")
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="device"):
        write(tmp_path / "pipe", "lost")
