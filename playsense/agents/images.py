"""Gymnasium's and OpenCV's picture operations in torch, with their rounding.

Each takes and gives uint8 (batch, height, width, ...).
"""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor


def gymnasium_grey(images: Tensor) -> Tensor:
    """As `GrayscaleObservation`. It rounds down, so on greys the last bit of a double counts."""
    red, green, blue = images.permute(0, 3, 1, 2).double().unbind(dim=1)
    weights = torch.tensor([0.2125, 0.7154, 0.0721], dtype=torch.float64)
    return (red * weights[0] + green * weights[1] + blue * weights[2]).to(torch.uint8)


def opencv_grey(images: Tensor) -> Tensor:
    """As `cv2.COLOR_RGB2GRAY`, whose 15-bit weights float32 holds exactly."""
    weights = torch.tensor([[9798, 19235, 3735]]) / 2**15
    grey = weights @ images.flatten(1, 2).transpose(1, 2).float()
    return (grey + 0.5).to(torch.uint8).reshape(-1, *images.shape[1:3])


def area_resize(source: tuple[int, ...], target: tuple[int, ...]) -> Callable[[Tensor], Tensor]:
    """Return `cv2.INTER_AREA` from one shape to another, as two matrix products."""
    down, across = _area_weights(source, target, 0), _area_weights(source, target, 1).T
    channels = math.prod(source[2:])
    is_halving = source[:2] == (2 * target[0], 2 * target[1])  # Only then do halves round up.

    def resize(images: Tensor) -> Tensor:
        # Many sums end in just a half. In float32, each runtime would round them its own way.
        rows = down @ images.flatten(2).double()
        lines = rows.reshape(-1, source[1], channels).transpose(1, 2).reshape(-1, source[1])
        pixels = (lines @ across).float().reshape(-1, channels, target[1]).transpose(1, 2)
        pixels = pixels.reshape(-1, *target)
        return (pixels + 0.5 if is_halving else pixels.round()).to(torch.uint8)

    return resize


def _area_weights(source: tuple[int, ...], target: tuple[int, ...], axis: int) -> Tensor:
    """Ask OpenCV itself what becomes of each row, or column: the wrapper needs it anyway."""
    import cv2

    weights = []
    for line in np.eye(source[axis], dtype=np.float32):
        stripe = np.broadcast_to(np.expand_dims(line, 1 - axis), source[:2]).copy()
        resized = cv2.resize(stripe, (target[1], target[0]), interpolation=cv2.INTER_AREA)
        weights.append(resized.take(0, axis=1 - axis))
    shares = torch.from_numpy(np.stack(weights, axis=1)).double()
    return (shares * source[axis]).round() / source[axis]  # The exact fractions.
