"""Writing MP4 video, with or without stereo sound, a frame at a time."""

import contextlib
import os
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Self

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from onnx_policy.files import replacing
from playsense.errors import UsageError

MAX_PLAIN_FRAMES = 20_000
"""A plain MP4 suits every editor, but its tables grow in memory. A longer film is in fragments."""

_PIXELS = "yuv420p"  # The one format that every player shows.
_FINE = {"preset": "veryfast", "crf": "20"}
_QUICK = {"preset": "ultrafast", "crf": "28", "threads": "1"}
_IN_FRAGMENTS = {"movflags": "frag_keyframe+delay_moov+default_base_moof+global_sidx"}


class VideoWriter:
    """An H.264 and AAC file, encoded as it is written, so that memory stays flat.

    Use it in a `with` block. The file appears when the block ends, if it has a frame. One that an
    error or Ctrl-C cuts short is kept too, though never in the place of an earlier file.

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
        self._frames = self._samples = 0
        self._converter = VideoReformatter()
        with contextlib.ExitStack() as stack:
            # FFmpeg would take the "a:" of a relative "a:b/film.mp4" for a protocol.
            self._draft = stack.enter_context(replacing(path, keep_unfinished=True)).absolute()
            self._file = av.open(self._draft, "w", "mp4", container_options=_IN_FRAGMENTS)
            stack.callback(self._finish)
            rate, options = Fraction(fps).limit_denominator(1000), _QUICK if quick else _FINE
            self._picture = self._file.add_stream("libx264", rate, options)
            self._sound = None
            if sample_rate:
                self._sound = self._file.add_stream("aac", sample_rate, layout="stereo")
            self._cleanup = stack.pop_all()

    def write(self, frame: NDArray[np.uint8], audio: NDArray[np.int16] | None = None) -> None:
        """Add one RGB frame (even height, even width, 3) and its sound (samples, 2)."""
        if self._frames == 0:
            encoder = self._picture.codec_context
            encoder.height, encoder.width = frame.shape[:2]
            encoder.pix_fmt = _PIXELS
        picture = av.VideoFrame.from_ndarray(frame, format="rgb24")
        # The encoder's own conversion, which is bilinear, takes twice as long.
        picture = self._converter.reformat(picture, format=_PIXELS, interpolation="AREA")
        picture.pts = self._frames
        self._frames += 1
        self._file.mux(self._picture.encode(picture))
        if audio is not None:
            assert self._sound is not None, "a writer needs a sample rate to take sound"
            sound = av.AudioFrame.from_ndarray(audio.reshape(1, -1), format="s16", layout="stereo")
            sound.sample_rate = self._sound.codec_context.sample_rate
            sound.pts = self._samples
            self._samples += len(audio)
            self._file.mux(self._sound.encode(sound))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._cleanup.__exit__(kind, error, traceback)

    def _finish(self) -> None:
        with self._file:
            if self._frames:
                self._file.mux(self._picture.encode(None))
            if self._samples and self._sound is not None:
                self._file.mux(self._sound.encode(None))
        if 0 < self._frames <= MAX_PLAIN_FRAMES:
            with contextlib.suppress(OSError):  # With no room for a copy, the fragments will do.
                _make_plain(self._draft)


def _make_plain(film: Path) -> None:
    """Move the packets from their fragments into one table. Nothing is encoded again."""
    with replacing(film) as draft, av.open(film) as source, av.open(draft, "w", "mp4") as target:
        twins = {stream.index: target.add_stream_from_template(stream) for stream in source.streams}
        for packet in source.demux():
            if packet.size:
                packet.stream = twins[packet.stream_index]
                target.mux(packet)
