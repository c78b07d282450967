import contextlib

import numpy as np
import pytest

from hearing_plugin import play
from hearing_plugin.live.agents import PolicyAgent, RandomAgent
from hearing_plugin.live.game_setup import GameSetup
from hearing_plugin.live.loop import Step
from onnx_policy import Policy
from playsense.doom import recording
from playsense.doom.imitate import imitate
from playsense.doom.recording import Recorder, find_recordings, read_recording
from playsense.errors import UsageError
from playsense.imitation.settings import ImitationSettings

SETUP = GameSetup(buttons=["ATTACK", "TURN_LEFT_RIGHT_DELTA"])


def keep(folder, steps, setup=SETUP):
    with Recorder(folder, "person") as recorder:
        recorder.setup = setup
        for step in steps:
            recorder.add(step)
    return find_recordings([folder])


def chases(count, seed):
    """A player who turns towards a bright post, and fires once it is ahead."""
    random = np.random.default_rng(seed)
    for tic, column in enumerate(random.choice([20, 76, 130], count)):
        screen = random.integers(60, size=(120, 160, 3), dtype=np.uint8)
        screen[:, column : column + 8] = 255
        observation = {"screen": screen, "last_action": np.zeros(2, np.float32)}
        yield Step(
            observation, [[float(column == 76), 5.0 * np.sign(column - 76)]] * 4, tic == 0, tic
        )


def test_every_observation_and_button_comes_back_with_a_file_for_each_life(tmp_path, monkeypatch):
    steps = []
    play(RandomAgent(SETUP, 0), lockstep=True, minutes=0.15, seed=0, on_step=steps.append)
    lives = sum(step.is_first for step in steps)
    assert len(keep(tmp_path / "whole", steps)) == lives > 1
    monkeypatch.setattr(recording, "FILE_BYTES", 500_000)
    files = [read_recording(file) for file in keep(tmp_path / "cut", steps)]
    assert len(files) > lives
    screens = np.concatenate([file.observations["screen"] for file in files])
    assert np.array_equal(screens, [step.observation["screen"] for step in steps])
    buttons = np.concatenate([file.buttons for file in files]).tolist()
    assert buttons == [row for step in steps for row in step.buttons]


def test_a_policy_learns_what_the_recorded_player_did(tmp_path):
    keep(tmp_path, chases(30, seed=0))
    imitate([tmp_path], tmp_path / "a.onnx", ImitationSettings(updates=60, batch_size=16), False)
    agent = PolicyAgent(Policy(tmp_path / "a.onnx"))
    for step in chases(10, seed=1):
        assert agent.decide(step.observation) == pytest.approx(step.buttons[0], abs=0.5)


def test_recordings_that_are_damaged_or_unlike_are_refused_by_name(tmp_path):
    (file,) = keep(tmp_path / "a", chases(2, seed=0))
    keep(tmp_path / "b", chases(2, seed=0), GameSetup(buttons=SETUP.buttons, frame_skip=2))
    with pytest.raises(UsageError, match="differ in frame_skip"):
        imitate([tmp_path], tmp_path / "a.onnx", ImitationSettings(), False)
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(UsageError, match=f"{file.name} is damaged"):
        read_recording(file)


def test_a_folder_gives_each_recording_once_and_no_hidden_file(tmp_path):
    (file,) = keep(tmp_path, chases(1, seed=0))
    file = file.rename(file.with_suffix(".NPZ"))
    (tmp_path / "._a.npz").write_text("From macOS.")
    (tmp_path / "b.npz").mkdir()
    assert find_recordings([tmp_path, file]) == [file]


@pytest.mark.parametrize(
    ("name", "array"),
    [
        ("buttons", np.full((4, 2), np.nan)),
        ("buttons", np.full((4, 2), 1e300)),
        ("buttons", np.full((4, 2), "a")),
        ("tics", np.array([4.0])),
        ("tics", np.array([[4]])),
        ("about", np.array("[" * 100_000)),
    ],
)
def test_a_recording_with_unusable_values_is_refused(tmp_path, name, array):
    (file,) = keep(tmp_path, chases(1, seed=0))
    with np.load(file) as stored:
        arrays = {**stored, name: array}
    np.savez(file, **arrays)
    with pytest.raises(UsageError, match="is damaged"):
        read_recording(file)


def test_a_recording_with_any_byte_of_its_directory_changed_is_read_or_refused(tmp_path):
    (file,) = keep(tmp_path, chases(1, seed=0))
    whole = file.read_bytes()
    for at in range(whole.index(b"PK\1\2"), len(whole)):
        file.write_bytes(whole[:at] + bytes([whole[at] ^ 0x8F]) + whole[at + 1 :])
        with contextlib.suppress(UsageError):
            assert read_recording(file).tics.tolist() == [4]
