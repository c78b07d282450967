import contextlib
import errno

import av
import numpy as np
import pytest

from playsense.video import VideoWriter

RED = np.full((48, 64, 3), (255, 0, 0), np.uint8)


def test_picture_and_stereo_sound_last_as_long_and_the_ears_keep_their_sides(tmp_path):
    left_only = np.outer(10_000 * np.sin(np.arange(22050) / 10), [1, 0]).astype(np.int16)
    with VideoWriter(tmp_path / "a.mp4", 35, 22050) as video:
        for audio in np.split(left_only, 35):
            video.write(RED, audio)
    with av.open(tmp_path / "a.mp4") as file:
        assert [s.duration * s.time_base for s in file.streams] == pytest.approx([1, 1], abs=0.05)
        left, right = np.hstack([frame.to_ndarray() for frame in file.decode(audio=0)])
    assert left.std() > 100 * right.std()


def test_an_interrupted_film_keeps_its_frames(tmp_path):
    with contextlib.suppress(KeyboardInterrupt), VideoWriter(tmp_path / "a.mp4", 10) as video:
        for _ in range(3):
            video.write(RED)
        raise KeyboardInterrupt
    with av.open(tmp_path / "a.mp4") as file:
        frames = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
    np.testing.assert_allclose(frames, [RED] * 3, atol=5)


def test_a_film_with_no_frames_leaves_the_earlier_one(tmp_path):
    (tmp_path / "a.mp4").write_bytes(b"earlier")
    with VideoWriter(tmp_path / "a.mp4", 10):
        pass
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


def test_an_interrupted_film_does_not_replace_a_whole_one(tmp_path):
    (tmp_path / "a.mp4").write_bytes(b"earlier")
    with contextlib.suppress(KeyboardInterrupt), VideoWriter(tmp_path / "a.mp4", 10) as video:
        video.write(RED)
        raise KeyboardInterrupt
    assert (tmp_path / "a.mp4").read_bytes() == b"earlier"
    with av.open(tmp_path / "unfinished-a.mp4") as file:
        assert file.streams.video[0].frames == 1


def test_a_film_with_no_room_for_its_plain_copy_is_kept_in_fragments(tmp_path, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "full")

    with VideoWriter(tmp_path / "a.mp4", 10) as video:
        video.write(RED)
        monkeypatch.setattr(av, "open", no_room)
    monkeypatch.undo()
    with av.open(tmp_path / "a.mp4") as file:
        assert len(list(file.decode(video=0))) == 1


def test_a_long_film_has_no_table_of_all_its_frames(tmp_path, monkeypatch):
    monkeypatch.setattr("playsense.video.MAX_PLAIN_FRAMES", 100)
    monkeypatch.chdir(tmp_path)
    with VideoWriter("at 12:30/a.mp4", 35, 22050) as video:
        for _ in range(350):
            video.write(RED, np.zeros((630, 2), np.int16))
    with av.open(tmp_path / "at 12:30/a.mp4") as file:
        assert (file.streams.video[0].frames, file.duration) == (0, 10 * av.time_base)
        assert sum(1 for _ in file.decode(video=0)) == 350


@pytest.mark.parametrize("room", [100, 20_000, 200_000])
def test_a_full_disk_is_named_and_leaves_the_earlier_film(tmp_path, full_disk, room):
    def film():
        with full_disk(room), VideoWriter(tmp_path / "a.mp4", 10, 22050) as video:
            for frame in np.random.default_rng(0).integers(256, size=(300, *RED.shape)):
                video.write(frame.astype(np.uint8), np.zeros((2205, 2), np.int16))

    (tmp_path / "a.mp4").write_bytes(b"earlier")
    with pytest.raises(OSError, match=r"Make room.*: '[^']*[0-9]/a\.mp4'"):
        film()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]
