"""Writing MP4 video, with or without stereo sound, a frame at a time."""

import contextlib
import os
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import numpy as np
from numpy.typing import NDArray

from onnx_policy.files import replacing
from playsense.errors import UsageError

_FINE = {"preset": "veryfast", "crf": "20"}
_QUICK = {"preset": "ultrafast", "crf": "28", "threads": "1"}


class VideoWriter:
    """An H.264 and AAC file, encoded as it is written, so that memory stays flat.

    Use it in a `with` block. The file appears at `path` when the block ends, even early by an
    error or Ctrl-C, provided that it has at least one frame.

    Args:
        path: The file to write.
        fps: Frames per second.
        sample_rate: The sound's rate in Hz, or None for a silent film.
        quick: Give up some quality, to keep pace with a live game.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        fps: float,
        sample_rate: int | None = None,
        *,
        quick: bool = False,
    ) -> None:
        if Path(path).suffix.lower() != ".mp4":
            raise UsageError(f"Videos are MP4. Give a name that ends in .mp4, not {path}.")
        with contextlib.ExitStack() as stack:
            draft = stack.enter_context(replacing(path))
            self._file = stack.enter_context(av.open(str(draft), "w", format="mp4"))
            self._cleanup = stack.pop_all()
        self._picture = self._file.add_stream(
            "libx264",
            rate=Fraction(fps).limit_denominator(1000),
            options=_QUICK if quick else _FINE,
        )
        self._picture.pix_fmt = "yuv420p"  # The one format that every player shows.
        self._sound = (
            self._file.add_stream("aac", rate=sample_rate, layout="stereo") if sample_rate else None
        )
        self._frames = self._samples = 0

    def write(self, frame: NDArray[np.uint8], audio: NDArray[np.int16] | None = None) -> None:
        """Add one RGB frame (even height, even width, 3) and its sound (samples, 2)."""
        if self._frames == 0:
            self._picture.height, self._picture.width = frame.shape[:2]
        picture = av.VideoFrame.from_ndarray(frame, format="rgb24")
        picture.pts = self._frames
        self._file.mux(self._picture.encode(picture))
        self._frames += 1
        if audio is not None:
            assert self._sound is not None, "a writer needs a sample rate to take sound"
            sound = av.AudioFrame.from_ndarray(audio.reshape(1, -1), format="s16", layout="stereo")
            sound.sample_rate = self._sound.sample_rate
            sound.pts = self._samples
            self._file.mux(self._sound.encode(sound))
            self._samples += len(audio)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        # With no frame there is no draft to keep, and an earlier file at the path stays.
        with contextlib.suppress(_NothingFilmedError), self._cleanup:
            if self._frames == 0:
                raise _NothingFilmedError
            self._file.mux(self._picture.encode(None))
            if self._sound is not None:
                self._file.mux(self._sound.encode(None))


class _NothingFilmedError(Exception):
    pass
