"""Who can play a match: a policy file, chance, a person, or anything else of this shape."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.live.game_setup import GameSetup
from hearing_plugin.wrapper import Observation
from onnx_policy import Policy, PolicyError, TensorSpec
from onnx_policy.tensors import zeros

Buttons = Sequence[float]
"""The engine's own value for each of `GameSetup.buttons`."""

_RANDOM_DELTA = 5.0


class Agent(Protocol):
    """What `play` asks of a player. In real time it is called from another thread."""

    @property
    def setup(self) -> GameSetup:
        """What it senses and presses."""

    def reset(self) -> None:
        """Forget the past: a new life, episode or map begins."""

    def decide(self, observation: Observation) -> Buttons:
        """Return what to hold until the next decision."""


class PolicyAgent:
    """Plays a policy file as the file says. A file at odds with itself raises `PolicyError`."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        setup = GameSetup.read(policy)
        _check_inputs(policy, setup.inputs())
        self.setup = replace(
            setup,
            buffers=[name for name in setup.buffers if name in policy.inputs],
            game_variables=setup.game_variables if "gamevariables" in policy.inputs else [],
            hearing=setup.hearing if "audio" in policy.inputs else None,
        )
        self._actions = _action_table(policy, len(setup.buttons))
        self.warm_up()

    def warm_up(self) -> None:
        """Make a first call, which is the slow one, before the match."""
        self.policy(zeros(self.policy.inputs, 1))
        self.reset()

    def reset(self) -> None:
        self.policy.reset()

    def decide(self, observation: Observation) -> Buttons:
        outputs = self.policy({name: observation[name][None] for name in self.policy.inputs})
        if self._actions is None:
            buttons: Buttons = outputs["buttons"][0].tolist()
            if not math.isfinite(sum(buttons)):
                raise PolicyError(f"{self.policy.path} gave the buttons {buttons}. Train it again.")
        elif 0 <= (action := outputs["action"][0]) < len(self._actions):
            buttons = self._actions[action].tolist()
        else:
            raise PolicyError(f"{self.policy.path} chose action {action}, which it does not list.")
        return buttons


class RandomAgent:
    """Presses each button half of the time."""

    def __init__(self, setup: GameSetup, seed: int | None = None) -> None:
        self.setup = setup
        self._deltas = setup.deltas
        self._random = np.random.default_rng(seed)

    def reset(self) -> None:
        """It has no memory."""

    def decide(self, observation: Observation) -> Buttons:
        draws = self._random.uniform(-1, 1, len(self._deltas))
        buttons: Buttons = np.where(self._deltas, draws * _RANDOM_DELTA, draws > 0).tolist()
        return buttons


@dataclass(frozen=True)
class Person:
    """Whoever sits at the game's window. The keyboard and the mouse press `setup.buttons`."""

    setup: GameSetup

    def reset(self) -> None:
        """People see to that themselves."""

    def decide(self, observation: Observation) -> Buttons:
        """Press nothing: the engine reads the keyboard by itself."""
        return []


def _check_inputs(policy: Policy, given: dict[str, TensorSpec]) -> None:
    for name, spec in policy.inputs.items():
        if spec != given.get(name):
            found = given.get(name) or f"only {', '.join(given)}"
            raise PolicyError(
                f"{policy.path} does not fit the game that it names: its input {name!r} is {spec}, "
                f"and the game gives {found}.\nExport it again, with metadata that matches."
            )


def _action_table(policy: Policy, buttons: int) -> NDArray[np.float64] | None:
    """Return the buttons for each action, or None for a policy that gives buttons itself."""
    if "buttons" in policy.outputs and policy.outputs["buttons"].shape == (buttons,):
        return None
    rows = policy.metadata.get("actions")
    if policy.outputs.get("action") == TensorSpec((), np.dtype(np.int64)):
        with contextlib.suppress(ValueError, TypeError, OverflowError):
            table = np.array(rows, np.float64)
            if table.shape[1:] == (buttons,) and np.isfinite(table).all():
                return table
    outputs = "; ".join(f"{name!r}, {spec}" for name, spec in policy.outputs.items())
    raise PolicyError(
        f"{policy.path} names {buttons} buttons, which none of its outputs fits: {outputs}.\n"
        "It needs 'buttons', with a value for each, or an int64 'action' with a table of 'actions'."
    )
