"""The learned layers that read one sense's features. Each is made from an example batch."""

from torch import Tensor, nn

HIDDEN = 128


class Patches(nn.Module):
    """Describes each square patch of pixels in the same way, and then the whole of them.

    That is a convolution whose stride is its size. On a CPU it trains several times faster as a
    matrix product.
    """

    PATCH = 4
    CHANNELS = 8
    WIDTH = 16  # Wider, it learns the few rewarded episodes by heart before it learns to listen.

    def __init__(self, example: Tensor) -> None:
        super().__init__()
        _, patches, patch_size = self._patches(example).shape
        self.layers = nn.Sequential(
            nn.Linear(patch_size, self.CHANNELS),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(patches * self.CHANNELS, self.WIDTH),
            nn.ReLU(),
        )

    def forward(self, pixels: Tensor) -> Tensor:
        seen: Tensor = self.layers(self._patches(pixels).float() / 128 - 0.75)
        return seen

    def _patches(self, pixels: Tensor) -> Tensor:
        grid = pixels.flatten(2).unflatten(2, (pixels.shape[2] // self.PATCH, -1))
        patches: Tensor = grid.unflatten(1, (-1, self.PATCH)).transpose(2, 3).flatten(3)
        return patches.flatten(1, 2)


class Convolutions(nn.Module):
    """The two layers of Woubie et al. (2019), over uint8 pixels or along a vector of sound."""

    def __init__(self, example: Tensor) -> None:
        super().__init__()
        self._is_picture = example.ndim == 4
        channels, size = (example.shape[3], (3, 3)) if self._is_picture else (1, (1, 3))
        self.layers = nn.Sequential(
            nn.Conv2d(channels, 8, size, stride=2),
            nn.ReLU(inplace=True),
            nn.Conv2d(8, 16, size, stride=2),
            nn.ReLU(inplace=True),
        )

    def forward(self, features: Tensor) -> Tensor:
        # Dividing the bytes themselves would take twenty times as long.
        grid = features.float().div_(255) if self._is_picture else features[:, None, :, None]
        # The channels stay last in memory, which is what a CPU convolves fastest.
        maps: Tensor = self.layers(grid.permute(0, 3, 1, 2))
        return maps.permute(0, 2, 3, 1).flatten(1)


def dense(example: Tensor) -> nn.Module:
    """One layer over a vector."""
    return nn.Sequential(nn.Linear(example.shape[1], HIDDEN), nn.ReLU())
