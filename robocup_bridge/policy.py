"""A policy file that plays soccer: what it must hold, and how its outputs become commands."""

import os
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from onnx_policy import Policy, PolicyError
from robocup_bridge.habits import Habits
from robocup_bridge.observation import INPUTS, Observation
from robocup_bridge.percept import MAX_PLAYERS
from robocup_bridge.protocol.commands import BodyCommand
from robocup_bridge.views import VIEWS_VERSION

Options: TypeAlias = list[BodyCommand]
"""Each command with the parameters that a policy would give it, the likeliest first."""

_KINDS = {kind.head: kind for kind in get_args(BodyCommand)}
_DECIMALS = 2


def soccer_metadata(commands: Mapping[str, Sequence[str]], habits: Habits) -> dict[str, Any]:
    """The metadata to export with a network.

    `commands` gives the parameters' names for each command, in the order of the outputs.
    """
    return {
        "game": "soccer",
        "views_version": VIEWS_VERSION,
        "commands": [{"name": name, "parameters": list(names)} for name, names in commands.items()],
        **asdict(habits),
    }


class SoccerPolicy:
    """A policy file, checked to fit the game. Any number of players can share one.

    Attributes:
        commands: The names of its parameters, for each command that it can give.
        habits: The protocol version, view and rate of decisions that it learned from.
    """

    def __init__(self, policy: Policy | str | os.PathLike[str]) -> None:
        self._policy = policy if isinstance(policy, Policy) else Policy(policy)
        self._policy.require_game("soccer")
        metadata = self._policy.metadata
        try:
            self.commands: dict[str, list[str]] = {
                command["name"]: command["parameters"] for command in metadata["commands"]
            }
            self.habits = Habits(**{name: metadata[name] for name in asdict(Habits())})
            self._check_fit()
        except (ValueError, TypeError, KeyError) as error:
            cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
            raise PolicyError(
                f"{self._policy.path} does not fit the game: {cause}.\n"
                "Make a policy with: playsense soccer train"
            ) from None

    @property
    def inputs(self) -> Collection[str]:
        return self._policy.inputs

    @property
    def batch_size(self) -> int:
        """The most to decide at once. On a CPU, the pictures of more than two leave the cache."""
        return 2 if self._policy.device == "cpu" else MAX_PLAYERS

    @property
    def remembers(self) -> bool:
        return bool(self._policy.state)

    def consider(self, observation: Observation, players: Sequence[Hashable]) -> list[Options]:
        """One decision for each row of a batch. `players` says whose memory goes with each."""
        outputs = self._policy(observation, players)
        return [
            self._options(*row)
            for row in zip(outputs["probabilities"], outputs["parameters"], strict=True)
        ]

    def forget(self, players: Iterable[Hashable]) -> None:
        """Drop these players' memories."""
        self._policy.reset(players)

    def _options(self, chances: NDArray[np.floating], values: NDArray[np.floating]) -> Options:
        options = list(map(self._command, self.commands, values))
        return [options[index] for index in np.argsort(-chances, kind="stable")]

    def _command(self, name: str, values: NDArray[np.floating]) -> BodyCommand:
        rounded = (round(value, _DECIMALS) + 0.0 for value in values.tolist())  # No -0.
        command: BodyCommand = _KINDS[name](**dict(zip(self.commands[name], rounded, strict=False)))
        return command

    def _check_fit(self) -> None:
        if self._policy.metadata["views_version"] != VIEWS_VERSION:
            raise ValueError("it learned from views that another release drew")
        if not self._policy.inputs.items() <= INPUTS.items():
            offered = ", ".join(f"{name} as {spec}" for name, spec in INPUTS.items())
            raise ValueError(f"its inputs must be among {offered}")
        count, width = self._policy.outputs["parameters"].shape
        if count != len(self.commands) or self._policy.outputs["probabilities"].shape != (count,):
            raise ValueError("its outputs do not have one row for each of its commands")
        for name in self.commands:
            self._command(name, np.zeros(width))
