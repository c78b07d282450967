"""From a colour's moments in a picture to features that tell a small network where it lies.

Each description takes (batch, keypoints, 5, 3) and gives (batch, keypoints, features), which are
all 0 for an absent colour.
"""

import torch
from torch import Tensor

_SHARPNESS = (4.0, 16.0, 64.0, 256.0)
_RUNGS = tuple(-rung / 4 for rung in range(16))  # Log ranges, from 1 image height down to 0.02.
_RUNG_SHARPNESS = 6.0


def describe_from_either(moments: Tensor) -> Tensor:
    """For an agent that is at the centre of its picture, or at the foot of it."""
    area, centre, outermost = _locate(moments)
    x, y = centre.split(1, dim=-1)
    features = [*_plainly(area, centre), *_in_polar(x, torch.cat([-y, 0.5 - y], dim=-1))]
    x, up = outermost[..., :1], 0.5 - outermost[..., 1:]
    reach = (x * x + up * up + 1e-3).sqrt()
    spread = outermost - centre[..., None, :]
    features.append(torch.cat([x / reach, 0.1 / reach, 8 * spread], dim=-1).flatten(-2))
    return area.clamp(max=1.0) * torch.cat(features, dim=-1)


def describe_round_centre(moments: Tensor) -> Tensor:
    area, centre, outermost = _locate(moments)
    x, y = centre.split(1, dim=-1)
    bearing, reach, steps = _in_polar(x, -y)
    spread = (outermost - centre[..., None, :]).flatten(-2)
    features = [*_plainly(area, 4 * centre), centre / reach, bearing / 2, steps / 2, 4 * spread]
    return area.clamp(max=1.0) * torch.cat(features, dim=-1)


def _locate(moments: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The colour's area, its centroid, and its four outermost objects."""
    area, leaning = moments[:, :, 0, :1], moments[:, :, 1:]
    outermost = leaning[..., 1:] / leaning[..., :1].clamp(min=1e-30)
    return area, moments[:, :, 0, 1:] / (area + 1e-6), outermost


def _plainly(area: Tensor, centre: Tensor) -> list[Tensor]:
    return [torch.ones_like(area), torch.log1p(area) / 4, centre]


def _in_polar(x: Tensor, up: Tensor) -> list[Tensor]:
    """Bearing, range, and saturating copies of both at several scales.

    Those let a small network tell "dead ahead" from "almost" as easily as left from right.
    """
    reach = (x * x + up * up + 1e-5).sqrt()
    bearing = 2 * torch.atan(x / (reach + up + 1e-3))  # atan2, but continuous behind the agent.
    off_ahead = bearing[..., None] * x.new_tensor(_SHARPNESS)
    beyond_rung = (reach.log()[..., None] - x.new_tensor(_RUNGS)) * _RUNG_SHARPNESS
    return [bearing, reach, torch.cat([off_ahead, beyond_rung], dim=-1).tanh().flatten(-2)]
