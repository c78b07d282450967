"""A game's buttons as a few choices, for an imitator to learn, and the way back to buttons."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from hearing_plugin.live.game_setup import GameSetup
from playsense.imitation.heads import Choice, Head

_OPPOSITES = {
    "MOVE_FORWARD": "MOVE_BACKWARD",
    "MOVE_RIGHT": "MOVE_LEFT",
    "TURN_RIGHT": "TURN_LEFT",
    "LOOK_UP": "LOOK_DOWN",
    "MOVE_UP": "MOVE_DOWN",
}
_DEGREES = (0.4, 0.9, 1.5, 2.3, 3.3, 4.5, 6.2, 8.5, 11.3, 15.0)  # In a tic. Aim needs fine steps.
_SPEED_PER_DEGREE = 50 / _DEGREES[-1]  # A delta button that moves runs at 50.


class Control(nn.Module):
    """One axis: a button, two opposite ones, or a delta button.

    Even an amount is learned as a choice, since the mean of turning left and right is a wall.

    Args:
        push: The buttons' values for one unit along the axis.
        levels: The amounts to choose from, rising.
    """

    push: Tensor
    levels: Tensor
    neighbours: Tensor

    def __init__(self, push: Tensor, levels: list[float], is_delta: bool) -> None:
        super().__init__()
        self.is_delta = is_delta
        self.register_buffer("push", push)
        self.register_buffer("levels", torch.tensor(levels))
        rank = torch.arange(len(levels))
        self.register_buffer("neighbours", ((rank - rank[:, None]).abs() <= 2).float())

    def target(self, buttons: Tensor) -> Tensor:
        """Return probabilities that share each amount between the two nearest levels."""
        amount = (buttons @ self.push).clamp(self.levels[0], self.levels[-1])[:, None]
        shares = ((amount - self.levels[:-1]) / self.levels.diff()).clamp(0, 1)
        return -nn.functional.pad(nn.functional.pad(shares, (1, 0), value=1), (0, 1)).diff()

    def forward(self, probabilities: Tensor) -> Tensor:
        """Return the buttons for the likeliest level, or for the mean of the likeliest few."""
        if not self.is_delta:
            return (self.levels[:, None] * self.push).relu()[probabilities.argmax(dim=1)]
        near = probabilities * self.neighbours[(probabilities @ self.neighbours).argmax(dim=1)]
        return (near @ self.levels[:, None]) / near.sum(dim=1, keepdim=True) * self.push


class Controls(nn.Module):
    """Every control of a game, each under the name of its first button."""

    def __init__(self, setup: GameSetup) -> None:
        super().__init__()
        pushes = dict(zip(setup.buttons, torch.eye(len(setup.buttons)), strict=True))
        pairs = {one: other for one, other in _OPPOSITES.items() if {one, other} <= set(pushes)}
        self.axes: dict[str, Control] = {}
        for name, is_delta in zip(setup.buttons, setup.deltas, strict=True):
            if is_delta:
                scale = _SPEED_PER_DEGREE if name.startswith("MOVE") else 1
                levels = sorted([0.0, *(side * scale * x for x in _DEGREES for side in (-1, 1))])
                self.axes[name] = Control(pushes[name], levels, True)
            elif name in pairs:
                self.axes[name] = Control(pushes[name] - pushes[pairs[name]], [-1.0, 0, 1], False)
            elif name not in pairs.values():
                self.axes[name] = Control(pushes[name], [0.0, 1], False)
        self._parts = nn.ModuleList(self.axes.values())

    def heads(self) -> dict[str, Head]:
        """Return what an imitator needs to press these buttons."""
        return {name: Choice(len(axis.levels)) for name, axis in self.axes.items()}

    def targets(self, buttons: Tensor) -> dict[str, Tensor]:
        """Return the heads' targets for buttons, (steps, buttons), or their means over tics."""
        return {name: axis.target(buttons) for name, axis in self.axes.items()}

    def forward(self, predictions: Mapping[str, Tensor]) -> Tensor:
        first, *others = (axis(predictions[name]) for name, axis in self.axes.items())
        buttons: Tensor = sum(others, first)
        return buttons
