import pytest
import torch

from hearing_plugin.live.game_setup import GameSetup
from playsense.doom.controls import Controls

BUTTONS = ["MOVE_LEFT", "ATTACK", "TURN_LEFT_RIGHT_DELTA", "MOVE_RIGHT", "MOVE_FORWARD"]
CONTROLS = Controls(GameSetup(buttons=BUTTONS))


def test_a_perfect_prediction_gives_the_buttons_back():
    buttons = torch.tensor(
        [[1, 0, -7.3, 0, 1], [0, 1, 0.1, 1, 0], [0, 0, 15, 0, 0], [0, 0, 0, 0, 0]]
    )
    assert list(CONTROLS.heads()) == [
        "ATTACK",
        "TURN_LEFT_RIGHT_DELTA",
        "MOVE_RIGHT",
        "MOVE_FORWARD",
    ]
    assert CONTROLS(CONTROLS.targets(buttons)) == pytest.approx(buttons, abs=1e-5)


def test_in_doubt_between_left_and_right_it_takes_the_likelier_and_not_the_mean():
    targets = CONTROLS.targets(torch.tensor([[1, 0, -9.0, 0, 0], [0, 0, 9.0, 1, 0]]))
    doubt = {name: torch.tensor([[0.45, 0.55]]) @ target for name, target in targets.items()}
    assert CONTROLS(doubt)[0].tolist() == pytest.approx([0, 0, 9, 1, 0])
