import contextlib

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
