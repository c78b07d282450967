"""The imitator for Doom: its senses follow from the game's set-up, and it gives buttons."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hearing_plugin.live.game_setup import GameSetup
from onnx_policy.exporter import export
from playsense.doom.controls import Controls
from playsense.errors import UsageError
from playsense.imitation import senses
from playsense.imitation.heads import Head
from playsense.imitation.lessons import Episode
from playsense.imitation.network import Imitator, Tensors
from playsense.imitation.settings import ImitationSettings

SIGHT = "sight"

Arrays = Mapping[str, NDArray[Any]]

_ROWS, _COLUMNS = 24, 160
_BAND = 1 / 3, 11 / 15  # Of the screen's height. Whatever stands on the floor shows in here.
_DELTA_SIZE = 5.0
_VARIABLE_SIZES = {"SELECTED_WEAPON": 3.0, "SELECTED_WEAPON_AMMO": 20.0}


class Student(nn.Module):
    """A policy that sees, hears if the set-up does, and reads its game variables.

    Args:
        hints: More heads, which help it learn and are no part of the policy.
        knows_last_action: Give it that too. Without DAgger, it would learn to repeat itself.
    """

    def __init__(
        self,
        setup: GameSetup,
        settings: ImitationSettings,
        hints: Mapping[str, Head] | None = None,
        knows_last_action: bool = False,
    ) -> None:
        super().__init__()
        self.setup, self.controls = setup, Controls(setup)
        given = _senses(setup, knows_last_action)
        self.inputs = {name: setup.inputs()[name] for s in given.values() for name in s.inputs}
        blank = {name: np.zeros((1, *spec.shape), spec.dtype) for name, spec in self.inputs.items()}
        heads = {**self.controls.heads(), **(hints or {})}
        self.imitator = Imitator(given, heads, _tensors(blank), settings)

    def forward(self, **inputs: Tensor) -> Tensors:
        predictions = self.imitator(**inputs)
        memory = {name: state for name, state in predictions.items() if name.startswith("next_")}
        return {"buttons": self.controls(predictions), **memory}

    def lesson(self, observations: Arrays, buttons: NDArray[Any], **hints: NDArray[Any]) -> Episode:
        """Return steps in a row, with the right buttons for each, as the learner takes them."""
        targets = {**self.controls.targets(torch.from_numpy(buttons).float()), **_tensors(hints)}
        features = self.imitator.sense(_tensors({name: observations[name] for name in self.inputs}))
        return Episode(features, targets)

    def save(self, path: Path, observations: Arrays, training: Mapping[str, Any]) -> None:
        """Write the policy file, and check it on some observations."""
        example = {name: observations[name][:8] for name in self.inputs}
        metadata = {**self.setup.metadata(), "training": training}
        export(self, example, path, metadata, state=self.imitator.first_state())


def _senses(setup: GameSetup, knows_last_action: bool) -> dict[str, senses.Sense]:
    if setup.frame_stack > 1 or setup.screen_format in ("CRCGCB", "CBCGCR"):
        raise UsageError("Imitation takes single frames, with their colours last. Record them so.")
    height, width, _ = shape = setup.inputs()["screen"].shape
    top, bottom = (round(height * share) for share in _BAND)
    rows = slice(top, bottom, max(1, (bottom - top) // _ROWS))
    given = {SIGHT: senses.picture("screen", shape, rows, slice(0, width, width // _COLUMNS))}
    if setup.hearing:
        given["hearing"] = senses.sound("audio", setup.hearing.samples)
    if setup.game_variables:
        sizes = [_VARIABLE_SIZES.get(name, 100.0) for name in setup.game_variables]
        given["variables"] = senses.numbers("gamevariables", sizes)
    if knows_last_action:
        sizes = [_DELTA_SIZE if is_delta else 1.0 for is_delta in setup.deltas]
        given["last_action"] = senses.numbers("last_action", sizes)
    return given


def _tensors(arrays: Arrays) -> Tensors:
    return {name: torch.from_numpy(np.ascontiguousarray(array)) for name, array in arrays.items()}
