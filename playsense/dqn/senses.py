"""The fixed first layers of a network, which turn raw observations into small features.

They hold no weights to learn, so a replay memory can store what they give. They are still part of
the network: the exported policy takes the raw screen and the raw waveform.
"""

import math

import torch
from torch import Tensor, nn


class Retina(nn.Module):
    """Shrinks a screen, uint8 (batch, height, width, channels), to a fifth of its size."""

    STRIDE = 5

    def forward(self, screen: Tensor) -> Tensor:
        middle = self.STRIDE // 2
        return screen[:, middle :: self.STRIDE, middle :: self.STRIDE]


class Thumbnail(nn.Module):
    """Shrinks such a screen to 40 by 40, as in Woubie et al. (2019), by the mean of each block."""

    SIDE = 40

    def forward(self, screen: Tensor) -> Tensor:
        block = screen.shape[1] // self.SIDE, screen.shape[2] // self.SIDE
        small = nn.functional.avg_pool2d(screen.permute(0, 3, 1, 2).float(), block)
        return (small.permute(0, 2, 3, 1) + 0.51).to(torch.uint8)  # No mean is near that edge.


class Hertz(nn.Module):
    """Brings the pitch of a voice, (batch, windows) in Hz, between 0 and 1."""

    def forward(self, pitch: Tensor) -> Tensor:
        return pitch / 400


class Octaves(nn.Module):
    """Centres it instead, and leaves 0 where there is no pitch."""

    MIDDLE_HZ = 150

    def forward(self, pitch: Tensor) -> Tensor:
        return 2 * torch.where(pitch > 0, pitch / self.MIDDLE_HZ, 1).log2()


class Cochlea(nn.Module):
    """Compares the ears over the end of a waveform, int16 (batch, samples, 2).

    In each band it gives the difference in level, the difference in phase (as a cosine and a
    sine) and the band's share of the sound. One more number is the overall level. Then come
    their changes since the waveform began, by which an agent with no memory can tell that it has
    just turned. Each is of order 1, and all are 0 in silence.
    """

    WINDOW = 128
    FRAMES = 8
    BAND_EDGES = (1, 3, 5, 7, 9, 12, 15, 18, 22, 26, 30, 35, 40, 45, 51, 57, 64)  # In DFT bins.
    FLOOR = 1.0  # The power of a signal as small as int16's step.

    dft: Tensor
    bands: Tensor

    def __init__(self) -> None:
        super().__init__()
        # The DFT is a matrix because ONNX Runtime's own STFT is very slow.
        bins = torch.arange(self.BAND_EDGES[0], self.BAND_EDGES[-1])
        phase = torch.outer(torch.arange(self.WINDOW), bins) * math.tau / self.WINDOW
        window = torch.hann_window(self.WINDOW)[:, None]
        dft = torch.cat([phase.cos(), phase.sin()], dim=1) * window / window.norm()
        edges = torch.tensor(self.BAND_EDGES)
        member = ((bins[:, None] >= edges[:-1]) & (bins[:, None] < edges[1:])).float()
        self.register_buffer("dft", dft, persistent=False)
        self.register_buffer("bands", member / member.sum(dim=0), persistent=False)

    def forward(self, audio: Tensor) -> Tensor:
        samples = min(self.FRAMES, audio.shape[1] // self.WINDOW) * self.WINDOW
        ends = torch.stack([audio[:, :samples], audio[:, -samples:]], dim=1)
        before, now = self._compare_ears(ends.flatten(0, 1)).unflatten(0, (-1, 2)).unbind(dim=1)
        return torch.cat([now, now - before], dim=1)

    def _compare_ears(self, audio: Tensor) -> Tensor:
        frames = audio.float().transpose(1, 2).unflatten(2, (-1, self.WINDOW))
        real, imaginary = (frames @ self.dft).chunk(2, dim=3)

        power = self._in_bands(real * real + imaginary * imaginary) + self.FLOOR
        in_phase = self._in_bands(real[:, 0] * real[:, 1] + imaginary[:, 0] * imaginary[:, 1])
        quadrature = self._in_bands(real[:, 0] * imaginary[:, 1] - imaginary[:, 0] * real[:, 1])

        left, right = power.log().unbind(dim=1)
        both = (left + right) / 2
        level = both.mean(dim=1, keepdim=True)
        amplitude = both.exp()
        return torch.cat(
            [
                (left - right) / 2,
                in_phase / amplitude,
                quadrature / amplitude,
                (both - level) / 4,
                level / 8,
            ],
            dim=1,
        )

    def _in_bands(self, products: Tensor) -> Tensor:
        return products.mean(dim=-2) @ self.bands
