"""A policy file that plays soccer: what it must hold, and how its outputs become commands."""

import math
import os
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from onnx_policy import Policy, PolicyError
from robocup_bridge.habits import Habits
from robocup_bridge.observation import INPUTS, Observation, is_recollected
from robocup_bridge.percept import MAX_PLAYERS
from robocup_bridge.pictures.views import VIEW_NAMES, VIEWS_VERSION
from robocup_bridge.protocol.commands import Command
from robocup_bridge.repertoire import BODY_SLOT, Form, Repertoire, output_prefix


class Options(NamedTuple):
    """What a policy makes of one slot: a chance and parameters for each form."""

    forms: Sequence[Form]
    chances: NDArray[np.floating]
    values: NDArray[np.floating]

    def best(self, barred: Collection[str] = (), only: str | None = None) -> Command | None:
        """The likeliest command whose name is not `barred`, or that has the name `only`."""
        ranking: list[int] = np.argsort(-self.chances, kind="stable").tolist()
        for index in ranking:
            if (form := self.forms[index]).name not in barred and only in (None, form.name):
                values = self.values[index].tolist()[: len(form.parameters)]
                if not all(map(math.isfinite, values)):
                    raise PolicyError(
                        f"The policy chose to {form.name} by {values}, which are not all finite.\n"
                        "Its training may have diverged. Train it again."
                    )
                return form.command(values)
        return None


def soccer_metadata(repertoire: Repertoire, habits: Habits) -> dict[str, Any]:
    """The metadata to export with a network."""
    entries = {slot: [form.entry() for form in forms] for slot, forms in repertoire.items()}
    return {
        "game": "soccer",
        "views_version": VIEWS_VERSION,
        "commands": entries.pop(BODY_SLOT),
        "side_commands": entries,
        **asdict(habits),
    }


class SoccerPolicy:
    """A policy file, checked to fit the game. Any number of players can share one.

    Attributes:
        repertoire: The forms of command that it chooses among, by slot.
        habits: The protocol version, view and rate of decisions that it learned from.
    """

    def __init__(self, policy: Policy | str | os.PathLike[str]) -> None:
        self._policy = policy if isinstance(policy, Policy) else Policy(policy)
        self._policy.require_game("soccer")
        metadata = {"side_commands": {}, "goalie": 0, "numbers": (), **self._policy.metadata}
        try:
            entries = {BODY_SLOT: metadata["commands"], **metadata["side_commands"]}
            self.repertoire: Repertoire = {
                slot: list(map(Form.read, listed)) for slot, listed in entries.items()
            }
            metadata["numbers"] = tuple(metadata["numbers"])
            self.habits = Habits(**{name: metadata[name] for name in asdict(Habits())})
            self._check_fit()
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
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
        """The most to decide at once. On a CPU, the views of more than two leave the cache."""
        has_views = any(name in self.inputs for name in VIEW_NAMES)
        return 2 if has_views and self._policy.device == "cpu" else MAX_PLAYERS

    @property
    def remembers(self) -> bool:
        """Whether the network has a memory of its own."""
        return bool(self._policy.state)

    @property
    def recollects(self) -> bool:
        """Whether it is shown a recollection."""
        return is_recollected(self.inputs)

    def consider(
        self, observation: Observation, players: Sequence[Hashable]
    ) -> list[dict[str, Options]]:
        """Options by slot, for each row of a batch. `players` says whose memory goes with each."""
        outputs = self._policy(observation, players)
        return [
            {
                slot: Options(forms, *(outputs[name][row] for name in _outputs_of(slot)))
                for slot, forms in self.repertoire.items()
            }
            for row in range(len(players))
        ]

    def forget(self, players: Iterable[Hashable]) -> None:
        """Drop these players' memories."""
        self._policy.reset(players)

    def _check_fit(self) -> None:
        if self._policy.metadata["views_version"] != VIEWS_VERSION:
            raise ValueError("it learned from views that another release drew")
        if not self._policy.inputs.items() <= INPUTS.items():
            offered = ", ".join(f"{name} as {spec}" for name, spec in INPUTS.items())
            raise ValueError(f"its inputs must be among {offered}")
        if self.recollects and any(name in self.inputs for name in VIEW_NAMES):
            raise ValueError("it takes both the views and a recollection")
        for slot, forms in self.repertoire.items():
            chances, values = (self._policy.outputs[name].shape for name in _outputs_of(slot))
            count, width = values
            if count != len(forms) or chances != (count,):
                raise ValueError("its outputs do not have one row for each of its commands")
            if any(len(form.parameters) > width for form in forms):
                raise ValueError("its outputs lack some of its commands' parameters")


def _outputs_of(slot: str) -> tuple[str, str]:
    return f"{output_prefix(slot)}probabilities", f"{output_prefix(slot)}parameters"
