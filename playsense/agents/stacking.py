"""Frame stacking as recurrent state, so that no player has to do it."""

from typing import NamedTuple

import torch
from torch import Tensor

from onnx_policy.network import Tensors


class Stack(NamedTuple):
    """The latest frames of one observation, oldest first.

    Attributes:
        name: Of its state.
        padding: One frame, which stands for those before an episode.
        repeats_first: Pad with the episode's first frame instead.
        axis: Of a batch, along which the frames are joined. None gives them an axis of their own.
    """

    name: str
    size: int
    padding: Tensor
    repeats_first: bool = False
    axis: int | None = None

    def first_state(self) -> Tensors:
        """Return the state before an episode."""
        if self.size == 1:
            return {}
        frames = torch.stack([_storable(self.padding)] * (self.size - 1))
        flag = {f"{self.name}_filled": torch.zeros(())} if self.repeats_first else {}
        return {self.name: frames, **flag}

    def push(self, frame: Tensor, state: Tensors) -> Tensor:
        """Return the stack that ends with `frame`, and put the next values in `state`."""
        frames = newest = _storable(frame)[:, None]
        if self.size > 1:
            earlier = state[self.name]
            if self.repeats_first:
                is_filled = state[f"{self.name}_filled"]
                state[f"{self.name}_filled"] = torch.ones_like(is_filled)
                earlier = torch.where(is_filled.reshape(-1, *[1] * frame.ndim) > 0, earlier, newest)
            frames = torch.cat([earlier, newest], dim=1)
            state[self.name] = frames[:, 1:]
        if self.axis is not None:
            frames = torch.cat(frames.unbind(dim=1), dim=self.axis)
        return frames.to(frame.dtype)


def _storable(frame: Tensor) -> Tensor:
    """ONNX Runtime cannot choose between two int16 tensors."""
    return frame.float() if frame.dtype == torch.int16 else frame
